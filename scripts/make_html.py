"""Render the course, its sheets and its docs into build/html, from the stored outputs."""

import re
import shutil
from pathlib import Path

import nbformat
from latex2mathml.converter import convert
from nbconvert import HTMLExporter

ROOT = Path(__file__).resolve().parents[1]
PAGES = ("README.md", "data/README.md", "docs/*.md", "notebooks/*.ipynb", "notebooks/exercises/*.ipynb")
ATTACHMENTS = ("LICENSE", "docs/*.png", "data/text/*.txt", "metaembed_utils/datasets/*.tsv")
# A browser's default font for equations may be one that cannot stretch a root or a sum.
MATH_STYLE = """<style>math {
  font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", "DejaVu Math TeX Gyre", math
}</style>"""
CODE_OR_MATH = re.compile(r"`[^`]*`|(\$\$?)([^$]+)\1")


def with_mathml(markdown: str) -> str:
    """Browsers draw MathML themselves, so the equations need no network."""

    def replace(match: re.Match) -> str:
        return convert(match[2], display="block" if match[1] == "$$" else "inline") if match[1] else match[0]

    return CODE_OR_MATH.sub(replace, markdown)


def for_reading(path: Path) -> nbformat.NotebookNode:
    if path.suffix == ".md":
        return nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_markdown_cell(path.read_text(encoding="utf-8"))]
        )
    notebook = nbformat.read(path, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "setup" not in cell.metadata.get("tags", [])]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = with_mathml(cell.source)
        elif cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata["transient"] = {"remove_source": True}
    return notebook


def render(folder: Path) -> None:
    def target(path: Path) -> Path:
        (folder / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        return folder / path.relative_to(ROOT)

    exporter = HTMLExporter(
        exclude_input_prompt=True, exclude_output_prompt=True, mathjax_url="", require_js_url=""
    )
    for path in (path for pattern in PAGES for path in ROOT.glob(pattern)):
        html, _ = exporter.from_notebook_node(for_reading(path), {"metadata": {"name": path.stem}})
        html = html.replace("</head>", f"{MATH_STYLE}</head>", 1)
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
