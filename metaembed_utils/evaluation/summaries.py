"""Results laid out for reading."""

from collections.abc import Mapping

import pandas as pd

_CELLS = {
    "coverage": "{score:.1f} ({coverage:.0f}%)",
    "interval": "{score:.1f} [{low:.1f}, {high:.1f}]",
    "gain": "{gain:+.1f} [{gain_low:+.1f}, {gain_high:+.1f}]",
    "score": "{score:.1f}",
    "count": "{score:.1f} (n = {scored:,.0f})",
}


def score_table(report: pd.DataFrame, show: str = "coverage") -> pd.DataFrame:
    """A report with two index levels, such as `evaluate`'s, as a wide table of text.

    `show` is "coverage", "count" or "interval" beside each score, "gain" with its interval, or "score" alone.
    An interval on too few items to be trusted is followed by their number.
    """
    if show not in _CELLS:
        raise ValueError(f"Unknown show={show!r}. Choose from {', '.join(_CELLS)}.")
    cells = report.apply(lambda row: _CELLS[show].format(**row), axis=1)
    if show in ("interval", "gain") and "too_few" in report:
        cells = cells.mask(report["too_few"], cells + report["scored"].map(" (only {} items)".format))
    cells = cells.where(report["gain" if show == "gain" else "score"].notna(), "–")
    rows, columns = (report.index.unique(level) for level in (0, 1))
    table = cells.unstack(fill_value="–").reindex(index=rows, columns=columns)
    return table.rename_axis(index=None, columns=None)


def verdict(claim: str, paper: str, result: Mapping | pd.Series, *, above: float = 0.0) -> dict[str, str]:
    """One row of the scoreboard. The claim is that `result`'s gain exceeds `above`; its interval decides."""
    holds, fails = result["gain_low"] > above, result["gain_high"] < above
    if result.get("too_few", False):
        holds = fails = False
    return {
        "claim": claim,
        "paper": paper,
        "ours": _CELLS["gain"].format(**result),
        "verdict": "holds" if holds else "does not hold" if fails else "cannot be told on this data",
    }
