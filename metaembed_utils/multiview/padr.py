"""MVWE for word similarity, trained by pairwise distance regression (PADR), and its baselines."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import torch
from gensim.models import KeyedVectors

from ..vectors.vocabulary import Sets, check_finite, make_vectors, named_sets, shared_words, unit_rows
from .network import Tower


def padr_loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """The mean of ½((oᵢ − oⱼ) − (tᵢ − tⱼ))² over all i < j, which is the sample variance of o − t."""
    return (outputs - targets).var()


def _training_pairs(
    views: dict[str, KeyedVectors], pairs: pd.DataFrame
) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """Of the pairs that all views know: their distinct words, (2, pairs) places among those, and ratings."""
    for name, view in views.items():
        check_finite(name, view)
    in_all = pairs[["word1", "word2"]].map(
        lambda word: all(word in view.key_to_index for view in views.values())
    )
    known = pairs[in_all.all(axis=1).to_numpy()]
    ratings = known["similarity"].to_numpy(dtype=np.float32, copy=True)
    if not np.isfinite(ratings).all() or len(np.unique(ratings)) < 2:
        raise ValueError(
            f"Training needs finite ratings that differ, on pairs whose words every view knows; {len(known)} of "
            f"{len(pairs)} pairs are known. Give more pairs, or extend() the views first."
        )
    places, words = pd.concat([known["word1"], known["word2"]]).factorize()
    return words, places.reshape(2, -1), ratings


def _unit_vectors(view: KeyedVectors, words: Iterable[str]) -> np.ndarray:
    return unit_rows(view.vectors[[view.key_to_index[word] for word in words]])


def train_padr(
    views: Sets,
    pairs: pd.DataFrame,
    *,
    dim: int = 192,
    hidden: int | None = None,
    start: KeyedVectors | None = None,
    steps: int = 40,
    learning_rate: float = 2.0,
    seed: int = 0,
) -> KeyedVectors:
    """Unified vectors for the views' shared words, trained on rated pairs. Both sides share one tower.

    Pairs with an unknown word are not used. `start` is a meta-embedding of the views: the tower then begins
    as the linear map that best reproduces it, and takes its width. Otherwise it begins at random.
    """
    named = named_sets(views)
    rated, places, ratings = _training_pairs(named, pairs)
    words = shared_words(named)
    table = torch.from_numpy(np.hstack([_unit_vectors(view, words) for view in named.values()]))
    matrix = None
    if start is not None:
        rows = [row for row, word in enumerate(words) if word in start]
        if not rows:
            raise ValueError("start has none of the views' shared words. Build it with combine(views).")
        inputs, wanted = table[rows], torch.from_numpy(_unit_vectors(start, [words[row] for row in rows]))
        matrix = torch.linalg.solve(inputs.T @ inputs + 1e-2 * torch.eye(table.shape[1]), inputs.T @ wanted)
        dim = start.vector_size
    tower = Tower(table.shape[1], dim, torch.Generator().manual_seed(seed), hidden=hidden, start=matrix)
    z, targets = table[pd.Index(words).get_indexer(rated)], torch.from_numpy(ratings)

    def cosines() -> torch.Tensor:
        # Pairs repeat their words, so each word goes through the tower once.
        return torch.cosine_similarity(*torch.nn.functional.embedding(torch.from_numpy(places), tower(z)))

    # Ratings have no natural unit. Giving them the spread of the first cosines leaves only their order to learn.
    targets *= cosines().detach().std() / targets.std()
    # Plain gradient descent: Adam moves every weight equally far, which on a few hundred pairs wrecks a good start.
    optimiser = torch.optim.SGD(tower.parameters(), learning_rate)
    for _ in range(steps):
        optimiser.zero_grad()
        padr_loss(cosines(), targets).backward()
        optimiser.step()
    with torch.no_grad():
        return make_vectors(words, tower(table).numpy())


def similarity_reg(views: Sets, pairs: pd.DataFrame) -> pd.Series:
    """The REG baseline's weight for each view: the top eigenvector of the paper's H, scaled as it says.

    H sums differences between earlier and later pairs, so pairs are ordered by falling rating; tied
    pairs are treated alike. Narrower views are padded with zeros.
    """
    named = named_sets(views)
    rated, places, ratings = _training_pairs(named, pairs)
    sides = [_unit_vectors(view, rated)[places] for view in named.values()]
    width = max(side.shape[2] for side in sides)
    first, second = np.stack(
        [np.pad(side, [(0, 0), (0, 0), (0, width - side.shape[2])]) for side in sides], axis=3
    )
    count, ratings = len(ratings), ratings / np.ptp(ratings)
    lead = (count + 1 - 2 * pd.Series(ratings).rank(ascending=False).to_numpy()) * 2 / (count * (count - 1))
    h = np.tensordot(lead, first.transpose(0, 2, 1) @ second, axes=1)
    values, vectors = np.linalg.eigh((h + h.T) / 2)
    alpha = vectors[:, -1] * np.sqrt(lead @ ratings / max(abs(values[-1]), 1e-12))
    return pd.Series(alpha if alpha.sum() >= 0 else -alpha, index=list(named))
