"""Queries moving among fixed documents as a tower is trained."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from gensim.models import KeyedVectors
from matplotlib.figure import Figure

from .short_text import shortened
from .style import GROUP_COLOURS, finished, styled


@styled
def query_paths(
    snapshots: Mapping[int, np.ndarray], wanted: Mapping[str, str], documents: KeyedVectors, step: int
) -> Figure:
    """The queries' ways up to `step`. `wanted` is query → document id, and a snapshot has a unit row for each.

    Three points lie in a plane, so with three queries the plane is the one through their documents.
    """
    own = documents[list(wanted.values())]
    plane = np.linalg.svd(own - own.mean(axis=0))[2][:2].T
    plane *= np.where(own[0] @ plane > 0, -1, 1)  # the SVD's signs are arbitrary
    so_far = np.stack([rows for taken, rows in snapshots.items() if taken <= step])

    figure, axes = plt.subplots(figsize=(7.5, 5.6))
    for i, (query, name) in enumerate(wanted.items()):
        colour, path = GROUP_COLOURS[i % len(GROUP_COLOURS)], so_far[:, i] @ plane
        cosines = documents.vectors @ so_far[-1, i]
        place = (cosines >= cosines[documents.key_to_index[name]]).sum()
        axes.plot(*path.T, color=colour, marker=".", markersize=4, linewidth=1.2)
        axes.plot(*path[0], color=colour, marker="x", markersize=8, markeredgewidth=2)
        axes.plot(*path[-1], color=colour, marker="o", markersize=8, label=f"“{shortened(query, 40)}”")
        x, y = own[i] @ plane
        axes.plot(x, y, color=colour, marker="s", markersize=10)
        caption = f"{shortened(name, 26)}\n(result no. {place:,})"
        outwards = 0.15 if y > 0 else -0.15  # the path comes from the centre
        axes.text(x, y + outwards, caption, color=colour, ha="center", va="center", fontweight="bold")
    axes.plot(
        *(documents.vectors[:3000] @ plane).T, ".", ms=3, color="0.85", zorder=1, label="other documents"
    )
    axes.plot([], [], "s", color="0.3", label="a query's own document")
    axes.set(xlim=(-1.15, 1.15), ylim=(-1.05, 1.05), title=f"after {step:,} steps")
    axes.set(xlabel="first direction of the plane through these documents", ylabel="second direction")
    figure.legend(loc="outside lower center", ncols=2)
    return finished(figure, "Training moves each query towards its own document")
