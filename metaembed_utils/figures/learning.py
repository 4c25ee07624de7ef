"""Figures for the lessons that train vectors on text, clicks and ratings: the primer, 01, 05 and 06."""

from collections.abc import Mapping
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from matplotlib.figure import Figure
from scipy.stats import spearmanr

from ..vocabulary import unit_rows
from .maps import Groups, label, principal_plane, put_arrow, spread_labels, word_map
from .style import BLUE, GREY, GROUP_COLOURS, ORANGE, finished, shortened, styled

# The primer


# Lesson 01


def drift_map(snapshots: Mapping[int, KeyedVectors], groups: Groups, step: int) -> Figure:
    """The groups' words at the start and after `step` steps. Unknown words are left out.

    Every snapshot is drawn on the plane that suits the last one, so that the words move and the plane does not.
    """
    first, last = snapshots[min(snapshots)], snapshots[max(snapshots)]
    words = list(dict.fromkeys(word for group in groups.values() for word in group if word in last))
    plane = principal_plane(unit_rows(last[words]))

    def points(vectors: KeyedVectors) -> pd.DataFrame:
        rows = unit_rows(vectors[words])
        return pd.DataFrame((rows - rows.mean(axis=0)) @ plane, index=words)

    panels = {"at the random start": points(first), f"after {step:,} steps": points(snapshots[step])}
    limit = 1.25 * max(np.abs(points(vectors).to_numpy()).max() for vectors in snapshots.values())
    title = "Training gathers words that are used in the same contexts"
    across = "first principal direction of the trained words"
    return word_map(panels, title, groups, xlabel=across, limit=limit)


# Lesson 05


@styled
def query_paths(
    snapshots: Mapping[int, np.ndarray], wanted: Mapping[str, str], documents: KeyedVectors, step: int
) -> Figure:
    """The queries' paths up to `step`. `wanted` is query → document id, and a snapshot has a unit row for each.

    Three points lie in a plane, so with three queries the plane is the one through their documents.
    """
    own = documents[list(wanted.values())]
    plane = principal_plane(own)
    steps = [taken for taken in snapshots if taken <= step]
    so_far = np.stack([snapshots[taken] for taken in steps])

    figure, axes = plt.subplots(figsize=(8, 6.6))
    for i, (query, name) in enumerate(wanted.items()):
        colour, path = GROUP_COLOURS[i % len(GROUP_COLOURS)], so_far[:, i] @ plane
        cosines = documents.vectors @ so_far[-1, i]
        place = (cosines >= cosines[documents.key_to_index[name]]).sum()
        for start, end in pairwise(path):
            put_arrow(axes, start, end, colour)
        axes.plot(*path[0], color=colour, marker="x", markersize=8, markeredgewidth=2)
        axes.plot(*path[-1], color=colour, marker="o", markersize=5, label=f"“{shortened(query, 60)}”")
        for taken, point in zip(steps[1:], path[1:], strict=True):
            label(axes, f"{taken:,}", point, colour)
        x, y = own[i] @ plane
        axes.plot(x, y, color=colour, marker="s", markersize=10)
        caption = f"{shortened(name, 26)}\n(result no. {place:,})"
        outwards = 0.15 if y > 0 else -0.15  # the path comes from the centre
        axes.text(x, y + outwards, caption, color=colour, ha="center", va="center", fontweight="bold")
    others = documents.vectors[:3000] @ plane
    axes.plot(*others.T, ".", ms=3, color="0.9", zorder=1, label="other documents")
    axes.plot([], [], "s", color="0.3", label="a query's own document")
    axes.set(xlim=(-1.1, 1.1), ylim=(-1.05, 1.05), title=f"the paths from step 0 to step {step:,}")
    axes.set(xlabel="first direction of the plane through these documents", ylabel="second direction")
    axes.plot([], [], "x", color="0.3", label="a query before training")
    figure.legend(loc="outside lower center", ncols=2)
    title = "Training moves a query towards its document, if the views know its words"
    return spread_labels(finished(figure, title))


# Lesson 06


def _names(pairs: pd.DataFrame) -> list[str]:
    return [f"{first}–{second}" for first, second in zip(pairs["word1"], pairs["word2"], strict=True)]


@styled
def three_targets(pairs: pd.DataFrame, targets: np.ndarray, cosines: np.ndarray) -> Figure:
    """What a loss counts when the cosines must equal the ratings, may be shifted, and may also be less spread."""
    centred = targets - targets.mean()
    wanted = {
        "1. Plain regression": targets,
        "2. PADR lets the line shift": cosines.mean() + centred,
        "3. Shrinking the ratings flattens it": cosines.mean() + centred * cosines.std() / targets.std(),
    }
    figure, grid = plt.subplots(1, 3, figsize=(9.5, 4), sharex=True, sharey=True)
    for axes, (name, line) in zip(grid, wanted.items(), strict=True):
        axes.plot(targets, line, color=GREY, linestyle="--", linewidth=1)
        axes.vlines(targets, line, cosines, color=ORANGE, linewidth=2)
        axes.plot(targets, cosines, "o", color=BLUE)
        squared = np.mean((cosines - line) ** 2)
        axes.set(title=f"{name}\nmean squared error {squared:.3f}", xlabel="rating t, out of 1")
        axes.margins(0.12)
    top = grid[2].get_ylim()[1]
    for pair, target in zip(_names(pairs), targets, strict=True):
        grid[2].text(target, top, shortened(pair, 20), color=BLUE, rotation=90, ha="center", va="top")
    grid[0].set_ylabel("cosine o")
    return finished(figure, "Most of a plain regression's error comes from the ratings' zero and unit")


@styled
def moving_pairs(panels: Mapping[str, tuple[pd.DataFrame, np.ndarray]], step: int) -> Figure:
    """Each panel has its pairs and their (steps + 1, pairs) cosines. The two that move furthest are named."""
    figure, grid = plt.subplots(1, len(panels), figsize=(9.5, 4.6), sharex=True, sharey=True, squeeze=False)
    for axes, (name, (pairs, history)) in zip(grid.flat, panels.items(), strict=True):
        ratings, start, now = pairs["similarity"].to_numpy(), history[0], history[step]
        axes.update_datalim([(ratings[0], history.min()), (ratings[0], history.max())])  # a steady frame
        axes.vlines(ratings, start, now, color="0.8", linewidth=0.8)
        axes.plot(ratings, now, ".", color=BLUE, markersize=5)
        for i in np.argsort(-np.abs(history[-1] - start))[:2]:
            axes.plot([ratings[i]] * 2, [start[i], now[i]], color=ORANGE, marker="o", markevery=[1], ms=5)
            label(axes, _names(pairs)[i], (ratings[i], start[i]), "black")
        first, last = (100 * spearmanr(cosines, ratings)[0] for cosines in (start, now))
        axes.set(title=f"{name}: Spearman {first:.0f} → {last:.0f}", xlabel="people's rating")
    grid[0, 0].set_ylabel(f"cosine after {step} steps")
    return spread_labels(finished(figure, "The training pairs fall into line; the others move much less"))


@styled
def split_dots(gains: pd.DataFrame, title: str, xlabel: str) -> Figure:
    """A row of dots for each column of `gains`, whose rows are splits, with a stroke at their mean."""
    figure, axes = plt.subplots(figsize=(8, 1.5 + 0.55 * gains.shape[1]))
    offsets = np.linspace(-0.17, 0.17, len(gains))  # so that equal results do not hide each other
    for row, name in enumerate(gains):
        [dots] = axes.plot(gains[name], row + offsets, "o", color=BLUE, alpha=0.6, markersize=5)
        [mean] = axes.plot(gains[name].mean(), row, "|", color=ORANGE, markersize=26, mew=3)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks(range(gains.shape[1]), [str(name) for name in gains])
    axes.set(xlabel=xlabel, ylim=(gains.shape[1] - 0.5, -0.5))
    figure.legend(
        [dots, mean], ["one split", "the mean"], loc="outside lower center", ncols=2, markerscale=0.7
    )
    return finished(figure, title)
