"""Mend what would stop nbgrader or cost a student their marks, and say what was mended.

Run it in the course's folder, before `nbgrader autograde`. Each file that it changes is kept in originals/.
"""

import argparse
import copy
import re
import shutil
import sys
from itertools import pairwise
from pathlib import Path

import nbformat
from nbformat import NotebookNode

Cells = list[NotebookNode]


def notebooks_in(folder: Path) -> list[Path]:
    """Leaves out Jupyter's checkpoints, and the hidden twins in a zip from a Mac."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() == ".ipynb"
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def code_defining(name: str, cells: Cells) -> Cells:
    return [c for c in cells if c.cell_type == "code" and re.search(rf"(?m)^def {name}\(", c.source)]


def grade_id(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def candidates(wanted: NotebookNode, before: NotebookNode, cells: Cells) -> Cells:
    """The student's cells that could be the sheet's cell `wanted`, which follows `before` on the sheet."""
    if marked := [cell for cell in cells if grade_id(cell) == grade_id(wanted)]:
        return marked
    if wanted.cell_type == "markdown":  # a written answer stands under its question
        below = [cell for above, cell in pairwise(cells) if above.source == before.source]
        return [cell for cell in below if cell.cell_type == "markdown" and not cell.source.startswith("## ")]
    if function := re.match(r"def (\w+)", wanted.source):
        return code_defining(function[1], cells)
    return [cell for cell in cells if cell.source.startswith(wanted.source.partition("\n")[0])]


def best_copy(copies: Cells, wanted: NotebookNode) -> NotebookNode:
    """The last copy that was worked on, unless it became scratch work and lost the task's function."""
    start = re.split(r"[(\n]", wanted.source)[0] if wanted.cell_type == "code" else ""
    return max(reversed(copies), key=lambda cell: (start in cell.source, cell.source != wanted.source))


def repair(notebook: NotebookNode, sheet: NotebookNode) -> list[str]:
    """Give each of the sheet's graded cells exactly one cell of `notebook`. Returns what had to be done."""
    cells, notes, place = notebook.cells, [], 0
    for before, wanted in pairwise(sheet.cells):
        if not (name := grade_id(wanted)):
            continue
        found = candidates(wanted, before, cells)
        if not found:
            notes.append(f"{name} was missing, and is put back as it was handed out")
            cell = copy.deepcopy(wanted)
            cells.insert(place, cell)
        else:
            cell = best_copy(found, wanted)
            if len(found) > 1:
                notes.append(f"{name} had {len(found)} copies, and the last one that was worked on counts")
            elif grade_id(cell) != name:
                notes.append(f"{name} had lost its metadata")
            for other in found:
                other.metadata.pop("nbgrader", None)
                if other is not cell and other.source == wanted.source:
                    other.source = ""  # or a blank copy would replace the student's function
            cell.metadata["nbgrader"] = wanted.metadata["nbgrader"]
        place = next(i for i, one in enumerate(cells) if one is cell) + 1
    names = set(map(grade_id, sheet.cells))
    for cell in cells:
        if grade_id(cell) and grade_id(cell) not in names:
            notes.append(
                f"{cell.metadata.pop('nbgrader')['grade_id']} is from another sheet, and does not count"
            )
    return notes


def repair_folder(folder: Path, sheet_path: Path, originals: Path) -> list[str]:
    """Raises ValueError, and changes nothing, where only the teacher can decide."""
    sheet, target = nbformat.read(sheet_path, as_version=4), folder / sheet_path.name
    paths = notebooks_in(folder)
    paths = [path for path in paths if path == target] or paths
    if len(paths) != 1:
        raise ValueError(f"found {len(paths)} notebooks, and none is called {target.name}")
    [path] = paths
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise ValueError(f"{path.name} cannot be read as a notebook. Ask for it again") from None
    functions = [grade_id(cell) for cell in sheet.cells if cell.source.startswith("def ")]
    if functions and not any(code_defining(str(name), notebook.cells) for name in functions):
        raise ValueError(f"{path.name} has none of this sheet's functions. Is it another sheet?")

    notes = repair(notebook, sheet)
    if path != target:
        notes.insert(0, f"the file was called {path.relative_to(folder)}")
    if notes:
        originals.mkdir(parents=True, exist_ok=True)
        kept = originals / path.name
        while kept.exists():  # from an earlier submission
            kept = kept.with_stem(kept.stem + "+")
        shutil.move(path, kept)
        # Colab and old editors store no cell ids, and a copied cell may repeat one.
        notebook.nbformat_minor = sheet.nbformat_minor
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"
        nbformat.write(notebook, target)
    return notes


def repair_all(course: Path, assignment: str) -> bool:
    """Returns whether every submission is now ready to be graded."""
    sheets = notebooks_in(course / "release" / assignment)
    if len(sheets) != 1:
        sys.exit(
            f"Expected one notebook in release/{assignment}, and found {len(sheets)}. Is this the course's folder?"
        )
    ready = True
    for student in sorted(path for path in course.glob("submitted/*") if path.is_dir()):
        if not (student / assignment).is_dir():
            print(f"{student.name}: has no folder {assignment}, and will get no mark.")
            continue
        try:
            notes = repair_folder(
                student / assignment, sheets[0], course / "originals" / student.name / assignment
            )
        except ValueError as error:
            notes, ready = [f"NOT READY: {error}"], False
        for note in notes or ["in order"]:
            print(f"{student.name}: {note}.")
    return ready


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment", help="such as sheet02")
    sys.exit(0 if repair_all(Path(), parser.parse_args().assignment) else 1)
