"""Every lesson has the same parts, its links work, and it survives a student's experiments."""

import ast
import re
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from notebook_parts import anchor, headings, notebooks, question, tags, title
from reruns import change, rerun
from run_course import NOTEBOOKS, ROOT

LESSONS = notebooks(NOTEBOOKS)
STORED = LESSONS | notebooks(NOTEBOOKS / "replication")
EVERY = STORED | notebooks(NOTEBOOKS / "exercises") | notebooks(NOTEBOOKS / "solutions")
LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)")


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.relative_to(NOTEBOOKS).as_posix())


def cells(path, kind):
    return [cell for cell in EVERY[path].cells if cell.cell_type == kind]


def prose(path):
    return "\n".join(cell.source for cell in cells(path, "markdown"))


def tagged(path, tag):
    return [cell for cell in cells(path, "code") if tag in tags(cell)]


def draws(cell):
    return any(kind.startswith("image/") for output in cell.outputs for kind in output.get("data", {}))


@each(LESSONS)
def test_a_lesson_asks_a_question_and_has_its_settings_in_one_place(path):
    assert title(LESSONS[path]).startswith(f"{path.name[:2]} · ")
    assert question(LESSONS[path]), "the first cell asks the lesson's question in bold"
    assert len(tagged(path, "settings")) == 1


@each(LESSONS)
def test_a_lesson_checks_its_claims_without_stopping_the_student(path):
    code = "\n".join(cell.source for cell in cells(path, "code"))
    assert [ast.unparse(node) for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Assert)] == []
    assert "mu.expect(" in code


@each(LESSONS)
def test_a_lesson_has_pictures_experiments_and_a_summary(path):
    text = prose(path)
    assert sum(map(draws, cells(path, "code"))) >= 2
    assert "## Try it" in text and "## What to remember" in text
    assert min(text.count(f"**{step}") for step in ("Predict", "Change", "Explain")) >= 2


def test_five_lessons_have_a_slider():
    assert sum(any("slider(" in cell.source for cell in cells(path, "code")) for path in LESSONS) >= 5


@each(LESSONS)
def test_a_lesson_links_to_its_neighbours_at_both_ends_and_to_its_companions(path):
    order = list(LESSONS)
    place = order.index(path)
    neighbours = {other.name for other in order[max(place - 1, 0) : place + 2]} - {path.name}
    for cell in (LESSONS[path].cells[0], LESSONS[path].cells[-1]):
        assert {file for file, _ in LINK.findall(cell.source)} >= {"../README.md", *neighbours}
    for folder in ("exercises", "replication"):
        if (NOTEBOOKS / folder / path.name).exists():
            assert f"]({folder}/{path.name}" in prose(path)


@each(STORED)
def test_every_picture_has_a_description(path):
    for cell in filter(draws, cells(path, "code")):
        assert cell.metadata.get("mystnb", {}).get("image", {}).get("alt"), cell.source


@each(STORED)
def test_the_stored_run_is_whole_and_clean(path):
    code = cells(path, "code")
    # nbval never compares a cell that has no execution count.
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for output in (output for cell in code for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr", output
        assert "In this run that is not so" not in output.get("text", "")


def dead_links(path, text):
    """The links to no file, and those to a notebook's section that JupyterLab would not find."""
    for file, section in LINK.findall(text):
        target = (path.parent / unquote(file)).resolve() if file else path
        if not target.exists():
            yield file
        elif section and target.suffix == ".ipynb":
            known = [unquote(anchor(h)) for cell in nbformat.read(target, 4).cells for h in headings(cell)]
            if known.count(unquote(section)) != 1:
                yield f"{file}#{section}"


def test_links_lead_to_files_and_land_on_their_sections():
    pages = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
    pages |= {path: prose(path) for path in EVERY}
    assert [(path.name, link) for path, text in pages.items() for link in dead_links(path, text)] == []


def test_a_link_in_githubs_style_or_to_no_file_would_be_noticed(tmp_path):
    nbformat.write(new_notebook(cells=[new_markdown_cell("## Taking turns")]), tmp_path / "a.ipynb")
    text = "[good](a.ipynb#Taking-turns) [bad](a.ipynb#taking-turns) [bad](b.ipynb)"
    assert list(dead_links(tmp_path / "c.md", text)) == ["a.ipynb#taking-turns", "b.ipynb"]


@each(EVERY)
def test_the_set_up_cell_is_the_same_everywhere_and_collapsed(path):
    [model], [cell] = tagged(min(LESSONS), "setup"), tagged(path, "setup")
    assert cell.source == model.source and cell == cells(path, "code")[0]
    assert cell.metadata["jupyter"]["source_hidden"]  # in JupyterLab
    assert cell.metadata["cellView"] == "form" and cell.source.startswith("# @title")  # in Colab


def test_the_set_up_cell_only_acts_when_needed(tmp_path, monkeypatch):
    [cell] = tagged(min(LESSONS), "setup")
    source = re.sub(r'SOURCE = ".*"', 'SOURCE = ""', cell.source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", {})
    names = {}
    exec(source, names)
    assert "subprocess" not in names
    # A folder of the package's name, such as uninstalling leaves behind, is not the package.
    (tmp_path / "metaembed_utils").mkdir()
    monkeypatch.setattr("sys.path", [str(tmp_path)])
    with pytest.raises(RuntimeError, match="git URL, or upload its wheel or zip"):
        exec(source, {})


def test_a_rerun_changes_the_setting_that_it_names_or_refuses():
    notebook = new_notebook(cells=[new_code_cell("A = [\n    1,\n]  # a list\nB = A")])
    change(notebook, "A", "x")
    assert notebook.cells[0].source == "A = 'x'\nB = A"
    with pytest.raises(ValueError, match="no setting C"):
        change(notebook, "C", 1)


# Each is a lesson, its new settings, and something that it must then show.
EXPERIMENTS = [
    ("00", {"WORD": "bank", "SOURCES": ["t5", "spacy", "cbow"]}, "banks"),
    ("00", {"WORD": "Zzyzx", "SOURCES": ["cbow", "word2vec"]}, "No source knows “zzyzx”"),
    ("02", {"WORD": "bank", "WEIGHTS": {"spacy": 3, "t5": 0}, "WIDTH": 50}, "50 of the 1,596 directions"),
    ("02", {"WORD": "zzyzx", "SOURCES": ["cbow", "spacy"], "WIDTH": 900}, "“zzyzx” is not one of them"),
    ("03", {"WORD": "violin", "WEIGHTS": {"spacy": 3, "t5": 0}, "WIDTH": 50}, "At width 50"),
    ("03", {"WORD": "zzyzx", "SOURCES": ["cbow", "t5"], "WIDTH": 900}, "No source knows “zzyzx”"),
    ("04", {"WORD": "bank", "TARGET": "cbow", "WEIGHTS": {"spacy": 3}, "WIDTH": 50}, "guess at “bank”"),
    ("04", {"WORD": "zzyzx", "SOURCES": ["word2vec"], "WIDTH": 900}, "No helping set knows “zzyzx”"),
    ("08", {"WORD": "zzyzx", "SOURCES": ["cbow", "t5"], "WIDTH": 900}, "is not known to cbow alone"),
    ("08", {"WORD": "viola", "SOURCES": ["word2vec", "t5", "spacy"], "WIDTH": 50}, "“viola” borrows from"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("number", "settings", "shown"), EXPERIMENTS)
def test_a_lesson_reaches_its_end_with_other_settings(number, settings, shown, tmp_path):
    text = rerun(number, tmp_path, **settings)
    assert shown in text and "RuntimeWarning" not in text
