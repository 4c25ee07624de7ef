"""Luo et al.'s two-side network: its settings, its towers (equations 1 to 3), its losses and its training."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ..feedback import progress
from ..vocabulary import check_choice, whole_number
from .inputs import Examples, ViewMeans

OTHER_VIEWS_START, DSSM_START = 0.35, 0.5  # beside the click view's 1
_CHOICES = {
    "query_side": ("tower", "fixed"),
    "document_side": ("tower", "fixed"),
    "start": ("random", "concat"),
    "loss": ("neg", "softmax"),
    "optimiser": ("sgd", "adam"),
}
_LEAST = {"hidden": 0, "negatives": 1, "batch": 1, "steps": 0}


@dataclass(frozen=True)
class Recipe:
    """The paper's settings. Replication 05 says which of them it leaves open, and how those were chosen."""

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
    """A named recipe with some settings changed."""
    check_choice("recipe", name, RECIPES)
    known, checked = [field.name for field in fields(Recipe)], dict(changes)
    for setting, value in changes.items():
        if setting not in known:
            raise TypeError(f"Unknown setting {setting!r}. Choose from {', '.join(known)}.")
        if setting in _CHOICES:
            check_choice(setting, value, _CHOICES[setting])
        if setting in _LEAST and (setting, value) != ("hidden", None):
            checked[setting] = whole_number(setting, value, _LEAST[setting])
    recipe = replace(RECIPES[name], **checked)
    if recipe.query_side == recipe.document_side == "fixed":
        raise ValueError('Both sides are fixed, so there is nothing to train. Make one of them a "tower".')
    if not (0 <= recipe.span_share <= 1 and 0 <= recipe.click_dropout < 1):
        raise ValueError("span_share and click_dropout are shares from 0 to 1.")
    if recipe.loss != "neg" and (idle := changes.keys() & {"negatives", "shared_negatives", "offset"}):
        raise ValueError(f'{min(idle)} has no effect without loss="neg". Leave it out.')
    if recipe.weighted and "rescaled" in changes:
        raise ValueError("rescaled has no effect without weighted=False. Leave it out.")
    return recipe


def _layer(weight: torch.Tensor) -> nn.Linear:
    """z @ weight + bias, with the bias starting at zero."""
    linear = nn.utils.skip_init(nn.Linear, *weight.shape)
    linear.weight = nn.Parameter(weight.T.contiguous().clone())
    linear.bias = nn.Parameter(torch.zeros(weight.shape[1]))
    return linear


class Tower(nn.Module):
    """One side. Concatenated views (n, k) → an optional hard-tanh layer → a linear layer → an optional hard tanh.

    With `start` (k, dim), a direct linear layer begins at that matrix and the hidden branch begins at zero, so
    training only has to improve on it. Otherwise weights start with variance 1 / inputs, as in the paper.
    """

    def __init__(
        self,
        inputs: int,
        dim: int,
        generator: torch.Generator,
        *,
        hidden: int | None = None,
        squash: bool = False,
        start: torch.Tensor | None = None,
    ) -> None:
        super().__init__()

        def random(rows: int, columns: int) -> torch.Tensor:
            return torch.randn(rows, columns, generator=generator) / rows**0.5

        if start is None and not hidden:
            start = random(inputs, dim)
        self.squash = squash
        self.direct = None if start is None else _layer(start)
        self.hidden: nn.Linear | None = None
        self.output: nn.Linear | None = None
        if hidden:
            self.output = _layer(random(hidden, dim) if start is None else torch.zeros(hidden, dim))
            self.hidden = _layer(random(inputs, hidden))

    def forward(self, z: torch.Tensor) -> torch.Tensor:
        y: Any = 0 if self.direct is None else self.direct(z)
        if self.hidden and self.output:
            y = y + self.output(functional.hardtanh(self.hidden(z)))
        return functional.hardtanh(y) if self.squash else y


class TwoSides(nn.Module):
    """The network for search. The views are `width` wide together; DSSM and the click view are `dim` wide."""

    def __init__(self, recipe: Recipe, width: int, dim: int, seed: int) -> None:
        super().__init__()
        self.dim, generator = dim, torch.Generator().manual_seed(seed)
        both_towers = recipe.query_side == recipe.document_side == "tower"
        outputs = width if both_towers and recipe.start == "concat" else dim
        view_weights = torch.where(torch.arange(outputs) < dim, 1, OTHER_VIEWS_START)
        from_views = torch.eye(width, outputs) * view_weights
        from_document = torch.vstack([DSSM_START * torch.eye(dim, outputs), from_views])

        def tower(concat: torch.Tensor) -> Tower:
            start = concat if recipe.start == "concat" else None
            return Tower(
                len(concat), outputs, generator, hidden=recipe.hidden, squash=recipe.squash, start=start
            )

        self.query_tower = tower(from_views) if recipe.query_side == "tower" else None
        self.document_tower = tower(from_document) if recipe.document_side == "tower" else None

    def queries(self, z: torch.Tensor) -> torch.Tensor:
        """Unit vectors from (n, width) means in the views. A fixed side is the click view's mean."""
        return _side(self.query_tower, z, self.dim)

    def documents(self, z: torch.Tensor) -> torch.Tensor:
        """Unit vectors from DSSM vectors, which for a tower are followed by the means in the views."""
        return _side(self.document_tower, z, self.dim)


def _side(tower: Tower | None, z: torch.Tensor, dim: int) -> torch.Tensor:
    if tower is None:
        return functional.normalize(z[..., :dim], dim=-1)
    # Without the last factor, the biases would give a direction to a text with no known word.
    return functional.normalize(tower(z), dim=-1) * z.any(dim=-1, keepdim=True)


def neg_loss(right: torch.Tensor, wrong: torch.Tensor) -> torch.Tensor:
    """Luo et al.'s equation 4, negated: from the logits of (n,) clicked and (n, k) noise documents."""
    return (functional.softplus(-right) + functional.softplus(wrong).sum(dim=1)).mean()


def softmax_loss(
    queries: torch.Tensor, documents: torch.Tensor, answers: np.ndarray, scale: float
) -> torch.Tensor:
    """DSSM's loss, on unit vectors: query i clicked document answers[i], and the others are wrong answers."""
    return functional.cross_entropy(scale * (queries @ documents.T), torch.from_numpy(answers))


def train_network(
    network: TwoSides, recipe: Recipe, examples: Examples, means: ViewMeans, documents: torch.Tensor
) -> None:
    """`documents` holds the document side's input for each of the task's documents."""
    optimiser: torch.optim.Optimizer = torch.optim.SGD(network.parameters(), recipe.learning_rate)
    if recipe.optimiser == "adam":
        optimiser = torch.optim.Adam(network.parameters(), recipe.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 1e-4, recipe.steps)  # as in word2vec
    for _ in progress(range(recipe.steps), "MVWE"):
        counts, clicked = examples.batch(recipe.batch, recipe.span_share)
        z = means.of_counts(counts)
        if len(z) > 1:  # the click view has seen these pairs and looks better on them than it is
            z[0][examples.rng.random(recipe.batch) < recipe.click_dropout] = 0
        y1 = network.queries(torch.from_numpy(np.hstack(z)))
        if recipe.loss == "neg":
            # Equation 4 draws noise for each example. With one shared row, a batch does not average it out.
            draws = 1 if recipe.shared_negatives else recipe.batch
            noise = examples.rng.integers(len(documents), size=(draws, recipe.negatives))
            right = (y1 * network.documents(documents[clicked])).sum(dim=1)
            wrong = torch.einsum("nd,nkd->nk", y1, network.documents(documents[noise]))
            loss = neg_loss(recipe.scale * right - recipe.offset, recipe.scale * wrong - recipe.offset)
        else:
            rows, answers = np.unique(clicked, return_inverse=True)
            loss = softmax_loss(y1, network.documents(documents[rows]), answers, recipe.scale)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
