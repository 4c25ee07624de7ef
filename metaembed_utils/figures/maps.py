"""Words as labelled points in the plane. `points` is a table with a row (x, y) for each word."""

import math
from collections.abc import Collection, Iterable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.linalg import orthogonal_procrustes

from .labels import label, spread_labels
from .style import GREY, GROUP_COLOURS, MARKERS, finished, styled

Groups = Mapping[str, Collection[str]]


def flatten(vectors: KeyedVectors, words: Iterable[str], like: pd.DataFrame | None = None) -> pd.DataFrame:
    """The words' unit vectors along the two directions in which they differ most. Unknown words are left out.

    The map is turned or mirrored to resemble the points `like`, which changes no distance on it.
    """
    known = [word for word in dict.fromkeys(words) if word in vectors]
    points = pd.DataFrame(0.0, index=known, columns=["x", "y"])
    if len(known) < 2:
        return points
    rows = np.array([vectors.get_vector(word, norm=True) for word in known], dtype=float)
    U, S, _ = np.linalg.svd(np.nan_to_num(rows - np.nanmean(rows, axis=0)), full_matrices=False)
    flat = U[:, :2] * S[:2]
    flat *= np.where(flat[0] > 0, -1, 1)  # the SVD's signs are arbitrary: put the first word at lower left
    points.iloc[:, : flat.shape[1]] = flat
    if like is not None and len(common := points.index.intersection(like.index)):
        turn, _ = orthogonal_procrustes(points.loc[common], like.loc[common])
        points[:] = points.to_numpy() @ turn
    return points


def _look(number: int) -> tuple[str, str]:
    """A group's colour and marker, so that colour is never the only sign of a group."""
    return GROUP_COLOURS[number % len(GROUP_COLOURS)], MARKERS[number % len(MARKERS)]


def put_words(
    axes: Axes, points: pd.DataFrame, groups: Groups | None = None, highlight: Collection[str] = ()
) -> None:
    """Draw labelled points: by group, grey if in none, or as a black star if highlighted."""
    looks = {word: _look(i) for i, words in enumerate((groups or {}).values()) for word in words}
    rows = zip(points.index, points.to_numpy(dtype=float), strict=True)
    for word, point in sorted(rows, key=lambda row: row[0] not in highlight):
        starred = word in highlight
        colour, marker = ("black", "*") if starred else looks.get(word, (GREY, "."))
        axes.plot(*point, marker=marker, color=colour, markersize=12 if starred else 4.5, zorder=3 + starred)
        label(axes, str(word), point, colour, bold=starred)


def put_arrow(axes: Axes, start: Iterable[float], end: Iterable[float], colour: str = GREY) -> None:
    """An arrow between two points, which the axes' limits will include."""
    (x0, y0), (x1, y1) = start, end
    arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.3, "shrinkA": 0, "shrinkB": 2}
    axes.annotate("", (x1, y1), (x0, y0), arrowprops=arrow, zorder=2).set_in_layout(False)
    axes.update_datalim([(x0, y0), (x1, y1)])
    axes.autoscale_view()


def put_legend(figure: Figure, groups: Groups) -> None:
    """Name the groups above the figure's lower edge."""
    looks = map(_look, range(len(groups)))
    marks = [Line2D([], [], color=colour, marker=marker, linestyle="") for colour, marker in looks]
    figure.legend(marks, list(groups), loc="outside lower center", ncols=min(len(groups), 6))


@styled
def word_map(
    panels: pd.DataFrame | Mapping[str, pd.DataFrame],
    title: str,
    groups: Groups | None = None,
    *,
    highlight: Collection[str] = (),
    arrows: Iterable[tuple[str, str]] = (),
    xlabel: str = "first principal direction",
    ylabel: str = "second principal direction",
    limit: float | None = None,
    columns: int | None = None,
) -> Figure:
    """One map, or one for each named table of points. An arrow is a pair of words.

    `limit` fixes both axes at ±limit, so that a slider moves the words and not the frame.
    `columns` is 1, 2 or 3: fewer make each map larger.
    """
    named = {"": panels} if isinstance(panels, pd.DataFrame) else panels
    columns = columns or math.ceil(len(named) / math.ceil(len(named) / 3))
    rows = math.ceil(len(named) / columns)
    width, height = {1: (7, 4.4), 2: (4.5, 3.7), 3: (3.3, 3.3)}[columns]
    figure, grid = plt.subplots(rows, columns, figsize=(width * columns, height * rows + 0.7), squeeze=False)
    for unused in grid.flat[len(named) :]:
        unused.remove()
    arrows = list(arrows)
    for number, (name, points) in enumerate(named.items()):
        axes = grid.flat[number]
        put_words(axes, points, groups, highlight)
        for start, end in arrows:
            if start in points.index and end in points.index:
                put_arrow(axes, points.loc[start], points.loc[end])
        axes.set(title=name, xlabel=xlabel, ylabel="" if number % columns else ylabel)
        axes.locator_params(nbins=4)
        axes.margins(0.14)
        if limit is not None:
            axes.set(xlim=(-limit, limit), ylim=(-limit, limit))
    if groups:
        put_legend(figure, groups)
    return spread_labels(finished(figure, title))
