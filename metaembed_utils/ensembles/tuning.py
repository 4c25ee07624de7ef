"""Choosing the sets' weights, by the label-free rule or from the user's dev pairs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import scipy.optimize

from ..evaluation.similarity import pair_cosines
from ..vectors.vocabulary import Sets, folded_rows
from .job import Training
from .methods import find_method
from .prepare import prepare
from .stack import Stack

MIN_PAIRS = 20


def choose_weights(
    sources: Sets,
    dev: pd.DataFrame | Iterable[pd.DataFrame] | None = None,
    *,
    method: str | None = None,
    fold_case: bool = False,
) -> dict[str, float]:
    """Weights to pass to `combine` with the same `method`.

    Without `dev` they are those of weights="auto". With one or more tables of rated pairs, they make the
    weighted mean of the sets' cosines fit the ratings' ranks best. Never pass pairs that you will test on.
    """
    name = method or "gcca"
    fill = None if find_method(name).fill is None else "none"
    job = prepare(
        sources,
        name,
        Training(),
        weights="auto",
        fill=fill,
        fold_case=fold_case,
        all_but_the_top=method is None,
    )
    weights = job.weights
    if dev is not None:
        shares = _fitted_shares(job.stack, [dev] if isinstance(dev, pd.DataFrame) else list(dev))
        weights = shares ** (1 / find_method(name).weight_power)
    return dict(zip(job.stack.names, weights.tolist(), strict=True))


def _fitted_shares(stack: Stack, tables: list[pd.DataFrame]) -> np.ndarray:
    """Non-negative least squares from cosines to ranks. Each table counts the same, whatever its size."""
    positions = stack.shared.positions
    index = folded_rows([stack.words[position] for position in positions])
    vectors = [stack.read((i,), positions) for i in range(len(stack.names))]
    # A little damping makes copies of a set split their weight evenly.
    inputs, targets = [1e-3 * np.eye(len(vectors))], [np.zeros(len(vectors))]
    for table in tables:
        cosines = np.column_stack([pair_cosines(one, index, table) for one in vectors])
        known = np.isfinite(cosines[:, 0])
        ranks = table["similarity"][known].rank(pct=True).to_numpy()
        if known.sum() < MIN_PAIRS or not np.isfinite(ranks).all():
            raise ValueError(
                f"A dev table needs at least {MIN_PAIRS} pairs of shared words, each with a rating; one has "
                f"{np.isfinite(ranks).sum()} of {known.sum()}. Give more, or leave dev out for the label-free rule."
            )
        inputs.append((cosines[known] - cosines[known].mean(axis=0)) / np.sqrt(len(ranks)))
        targets.append((ranks - ranks.mean()) / np.sqrt(len(ranks)))
    shares = scipy.optimize.nnls(np.vstack(inputs), np.concatenate(targets))[0]
    if not shares.any():
        raise ValueError(
            "No set's cosines rise with the dev ratings. Are they distances? Higher must mean more similar."
        )
    return shares / shares.mean()
