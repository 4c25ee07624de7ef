"""Write the student sheets in notebooks/exercises from their sources in notebooks/solutions."""

from pathlib import Path

import nbformat
from nbgrader.preprocessors import ClearHiddenTests, ClearOutput, ClearSolutions

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"


def student_version(solution: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(solution, as_version=4)
    for step in (ClearSolutions(), ClearHiddenTests(), ClearOutput()):
        notebook, _ = step.preprocess(notebook, {})
    return notebook


if __name__ == "__main__":
    (NOTEBOOKS / "exercises").mkdir(exist_ok=True)
    for path in sorted(NOTEBOOKS.glob("solutions/*.ipynb")):
        nbformat.write(student_version(path), NOTEBOOKS / "exercises" / path.name)
