"""Figures for lesson 08, which lines up sets' axes, evens out their variances and maps the field."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from .maps import label, spread_labels, word_map
from .style import GREY, finished, styled


@styled
def turning(german: Mapping[str, pd.DataFrame], english: pd.DataFrame, title: str) -> Figure:
    """A panel for each named table of German points (x, y). A line joins each to the same row of `english`."""
    languages = {"English": english.index, "German": next(iter(german.values())).index}
    reach = 1.3 * np.linalg.norm(np.vstack([*german.values(), english]), axis=1).max()  # at any angle
    panels = {name: pd.concat([moved, english]) for name, moved in german.items()}
    figure = word_map(panels, title, languages, xlabel="first axis", ylabel="second axis", limit=reach)
    for axes, moved in zip(figure.axes, german.values(), strict=True):
        axes.plot(*np.stack([moved, english]).transpose(2, 0, 1), color=GREY, linewidth=0.6, alpha=0.6)
    return spread_labels(figure)


@styled
def squeezing(before: pd.DataFrame, after: pd.DataFrame, title: str) -> Figure:
    """A cloud of words along two named directions, in units of the first's spread. The outermost are labelled."""
    figure, panels = plt.subplots(1, 2, figsize=(9, 4.4))
    outermost = [*before.idxmin(), *before.idxmax()]
    for axes, name, points in zip(panels, ("before", "whitened"), (before, after), strict=True):
        points = (points - points.mean()) / points.iloc[:, 0].std()
        axes.plot(*points.to_numpy().T, ".", color="#A6CEE8", markersize=3)  # pale, since labels lie on it
        for word in dict.fromkeys(outermost):
            axes.plot(*points.loc[word], "o", color="black", markersize=3)
            label(axes, str(word), points.loc[word])
        axes.set(title=name, xlabel=points.columns[0], ylabel=points.columns[1])
        axes.set(xlim=(-4.5, 4.5), ylim=(-4.5, 4.5), aspect="equal")
    return spread_labels(finished(figure, title))


@styled
def field_map(families: pd.DataFrame, title: str) -> Figure:
    """A tile for each entry, whose first line is its heading. An entry that starts with * is blue."""
    figure, axes = plt.subplots(figsize=(8, 4.4))
    shaded = families.map(lambda text: text.startswith("*")).to_numpy(dtype=float)
    axes.pcolormesh(shaded, cmap=ListedColormap(["#F0F0F0", "#CFE6F5"]), edgecolors="white", linewidth=5)
    for (row, column), text in np.ndenumerate(families.to_numpy()):
        heading, examples = text.lstrip("*").split("\n")
        axes.text(column + 0.5, row + 0.45, heading, ha="center", fontweight="bold")
        axes.text(column + 0.5, row + 0.72, examples, ha="center")
    axes.set_xticks(np.arange(families.shape[1]) + 0.5, families.columns)
    axes.set_yticks(np.arange(len(families)) + 0.5, families.index)
    axes.set(xlabel="what it needs", ylabel="what it learns", ylim=(len(families), 0), frame_on=False)
    return finished(figure, title)
