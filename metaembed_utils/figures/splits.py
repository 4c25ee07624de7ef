"""One experiment repeated on many splits of the data."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .style import GROUP_COLOURS, finished, styled


@styled
def split_dots(gains: pd.DataFrame, title: str, xlabel: str) -> Figure:
    """A row of dots for each column of `gains`, whose rows are splits, with a stroke at their mean."""
    figure, axes = plt.subplots(figsize=(8, 1.5 + 0.55 * gains.shape[1]))
    offsets = np.linspace(-0.17, 0.17, len(gains))  # so that equal results do not hide each other
    for row, name in enumerate(gains):
        [dots] = axes.plot(gains[name], row + offsets, "o", color=GROUP_COLOURS[0], alpha=0.6, markersize=5)
        [mean] = axes.plot(gains[name].mean(), row, "|", color=GROUP_COLOURS[1], markersize=26, mew=3)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks(range(gains.shape[1]), [str(name) for name in gains])
    axes.set(xlabel=xlabel, ylim=(gains.shape[1] - 0.5, -0.5))
    figure.legend(
        [dots, mean], ["one split", "the mean"], loc="outside lower center", ncols=2, markerscale=0.7
    )
    return finished(figure, title)
