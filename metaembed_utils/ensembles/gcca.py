"""Regularised generalised CCA (Carroll 1968; for word vectors, Rastogi, Van Durme & Arora 2015)."""

import numpy as np
import scipy.linalg

from .job import Job
from .linear import LinearMap, power, top_eigen

RIDGE = 10.0  # in units of the mean variance per dimension


def gcca(job: Job) -> np.ndarray:
    """Partly whiten each set, then keep the principal components: the directions that the sets agree on."""
    covariance, mean = job.stack.covariance(job.stack.shared)
    ridge = (job.training.ridge or RIDGE) * covariance.diagonal().mean()
    whiteners = []
    for block, weight in zip(job.stack.blocks, job.weights, strict=True):
        values, vectors = np.linalg.eigh(covariance[block, block])
        damped = power(values + ridge, -0.5)
        whiteners.append(np.sqrt(weight) * (vectors * damped) @ vectors.T)
    whitener = scipy.linalg.block_diag(*whiteners)
    matrix = whitener @ top_eigen(whitener @ covariance @ whitener, job.dim)[1]
    return job.encode(LinearMap(matrix, -mean @ matrix), unit=True)
