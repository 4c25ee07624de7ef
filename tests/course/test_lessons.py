"""Every lesson has the same parts, its links work, and it survives a student's experiments."""

import ast
import os
import re
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell
from notebook_parts import (
    NOTEBOOKS,
    ROOT,
    SET_UP_CELL,
    anchor,
    headings,
    notebooks,
    number,
    question,
    tags,
    title,
)
from reruns import rerun

LESSONS = notebooks(NOTEBOOKS)
STORED = LESSONS | notebooks(NOTEBOOKS / "replication")
EVERY = STORED | notebooks(NOTEBOOKS / "exercises") | notebooks(NOTEBOOKS / "solutions")
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "data/README.md"])
SET_UP = SET_UP_CELL.read_text(encoding="utf-8").strip()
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
    assert title(LESSONS[path]).startswith(f"{number(path).capitalize()} · ")
    assert question(LESSONS[path]), "the first cell asks the lesson's question in bold"
    assert len(tagged(path, "settings")) == 1


@each(LESSONS)
def test_a_lesson_checks_its_claims_without_stopping_the_student(path):
    code = "\n".join(cell.source for cell in cells(path, "code"))
    assert [ast.unparse(node) for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Assert)] == []
    assert "mu.expect(" in code


def sections(path):
    """The text under each of a lesson's main headings, in order."""
    _, *parts = re.split(r"(?m)^## +(.+?) *$", prose(path))
    return dict(zip(parts[::2], parts[1::2], strict=True))


@each(LESSONS)
def test_a_lesson_ends_with_experiments_a_summary_and_things_to_read(path):
    text = sections(path)
    assert list(text)[-3:] == ["Try it", "What to remember", "Further reading"]
    steps = re.findall(r"\*\*(Predict|Change|Explain)", text["Try it"])
    assert "Predict Change Explain Predict Change Explain" in " ".join(steps), "two whole experiments"
    readings = re.split(r"(?m)^(?:[-*]|\d\.) ", text["Further reading"])[1:]
    assert 2 <= len(readings) <= 3, "a list of two or three"
    assert [one for one in readings if not re.search(r"\b(19|20)\d\d\b", one)] == [], "each has its year"


@each(EVERY)
def test_a_notebook_is_small_enough_to_open_quickly(path):
    assert path.stat().st_size <= 1.5e6


@each(LESSONS)
def test_a_lesson_links_to_its_neighbours_at_both_ends_and_to_its_companions(path):
    order = list(LESSONS)
    place = order.index(path)
    neighbours = {other.name for other in order[max(place - 1, 0) : place + 2]} - {path.name}
    neighbours.discard("primer.ipynb")  # it is optional, so lesson 00 may offer it where it likes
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


def headings_of(path):
    if path.suffix == ".md":
        return headings(new_markdown_cell(path.read_text(encoding="utf-8")))
    return [heading for cell in nbformat.read(path, 4).cells for heading in headings(cell)]


def on_github(heading):
    """GitHub drops the punctuation of a heading, and ignores the case of a link."""
    return re.sub(r"[^\w-]", "", heading.replace(" ", "-")).lower()


def fault_of_link(target, section):
    if not target.exists():
        return "no such file"
    if not section or target.suffix not in (".md", ".ipynb"):
        return None
    found = [one for one in headings_of(target) if on_github(one) == on_github(unquote(section))]
    if len(found) != 1:
        return f"{len(found)} such headings"
    if "%" in anchor(found[0]):
        return (
            "take the brackets and special signs out of that heading, since JupyterLab does not decode a link"
        )
    if section != anchor(found[0]):
        return f"JupyterLab needs #{anchor(found[0])}"
    if target.suffix == ".md" and section.lower() != on_github(found[0]):
        return "take the punctuation out of that heading, or GitHub will not find it"
    return None


@pytest.mark.parametrize("path", [*PAGES, *EVERY], ids=lambda path: path.relative_to(ROOT).as_posix())
def test_links_lead_to_files_and_land_on_their_sections(path):
    text = prose(path) if path in EVERY else path.read_text(encoding="utf-8")
    faults = [
        f"{file}#{section}: {fault}"
        for file, section in LINK.findall(re.sub(r"(?s)```.*?```", "", text))
        if (fault := fault_of_link(path.parent / unquote(file) if file else path, section))
    ]
    assert not faults, "\n".join(faults)


@each(EVERY)
def test_the_set_up_cell_is_the_same_everywhere_and_collapsed(path):
    [cell] = tagged(path, "setup")
    assert cell.source == SET_UP and cell == cells(path, "code")[0], "run the notebook, or make exercises"
    assert cell.metadata["jupyter"]["source_hidden"]  # in JupyterLab
    assert cell.metadata["cellView"] == "form" and cell.source.startswith("# @title")  # in Colab


@pytest.fixture
def set_up(tmp_path, monkeypatch):
    """Runs the set-up cell in an empty folder, and gives what it asked pip to install."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def run(source="", installed=False):
        packages = []

        def pip(command, **options):
            packages.append(command[-1])
            return SimpleNamespace(returncode=0)

        with monkeypatch.context() as patch:
            patch.setattr("subprocess.run", pip)
            if not installed:
                patch.setattr("sys.path", [str(tmp_path)])
            exec(re.sub(r'SOURCE = ".*"', f'SOURCE = "{source}"', SET_UP), {})
        return packages

    return run


def test_the_set_up_cell_only_acts_when_needed(set_up, tmp_path):
    assert set_up(installed=True) == []
    # A folder of the package's name, such as uninstalling leaves behind, is not the package.
    (tmp_path / "metaembed_utils").mkdir()
    with pytest.raises(RuntimeError, match="git URL, or upload its wheel or zip"):
        set_up()


def test_in_colab_the_set_up_cell_offers_the_upload_dialog_until_it_has_the_course(set_up, monkeypatch):
    chosen = [("homework.zip", "essay.txt"), ("course.zip", "course/metaembed_utils/__init__.py")]

    def upload():
        name, member = chosen.pop(0)
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr(member, "")

    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "google.colab.files", SimpleNamespace(upload=upload))
    assert set_up("file:///course") == ["git+file:///course"]
    with pytest.raises(RuntimeError, match="upload its wheel or zip"):
        set_up()
    assert Path(*set_up()).name == "course"
    assert Path(*set_up()).name == "course"  # a third dialog would find nothing left to choose


def upload_archive(name, *members):
    with zipfile.ZipFile(name, "w") as archive:
        for member in members:
            archive.writestr(member, "")


@pytest.mark.parametrize("top", ["", "course/", "Downloads/my course/"])
def test_the_set_up_cell_finds_the_project_in_a_zip_that_macos_made(set_up, top):
    members = ["pyproject.toml", "metaembed_utils/__init__.py", "build/lib/metaembed_utils/__init__.py"]
    upload_archive("Archive 2.zip", *(top + name for name in members), f"__MACOSX/{top}._pyproject.toml")
    assert Path(*set_up(), "pyproject.toml").is_file()


@pytest.mark.parametrize("name", ["metaembed_utils-0.4.0-py3-none-any (1).whl", "Copy of course.whl"])
def test_the_set_up_cell_gives_the_newest_wheel_the_name_that_pip_needs(set_up, name):
    upload_archive("old.whl", "metaembed_utils/__init__.py", "metaembed_utils-0.3.0.dist-info/METADATA")
    os.utime("old.whl", (0, 0))
    upload_archive(name, "metaembed_utils/__init__.py", "metaembed_utils-0.4.0.dist-info/METADATA")
    wheel = Path(*set_up())
    assert wheel.name == "metaembed_utils-0.4.0-py3-none-any.whl"
    assert wheel.read_bytes() == Path(name).read_bytes()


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
    ("08", {"WORD": "zzyzx", "SOURCES": ["cbow", "t5"], "WIDTH": 900}, "is not a word that only cbow knows"),
    ("08", {"WORD": "viola", "SOURCES": ["word2vec", "t5", "spacy"], "WIDTH": 50}, "“viola” borrows from"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("lesson", "settings", "shown"), EXPERIMENTS)
def test_a_lesson_reaches_its_end_with_other_settings(lesson, settings, shown, tmp_path):
    text = rerun(lesson, tmp_path, **settings)
    assert shown in text and "RuntimeWarning" not in text
