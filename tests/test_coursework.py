"""The exercise sheets, released and graded by nbgrader itself."""

import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from make_exercises import NOTEBOOKS, student_version
from nbgrader.api import Gradebook
from wrong_answers import WRONG_ANSWERS

SHEETS = sorted(NOTEBOOKS.glob("solutions/*.ipynb"))


def test_every_notebook_has_an_up_to_date_sheet():
    names = [path.name for path in SHEETS]
    assert names == sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))
    assert names == sorted(path.name for path in NOTEBOOKS.glob("exercises/*.ipynb"))
    for path in SHEETS:
        stored = nbformat.read(NOTEBOOKS / "exercises" / path.name, as_version=4)
        assert stored == student_version(path), f"{path.name} is stale: run make exercises"
        assert not any("### BEGIN" in cell.source for cell in stored.cells)


def submission(course, sheet, student):
    """The released sheet, left blank or filled in with the solutions or with the wrong answers."""
    notebook = nbformat.read(course / "release" / sheet.stem / sheet.name, as_version=4)
    solved = {
        cell.metadata.get("nbgrader", {}).get("grade_id"): cell.source
        for cell in nbformat.read(sheet, 4).cells
    }
    for cell in notebook.cells:
        grading = cell.metadata.get("nbgrader", {})
        if student != "blank" and cell.cell_type == "code" and grading.get("solution"):
            cell.source = solved[grading["grade_id"]]
            if student == "wrong":
                right, wrong = WRONG_ANSWERS[sheet.stem][grading["grade_id"]]
                assert right in cell.source
                cell.source = cell.source.replace(right, wrong)
    return notebook


def grade(course, sheet):
    def nbgrader(*arguments):
        path = (
            sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        )  # nbgrader runs alembic by name
        settings = os.environ | {"PATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=course, env=settings, check=True)

    (course / "source" / sheet.stem).mkdir(parents=True)
    shutil.copy(sheet, course / "source" / sheet.stem)
    nbgrader("generate_assignment", sheet.stem)
    for student in ("right", "wrong", "blank"):
        (course / "submitted" / student / sheet.stem).mkdir(parents=True)
        nbformat.write(
            submission(course, sheet, student), course / "submitted" / student / sheet.stem / sheet.name
        )
    nbgrader("autograde", sheet.stem)
    marked = nbformat.read(course / "autograded/wrong" / sheet.stem / sheet.name, as_version=4)
    errors = [o for cell in marked.cells for o in cell.get("outputs", []) if o.output_type == "error"]
    assert errors and all(error.evalue for error in errors), f"{sheet.name}: a mistake got no hint"
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        return {
            s.student.id: (s.code_score, s.max_code_score) for s in book.assignment_submissions(sheet.stem)
        }


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    courses = [tmp_path_factory.mktemp(sheet.stem) for sheet in SHEETS]
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(SHEETS, pool.map(grade, courses, SHEETS), strict=True))


@pytest.mark.parametrize("sheet", SHEETS, ids=lambda path: path.stem)
def test_solutions_earn_every_point_and_wrong_or_blank_sheets_none(grades, sheet):
    most = grades[sheet]["right"][1]
    assert most > 0
    assert grades[sheet] == {"right": (most, most), "wrong": (0, most), "blank": (0, most)}
