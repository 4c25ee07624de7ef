"""The course in one picture: two sources with their gaps, and the set that is made from them."""

import textwrap
from collections.abc import Mapping

import matplotlib.pyplot as plt
from gensim.models import KeyedVectors
from matplotlib.figure import Figure

from .labels import spread_labels
from .maps import Groups, flatten, put_words
from .style import GREY, finished, styled


@styled
def two_into_one(
    pair: Mapping[str, KeyedVectors], combined: KeyedVectors, groups: Groups, word: str, title: str
) -> Figure:
    """Maps of the groups' words with `word` as a star. Under each are the words that its set lacks."""
    words = [*(member for group in groups.values() for member in group), word]
    whole = flatten(combined, words)
    figure, grid = plt.subplots(1, 3, figsize=(10, 4.1))
    panels = [*pair.items(), ("their meta-embedding", combined)]
    for axes, sign, (name, vectors) in zip(grid, ("", "+", "→"), panels, strict=True):
        put_words(axes, flatten(vectors, words, like=whole), groups, highlight=[word])
        missing = [one for one in words if one not in vectors]
        caption = f"has no vector for {', '.join(missing)}" if missing else "has all of these words"
        axes.set_title(name, fontsize=11)
        axes.set_xlabel(textwrap.fill(caption, 46), color=GREY, style="italic")
        axes.set_ylabel(sign, rotation=0, fontsize=20, va="center", labelpad=14)
        axes.set(xticks=[], yticks=[], facecolor="#F5F7F9")
        axes.spines[:].set_visible(False)
        axes.margins(0.2, 0.1)
    return spread_labels(finished(figure, title))
