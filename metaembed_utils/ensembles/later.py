"""Methods since 2016 (lesson 08), and the default, which is built on GCCA. They are called as in paper.py."""

from dataclasses import dataclass

import numpy as np

from ..feedback import progress
from .linear import LinearMap, Solution, normalize, power, top_eigen, whitener
from .stack import Stack, blocks_of

MAX_TURNS = 30
MASKING = 0.05  # the share of the autoencoder's inputs that are hidden in training


def average(stack: Stack, dim: int, weights: np.ndarray) -> Solution:
    """Coates & Bollegala 2018: the weighted mean of a word's vectors, the narrower ones padded with zeros."""
    shares = weights / weights.sum()
    padding = [share * np.eye(width, dim) for share, width in zip(shares, stack.widths, strict=True)]
    return Solution(LinearMap(np.vstack(padding)))


def procrustes(stack: Stack, dim: int, weights: np.ndarray, *, epochs: int | None = None) -> Solution:
    """Gower 1975, and Doval et al. 2018: rotate every set onto their weighted mean, over and over.

    The mean is as wide as the widest set, and its `dim` strongest directions are kept.
    """
    gram, shares = stack.gram(), stack.per_column(weights / weights.sum())
    # The first target is the concatenation's principal subspace, so no set is favoured by its place in line.
    roots = np.sqrt(shares)
    matrix = roots[:, None] * top_eigen(gram * np.outer(roots, roots), stack.widths.max())[1]
    agreement = 0.0
    for _ in progress(range(epochs or MAX_TURNS), "Procrustes"):
        cross = gram @ matrix  # each set's XᵢᵀMean
        previous, agreement = agreement, float(np.sum(matrix * cross))
        if epochs is None and abs(agreement - previous) <= 1e-3 * agreement:
            break
        factors = [np.linalg.svd(cross[block], full_matrices=False) for block in stack.blocks]
        matrix = shares[:, None] * np.vstack([U @ Vt for U, _, Vt in factors])
    return Solution(LinearMap(matrix @ top_eigen(matrix.T @ gram @ matrix, dim)[1]))


def gcca(
    stack: Stack, dim: int, weights: np.ndarray, *, ridge: float = 10.0, emphasis: float = 0
) -> Solution:
    """Generalised CCA (Carroll 1968; Rastogi, Van Durme & Arora 2015): the directions that the sets agree on.

    Each set is partly whitened, with `ridge` times the mean variance, and the principal components are kept.
    Each is multiplied by its variance ** `emphasis`, which stresses those on which the sets agree most.
    """
    covariance, mean = stack.covariance()
    damping = ridge * covariance.diagonal().mean()
    whiteners = [
        np.sqrt(weights[i]) * whitener(covariance[b, b], damping) for i, b in enumerate(stack.blocks)
    ]
    for block, one in zip(stack.blocks, whiteners, strict=True):
        covariance[block] = one @ covariance[block]
        covariance[:, block] = covariance[:, block] @ one

    if len(stack.shared) <= dim:
        # So few rows leave some of the directions open. They are those of plain averaging, which needs no rows.
        averaging = average(stack, dim, np.sqrt(weights)).encoder.matrix
        covariance += 1e-3 * covariance.diagonal().max() * averaging @ averaging.T
    variances, directions = top_eigen(covariance, dim)
    matrix = np.vstack([one @ directions[block] for block, one in zip(stack.blocks, whiteners, strict=True)])
    matrix *= power(variances, emphasis)
    return Solution(LinearMap(matrix, -mean @ matrix, unit=True))


def one_source(stack: Stack, dim: int, weights: np.ndarray) -> Solution:
    """The only source with a weight, as it comes: padded with zeros, or cut to its strongest directions."""
    block, width = stack.blocks[weights.argmax()], stack.widths[weights.argmax()]
    matrix = np.zeros((stack.width, dim))
    matrix[block] = np.eye(width, dim) if width <= dim else top_eigen(stack.gram()[block, block], dim)[1]
    return Solution(LinearMap(matrix, unit=True))


@dataclass
class TanhEncoders:
    """The autoencoder's trained encoders, which need no torch. A set with no weight has None."""

    widths: np.ndarray
    layers: list[LinearMap | None]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        parts = zip(self.layers, blocks_of(self.widths), strict=True)
        codes = [np.tanh(layer(rows[:, block])) for layer, block in parts if layer is not None]
        return normalize(np.sum(codes, axis=0))


def autoencoder(
    stack: Stack,
    dim: int,
    weights: np.ndarray,
    *,
    epochs: int = 12,
    learning_rate: float = 1e-3,
    seed: int = 0,
) -> Solution:
    """After Bao & Bollegala 2018: encode each set, average, and train that vector to decode into every set."""
    import torch  # which takes seconds

    inputs = torch.from_numpy(stack.read(stack.everyone, stack.shared))
    loss_weights = torch.from_numpy(stack.per_column(weights / weights.mean())).float()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        encoders = [torch.nn.Linear(int(width), dim) for width in stack.widths]
        decoder = torch.nn.Linear(dim, stack.width)  # every set's decoder, stacked

        def encode(rows: torch.Tensor) -> torch.Tensor:
            parts = zip(encoders, stack.blocks, weights, strict=True)
            codes = [torch.tanh(encoder(rows[:, block])) for encoder, block, weight in parts if weight > 0]
            return torch.nn.functional.normalize(torch.stack(codes).mean(dim=0))

        parameters = torch.nn.ModuleList([*encoders, decoder]).parameters()
        optimiser = torch.optim.Adam(parameters, learning_rate, fused=True)
        for _ in progress(range(epochs), "Autoencoder"):
            for batch in torch.randperm(len(inputs)).split(128):
                clean = inputs[batch]
                rebuilt = decoder(encode(clean * (torch.rand_like(clean) > MASKING)))
                optimiser.zero_grad()
                ((rebuilt - clean).square() @ loss_weights).mean().backward()
                optimiser.step()
    layers = [LinearMap(one.weight.detach().numpy().T, one.bias.detach().numpy()) for one in encoders]
    used = [layer if weight > 0 else None for layer, weight in zip(layers, weights, strict=True)]
    return Solution(TanhEncoders(stack.widths, used))
