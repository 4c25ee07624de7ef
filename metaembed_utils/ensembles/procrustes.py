"""Generalised Procrustes alignment (Gower 1975), then averaging (as in Doval et al. 2018)."""

import numpy as np

from ..progress_bar import progress
from .job import Job
from .linear import LinearMap, top_eigen

MAX_SWEEPS = 30


def procrustes(job: Job) -> np.ndarray:
    """Rotate every set onto their weighted mean, in a space as wide as the widest; keep its top directions."""
    stack = job.stack
    gram, shares = stack.gram(stack.shared), stack.per_column(job.weights / job.weights.sum())
    # The first target is the concatenation's principal subspace, so no set is favoured by its place in line.
    matrix = (
        np.sqrt(shares)[:, None] * top_eigen(gram * np.sqrt(np.outer(shares, shares)), stack.widths.max())[1]
    )
    agreement = 0.0
    for _ in progress(range(job.training.epochs or MAX_SWEEPS), "Procrustes"):
        cross = gram @ matrix  # each set's XᵢᵀMean
        previous, agreement = agreement, float(np.sum(matrix * cross))
        if abs(agreement - previous) <= 1e-3 * agreement:
            break
        factors = [np.linalg.svd(cross[block], full_matrices=False) for block in stack.blocks]
        matrix = shares[:, None] * np.vstack([u @ vt for u, _, vt in factors])
    return job.encode(LinearMap(matrix @ top_eigen(matrix.T @ gram @ matrix, job.dim)[1]))
