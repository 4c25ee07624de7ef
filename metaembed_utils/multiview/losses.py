"""The two losses that search models are trained with."""

import numpy as np
import torch
from torch.nn import functional


def neg_loss(right: torch.Tensor, wrong: torch.Tensor) -> torch.Tensor:
    """Luo et al.'s equation 4, negated: from the logits of (n,) clicked and (n, k) noise documents."""
    return (functional.softplus(-right) + functional.softplus(wrong).sum(dim=1)).mean()


def softmax_loss(
    queries: torch.Tensor, documents: torch.Tensor, answers: np.ndarray, scale: float
) -> torch.Tensor:
    """DSSM's loss, on unit vectors: query i clicked document answers[i], and the others are wrong answers."""
    return functional.cross_entropy(scale * (queries @ documents.T), torch.from_numpy(answers))
