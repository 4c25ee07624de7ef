"""Results of the replications, shown in the notebook and stored as data for the docs.

The data travels in the metadata of the cell's output, where scripts/collect_results.py finds it.
"""

from collections.abc import Iterable, Mapping

import pandas as pd
from IPython.display import Markdown, display

KEY = "metaembed_record"
ORIGINS = ("Yin & Schütze 2016", "Luo et al. 2014", "this course")
_CLAIM_FIELDS = ["claim", "paper", "ours", "verdict"]


def record(name: str, result: pd.DataFrame | str) -> None:
    """Show a table, or some Markdown, and store it for the docs' block `<!-- name -->`. Round it first."""
    if isinstance(result, str):
        display(Markdown(result), metadata={KEY: {"name": name, "text": result}})
    else:
        display(result, metadata={KEY: {"name": name, "rows": _rows(result)}})


def record_claims(origin: str, claims: Iterable[Mapping[str, str]]) -> None:
    """Show rows of `verdict`, and store them for the scoreboard. `origin` says whose claims they are."""
    if origin not in ORIGINS:
        raise ValueError(f"Unknown origin {origin!r}. Choose from {', '.join(map(repr, ORIGINS))}.")
    rows = [{field: str(claim[field]) for field in _CLAIM_FIELDS} for claim in claims]
    table = pd.DataFrame(rows, columns=_CLAIM_FIELDS).set_index("claim").rename_axis(None)
    display(table, metadata={KEY: {"origin": origin, "claims": rows}})


def _rows(table: pd.DataFrame) -> list[list[str]]:
    """The header, then the body, as text. Each row starts with its label."""
    cells = table.astype(str).where(table.notna(), "–").to_numpy().tolist()
    corner = _text(tuple(name for name in table.index.names if name is not None))
    body = [[_text(label), *row] for label, row in zip(table.index, cells, strict=True)]
    return [[corner, *map(_text, table.columns)], *body]


def _text(label: object) -> str:
    return ", ".join(map(str, label)) if isinstance(label, tuple) else str(label)
