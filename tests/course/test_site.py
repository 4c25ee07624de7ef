"""The site as a reader meets it in a browser, and the stamping of a public address."""

import http.server
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from functools import partial

import make_html
import nbformat
import pytest
from make_exercises import student_version
from nbformat.sign import NotebookNotary
from notebook_parts import NOTEBOOKS, PATHS, ROOT, anchor, by_path, notebooks, title
from playwright.sync_api import expect
from sign_notebooks import sign_lessons
from stamp_address import stamp

from metaembed_utils.ensembles.methods import FILLS, METHODS

LESSONS = notebooks(NOTEBOOKS)

# Scrolls each code block, table and equation to its right end, as far as a reader could, and lists
# those whose end is still out of sight. The page's width would not reveal them.
CUT_OFF = """() => [...document.querySelectorAll("article pre, article table, article mjx-container")]
  .filter(element => {
    const boxes = [];
    for (let box = element; box !== document.body; box = box.parentElement) {
      const overflow = getComputedStyle(box).overflowX;
      if (overflow === "auto" || overflow === "scroll") box.scrollLeft = box.scrollWidth;
      if (overflow !== "visible") boxes.push(box);
    }
    const content = document.createRange();
    content.selectNodeContents(element.querySelector("mjx-math") || element);
    const edge = Math.min(innerWidth, ...boxes.map(box => box.getBoundingClientRect().right));
    return content.getBoundingClientRect().right > edge + 2;
  })
  .map(element => element.textContent.slice(0, 60))"""

HARD_TO_READ = """() => {
  const all = selector => [...document.querySelectorAll(`article :is(${selector})`)];
  const style = getComputedStyle, width = element => element.getBoundingClientRect().width;
  const scrolls = box => style(box).overflowX === "auto" && box.scrollWidth > box.clientWidth + 1;
  const hasSign = box => style(box, "::after").content.includes("Scroll");
  const faults = {
    "needless scrollbar": all(".math").filter(
      box => scrolls(box) && width(box.querySelector("mjx-math")) < width(box.parentElement) - 2),
    "no sign that it scrolls": all(".math, div.math > *, pre, .output, .highlight, :has(> table)").filter(
      box => scrolls(box) && !hasSign(box)),
    "printed text does not wrap": all(".output.stream pre").filter(scrolls),
    "code scrolls": innerWidth < 768 ? [] : all(".cell_input pre").filter(scrolls),
    "cells run together": all(".dataframe td").filter(cell => parseFloat(style(cell).paddingLeft) < 6),
    "header not over its values": all(".dataframe:has(td)").filter(table =>
      style(table.querySelector("thead th:last-child")).textAlign !== style(table.querySelector("td")).textAlign),
  };
  return Object.entries(faults).flatMap(([kind, found]) => found.map(one => [kind, one.textContent.slice(0, 40)]));
}"""

# At a new width the sidebar slides, and the text's width is not final until it stops.
AT_REST = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  await document.fonts.ready;
  await frame();
  const slides = document.getAnimations().filter(animation => animation instanceof CSSTransition);
  await Promise.allSettled(slides.map(slide => slide.finished));
  await frame();
  await frame();
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    make_html.render(folder)
    return folder


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


@pytest.fixture
def phone(browser):
    screen = {"width": 390, "height": 800}
    with browser.new_context(offline=True, viewport=screen, is_mobile=True, has_touch=True) as context:
        yield context.new_page()


def settle(page):
    page.evaluate(AT_REST)


def visit(page, path):
    page.goto(path.as_uri())
    page.evaluate("window.MathJax?.startup?.promise")
    settle(page)


@pytest.mark.slow
def test_every_page_fits_phones_tablets_and_laptops(site, page):
    faults = []
    for path in sorted(set(site.rglob("*.html")) - set(site.glob("_*/**/*.html"))):
        visit(page, path)
        found = {
            "equations not drawn": page.locator(".math:not(:has(mjx-container)), mjx-merror").count(),
            "pictures not loaded": page.evaluate(
                "[...document.images].filter(i => i.src.startsWith('file') && !i.naturalWidth).length"
            ),
            "pictures not described": page.locator(
                "article img[alt$='.png'], article img:not([alt])"
            ).count(),
        }
        for width in (390, 768, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            settle(page)
            found[f"hard to read at {width}"] = page.evaluate(HARD_TO_READ)
            found[f"cut off at {width}"] = page.evaluate(CUT_OFF)
            found[f"slides at {width}"] = page.evaluate("document.documentElement.scrollWidth > innerWidth")
        faults += [(str(path.relative_to(site)), kind, what) for kind, what in found.items() if what]
    assert not faults, "\n".join(map(str, faults))


@pytest.mark.slow
def test_a_reader_walks_from_the_welcome_page_through_the_lessons(site, page):
    visit(page, site / "index.html")
    page.get_by_role("link", name="Start reading").click()
    page.wait_for_url("**/notebooks/00_why_combine.html")
    visit(page, site / "notebooks/primer.html")
    for path, lesson in list(LESSONS.items())[1:]:
        page.locator(f"article a[href='{path.stem}.html']").last.click()
        page.wait_for_url(f"**/notebooks/{path.stem}.html")
        assert page.title().startswith(title(lesson)) and page.locator("a.right-next").count() == 0
    visit(page, site / "notebooks/03_one_to_n.html")
    page.locator("article").get_by_role("link", name="Contents").first.click()
    page.wait_for_url("**/index.html#the-course")
    for name, paths in by_path(list(LESSONS)).items():
        titles = [title(LESSONS[path]) for path in paths]
        assert page.locator(f"#{anchor(name).lower()} strong").all_inner_texts() == titles
        assert page.locator(f".bd-docs-nav .caption:has-text('{name}') + ul a").all_inner_texts() == titles


def test_the_syllabi_show_the_sites_paths_and_every_lesson_is_on_one():
    teaching = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| \[(\w+)\]\(\.\./notebooks/|^\| \*\*([\w ]+)\*\*", teaching)
    assert [lesson.lower() or name for lesson, name in rows] == [
        row for name, numbers in PATHS.items() for row in [name, *numbers]
    ]
    assert list(by_path(list(LESSONS))) == list(PATHS)


@pytest.mark.slow
def test_the_reference_shows_each_names_docstring(site, page):
    visit(page, site / "docs/reference.html")
    listed = re.findall(r"`m[uv]\.([\w.]+)`", (ROOT / "docs/reference.md").read_text(encoding="utf-8"))
    shown = page.locator("section > dl.py > dt .descname").all_inner_texts()
    assert shown == [name.rpartition(".")[2] for name in listed]
    page.locator("table").get_by_role("link", name="FlorsTagger").click()
    expect(page.locator("dl.class:has(:target)")).to_contain_text(re.compile(r"Parameters[\s\S]*warm_start"))


@pytest.mark.slow
def test_on_a_phone_the_menu_opens_the_contents(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, site / "notebooks/02_conc_and_svd.html")
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav").get_by_role("link", name="Glossary").click()
    page.wait_for_url("**/docs/glossary.html")


@pytest.mark.slow
def test_a_scoreboard_row_opens_the_section_that_shows_it(site, page):
    visit(page, site / "docs/results.html")
    links = page.locator("#scoreboard tbody a").evaluate_all("links => links.map(link => link.href)")
    assert len(links) > 10
    for link in sorted(set(links)):
        page.goto(link)
        assert page.locator(":target table").count(), link


@pytest.mark.slow
@pytest.mark.parametrize("width", [390, 1280])
def test_search_finds_a_term(site, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, site / "index.html")
    page.locator(".search-button__button:visible").last.click()
    page.keyboard.type("Procrustes\n")
    page.wait_for_url("**/search.html?*")
    page.locator("#search-results a[href*='notebooks/08_since_2016.html']").first.wait_for()


@pytest.mark.slow
def test_a_search_snippet_is_the_pages_own_text(site, browser):
    files = partial(http.server.SimpleHTTPRequestHandler, directory=site)  # from disk there are no snippets
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server, browser.new_page() as page:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/search.html?q=glossary")
        snippet = page.locator("#search-results li:has(a[href^='docs/glossary.html']) .context").first
        expect(snippet).to_have_text(re.compile(r"^\W*Glossary\s"), timeout=60_000)
        server.shutdown()


@pytest.mark.slow
def test_a_figure_opens_at_full_size(site, phone):
    visit(phone, site / "notebooks/03_one_to_n.html")
    figure, opened = phone.locator(".cell_output > img").first, phone.locator("dialog[open] img")
    figure.tap()
    assert opened.bounding_box()["width"] == figure.evaluate("image => image.naturalWidth") > 390
    phone.get_by_role("button", name="Close").tap()
    expect(opened).to_have_count(0)
    figure.press("Enter")
    expect(opened).to_be_visible()


def sliders_in(lesson):
    return sum(cell.source.count("slider(") for cell in lesson.cells if cell.cell_type == "code")


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", [path for path in LESSONS if sliders_in(LESSONS[path])], ids=lambda p: p.stem
)
def test_every_slider_works_by_keyboard_mouse_and_touch_with_no_network(site, page, phone, path):
    for screen, press in ((page, "click"), (phone, "tap")):
        visit(screen, site / f"notebooks/{path.stem}.html")
        boxes = screen.get_by_role("figure", name=re.compile(r"\w")).locator(".course-slider").all()
        assert len(boxes) == sliders_in(LESSONS[path])
        for box in boxes:
            control, picture = box.get_by_role("slider"), box.locator("img")
            control.press("End")
            last = picture.get_attribute("src")
            control.press("Home")
            assert picture.get_attribute("src") != last
            size = control.bounding_box()
            getattr(control, press)(position={"x": size["width"] - 2, "y": size["height"] / 2})
            assert picture.get_attribute("src") == last


@pytest.mark.slow
def test_the_explorer_works_for_common_words_and_says_so_for_others(site, page, bundled):
    visit(page, site / "notebooks/00_why_combine.html")
    box = page.locator(".course-explorer")
    box.locator("input").wait_for()
    words = box.locator("option").evaluate_all("options => options.map(option => option.value)")
    assert len(words) >= 3000 and {"dog", "house", "piano", "cello", "bug"} <= set(words)
    word = next(word for word in reversed(words) if all(word in one for one in bundled.values()))
    box.locator("input").fill(word)
    nearest = {one.most_similar(word)[0][0] for one in bundled.values()}
    shown = set(box.locator("tbody tr").first.locator("td").all_inner_texts())
    assert shown and shown <= nearest
    rare = next(word for word in reversed(bundled["spacy"].index_to_key) if word not in words)
    for typed, sentence in {"zzyzx": "No set knows “zzyzx”", rare: "does not store its neighbours"}.items():
        box.locator("input").fill(typed)
        expect(box).to_contain_text(sentence)
        expect(box.locator("table")).to_be_hidden()


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab that serves `tmp_path`, with settings of its own."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--no-browser",
        "--allow-root",
        "--IdentityProvider.token=test",
    ]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.expose_app_in_browser=True"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    folders = {name: str(tmp_path / ".jupyter") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")}
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/lab"
        server.terminate()


@pytest.mark.slow
def test_in_jupyterlab_the_courses_form_of_link_lands_on_its_section(lab, browser, tmp_path):
    def store(name, texts):
        cells = list(map(nbformat.v4.new_markdown_cell, texts))
        kernel = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), tmp_path / name
        )

    targets = {
        "doc.md": "The `combine` function",
        "lesson.ipynb": "1TON+: does the paper's way help, or not?",
    }
    filler = ["Some text.\n\n" * 10] * 10
    (tmp_path / "doc.md").write_text(
        "".join([*filler, f"## {targets['doc.md']}\n\n", *filler]), encoding="utf-8"
    )
    store("lesson.ipynb", [*filler, f"## {targets['lesson.ipynb']}", *filler])
    store("start.ipynb", [f"[to {file}]({file}#{anchor(heading)})" for file, heading in targets.items()])
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto(f"{lab}/tree/start.ipynb?token=test")
        for file, heading in targets.items():
            page.get_by_role("tab", name="start.ipynb").click()
            page.locator(f"a[href*='/files/{file}']").click()
            expect(page.get_by_role("heading", name=heading.replace("`", ""))).to_be_in_viewport(
                timeout=60_000
            )


LESSON = "notebooks/04_mutual_learning.ipynb"


@pytest.fixture
def clone(tmp_path):
    """A repository of the course, cut down to one lesson."""
    (tmp_path / "notebooks").mkdir()
    shutil.copy(ROOT / LESSON, tmp_path / LESSON)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "README.md").write_text(f"[04]({LESSON})", encoding="utf-8")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    commit(tmp_path)
    return tmp_path


def commit(folder):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "add", "README.md", "notebooks"], cwd=folder, check=True)
    subprocess.run([*git, "commit", "-qm", "Add notebooks"], cwd=folder, check=True)


def students_copy(path, student):
    notebook = nbformat.read(ROOT / LESSON, 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell(f"By {student}"))
    nbformat.write(notebook, path)
    return notebook


def test_only_the_lessons_as_shipped_are_signed(clone):
    others = [students_copy(clone / "notebooks/04_ada.ipynb", "ada")]
    commit(clone)
    others += [students_copy(clone / "notebooks/04_bob.ipynb", "bob"), students_copy(clone / LESSON, "cy")]
    notary = NotebookNotary(secret=b"test", db_file=":memory:")
    sign_lessons(clone, notary)
    assert notary.check_signature(nbformat.read(ROOT / LESSON, 4))
    assert not any(map(notary.check_signature, others))


def test_the_readme_lists_every_lesson_so_that_it_is_signed():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [path.name for path in LESSONS if f"](notebooks/{path.name})" not in readme] == []


RUN_A_PART_AND_SAVE = """async () => {
  const panel = jupyterapp.shell.currentWidget;
  await panel.sessionContext.ready;
  panel.content.activeCellIndex = 3;
  await jupyterapp.commands.execute("notebook:run-all-above");
  await panel.context.save();
}"""


@pytest.mark.slow
def test_in_jupyterlab_a_signed_lesson_has_its_slider_untouched_and_after_a_partial_run(clone, lab, browser):
    students_copy(clone / "notebooks/04_ada.ipynb", "ada")
    settings = os.environ | {"JUPYTER_DATA_DIR": str(clone / ".jupyter")}
    subprocess.run([sys.executable, "scripts/sign_notebooks.py"], cwd=clone, env=settings, check=True)

    def opened(path):
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.goto(f"{lab}/tree/{path}?token=test&reset")
        box = page.locator(".course-slider").first
        box.scroll_into_view_if_needed()
        return page, box

    for _ in ("untouched", "reopened"):
        page, box = opened(LESSON)
        first = box.locator("img").get_attribute("src")
        box.get_by_role("slider").press("Home")
        assert box.locator("img").get_attribute("src") != first
        page.evaluate(RUN_A_PART_AND_SAVE)
        page.close()
        assert (clone / LESSON).read_bytes() != (ROOT / LESSON).read_bytes()

    page, box = opened("notebooks/04_ada.ipynb")
    expect(box).to_contain_text("run the notebook from the top")
    assert box.locator("img").is_visible() and box.get_by_role("slider").count() == 0
    page.close()


@pytest.mark.slow
def test_a_sheet_downloads_whole_and_no_solution_is_published(site, page):
    visit(page, site / "notebooks/exercises/02_conc_and_svd.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    sheet = ROOT / "notebooks/exercises" / download.value.suggested_filename
    assert download.value.path().read_bytes() == sheet.read_bytes()
    for path in [*site.rglob("*.html"), *site.rglob("*.ipynb")]:
        assert "### BEGIN SOLUTION" not in path.read_text(encoding="utf-8"), path


@pytest.mark.slow
def test_a_dead_link_or_anchor_fails_the_build(tmp_path, capfd):
    links = ["00_why_combine.ipynb#A-real-heading", "00_why_combine.ipynb#No-such-heading", "gone.ipynb"]
    text = "# Title\n\n## A real heading\n\n" + " ".join(f"[link]({link})" for link in links)
    (tmp_path / "notebooks").mkdir()
    shutil.copy(ROOT / "README.md", tmp_path)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
    nbformat.write(notebook, tmp_path / "notebooks/00_why_combine.ipynb")
    with pytest.raises(subprocess.CalledProcessError):
        make_html.render(tmp_path / "site", root=tmp_path)
    complaints = capfd.readouterr().err
    assert "no-such-heading" in complaints and "gone" in complaints and "a-real-heading" not in complaints
    assert not (tmp_path / "site").exists()


def test_the_glossary_links_every_method_and_fill_to_a_lesson():
    rows = (ROOT / "docs/glossary.md").read_text(encoding="utf-8").splitlines()
    linked = "\n".join(row for row in rows if "](../notebooks/" in row)
    names = [f'`"{name}"`' for name in METHODS if name != "default"]
    names += [f'`fill="{name}"`' for name in [*FILLS, "neighbours"]]
    assert [name for name in names if name not in linked] == []


def test_stamping_is_repeatable_and_keeps_the_sheets_fresh(tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks", ignore=shutil.ignore_patterns("0[!2]*", "1*"))
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "README.md", tmp_path)
    stamp(tmp_path, "https://github.com/OLD/NAME", "main")
    assert stamp(tmp_path, "git@github.com:OWNER/NAME.git", "course")
    name = "02_conc_and_svd.ipynb"
    sheet = nbformat.read(tmp_path / "notebooks/exercises" / name, 4)
    assert sheet == student_version(tmp_path / "notebooks/solutions" / name)
    for path, opens in {
        f"notebooks/{name}": name,
        f"notebooks/exercises/{name}": f"exercises/{name}",
        f"notebooks/replication/{name}": f"replication/{name}",
        "README.md": "00_why_combine.ipynb",
    }.items():
        text = (tmp_path / path).read_text(encoding="utf-8")
        assert re.findall(r"google.com/github/([^)]+)", text) == [f"OWNER/NAME/blob/course/notebooks/{opens}"]
        assert path == "README.md" or r"SOURCE = \"https://github.com/OWNER/NAME.git@course\"" in text
    assert "NAME.git@course" in (tmp_path / "scripts/set_up_cell.py").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="not a git URL"):
        stamp(tmp_path, "my course", "main")
