"""Words as labelled points in the plane. `points` is a table with a row (x, y) for each word."""

from collections.abc import Collection, Iterable, Mapping
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from numpy.typing import ArrayLike
from scipy.linalg import orthogonal_procrustes

from ..vocabulary import unit_rows
from .style import BLUE, GREY, GROUP_COLOURS, MARKERS, ORANGE, finished, styled

Groups = Mapping[str, Collection[str]]

_MOVABLE = "movable label"
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_GAPS = (4, 11, 20, 31, 44)  # between a point and its label, in typographic points
_DOT_RADIUS = 3


def principal_plane(rows: np.ndarray) -> np.ndarray:
    """The two directions in which the rows differ most: (width, 2). The first row lands at the lower left."""
    centred = rows - rows.mean(axis=0)
    directions = np.linalg.svd(centred, full_matrices=False)[2][:2]
    plane = np.zeros((rows.shape[1], 2))  # one row, or a width of 1, gives only one direction
    plane[:, : len(directions)] = directions.T
    return plane * np.where(centred[0] @ plane > 0, -1, 1)  # the SVD's signs differ between machines


def flatten(vectors: KeyedVectors, words: Iterable[str], like: pd.DataFrame | None = None) -> pd.DataFrame:
    """The words' unit vectors along the two directions in which they differ most. Unknown words are left out.

    The map is turned or mirrored to resemble the points `like`, which changes no distance on it (lesson 00).
    """
    known = [word for word in dict.fromkeys(words) if word in vectors]
    points = pd.DataFrame(0.0, index=known, columns=["x", "y"])
    if len(known) < 2:
        return points
    rows = unit_rows(vectors[known]).astype(float)
    points[:] = (rows - rows.mean(axis=0)) @ principal_plane(rows)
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
    xlabel: str = "first principal direction",
    ylabel: str = "second principal direction",
    limit: float | None = None,
) -> Figure:
    """One map, or one for each named table of points.

    `limit` fixes both axes at ±limit, so that a slider moves the words and not the frame.
    """
    named = {"": panels} if isinstance(panels, pd.DataFrame) else panels
    figure, grid = plt.subplots(1, len(named), figsize=(max(7, 4.5 * len(named)), 5.1), squeeze=False)
    for axes, (name, points) in zip(grid.flat, named.items(), strict=True):
        put_words(axes, points, groups, highlight)
        axes.set(title=name, xlabel=xlabel, ylabel=ylabel if axes is grid[0, 0] else "")
        axes.locator_params(nbins=4)
        axes.margins(0.14)
        if limit is not None:
            axes.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    if groups:
        put_legend(figure, groups)
    return spread_labels(finished(figure, title))


@styled
def arrows(panels: Mapping[str, pd.DataFrame], title: str) -> Figure:
    """For each named table, its rows as arrows from the origin, in two colours by turns. Columns name the axes."""
    figure, grid = plt.subplots(1, len(panels), figsize=(8, 4.6), sharex=True, sharey=True)
    for axes, (name, table) in zip(grid, panels.items(), strict=True):
        for word, point, colour in zip(table.index, table.to_numpy(dtype=float), cycle((BLUE, ORANGE))):
            put_arrow(axes, (0, 0), point, colour)
            label(axes, word, point, colour)
        axes.set(title=name, xlabel=table.columns[0], ylabel=table.columns[1], aspect="equal")
        axes.update_datalim([(table.max(axis=None),) * 2])  # so that the panel is no flat strip
        axes.margins(0.2, 0.12)
    return spread_labels(finished(figure, title))


@styled
def weighted_cut(
    cosines: pd.DataFrame, share: float, count: int, title: str, highlight: Collection[str] = ()
) -> Figure:
    """Items by their cosines in two named columns. A line cuts off the `count` with the best weighted average.

    `share` is the second column's weight. The winners are labelled, and so are each column's own favourites.
    """
    x, y = (cosines[name] for name in cosines)
    best = ((1 - share) * x + share * y).nlargest(count + 1)
    winners = list(best.index[:count])
    named = dict.fromkeys([*highlight, *winners, *x.nlargest(count).index, *y.nlargest(count).index])
    figure, (axes, ranking) = plt.subplots(1, 2, figsize=(8.6, 4.8), width_ratios=(4.5, 1))
    put_words(axes, cosines.loc[list(named)], {"winners": winners}, highlight)
    axes.margins(0.2)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim(), xlabel=x.name, ylabel=y.name)
    axes.plot(x, y, ".", color="0.8", markersize=2, zorder=0)
    cut = best.iloc[-2:].mean()  # an item with this cosine in both columns has it as its average too
    axes.axline((cut, cut), (cut + share, cut + share - 1), color=BLUE, linestyle="--", linewidth=1)
    lines = [f"{place}. {winner}" for place, winner in enumerate(winners, 1)]
    ranking.text(0, 1, "\n".join(["Beyond the line:", *lines]), va="top", linespacing=1.8, color=BLUE)
    ranking.axis("off")
    return spread_labels(finished(figure, title))


def label(axes: Axes, text: str, point: ArrayLike, colour: str = "black", bold: bool = False) -> None:
    """Write `text` at `point`. `spread_labels` finds it a free place; earlier labels choose first."""
    x, y = np.asarray(point, dtype=float)
    line = {"arrowstyle": "-", "color": colour, "linewidth": 0.5, "alpha": 0.6, "shrinkA": 0, "shrinkB": 3}
    note = axes.annotate(text, (x, y), (0, 0), textcoords="offset points", arrowprops=line)
    note.set(color=colour, ha="center", va="center", fontsize=9, fontweight="bold" if bold else "normal")
    note.set(gid=_MOVABLE, in_layout=False, zorder=5)


def spread_labels(figure: Figure) -> Figure:
    """Move each label to the nearest free place. Call it last, when the titles and limits are set."""
    figure.draw_without_rendering()  # the layout decides how much room there is
    figure.set_layout_engine("none")
    for axes in figure.axes:
        notes = [text for text in axes.texts if isinstance(text, Annotation) and text.get_gid() == _MOVABLE]
        if notes:
            _spread(axes, notes, points_per_pixel=72 / figure.dpi)
    return figure


def _spread(axes: Axes, notes: list[Annotation], points_per_pixel: float) -> None:
    """A box is a row (left, bottom, right, top), in typographic points."""
    frame = np.array([axes.bbox.extents]) * points_per_pixel
    anchors = axes.transData.transform([note.xy for note in notes]) * points_per_pixel
    ink = _along_straight_lines(axes) * points_per_pixel
    dots = np.hstack([anchors - _DOT_RADIUS, anchors + _DOT_RADIUS])
    taken = np.vstack([dots, np.hstack([ink - 0.5, ink + 0.5])])
    gaps = np.repeat(_GAPS, len(_DIRECTIONS))
    directions = np.tile(_DIRECTIONS, (len(_GAPS), 1))
    steps = directions * (gaps / np.linalg.norm(directions, axis=1))[:, None]
    for note, anchor in zip(notes, anchors, strict=True):
        margin = (3, 2) if note.get_fontweight() == "bold" else (1, 0)  # a bold word has a larger mark
        half = np.array(note.get_window_extent().size) * points_per_pixel / 2 + margin
        offsets = steps + directions * half
        boxes = np.hstack([anchor + offsets - half, anchor + offsets + half])
        outside = 4 * half.prod() - _shared_area(boxes, frame)
        best = np.argmin((5 * (_shared_area(boxes, taken) + outside) + gaps).round(3))
        note.set_position(tuple(offsets[best]))
        if note.arrow_patch is not None:
            note.arrow_patch.set_visible(gaps[best] > _GAPS[0])
        taken = np.vstack([taken, boxes[best]])


def _along_straight_lines(axes: Axes) -> np.ndarray:
    """(n, 2) pixels, one every few, along the arrows and the lines that join two points."""
    lines = [line for line in axes.lines if line.get_linestyle() != "None" and len(line.get_path()) == 2]
    ends = [line.get_transform().transform(line.get_xydata()) for line in lines]
    for text in axes.texts:
        if isinstance(text, Annotation) and not text.get_text():
            ends.append(axes.transData.transform([text.xy, text.xyann]))
    pixels = [np.empty((0, 2))]
    for start, end in ends:
        if (length := np.linalg.norm(end - start)) < 5_000:  # not NaN, nor far outside the figure
            pixels.append(np.linspace(start, end, int(length / 3)))
    return np.vstack(pixels)


def _shared_area(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each box, the area that it has in common with the others."""
    lower_left = np.maximum(boxes[:, None, :2], others[:, :2])
    upper_right = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return np.nansum((upper_right - lower_left).clip(min=0).prod(axis=2), axis=1)  # a point may be NaN
