"""The colours and the look that all of the course's figures share."""

from collections.abc import Iterable
from contextlib import ContextDecorator
from typing import cast

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

STYLE: dict = {
    "text.parse_math": False,  # a word such as $x$ is not a formula
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "axes.titlesize": 10,
    "legend.frameon": False,
    "font.size": 9.5,
}
# A decorator for drawing functions, so that the user's own figures keep their own style.
styled = cast(ContextDecorator, plt.rc_context(STYLE))

# Paul Tol's and Okabe & Ito's colour-blind-safe colours. A label takes the colour of the name it starts with.
COLOURS = {
    "word2vec": "#88CCEE",
    "spacy": "#44AA99",
    "minilm": "#999933",
    "t5": "#DDCC77",
    "cbow": "#999999",
    "e5": "#332288",
    "mpnet": "#CC6677",
    "CONC": "#0072B2",
    "SVD": "#117733",
    "1TON+": "#882255",
    "1TON": "#E69F00",
    "default": "#D55E00",
    "GCCA": "#D55E00",  # the default is GCCA
    "AVG": "#6699CC",
    "MutualLearning": "#AA4499",
    "MVWE": "#EE3377",
    "click": "#332288",
    "query": "#997700",
    "text": "#009988",
    "BM25": "#000000",
}
_OTHERS = ("#555555", "#CC79A7", "#56B4E9", "#009E73", "#000000")
MARKERS = "osD^vPX"

# For groups of words. They are dark enough to write in.
GROUP_COLOURS = ("#0072B2", "#D55E00", "#117733", "#AA4499", "#997700", "#332288", "#009988", "#882255")
BLUE, ORANGE = GROUP_COLOURS[:2]
GREY = "#666666"


def colours(labels: Iterable[object], vary: bool = False) -> list[str]:
    """A colour for each label. Those of no set or method are grey, or differ from each other if `vary`."""
    others = _OTHERS if vary else _OTHERS[:1]
    names = [next(filter(str(label).startswith, COLOURS), "") for label in labels]
    return [COLOURS.get(name, others[i % len(others)]) for i, name in enumerate(names)]


def shortened(text: object, width: int) -> str:
    """At most `width` characters. Unlike textwrap.shorten, it keeps the start of one long word, such as a URL."""
    whole = str(text)
    return whole if len(whole) <= width else whole[: width - 1].rstrip() + "…"


def finished(figure: Figure, title: str) -> Figure:
    """Give the figure its title, and close it so that a notebook shows it once, as the cell's result."""
    figure.suptitle(title, wrap=True)
    for axes in figure.axes:  # ticks are otherwise made at drawing time, when `styled` no longer holds
        plt.setp([*axes.get_xticklabels(), *axes.get_yticklabels()], parse_math=False)
    plt.close(figure)
    return figure
