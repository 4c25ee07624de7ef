"""CONC as a vote: two sets' cosines with one word, and the line that a weight draws through them."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from .labels import spread_labels
from .maps import put_words
from .style import GROUP_COLOURS, finished, styled

_CANDIDATES = 13  # from each set
_WINNERS = 8


@styled
def weighted_vote(cosines: pd.DataFrame, word: str, weight: float) -> Figure:
    """`cosines` has a row for each word and a column for each of two sets. `weight` is the second's."""
    first, second = cosines.columns
    cosines = cosines.drop(word)
    votes = (cosines[first] + weight**2 * cosines[second]) / (1 + weight**2)
    best = votes.nlargest(_WINNERS + 1)
    winners = list(best.index[:-1])
    favourites = [*cosines[first].nlargest(_CANDIDATES).index, *cosines[second].nlargest(_CANDIDATES).index]
    points = cosines.loc[list(dict.fromkeys([*winners, *favourites]))]

    figure, (axes, ranking) = plt.subplots(1, 2, figsize=(8.2, 4.8), width_ratios=(4.5, 1))
    put_words(axes, points, {"winners": winners})
    axes.margins(0.12)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    cut = best.iloc[-2:].mean()  # a word with this cosine in both sets has it in CONC too
    axes.axline((cut, cut), (cut + weight**2, cut - 1), color=GROUP_COLOURS[0], linestyle="--", linewidth=1)
    axes.set(xlabel=f"cosine with “{word}” in {first}", ylabel=f"cosine with “{word}” in {second}")
    ranking.axis("off")
    ranking.set_title("Nearest in CONC", loc="left")
    lines = [f"{place}. {winner}" for place, winner in enumerate(winners, 1)]
    ranking.text(0, 0.98, "\n".join(lines), va="top", linespacing=1.8, color=GROUP_COLOURS[0])
    share = weight**2 / (1 + weight**2)
    title = f"At weight {weight:g}, {second} has {share:.0%} of the vote: the words beyond the line win"
    return spread_labels(finished(figure, title))
