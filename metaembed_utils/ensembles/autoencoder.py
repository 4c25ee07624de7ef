"""The averaged autoencoded meta-embedding, after Bao & Bollegala 2018. A weight multiplies a set's loss."""

import numpy as np

from ..progress_bar import progress
from .job import Job

EPOCHS = 12
MASKING = 0.05


def autoencoder(job: Job) -> np.ndarray:
    """Encode each set, average and normalise, and train that vector to decode back into every set."""
    import torch

    stack = job.stack
    inputs = torch.from_numpy(stack.read(stack.shared.members, stack.shared.positions))
    weights = torch.from_numpy(stack.per_column(job.weights / job.weights.mean())).float()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(job.training.seed)
        encoders = torch.nn.ModuleList(torch.nn.Linear(int(width), job.dim) for width in stack.widths)
        decoder = torch.nn.Linear(job.dim, stack.width)  # every set's decoder, stacked

        def encode(rows: torch.Tensor) -> torch.Tensor:
            parts = zip(encoders, stack.blocks, job.weights, strict=True)
            codes = [torch.tanh(encoder(rows[:, block])) for encoder, block, weight in parts if weight > 0]
            return torch.nn.functional.normalize(torch.stack(codes).mean(dim=0))

        optimiser = torch.optim.Adam(
            [*encoders.parameters(), *decoder.parameters()], job.training.learning_rate or 1e-3, fused=True
        )
        for _ in progress(range(job.training.epochs or EPOCHS), "Autoencoder"):
            for batch in torch.randperm(len(inputs)).split(128):
                clean = inputs[batch]
                rebuilt = decoder(encode(clean * (torch.rand_like(clean) > MASKING)))
                optimiser.zero_grad()
                ((rebuilt - clean).square() @ weights).mean().backward()
                optimiser.step()
    with torch.no_grad():
        return job.encode(lambda rows: encode(torch.from_numpy(rows)).numpy())
