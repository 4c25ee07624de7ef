"""Lesson 10's picture of a tokenizer at work: every piece that fits a word, and the path that wins."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, combinations, pairwise

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from .style import GREY, GROUP_COLOURS, finished, styled


@styled
def lattice(spelling: Sequence[str], log_p: Mapping[str, float]) -> Figure:
    """An arc for each piece found in the word, as high as its cost, −log p. Those of `spelling` stand out."""
    text = "".join(spelling)
    chosen = set(pairwise(accumulate(map(len, spelling), initial=0)))
    figure, axes = plt.subplots(figsize=(min(11, 3.5 + 0.7 * len(text)), 3.8))
    angles = np.linspace(0, np.pi, 60)
    for start, end in combinations(range(len(text) + 1), 2):
        piece = text[start:end]
        if piece in log_p:
            wins = (start, end) in chosen
            colour, middle, cost = GROUP_COLOURS[1] if wins else GREY, (start + end) / 2, -log_p[piece]
            xs = middle + (end - start) / 2 * np.cos(angles)
            axes.plot(
                xs, cost * np.sin(angles), color=colour, linewidth=2.5 if wins else 0.6, zorder=1 + wins
            )
            box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.85}
            weight = "bold" if wins else "normal"
            axes.text(
                middle, cost + 0.2, piece, color=colour, weight=weight, ha="center", va="bottom", bbox=box
            )
    axes.set_xticks(np.arange(len(text)) + 0.5, list(text), fontsize=14)
    axes.tick_params(axis="x", length=0)
    axes.set(xlabel="the word, letter by letter", ylabel="cost of a piece, −log p", ylim=(0, 15))
    return finished(figure, f"The cheapest path spells it {' + '.join(spelling)}")
