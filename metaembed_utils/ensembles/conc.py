"""CONC and SVD (Yin & Schütze 2016, sections 4.1 and 4.2). A weight multiplies a set's vectors."""

import numpy as np

from .job import Job
from .linear import LinearMap, left_singular_map


def conc(job: Job) -> np.ndarray:
    scales = job.stack.per_column(job.weights).astype(np.float32)
    return job.encode(lambda rows: rows * scales)


def svd(job: Job) -> np.ndarray:
    """The first columns of U, from the uncentred concatenation, with rows of unit length."""
    gram, scales = job.stack.gram(job.stack.shared), job.stack.per_column(job.weights)
    return job.encode(LinearMap(left_singular_map(gram, scales, job.dim, exponent=0)), unit=True)
