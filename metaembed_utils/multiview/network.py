"""One side of Luo et al.'s two-side network (their equations 1 and 2)."""

from functools import reduce

import torch
from torch import nn


class Tower(nn.Module):
    """Concatenated views (n, k) → an optional hard-tanh layer → a linear layer → an optional hard tanh.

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

        def layer(weight: torch.Tensor) -> nn.Linear:
            linear = nn.utils.skip_init(nn.Linear, *weight.shape)
            linear.weight, linear.bias = (
                nn.Parameter(weight.T.clone()),
                nn.Parameter(torch.zeros(weight.shape[1])),
            )
            return linear

        def random(rows: int, columns: int) -> torch.Tensor:
            return torch.randn(rows, columns, generator=generator) / rows**0.5

        self.squash = squash
        self.branches = nn.ModuleList([] if start is None else [layer(start)])
        if hidden:
            last = random(hidden, dim) if start is None else torch.zeros(hidden, dim)
            self.branches.append(nn.Sequential(layer(random(inputs, hidden)), nn.Hardtanh(), layer(last)))
        elif start is None:
            self.branches.append(layer(random(inputs, dim)))

    def forward(self, z: torch.Tensor) -> torch.Tensor:
        y = reduce(torch.add, (branch(z) for branch in self.branches))
        return nn.functional.hardtanh(y) if self.squash else y
