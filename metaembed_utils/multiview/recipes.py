"""The settings of MVWE for search: the paper's, and two of our own."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

_CHOICES = {
    "query_side": ("tower", "fixed"),
    "document_side": ("tower", "fixed"),
    "start": ("random", "concat"),
    "loss": ("neg", "softmax"),
    "optimiser": ("sgd", "adam"),
}


@dataclass(frozen=True)
class Recipe:
    """The paper's settings. docs/search.md says which of them it leaves open, and how those were chosen."""

    hidden: int | None = 576
    squash: bool = False
    query_side: str = "tower"
    document_side: str = "fixed"
    start: str = "random"
    weighted: bool = False
    rescaled: bool = True
    loss: str = "neg"
    negatives: int = 1
    shared_negatives: bool = False
    scale: float = 1.0
    offset: float = 0.0
    span_share: float = 0.0
    click_dropout: float = 0.0
    optimiser: str = "sgd"
    learning_rate: float = 64.0  # on a batch's mean loss, so the paper's 0.25 for each of its examples
    batch: int = 256
    steps: int = 2000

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
    shared_negatives=True,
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


def changed_recipe(name: str, changes: Mapping[str, Any]) -> Recipe:
    """A named recipe with some settings changed. It warns of a change that the other settings make idle."""
    if name not in RECIPES:
        raise ValueError(f"Unknown recipe {name!r}. Choose from {', '.join(RECIPES)}.")
    known = [field.name for field in fields(Recipe)]
    if unknown := [setting for setting in changes if setting not in known]:
        raise TypeError(f"Unknown setting {unknown[0]!r}. Choose from {', '.join(known)}.")
    recipe = replace(RECIPES[name], **changes)
    needs: dict[str, str] = {}
    if recipe.loss == "softmax":
        needs |= dict.fromkeys(("negatives", "shared_negatives", "offset"), 'loss="neg"')
    if recipe.weighted:
        needs["rescaled"] = "weighted=False"
    for setting in changes:
        if setting in needs:
            warnings.warn(
                f"{setting} has no effect here: it is only used with {needs[setting]}.", stacklevel=3
            )
    return recipe
