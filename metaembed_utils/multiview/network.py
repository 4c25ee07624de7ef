"""Luo et al.'s two-side network (their equations 1 and 2)."""

from functools import reduce

import torch
from torch import nn

from .recipes import Recipe

OTHER_VIEWS_START, DSSM_START = 0.35, 0.5  # beside the click view's 1


def _layer(weight: torch.Tensor) -> nn.Linear:
    """z @ weight + bias, with the bias starting at zero."""
    linear = nn.utils.skip_init(nn.Linear, *weight.shape)
    linear.weight = nn.Parameter(weight.T.contiguous().clone())
    linear.bias = nn.Parameter(torch.zeros(weight.shape[1]))
    return linear


class Tower(nn.Module):
    """One side. Concatenated views (n, k) → an optional hard-tanh layer → a linear layer → an optional hard tanh.

    With `start` (k, dim), a linear shortcut begins at that matrix and the hidden branch begins at zero, so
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

        self.squash = squash
        self.branches = nn.ModuleList([] if start is None else [_layer(start)])
        if hidden:
            last = random(hidden, dim) if start is None else torch.zeros(hidden, dim)
            self.branches.append(nn.Sequential(_layer(random(inputs, hidden)), nn.Hardtanh(), _layer(last)))
        elif start is None:
            self.branches.append(_layer(random(inputs, dim)))

    def forward(self, z: torch.Tensor) -> torch.Tensor:
        y = reduce(torch.add, (branch(z) for branch in self.branches))
        return nn.functional.hardtanh(y) if self.squash else y


class TwoSides(nn.Module):
    """The network for search. The views are `width` wide together; DSSM and the click view are `dim` wide."""

    def __init__(self, recipe: Recipe, width: int, dim: int, seed: int) -> None:
        super().__init__()
        self.dim, generator = dim, torch.Generator().manual_seed(seed)
        both_towers = recipe.query_side == recipe.document_side == "tower"
        outputs = width if both_towers and recipe.start == "concat" else dim
        loudness = torch.where(torch.arange(outputs) < dim, 1, OTHER_VIEWS_START)
        from_views = torch.eye(width, outputs) * loudness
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
        return nn.functional.normalize(z[..., :dim], dim=-1)
    # Without the last factor, the biases would give a direction to a text with no known word.
    return nn.functional.normalize(tower(z), dim=-1) * z.any(dim=-1, keepdim=True)
