"""The settings of MVWE for search: the paper's, and two that work on little data."""

from dataclasses import dataclass, replace

_CHOICES = {
    "query_side": ("tower", "fixed"),
    "document_side": ("tower", "fixed"),
    "start": ("random", "concat"),
    "loss": ("neg", "softmax"),
    "optimiser": ("sgd", "adam"),
}


@dataclass(frozen=True)
class Recipe:
    """The paper's settings. It gives no batch size, number of steps or number of negatives."""

    hidden: int | None = 576
    squash: bool = False
    query_side: str = "tower"
    document_side: str = "fixed"
    start: str = "random"
    weighted: bool = False
    loss: str = "neg"
    negatives: int = 5
    scale: float = 1.0
    offset: float = 0.0
    span_share: float = 0.0
    click_dropout: float = 0.0
    optimiser: str = "sgd"
    learning_rate: float = 0.25
    batch: int = 64
    steps: int = 1000

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"Unknown {name} {getattr(self, name)!r}. Choose from {', '.join(choices)}.")
        if self.query_side == self.document_side == "fixed":
            raise ValueError(
                'Both sides are fixed, so there is nothing to train. Make one of them a "tower".'
            )
        if not (
            0 <= self.span_share <= 1 and 0 <= self.click_dropout < 1 and min(self.batch, self.negatives) >= 1
        ):
            raise ValueError(
                "span_share and click_dropout are shares from 0 to 1; batch and negatives are at least 1."
            )


_MENDED = Recipe(
    weighted=True,
    negatives=64,
    scale=15,
    offset=8,
    optimiser="adam",
    learning_rate=3e-3,
    batch=512,
    steps=300,
)
_OURS = replace(
    _MENDED,
    hidden=None,
    document_side="tower",
    start="concat",
    loss="softmax",
    scale=10,
    span_share=0.5,
    click_dropout=0.2,
    learning_rate=5e-4,
)
RECIPES = {"paper": Recipe(), "mended": _MENDED, "ours": _OURS}
