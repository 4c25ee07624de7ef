"""Lesson 10's picture of a social bias: how far words lean towards one group of words or another."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .style import GREY, MARKERS, colour, finished, styled


@styled
def leanings(table: pd.DataFrame, xlabel: str) -> Figure:
    """A row for each word and a mark for each set. The last column is the sets' combination."""
    table = table.sort_values(table.columns[-1])
    figure, axes = plt.subplots(figsize=(8.5, 1.6 + 0.24 * len(table)))
    for name, marker in zip(table.columns[:-1], MARKERS[1:], strict=False):
        axes.plot(table[name], table.index, marker, color=colour(name), markersize=5, label=name)
    axes.plot(
        table.iloc[:, -1], table.index, "o", color=colour("default"), markersize=8, label=table.columns[-1]
    )
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.grid(axis="y", alpha=0.25)
    axes.set(xlabel=xlabel, ylabel="word")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    same = np.sign(table.iloc[:, -1]) == np.sign(table.iloc[:, :-1].mean(axis=1))
    return finished(
        figure, f"The combination leans as its sources do on average, for {same.sum()} of {len(table)} words"
    )
