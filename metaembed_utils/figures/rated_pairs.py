"""Word pairs as points: people's rating against a set's cosine. Tables have word1, word2 and similarity."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import spearmanr

from .labels import label, spread_labels
from .style import GREY, GROUP_COLOURS, finished, styled

BLUE, ORANGE = GROUP_COLOURS[:2]


def _names(pairs: pd.DataFrame) -> list[str]:
    return [f"{first}–{second}" for first, second in zip(pairs["word1"], pairs["word2"], strict=True)]


@styled
def two_losses(pairs: pd.DataFrame, targets: np.ndarray, cosines: np.ndarray) -> Figure:
    """The errors that a plain regression counts, beside those that are left once its line may shift."""
    shifts = {"Plain regression": 0.0, "PADR": float(np.mean(cosines - targets))}
    figure, grid = plt.subplots(1, 2, figsize=(9.5, 4.2), sharey=True)
    for axes, (name, shift) in zip(grid, shifts.items(), strict=True):
        axes.axline((0.5, 0.5 + shift), slope=1, color=GREY, linestyle="--", linewidth=1)
        axes.vlines(targets, targets + shift, cosines, color=ORANGE, linewidth=2)
        axes.plot(targets, cosines, "o", color=BLUE)
        for pair, point in zip(_names(pairs), np.c_[targets, cosines], strict=True):
            label(axes, pair, point, BLUE)
        squared = np.mean((cosines - targets - shift) ** 2)
        axes.set(title=f"{name}: mean squared stroke {squared:.3f}", xlabel="rating t, out of 1")
        axes.set_xlim(-0.12, 1.15)
        axes.margins(y=0.12)
    grid[0].set_ylabel("cosine o")
    return spread_labels(finished(figure, "PADR lets the line shift, and counts only what is left"))


@styled
def moving_pairs(panels: Mapping[str, tuple[pd.DataFrame, np.ndarray]], step: int) -> Figure:
    """Each panel has its pairs and their (steps + 1, pairs) cosines. The four that move furthest are named."""
    figure, grid = plt.subplots(1, len(panels), figsize=(9.5, 4.6), sharex=True, sharey=True, squeeze=False)
    for axes, (name, (pairs, history)) in zip(grid.flat, panels.items(), strict=True):
        ratings, start, now = pairs["similarity"].to_numpy(), history[0], history[step]
        axes.update_datalim([(ratings[0], history.min()), (ratings[0], history.max())])  # a steady frame
        axes.vlines(ratings, start, now, color="0.8", linewidth=0.8)
        axes.plot(ratings, now, ".", color=BLUE, markersize=5)
        for i in np.argsort(-np.abs(history[-1] - start))[:4]:
            axes.plot([ratings[i]] * 2, [start[i], now[i]], color=ORANGE, marker="o", markevery=[1], ms=5)
            label(axes, _names(pairs)[i], (ratings[i], start[i]), "black")
        first, last = (100 * spearmanr(cosines, ratings)[0] for cosines in (start, now))
        axes.set(title=f"{name}: Spearman {first:.0f} → {last:.0f}", xlabel="people's rating")
    grid[0, 0].set_ylabel(f"cosine after {step} steps")
    return spread_labels(finished(figure, "The training pairs fall into line; the others move much less"))
