"""A batch of queries against a batch of documents, as contrastive learning sees them."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .short_text import shortened
from .style import finished, styled


@styled
def batch_grids(panels: Mapping[str, ArrayLike], queries: Sequence[str], documents: Sequence[str]) -> Figure:
    """Each panel holds the probability of each document (column) for each query (row)."""
    figure, grid = plt.subplots(1, len(panels), figsize=(9.5, 4.2), sharey=True, squeeze=False)
    for axes, (name, panel) in zip(grid.flat, panels.items(), strict=True):
        probabilities = np.asarray(panel)
        axes.imshow(probabilities, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (row, column), value in np.ndenumerate(probabilities):
            ink = "white" if value > 0.6 else "black"
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=ink)
        names = [shortened(document, 22) for document in documents]
        axes.set_xticks(range(len(names)), names, rotation=30, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(queries)), [shortened(query, 42) for query in queries])
        axes.set(title=name, xlabel="document")
    grid[0, 0].set_ylabel("query")
    return finished(figure, "Training moves each query's probability onto its own document")
