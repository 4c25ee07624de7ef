"""Lesson 08's picture of what the weight rule sees."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from .style import GROUP_COLOURS, finished, styled


@styled
def against(cosines: pd.DataFrame, first: str, others: list[str], title: str) -> Figure:
    """`cosines` has a row for each pair of words and a column for each set. One panel for each of `others`."""
    figure, panels = plt.subplots(1, len(others), figsize=(3.1 * len(others), 3.6), sharey=True)
    shown = cosines.iloc[:: max(1, len(cosines) // 6000)]
    for axes, name in zip(panels, others, strict=True):
        axes.plot(shown[first], shown[name], ".", color=GROUP_COLOURS[0], markersize=2.5, alpha=0.4)
        correlation = cosines[first].corr(cosines[name])
        axes.set(title=f"{name}: correlation {abs(correlation):.2f}", xlabel=f"a pair's cosine in {first}")
    panels[0].set_ylabel("its cosine in the other set")
    return finished(figure, title)
