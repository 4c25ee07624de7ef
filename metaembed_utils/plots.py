"""The course's figures. Labels are drawn as plain text, and one that starts with the name of a set or a
method gets that name's colour.
"""

import math
from collections.abc import Sequence
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .figures import maps
from .figures.style import MARKERS, colours, finished, styled

__all__ = ["bars", "diagram", "heatmap", "intervals", "lines", "scatter", "use_course_style"]

_PANELS_IN_A_ROW = 4  # with more, a notebook shrinks the figure until its labels are hard to read


def use_course_style() -> None:
    """Make notebook tables show whole cells, and words such as ``$x$`` as text.

    It sets pandas' display options. Your own figures keep their style.

    Examples
    --------
    >>> mu.plots.use_course_style()  # doctest: +SKIP
    """
    plt.switch_backend(plt.get_backend())  # a notebook only displays figures once its backend is loaded
    pd.options.display.html.use_mathjax = False
    pd.options.display.max_colwidth = 140
    pd.options.display.max_rows = 100


@styled
def lines(table: pd.DataFrame, title: str, xlabel: str, ylabel: str, log: str = "") -> Figure:
    """Draw one line for each column of a table, against its index.

    Parameters
    ----------
    table : pandas.DataFrame
        A constant column is drawn dashed, as a baseline.
    title, xlabel, ylabel : str
        The figure's title and the axes' labels.
    log : {"", "x", "y", "xy"}
        The axes that get a logarithmic scale.

    Returns
    -------
    matplotlib.figure.Figure
        A notebook shows it when it is a cell's result.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"squares": [1, 4, 16]}, index=[1, 2, 4])
    >>> figure = mu.plots.lines(table, "Squares grow quickly", "x", "x squared", log="xy")
    """
    figure, axes = plt.subplots(figsize=(7.5, 3.8))
    tints = colours(table, vary=True)
    for i, name in enumerate(table):
        flat = table[name].nunique() == 1
        marker = "" if flat or len(table) > 20 else MARKERS[i % len(MARKERS)]
        style = "--" if flat else ":" if tints[i] in tints[:i] else "-"
        axes.plot(table[name].dropna(), color=tints[i], marker=marker, linestyle=style)
    if "x" in log:
        axes.set_xscale("log")
        if len(table) <= 12:
            axes.set_xticks(table.index, [f"{x:,g}" for x in table.index])
        else:
            axes.xaxis.set_major_formatter("{x:,g}")
    elif table.index.dtype.kind == "i":
        axes.locator_params("x", integer=True)
    if "y" in log:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.legend(axes.lines, [str(name) for name in table], loc="center left", bbox_to_anchor=(1, 0.5))
    return finished(figure, title)


@styled
def intervals(table: pd.DataFrame, title: str, xlabel: str, value: str = "score") -> Figure:
    """Draw each row's score or gain with its interval.

    Parameters
    ----------
    table : pandas.DataFrame
        A report from ``evaluate`` or ``compare``. A second index level gives one panel for each of its values.
    title, xlabel : str
        The figure's title and the label of the horizontal axis.
    value : {"score", "gain"}
        The column to draw. Gains get a line at zero.

    Returns
    -------
    matplotlib.figure.Figure
        A notebook shows it when it is a cell's result.

    Examples
    --------
    >>> report = mu.evaluate(mu.load_sources(), "WS353")
    >>> figure = mu.plots.intervals(report, "The five sets on WS353", "Spearman, times 100")
    """
    panels = {"": table}
    if table.index.nlevels == 2:
        panels = {name: table.xs(name, level=1) for name in table.index.unique(1)}
    labels = list(table.index.unique(0))
    rows = math.ceil(len(panels) / _PANELS_IN_A_ROW)
    columns = math.ceil(len(panels) / rows)
    size = (max(7.0, 2 + 1.5 * columns), 0.9 + rows * (0.5 + 0.27 * len(labels)))
    figure, grid = plt.subplots(
        rows, columns, figsize=size, sharey=True, sharex=value == "gain", squeeze=False
    )
    for unused in grid.flat[len(panels) :]:
        unused.remove()
    low, high = ("low", "high") if value == "score" else (f"{value}_low", f"{value}_high")
    for axes, (name, panel) in zip(grid.flat, panels.items(), strict=False):
        panel, places = panel.reindex(labels), np.arange(len(labels))
        axes.hlines(places, panel[low], panel[high], colors=colours(labels), linewidth=2)
        axes.scatter(panel[value], places, c=colours(labels), zorder=3)
        if value == "gain":
            axes.axvline(0, color="black", linewidth=0.8)
        axes.set(title=str(name), ylim=(len(labels) - 0.5, -0.5))
        axes.set_yticks(places, [str(label) for label in labels])
        axes.tick_params(labelbottom=True)
        axes.grid(color="0.92")
    figure.supxlabel(xlabel, fontsize=9.5)
    return finished(figure, title)


@styled
def bars(values: pd.Series, title: str, xlabel: str, fmt: str = "{:,.0f}") -> Figure:
    """Draw one labelled horizontal bar for each entry.

    Parameters
    ----------
    values : pandas.Series
        The bars' lengths. The index names them.
    title, xlabel : str
        The figure's title and the label of the horizontal axis.
    fmt : str
        The format of the number beside each bar.

    Returns
    -------
    matplotlib.figure.Figure
        A notebook shows it when it is a cell's result.

    Examples
    --------
    >>> import pandas as pd
    >>> sizes = pd.Series({name: len(vectors) for name, vectors in mu.load_sources().items()})
    >>> figure = mu.plots.bars(sizes, "The sets differ in size", "words")
    """
    figure, axes = plt.subplots(figsize=(7, 1.2 + 0.28 * len(values)))
    drawn = axes.barh(range(len(values)), values, color=colours(values.index))
    axes.set_yticks(range(len(values)), [str(label) for label in values.index])
    axes.bar_label(drawn, fmt=fmt, padding=3)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlabel(xlabel)
    return finished(figure, title)


@styled
def heatmap(table: pd.DataFrame, title: str, label: str, fmt: str = "{:,.0f}") -> Figure:
    """Draw a table with each cell shaded by its value.

    Parameters
    ----------
    table : pandas.DataFrame
        Numbers. The index and the columns label the axes.
    title, label : str
        The figure's title and the label of the colour bar.
    fmt : str
        The format of the number in each cell.

    Returns
    -------
    matplotlib.figure.Figure
        A notebook shows it when it is a cell's result.

    Examples
    --------
    >>> figure = mu.plots.heatmap(mu.overlap(mu.load_sources()), "Words in common", "words")
    """
    figure, axes = plt.subplots(figsize=(6.5, 1.4 + 0.45 * len(table)))
    image = axes.imshow(table.to_numpy(dtype=float), cmap="Blues", aspect="auto")
    dark = np.interp(0.6, [0, 1], image.get_clim())
    for (i, j), value in np.ndenumerate(table.to_numpy(dtype=float)):
        axes.text(j, i, fmt.format(value), ha="center", va="center", color="w" if value > dark else "k")
    axes.set_xticks(range(table.shape[1]), [str(name) for name in table.columns])
    axes.set_yticks(range(len(table)), [str(name) for name in table.index])
    figure.colorbar(image, label=label)
    return finished(figure, title)


@styled
def scatter(table: pd.DataFrame, title: str, xlabel: str, ylabel: str) -> Figure:
    """Draw a table's second column against its first.

    Parameters
    ----------
    table : pandas.DataFrame
        One row for each point. With up to 30 rows, the index labels the points.
    title, xlabel, ylabel : str
        The figure's title and the axes' labels.

    Returns
    -------
    matplotlib.figure.Figure
        A notebook shows it when it is a cell's result.

    Examples
    --------
    >>> import pandas as pd
    >>> shapes = pd.DataFrame({name: one.vectors.shape for name, one in mu.load_sources().items()}).T
    >>> figure = mu.plots.scatter(shapes, "The five sets", "words", "dimensions")
    """
    figure, axes = plt.subplots(figsize=(7, 4.2))
    points, few = table.iloc[:, :2].to_numpy(dtype=float), len(table) <= 30
    size, alpha = (45, 1) if few else (min(12, 30_000 / len(table)), 0.5)
    axes.scatter(points[:, 0], points[:, 1], c=colours(table.index), s=size, alpha=alpha)
    if few:
        for name, point in zip(table.index, points, strict=True):
            maps.label(axes, str(name), point)
    axes.margins(0.15 if few else 0.05)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    return maps.spread_labels(finished(figure, title))


@styled
def diagram(columns: Sequence[Sequence[str]], title: str) -> Figure:
    """Draw boxes in columns, with arrows from left to right.

    Parameters
    ----------
    columns : sequence of sequences of str
        The boxes' texts, column by column. A box whose text starts with ``*`` is shaded. Neighbouring
        columns of equal length are joined row by row; otherwise every box points to every box of the next.
    title : str
        The figure's title.

    Returns
    -------
    matplotlib.figure.Figure
        A notebook shows it when it is a cell's result.

    Examples
    --------
    >>> figure = mu.plots.diagram([["set 1", "set 2"], ["*CONC"], ["SVD"]], "Join, then narrow")
    """
    height = max(map(len, columns))
    figure, axes = plt.subplots(figsize=(max(6.5, 1.7 * len(columns)), 0.6 + 0.7 * height))
    previous: list = []
    for x, column in enumerate(columns):
        boxes = []
        for i, text in enumerate(column):
            box = {"boxstyle": "round,pad=0.45", "facecolor": "#CFE6F5" if text[0] == "*" else "white"}
            y = i - (len(column) - 1) / 2
            boxes.append(axes.text(x, y, text.lstrip("*"), ha="center", va="center", bbox=box))
        paired = len(previous) == len(boxes)
        for a, b in zip(previous, boxes, strict=True) if paired else product(previous, boxes):
            arrow = {"arrowstyle": "->", "shrinkA": 5, "shrinkB": 5}
            axes.annotate("", (0, 0.5), (1, 0.5), xycoords=b, textcoords=a, arrowprops=arrow)
        previous = boxes
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(height / 2, -height / 2))
    axes.axis("off")
    return finished(figure, title)
