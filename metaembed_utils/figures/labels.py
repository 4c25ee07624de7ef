"""Labels beside points, moved so that they do not cover each other."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from numpy.typing import ArrayLike

_MOVABLE = "movable label"
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_GAPS = (4, 11, 20, 31, 44)  # between a point and its label, in typographic points
_DOT_RADIUS = 3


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
    return (upper_right - lower_left).clip(min=0).prod(axis=2).sum(axis=1)
