"""Lesson 11's pictures: questions as points, and how widely an encoder spreads its cosines."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .maps import put_legend
from .style import GROUP_COLOURS, MARKERS, colour, finished, styled


def _plane(rows: np.ndarray) -> np.ndarray:
    """The two directions in which the rows differ most: (width, 2)."""
    centred = rows - rows.mean(axis=0)
    plane = np.linalg.svd(centred, full_matrices=False)[2][:2].T
    return plane * np.sign(centred[0] @ plane)  # the SVD's signs are arbitrary


def _put_questions(axes: Axes, points: np.ndarray, intents: np.ndarray, **look: object) -> None:
    for intent, tint, marker in zip(np.unique(intents), GROUP_COLOURS, MARKERS, strict=False):
        axes.plot(*points[intents == intent].T, marker, color=tint, **look)  # type: ignore[arg-type]
    axes.set_xlabel("first principal direction")
    axes.locator_params(nbins=4)


def _with_legend(figure: Figure, intents: np.ndarray, title: str) -> Figure:
    figure.axes[0].set_ylabel("second principal direction")
    put_legend(figure, {intent.replace("_", " "): () for intent in np.unique(intents)})
    return finished(figure, title)


@styled
def question_maps(panels: Mapping[str, np.ndarray], intents: np.ndarray, title: str) -> Figure:
    """A map for each named (questions, width) array, with a colour for each intent."""
    figure, grid = plt.subplots(1, len(panels), figsize=(0.4 + 3.2 * len(panels), 3.9), squeeze=False)
    for axes, (name, rows) in zip(grid.flat, panels.items(), strict=True):
        _put_questions(axes, (rows - rows.mean(axis=0)) @ _plane(rows), intents, markersize=3.5, alpha=0.8)
        axes.set_title(name)
    return _with_legend(figure, intents, title)


@styled
def queries_on_index(
    index: np.ndarray,
    index_intents: np.ndarray,
    panels: Mapping[str, np.ndarray],
    query_intents: np.ndarray,
    title: str,
) -> Figure:
    """The index's map, drawn faintly under each named array of queries."""
    size = (0.4 + 4.2 * len(panels), 4.2)
    figure, grid = plt.subplots(1, len(panels), figsize=size, squeeze=False, sharex=True, sharey=True)
    plane = _plane(index)
    for axes, (name, queries) in zip(grid.flat, panels.items(), strict=True):
        _put_questions(axes, index @ plane, index_intents, markersize=3.5, alpha=0.2)
        _put_questions(axes, queries @ plane, query_intents, markersize=6, markeredgecolor="black")
        axes.set_title(name)
    return _with_legend(figure, index_intents, title)


@styled
def cosine_spreads(panels: Mapping[str, Mapping[str, np.ndarray]], title: str) -> Figure:
    """In each panel, for each named array of unit rows, the cosines between every two of its rows."""
    figure, grid = plt.subplots(1, len(panels), figsize=(4.3 * len(panels), 3.3), squeeze=False, sharey=True)
    edges = np.linspace(-0.4, 1, 57)
    for axes, (heading, arrays) in zip(grid.flat, panels.items(), strict=True):
        for name, rows in arrays.items():
            cosines = (rows @ rows.T)[np.triu_indices(len(rows), k=1)]
            percent = 100 * np.histogram(cosines, edges)[0] / len(cosines)
            label = f"{name}: {cosines.mean():z.2f} ± {cosines.std():.2f}"
            axes.stairs(percent, edges, color=colour(name), linewidth=2, label=label)
        axes.set(title=heading, xlabel="cosine between two questions")
        axes.legend(loc="upper left")
    grid[0, 0].set_ylabel("percent of pairs")
    return finished(figure, title)
