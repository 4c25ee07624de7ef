"""The docs and notebooks agree with the code, with the stored runs and with each other."""

import re
import shutil
import tomllib
from pathlib import Path

import collect_results
import make_html
import nbformat
import pytest
from make_exercises import student_version
from stamp_address import stamp

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("notebooks/[es]*/*.ipynb")])


def setup_cell(path):
    [cell] = [cell for cell in nbformat.read(path, 4).cells if "setup" in cell.metadata.get("tags", [])]
    return cell.source


@pytest.mark.parametrize("doc", collect_results.DOCS, ids=lambda path: path.name)
def test_figures_in_the_docs_are_those_of_the_stored_runs(doc):
    text = doc.read_text(encoding="utf-8")
    assert collect_results.filled(text, collect_results.course_blocks()) == text, (
        "run scripts/collect_results.py"
    )
    assert "-->\n<!-- end" not in text


def test_nbval_has_something_to_compare_in_every_notebook():
    for path in ROOT.glob("notebooks/*.ipynb"):
        cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1)), path.name


def test_no_stored_notebook_shows_a_warning_or_an_error():
    for path in ROOT.glob("notebooks/*.ipynb"):
        outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]
        assert [o for o in outputs if o.get("name") == "stderr" or o.output_type == "error"] == [], path.name


def test_the_html_course_has_no_dead_links(tmp_path):
    make_html.render(tmp_path)
    pages = {path.resolve(): path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.html")}
    assert len(pages) > 20
    for page, html in pages.items():
        for file, anchor in re.findall(r'<a href="(?!http)([^"#]*)#?([^"]*)"', html):
            target = (page.parent / file).resolve() if file else page
            assert target.exists() and (not anchor or f'id="{anchor}"' in pages[target]), (
                page.name,
                file,
                anchor,
            )


def test_html_equations_need_no_script_and_code_stays_text():
    assert make_html.with_mathml("`$a$` and $$x^2$$").startswith("`$a$` and <math")
    for path in NOTEBOOKS:
        for cell in make_html.for_reading(path).cells:
            if cell.cell_type == "markdown":
                assert not re.search(r"[$\\]", re.sub("`[^`]*`", "", cell.source)), (path.name, cell.source)


def test_environment_yml_has_the_ranges_of_pyproject():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    conda = (
        (ROOT / "environment.yml")
        .read_text(encoding="utf-8")
        .replace("pytorch-cpu", "torch")
        .replace("-base", "")
    )
    assert [name for name in required if f"- {name}\n" not in conda] == [
        "bm25s>=0.2.7"
    ]  # pip installs that one


def test_there_is_one_set_up_cell_and_it_only_acts_when_needed(tmp_path, monkeypatch):
    [source] = {setup_cell(path) for path in NOTEBOOKS}
    source = re.sub(r'SOURCE = ".*"', 'SOURCE = ""', source)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(source, names)
    assert "subprocess" not in names
    # A folder of the package's name, such as uninstalling leaves behind, is not the package.
    (tmp_path / "metaembed_utils").mkdir()
    monkeypatch.setattr("sys.path", [str(tmp_path)])
    with pytest.raises(RuntimeError, match="git URL, or upload its wheel or zip"):
        exec(source, {})


def test_stamping_is_repeatable_and_keeps_the_sheets_fresh(tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    shutil.copy(ROOT / "README.md", tmp_path)
    stamp(tmp_path, "https://github.com/OLD/NAME", "main")
    assert stamp(tmp_path, "git@github.com:OWNER/NAME.git", "course")
    sheet = tmp_path / "notebooks/exercises/02_conc_and_svd.ipynb"
    assert 'SOURCE = "https://github.com/OWNER/NAME.git@course"' in setup_cell(sheet)
    assert nbformat.read(sheet, 4) == student_version(tmp_path / "notebooks/solutions" / sheet.name)
    for path, opens in {
        sheet: f"exercises/{sheet.name}",
        tmp_path / "README.md": "00_why_combine.ipynb",
    }.items():
        text = path.read_text(encoding="utf-8")
        assert re.findall(r"google.com/github/([^)]+)", text) == [f"OWNER/NAME/blob/course/notebooks/{opens}"]
    with pytest.raises(ValueError, match="not a git URL"):
        stamp(tmp_path, "my course", "main")
