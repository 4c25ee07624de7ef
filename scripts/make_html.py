"""Render the course, its sheets and its docs into build/html, from the stored outputs."""

import re
import shutil
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter

ROOT = Path(__file__).resolve().parents[1]
PAGES = ("README.md", "data/README.md", "docs/*.md", "notebooks/*.ipynb", "notebooks/exercises/*.ipynb")
ATTACHMENTS = ("LICENSE", "docs/*.png", "data/text/*.txt", "metaembed_utils/datasets/*.tsv")


def render(folder: Path) -> None:
    def target(path: Path) -> Path:
        (folder / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        return folder / path.relative_to(ROOT)

    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)
    for path in (path for pattern in PAGES for path in ROOT.glob(pattern)):
        if path.suffix == ".md":
            page = nbformat.v4.new_notebook(
                cells=[nbformat.v4.new_markdown_cell(path.read_text(encoding="utf-8"))]
            )
        else:
            page = nbformat.read(path, as_version=4)
            page.cells = [cell for cell in page.cells if "setup" not in cell.metadata.get("tags", [])]
        html, _ = exporter.from_notebook_node(page, {"metadata": {"name": path.stem}})
        html = re.sub(r'(href="(?!http)[^"#]+)\.(?:ipynb|md)(?=["#])', r"\1.html", html)
        # The links are written for GitHub, which lower-cases a heading to make its anchor.
        html = re.sub(r'(<h\d id="|class="anchor-link" href="#)([^"]+)', lambda m: m[1] + m[2].lower(), html)
        target(path).with_suffix(".html").write_text(html, encoding="utf-8")
    for path in (path for pattern in ATTACHMENTS for path in ROOT.glob(pattern)):
        shutil.copy(path, target(path))
    shutil.copy(folder / "README.html", folder / "index.html")


if __name__ == "__main__":
    render(ROOT / "build/html")
    print("Open build/html/index.html")
