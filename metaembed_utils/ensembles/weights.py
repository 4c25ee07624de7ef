"""Weights for the sets: the user's, and a rule that needs no labels. Its constants were chosen on dev ratings."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from numbers import Real
from os.path import commonprefix
from typing import Any

import numpy as np
import scipy.optimize

from ..vocabulary import check_choice, fold, unit_rows
from .stack import Stack, spread_sample

Weights = Mapping[str, float] | Sequence[float]
SPELLING_SAMPLE = 16_384
MIN_SPELT_WORDS = 500
MIN_SAMPLE = 30  # fewer rows or pairs show nothing
CHANCE_COSINE = 0.02  # nor does a mean cosine below this
LOOK_ALIKE_PENALTY = 2  # how much words that only share later letters count against a set
CLEAR_SIGNAL = 0.05
SIGNAL_CAP = 0.8  # of the best signal: spelling cannot rank sets that are all good
CONSISTENCY_SAMPLE = 3000
LEAST_CONSISTENCY = 0.002  # so that sets with none still have a share
LEAST_AGREEMENT = 0.005
COPY_DAMPING = 1e-2  # makes copies of a set split their share evenly
FLOOR = 0.46  # the part of the weight that is handed out by one-source words


def checked_weights(weights: Any, names: list[str]) -> np.ndarray:
    """A user's weights. A set that is not named gets 1."""
    if isinstance(weights, str | Real):
        raise ValueError(
            f'weights is {weights!r}. Give a dict such as {{{names[0]!r}: 2}}, a list, or "auto".'
        )
    if weights is None or has_labels(weights):
        given = {} if weights is None else {str(name): weight for name, weight in weights.items()}
    elif len(weights) == len(names):
        given = dict(zip(names, weights, strict=True))
    else:
        raise ValueError(
            f"Got {len(weights)} weights for {len(names)} sets. Give one each, or a dict by name."
        )
    for name, weight in given.items():
        check_choice("set in weights", name, names)
        if not isinstance(weight, Real) or not 0 <= float(weight) < np.inf:
            raise ValueError(
                f"The weight of {name!r} is {weight!r}. Use a finite number that is not negative."
            )
    return np.array([given.get(name, 1) for name in names], dtype=float)


def has_labels(weights: object) -> bool:
    """A dict has, and so has a pandas Series unless it is only numbered 0, 1, 2 and so on."""
    if isinstance(weights, Mapping):
        return True
    return hasattr(weights, "keys") and list(weights.keys()) != list(range(len(weights.keys())))


def label_free_shares(stack: Stack, with_floor: bool) -> np.ndarray:
    """Each set's part in a dot product, with a mean of 1.

    A set's cosine is read as a measurement of the true similarity, which is best weighted by signal ÷ noise.
    The noise is the variance of its cosines between random words, or 1 ÷ its effective rank. Sets that repeat
    each other then split their share.
    """
    correlation, ranks = cosine_agreement(stack)
    signals = spelling_signals(stack)
    if signals.max() > CLEAR_SIGNAL:
        signals = np.minimum(signals, SIGNAL_CAP * signals.max())
        merits = signals * ranks
    else:  # ids and arrays have no spelling. Consistency is weaker evidence, so we take the root.
        signals = consistency(stack) + LEAST_CONSISTENCY
        merits = np.sqrt(signals * ranks)
    # By chance, correlations have a spread of √2 / count, and 7 / count is five times that.
    count, best = len(stack.shared), (correlation - np.eye(len(ranks))).max(axis=1)
    agrees = best > LEAST_AGREEMENT + 7 / count
    if count >= MIN_SAMPLE and agrees.any():
        merits[~agrees] = 0

    inputs = np.vstack([correlation, COPY_DAMPING * np.eye(len(ranks))])
    shares = merits * scipy.optimize.nnls(inputs, np.r_[np.ones(len(ranks)), np.zeros(len(ranks))])[0]
    shares = shares / shares.sum() if shares.any() else np.full(len(ranks), 1 / len(ranks))
    if with_floor:
        # One-source words keep only as much of their meaning as the meta-embedding keeps of their set.
        quality = (merits > 0) * signals / signals.max()
        shares = np.maximum(shares, FLOOR * _dependence(stack) * quality**2)
    return shares / shares.mean()


def _dependence(stack: Stack) -> np.ndarray:
    """Each set's share of the one-source words. A handful of them counts for little."""
    known = stack.rows >= 0
    only_here = (known & (known.sum(axis=0) == 1)).sum(axis=1)
    return only_here / max(only_here.sum(), 0.1 * known.any(axis=0).sum())


def cosine_agreement(stack: Stack) -> tuple[np.ndarray, np.ndarray]:
    """How the sets' cosines between random words correlate (linear CKA), and the sets' effective ranks."""
    covariance, blocks = stack.covariance()[0], stack.blocks
    spread = np.array([np.trace(covariance[block, block]) for block in blocks])
    together = np.array([[np.square(covariance[a, b]).sum() for a in blocks] for b in blocks])
    by_chance = np.outer(spread, spread) / max(len(stack.shared) - 1, 1)  # what unrelated sets reach
    together -= by_chance
    variance = np.maximum(together.diagonal(), 1e-12)
    correlation = np.clip(together / np.sqrt(np.outer(variance, variance)), 0, 1)
    np.fill_diagonal(correlation, 1)
    return correlation, np.minimum(spread**2 / variance, stack.widths)


def spelling_signals(stack: Stack) -> np.ndarray:
    """How alike each set finds words that begin alike, which in most languages mostly mean alike.

    Two sets cannot settle by agreement which of them is the noisy one; spelling is a third witness. A set that
    is built from letters would be flattered, so words that share letters further in count against it.
    """
    # Common words come first, and in whole families.
    sample = stack.only_words(stack.shared[:SPELLING_SAMPLE])
    place_of = {fold(str(word)): place for place, word in enumerate(sample.words or [])}
    # Ids say nothing by their spelling.
    words = sorted(word for word in place_of if not re.search(r"\d", word))
    if len(words) < MIN_SPELT_WORDS:
        return np.zeros(len(stack.names))

    lengths = [len(commonprefix(pair)) for pair in pairwise(words)]  # noqa: RUF071, since letters are meant
    # Five letters or so in English, and one character in Chinese.
    enough = max(1, np.quantile(lengths, 2 / 3))
    begin_alike = [pair for pair, length in zip(pairwise(words), lengths, strict=True) if length >= enough]
    look_alike = [
        (a, b)
        for a, b in pairwise(sorted(words, key=lambda word: word[2:]))
        if a[:1] != b[:1] and len(a) >= 6 and a[2:6] == b[2:6]
    ]

    def mean_cosines(pairs: list[tuple[str, str]]) -> np.ndarray:
        if len(pairs) < MIN_SAMPLE:
            return np.zeros(len(stack.names))
        places = spread_sample(np.array([[place_of[a], place_of[b]] for a, b in pairs]), 2000)
        products = sample.read(stack.everyone, places[:, 0]) * sample.read(stack.everyone, places[:, 1])
        excess = products.mean(axis=0) - stack.covariance()[1] ** 2  # over that of two random words
        return np.array([excess[block].sum() for block in stack.blocks])

    signals = mean_cosines(begin_alike) - LOOK_ALIKE_PENALTY * mean_cosines(look_alike)
    return np.maximum(signals - CHANCE_COSINE, 0)


def consistency(stack: Stack) -> np.ndarray:
    """Whether neighbours in one half of a set's principal directions are also near in the other half.

    In noise they are not. But a set can be consistent and wrong, so spelling is asked first.
    """
    covariance, mean = stack.covariance()
    sample = spread_sample(stack.shared, CONSISTENCY_SAMPLE)
    rows = stack.read(stack.everyone, sample) - mean.astype(np.float32)
    asked, scores = np.arange(0, len(rows), 6), []
    for block in stack.blocks:
        turned = rows[:, block] @ np.linalg.eigh(covariance[block, block])[1].astype(np.float32)
        half, other_half = unit_rows(turned[:, ::2]), unit_rows(turned[:, 1::2])
        cosines = half[asked] @ half.T
        cosines[cosines > 0.9999] = -2  # the word itself, and its twins
        agreement = (other_half[asked] * other_half[cosines.argmax(axis=1)]).sum(axis=1)
        scores.append(agreement.mean() - 3 * agreement.std() / np.sqrt(len(asked)))
    return np.maximum(scores, 0)
