"""The paper's trainers: AdaGrad with the settings of Yin & Schütze's Table 1. On a GPU when there is one."""

from collections.abc import Callable

import numpy as np
import torch

from ..progress_bar import progress
from .job import Job, Training

EPOCHS = 50  # the paper gives no number
INITIAL_SPREAD = 0.01


def _minimise(
    loss: Callable[[torch.Tensor], torch.Tensor],
    parameters: list[torch.Tensor],
    count: int,
    training: Training,
    *,
    batch_size: int,
    learning_rate: float,
) -> None:
    optimiser = torch.optim.Adagrad(parameters, lr=training.learning_rate or learning_rate)
    generator = torch.Generator().manual_seed(training.seed)
    with torch.sparse.check_sparse_tensor_invariants(False):
        for _ in progress(range(training.epochs or EPOCHS), "AdaGrad"):
            for batch in (
                torch.randperm(count, generator=generator).to(parameters[0].device).split(batch_size)
            ):
                optimiser.zero_grad()
                loss(batch).backward()
                optimiser.step()


def _tensor(array: np.ndarray) -> torch.Tensor:
    return torch.as_tensor(array, device="cuda" if torch.cuda.is_available() else "cpu")


def _random(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return INITIAL_SPREAD * rng.standard_normal(shape, dtype=np.float32)


def train_one_to_n(job: Job, union: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Meta-embeddings (n, dim), stacked projections (k, dim) and targets (n, k), the missing ones learnt.

    In the paper's 1TON+ every missing vector is a parameter, so this does hold the union × k matrix.
    """
    stack, rng = job.stack, np.random.default_rng(job.training.seed)
    if union:
        start = _random(rng, len(stack.words), stack.width)
        for group in stack.groups:
            for positions, chunk in stack.chunks(group, "Reading"):
                start[np.ix_(positions, group.columns)] = chunk
    else:
        start = stack.read(stack.shared.members, stack.shared.positions)
    targets = _tensor(start).requires_grad_(union)
    meta = _tensor(_random(rng, len(start), job.dim)).requires_grad_()
    projections = _tensor(_random(rng, stack.width, job.dim)).requires_grad_()
    weights = _tensor(stack.per_column(job.weights).astype(np.float32))
    known, owner = _tensor(stack.rows.T >= 0), _tensor(stack.per_column(np.arange(len(stack.names))))

    def loss(batch: torch.Tensor) -> torch.Tensor:
        wanted = torch.nn.functional.embedding(batch, targets, sparse=True)
        if union:
            wanted = torch.where(known[batch][:, owner], wanted.detach(), wanted)
        predicted = torch.nn.functional.embedding(batch, meta, sparse=True) @ projections.T
        return ((predicted - wanted).square() @ weights).sum() + 5e-4 * projections.square().sum()

    parameters = [meta, projections, targets] if union else [meta, projections]
    _minimise(
        loss, parameters, len(start), job.training, batch_size=2000 if union else 200, learning_rate=0.005
    )
    return meta.detach().cpu().numpy(), projections.detach().cpu().numpy(), targets.detach().cpu().numpy()


def train_projection(known: np.ndarray, wanted: np.ndarray, training: Training) -> np.ndarray:
    """MutualLearning's map for one ordered pair of sets: (n, dᵢ) and (n, dⱼ) → (dᵢ, dⱼ)."""
    inputs, targets = _tensor(known), _tensor(wanted)
    rng = np.random.default_rng(training.seed)
    projection = _tensor(_random(rng, known.shape[1], wanted.shape[1])).requires_grad_()

    def loss(batch: torch.Tensor) -> torch.Tensor:
        return (inputs[batch] @ projection - targets[batch]).square().sum() + 5e-8 * projection.square().sum()

    _minimise(loss, [projection], len(known), training, batch_size=200, learning_rate=0.01)
    return projection.detach().cpu().numpy()
