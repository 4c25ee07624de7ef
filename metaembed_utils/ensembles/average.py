"""Averaging (Coates & Bollegala 2018). A weight multiplies a set's vectors."""

import numpy as np

from .job import Job
from .linear import LinearMap


def average(job: Job) -> np.ndarray:
    """Narrower sets are padded with zeros at the end."""
    shares = job.weights / job.weights.sum()
    padding = [share * np.eye(width, job.dim) for share, width in zip(shares, job.stack.widths, strict=True)]
    return job.encode(LinearMap(np.vstack(padding)))
