"""Several sets' vectors side by side, drawn as rows of coloured numbers."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from .style import finished, styled

_GAP_COLOUR = "#BBBBBB"


@styled
def side_by_side(
    panels: Mapping[str, np.ndarray], words: Sequence[str], widths: Mapping[str, int], title: str
) -> Figure:
    """Each panel is a (words, k) matrix whose columns come from sets of these widths. NaN is a gap."""
    height = 0.8 + len(panels) * (0.65 + 0.2 * len(words))
    figure, grid = plt.subplots(len(panels), figsize=(9, height), squeeze=False)
    sizes = np.array(list(widths.values()))
    ends = sizes.cumsum()
    shades = plt.get_cmap("RdBu_r").with_extremes(bad=_GAP_COLOUR)
    for axes, (name, matrix) in zip(grid.flat, panels.items(), strict=True):
        limit = np.nanpercentile(np.abs(matrix), 97)  # a few huge entries would wash out the rest
        image = axes.imshow(
            matrix, cmap=shades, vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest"
        )
        axes.vlines(ends[:-1] - 0.5, -0.5, len(words) - 0.5, color="white", linewidth=5)
        axes.hlines(np.arange(1, len(words)) - 0.5, -0.5, ends[-1] - 0.5, color="white", linewidth=2)
        axes.set_xticks(ends - sizes / 2, list(widths))
        axes.set_yticks(range(len(words)), words)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set_title(name, loc="left")
        figure.colorbar(image, label="entry", aspect=10, pad=0.02)
    grid[-1, 0].set_xlabel(f"the {ends[-1]:,} columns, by the set that they come from")
    return finished(figure, title)
