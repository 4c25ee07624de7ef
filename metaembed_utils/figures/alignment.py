"""Lesson 08's pictures of turning a cloud of words, and of squeezing it."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .labels import label, spread_labels
from .style import GREY, GROUP_COLOURS, finished, styled


@styled
def turning(moving: pd.DataFrame, fixed: pd.DataFrame, names: tuple[str, str], title: str) -> Figure:
    """The same words in two sets, as points (x, y), with a thread between each word's two places."""
    figure, axes = plt.subplots(figsize=(6.6, 5.6))
    for start, end in zip(moving.to_numpy(), fixed.to_numpy(), strict=True):
        axes.plot(*np.transpose([start, end]), color=GREY, linewidth=0.6, alpha=0.6)
    axes.plot(*moving.to_numpy().T, "^", color=GROUP_COLOURS[1], label=f"{names[0]}, turning")
    axes.plot(*fixed.to_numpy().T, "o", color=GROUP_COLOURS[0], label=f"{names[1]}, fixed")
    for word, point in zip(fixed.index, fixed.to_numpy(), strict=True):
        label(axes, str(word), point, GROUP_COLOURS[0])
    reach = 1.25 * np.linalg.norm(np.vstack([moving, fixed]), axis=1).max()  # the same at every angle
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), xlabel="first axis", ylabel="second axis")
    axes.set_aspect("equal")
    figure.legend(loc="outside lower center", ncols=2)
    return spread_labels(finished(figure, title))


@styled
def squeezing(before: pd.DataFrame, after: pd.DataFrame, title: str) -> Figure:
    """A cloud of words along two named directions, before and after. The outermost words are labelled."""
    figure, panels = plt.subplots(1, 2, figsize=(9, 4.4))
    outermost = [*before.idxmin(), *before.idxmax(), *before.iloc[:, 0].abs().nlargest(4).index]
    for axes, name, points in zip(panels, ("as it comes", "whitened"), (before, after), strict=True):
        points = (points - points.mean()) / points.iloc[:, 0].std()
        axes.plot(*points.to_numpy().T, ".", color=GROUP_COLOURS[0], markersize=3, alpha=0.4)
        for word in dict.fromkeys(outermost):
            axes.plot(*points.loc[word], "o", color="black", markersize=3)
            label(axes, str(word), points.loc[word])
        axes.set(
            title=name, xlim=(-4.5, 4.5), ylim=(-4.5, 4.5), xlabel=points.columns[0], ylabel=points.columns[1]
        )
        axes.set_aspect("equal")
    return spread_labels(finished(figure, title))
