"""Which sets know which words."""

from collections.abc import Collection, Mapping
from itertools import groupby

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import colours, finished, styled

Vocabularies = Mapping[str, Collection[str]]


@styled
def bands(panels: Mapping[str, Vocabularies], title: str) -> Figure:
    """In each panel, the union's words run from left to right, and a set's band covers those that it knows."""
    height = 0.75 + 0.3 * max(map(len, panels.values()))
    figure, grid = plt.subplots(
        len(panels), figsize=(7.5, 0.8 + height * len(panels)), sharex=True, squeeze=False
    )
    for axes, (name, vocabularies) in zip(grid.flat, panels.items(), strict=True):
        _draw(axes, name, vocabularies)
    grid[-1, 0].set_xlabel("the words of all the sets, with those that most sets know first")
    return finished(figure, title)


def _draw(axes: Axes, name: str, vocabularies: Vocabularies) -> None:
    sets = [set(words) for words in vocabularies.values()]
    knowers = [tuple(word in one for one in sets) for word in set().union(*sets)]
    knowers.sort(key=lambda known: (sum(known), known), reverse=True)
    start, shades = 0, colours(vocabularies, vary=True)
    for known, run in groupby(knowers):
        size = len(list(run))
        axes.barh(range(len(sets)), [size * knows for knows in known], left=start, color=shades)
        start += size
    shared = sum(map(all, knowers))
    axes.axvline(shared, color="black", linestyle="--", linewidth=1)
    axes.set_title(f"{name}: {shared:,} of {len(knowers):,} words are shared (left of the line)", loc="left")
    axes.set_yticks(range(len(sets)), list(map(str, vocabularies)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.invert_yaxis()
