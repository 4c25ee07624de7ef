"""Reading a stored notebook: its title, its sections, and what `metaembed_utils.records` left in it."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from metaembed_utils.records import KEY


def notebooks(folder: Path) -> dict[Path, NotebookNode]:
    return {path: nbformat.read(path, as_version=4) for path in sorted(folder.glob("[0-9]*.ipynb"))}


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def headings(cell: NotebookNode) -> list[str]:
    if cell.cell_type != "markdown":
        return []
    prose = re.sub(r"(?s)```.*?```", "", cell.source)  # a comment in a code sample is no heading
    return re.findall(r"(?m)^#+ +(.+?) *$", prose)


def anchor(heading: str) -> str:
    """What follows # in a link to this heading. Unlike GitHub, JupyterLab keeps capitals and punctuation."""
    return quote(re.sub("[`*]", "", heading).replace(" ", "-"), safe=",:?+'")


def title(notebook: NotebookNode) -> str:
    return headings(notebook.cells[0])[0]


def question(lesson: NotebookNode) -> str:
    """The question that a lesson's first cell asks in bold, if it has one."""
    found = re.search(r"\*\*([^*]+\?)\*\*", lesson.cells[0].source)
    return " ".join(found[1].split()) if found else ""


def records(notebook: NotebookNode) -> Iterator[tuple[str, dict]]:
    """Each record, with the heading that it stands under."""
    section = ""
    for cell in notebook.cells:
        section = [section, *headings(cell)][-1]
        for output in cell.get("outputs", []):
            if KEY in output.get("metadata", {}):
                yield section, output.metadata[KEY]
