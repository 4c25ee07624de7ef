"""Figures for the lessons on tokens and sentence vectors: 10 to 12."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..vocabulary import unit_rows
from .maps import put_arrow
from .style import BLUE, GREY, GROUP_COLOURS, ORANGE, finished, shortened, styled

# Lesson 10


@styled
def spelling_costs(spellings: list[list[str]], log_p: Mapping[str, float], title: str) -> Figure:
    """A bar for each spelling, cheapest first, in which a piece is as long as its cost, −log p."""
    figure, axes = plt.subplots(figsize=(8, 1.2 + 0.45 * len(spellings)))
    for place, spelling in enumerate(spellings, 1):
        costs = np.array([-log_p[piece] for piece in spelling])
        shade = "#F5C9A5" if place == 1 else "#E3E3E3"
        bars = axes.barh(place, costs, left=costs.cumsum() - costs, color=shade, edgecolor=GREY)
        axes.bar_label(bars, spelling, label_type="center", fontsize=11)
        axes.text(costs.sum(), place, f"  {costs.sum():.1f}", va="center")
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.set_yticks(range(1, len(spellings) + 1))
    axes.set(xlabel="cost, −log p, added up piece by piece", ylabel="spelling, cheapest first")
    return finished(figure, title)


@styled
def leanings(table: pd.DataFrame, groups: Mapping[str, Sequence[str]], title: str) -> Figure:
    """A panel for each set, which is a column of `table`, with a bar for each word, by group."""
    figure, grid = plt.subplots(1, table.shape[1], figsize=(9, 4.2), sharex=True, sharey=True)
    for axes, name in zip(grid, table.columns, strict=True):
        for (group, words), tint in zip(groups.items(), GROUP_COLOURS, strict=False):
            axes.barh(words, table.loc[list(words), name], color=tint, label=group)
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(title=name, xlabel="← men     lean     women →")
    grid[0].invert_yaxis()
    grid[0].set_ylabel("job")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(groups))
    return finished(figure, title)


# Lesson 11


@styled
def scale_arrows(mean: np.ndarray, panels: Mapping[str, np.ndarray], title: str) -> Figure:
    """Each named array's rows, added to `mean`. The first array holds the true vectors, less that mean."""
    across, truth = mean / np.linalg.norm(mean), next(iter(panels.values()))
    up = unit_rows(truth - np.outer(truth @ across, across))  # a direction of its own for each row
    figure, grid = plt.subplots(1, len(panels), figsize=(8, 4.2), sharex=True, sharey=True)
    for axes, (name, rows) in zip(grid, panels.items(), strict=True):
        points = np.column_stack([(mean + rows) @ across, (rows * up).sum(axis=1)])
        corner, tip = (mean @ across, 0), points.mean(axis=0)
        axes.plot(*points.T, ".", color=BLUE, alpha=0.15, markersize=3)
        for start, end, tint in [((0, 0), corner, GREY), (corner, tip, BLUE), ((0, 0), tip, ORANGE)]:
            put_arrow(axes, start, end, tint)
        axes.update_datalim([(-0.1, -0.05)])
        axes.set(title=name, xlabel="along the mean", aspect="equal")
    grid[0].set_ylabel("along the text's own direction")
    return finished(figure, title)


# Lesson 12


@styled
def token_bits(tokens: list[str], bits: np.ndarray, marked: range, title: str) -> Figure:
    """One bar for each token of a sentence. Those at the places `marked` stand out."""
    figure, axes = plt.subplots(figsize=(8.5, 3))
    places = range(len(tokens))
    bars = axes.bar(places, bits, color=[ORANGE if place in marked else "0.7" for place in places])
    axes.bar_label(bars, fmt="{:.1f}", padding=2)
    axes.set_xticks(places, [shortened(token, 12) for token in tokens])
    axes.set(xlabel="token", ylabel="bits")
    axes.margins(x=0.01, y=0.12)
    return finished(figure, title)
