"""Copy results from executed notebooks into the docs, so that no figure of ours is typed by hand.

A doc holds blocks between `<!-- NAME -->` and `<!-- end -->`. A notebook cell tagged `table:NAME` fills the
block `NAME`; its full-data run in build/full fills `full:NAME`. Cells tagged `claims` make the scoreboard.
A block whose source has not been run is left as it is.
"""

import base64
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

ROOT = Path(__file__).resolve().parents[1]
DOCS = (ROOT / "README.md", ROOT / "docs/results.md")
Rows = list[list[str]]


def notebooks(folder: str) -> dict[Path, nbformat.NotebookNode]:
    return {path: nbformat.read(path, as_version=4) for path in sorted(ROOT.glob(f"{folder}/[0-9]*.ipynb"))}


def tagged_outputs(notebook: nbformat.NotebookNode) -> Iterator[tuple[str, dict]]:
    for cell in notebook.cells:
        for tag in cell.metadata.get("tags", []):
            if tag == "claims" or tag.startswith(("table:", "figure:")):
                yield tag, cell.outputs[-1]["data"]


def table_rows(output: dict) -> Rows:
    """The header, then the body, of a DataFrame with a plain index."""
    table = BeautifulSoup(output["text/html"], "html.parser")
    rows = [*table.select("thead tr")[:1], *table.select("tbody tr")]
    return [[cell.get_text() for cell in row.select("th, td")] for row in rows]


def markdown(rows: Rows) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def course_blocks() -> dict[str, str]:
    tables, claims, times, total = {}, [], [["Notebook", "Seconds", "Peak GB"]], 0
    for path, notebook in notebooks("notebooks").items():
        title, measured = notebook.cells[0].source.splitlines()[0].lstrip("# "), notebook.metadata["measured"]
        times.append(
            [f"[{title}](notebooks/{path.name})", str(measured["seconds"]), str(measured["peak_gb"])]
        )
        total += measured["seconds"]
        for tag, output in tagged_outputs(notebook):
            if tag == "claims":
                claims += [
                    [*row, f"[{path.name[:2]}](../notebooks/{path.name})"] for row in table_rows(output)[1:]
                ]
            elif tag.startswith("table:"):
                tables[tag.removeprefix("table:")] = table_rows(output)
    _, _, best, gain, _ = next(row for row in tables["default"] if row[0] == "mean")
    blocks = {name: markdown(rows) for name, rows in tables.items()}
    blocks["headline"] = (
        f"The default meta-embedding gains **{gain}** over its best source, `{best}`, in mean word similarity."
    )
    blocks["course"] = markdown([*times, ["The whole course", str(total), ""]])
    blocks["scoreboard"] = markdown([["Claim", "Paper", "Ours", "Verdict", "Notebook"], *claims])
    blocks["verdicts"] = "\n".join(
        f"- **{verdict.capitalize()} ({count}):** {'; '.join(row[0] for row in claims if row[3] == verdict)}."
        for verdict, count in Counter(row[3] for row in claims).most_common()
    )
    return blocks


def local_blocks() -> dict[str, str]:
    """Results of `make full` and `make bench`, which are not in the repository except through the docs."""
    blocks = {path.stem: path.read_text(encoding="utf-8").strip() for path in ROOT.glob("build/bench/*.md")}
    for notebook in notebooks("build/full").values():
        for tag, output in tagged_outputs(notebook):
            if tag.startswith("table:") or tag == "claims":
                name = (
                    tag.removeprefix("table:")
                    if tag != "claims"
                    else f"claims-{notebook.cells[0].source[2:4]}"
                )
                blocks[f"full:{name}"] = markdown(table_rows(output))
    return blocks


def filled(text: str, blocks: dict[str, str]) -> str:
    def replace(match: re.Match) -> str:
        return f"<!-- {match[1]} -->\n{blocks[match[1]]}\n<!-- end -->" if match[1] in blocks else match[0]

    return re.sub(r"<!-- (?!end )([\w:-]+) -->\n.*?<!-- end -->", replace, text, flags=re.DOTALL)


def main() -> None:
    blocks = course_blocks() | local_blocks()
    for doc in DOCS:
        doc.write_text(filled(doc.read_text(encoding="utf-8"), blocks), encoding="utf-8", newline="\n")
    for notebook in notebooks("notebooks").values():
        for tag, output in tagged_outputs(notebook):
            if tag.startswith("figure:"):
                (ROOT / f"docs/{tag.removeprefix('figure:')}.png").write_bytes(
                    base64.b64decode(output["image/png"])
                )


if __name__ == "__main__":
    main()
