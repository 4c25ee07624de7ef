"""What the SVD finds, and what it keeps at a given width."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .labels import spread_labels
from .maps import put_words
from .style import COLOURS, finished, styled


@styled
def strongest_direction(points: pd.DataFrame, title: str) -> Figure:
    """Words in the plane, the line of their first singular vector, and each word's foot on that line."""
    X = points.to_numpy(dtype=float)
    direction = np.linalg.svd(X)[2][0]
    feet = np.outer(X @ direction, direction)
    figure, axes = plt.subplots(figsize=(6.5, 4.6))
    axes.axline((0, 0), tuple(feet[0]), color=COLOURS["SVD"], label="the direction that is kept")
    axes.plot(*np.stack([X, feet]).transpose(2, 0, 1), color="#D55E00", linewidth=1.2)
    axes.lines[-1].set_label("what is lost")
    put_words(axes, points)
    axes.set_aspect("equal", adjustable="datalim")  # so that right angles look right
    axes.margins(0.1)
    axes.set(xlabel=points.columns[0], ylabel=points.columns[1])
    axes.legend(loc="lower right")
    return spread_labels(finished(figure, title))


@styled
def cosine_grids(panels: Mapping[str, np.ndarray], words: Sequence[str], title: str) -> Figure:
    """For each named (words, width) matrix, the cosine of every row with every other."""
    figure, grid = plt.subplots(1, len(panels), figsize=(9, 4.5), squeeze=False)
    for axes, (name, vectors) in zip(grid.flat, panels.items(), strict=True):
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        image = axes.imshow(unit @ unit.T, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(words)), words, rotation=90)
        axes.set_yticks(range(len(words)), words)
        axes.set_title(name)
    figure.colorbar(image, label="cosine", shrink=0.8, extend="min")
    return finished(figure, title)
