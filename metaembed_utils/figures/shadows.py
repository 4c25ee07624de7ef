"""1TON in the plane: a point and its shadows, and the stretch that the loss cannot see."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .labels import label, spread_labels
from .maps import put_arrow
from .style import GREY, GROUP_COLOURS, finished, styled


@styled
def point_and_shadows(w: np.ndarray, M: np.ndarray, seen: np.ndarray, title: str) -> Figure:
    """Each row of M is a source of width 1, of unit length. `seen` holds their noisy reports of M @ w."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4.6), sharex=True, sharey=True)
    for number, direction in enumerate(M):
        colour = GROUP_COLOURS[number]
        shadow, report = (direction @ w) * direction, seen[number] * direction
        for axes in (left, right):
            axes.axline((0, 0), tuple(direction), color=colour, linewidth=1.5)
        left.plot(*np.transpose([w, shadow]), color=colour, linestyle=":")
        across = np.array([-direction[1], direction[0]])
        right.axline(tuple(report), tuple(report + across), color=colour, linestyle=":")
        for axes, place, value in ((left, shadow, direction @ w), (right, report, seen[number])):
            axes.plot(*place, "o", color=colour)
            label(axes, f"source {number + 1}: {value:.1f}", place, colour)
    recovered = np.linalg.lstsq(M, seen)[0]
    for axes, name, point in ((left, "the word, w", w), (right, "the best guess", recovered)):
        axes.plot(*point, "*", color="black", markersize=13)
        label(axes, name, point, bold=True)
        axes.set(xlim=(-1.6, 4.2), ylim=(-0.8, 4), aspect="equal", xlabel="first entry of w")
    right.plot(*w, "*", color=GREY, markersize=13, fillstyle="none")
    label(right, "the truth", w, GREY)
    left.set(title="Each source sees one shadow of the point", ylabel="second entry of w")
    right.set(title="Shadows with errors still nearly fix the point")
    return spread_labels(finished(figure, title))


def _put_arrows(axes: Axes, vectors: np.ndarray, words: Sequence[str]) -> None:
    for number, (word, vector) in enumerate(zip(words, vectors, strict=True)):
        colour = GROUP_COLOURS[number % 2]  # the words come from two topics by turns
        put_arrow(axes, (0, 0), vector, colour)
        label(axes, word, vector, colour)
    axes.plot(0, 0, ".", color=GREY)
    axes.set(xlabel="first entry of w", aspect="equal")


@styled
def stretched(before: np.ndarray, after: np.ndarray, words: Sequence[str], losses: Sequence[float]) -> Figure:
    """Two (words, 2) solutions as arrows, each with its loss and the cosine of its first two words."""
    figure, grid = plt.subplots(1, 2, figsize=(8, 4.6), sharex=True, sharey=True)
    right, up = 1.3 * np.abs([before, after]).max(axis=(0, 1))
    for axes, name, vectors, loss in zip(grid, ("W", "W T"), (before, after), losses, strict=True):
        _put_arrows(axes, vectors, words)
        first, second = vectors[:2] / np.linalg.norm(vectors[:2], axis=1, keepdims=True)
        axes.set_title(f"{name}: loss {loss:.3f}\ncosine of {words[0]} and {words[1]}: {first @ second:.2f}")
        axes.set(xlim=(-0.3 * max(right, up), 1.4 * max(right, up)), ylim=(-up, up))
    grid[0].set_ylabel("second entry of w")
    return spread_labels(finished(figure, "A stretch changes the angles, and leaves the loss as it was"))
