"""A set's cosines against people's ratings."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .labels import label, spread_labels
from .style import GROUP_COLOURS, finished, styled


@styled
def against_ratings(pairs: pd.DataFrame, cosines: np.ndarray, name: str, title: str) -> Figure:
    """A point for each rated pair. The two ends of the trend are named, and the pairs furthest from it."""
    distinct = (pairs.word1 != pairs.word2).to_numpy()  # WS353 also rates "tiger" against itself
    pairs, cosines = pairs[distinct], cosines[distinct]
    points = np.column_stack([pairs.similarity, cosines])
    people, machine = pd.DataFrame(points).rank().to_numpy().T
    agreed, disputed = (
        np.argsort(people + machine, kind="stable"),
        np.argsort(people - machine, kind="stable"),
    )
    figure, axes = plt.subplots(figsize=(7.5, 4.4))
    axes.plot(*points.T, ".", color="0.78", label="a pair of words")

    def name_pairs(rows: Sequence[int], colour: str, marker: str, meaning: str) -> None:
        axes.plot(*points[list(rows)].T, marker, markersize=5, color=colour, label=meaning)
        for row in rows:
            label(axes, f"{pairs.word1.iloc[row]}, {pairs.word2.iloc[row]}", points[row], colour)

    name_pairs([*agreed[:2], *agreed[-3:]], GROUP_COLOURS[0], "o", f"one on which {name} agrees with people")
    name_pairs([*disputed[:2], *disputed[-3:]], GROUP_COLOURS[1], "s", "one on which it does not")
    axes.margins(0.12, 0.15)
    axes.set(xlabel="people's rating, from 0 to 10", ylabel=f"cosine in {name}")
    axes.legend(loc="upper left")
    return spread_labels(finished(figure, title))
