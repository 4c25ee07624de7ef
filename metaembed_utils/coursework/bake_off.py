"""The bake-off's rules: which rated pairs an entry may learn from, and how it is checked and scored."""

from collections.abc import Callable
from functools import cache
from time import perf_counter
from typing import Literal

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy.stats import spearmanr

from ..datasets.benchmarks import load_benchmark, without_test_pairs
from ..datasets.bundled import load_sources
from ..ensembles.combine import choose_weights, combine
from ..evaluation.words import pair_cosines
from ..vocabulary import finite_sets, shared_words, union_words

MAX_WIDTH = 300
MAX_SECONDS = 120
DEV = ("MTurk771", "SimVerb")
TEST = ("WS353", "RW", "MEN", "SimLex")  # RG65 has too few pairs to be split in two

Build = Callable[[dict[str, KeyedVectors], list[pd.DataFrame]], KeyedVectors]
Part = Literal["training", "dev", "test"]


@cache
def _vocabulary() -> tuple[set[str], set[str]]:
    """The words that all sources know, and those that any of them knows."""
    sources = load_sources()
    return set(shared_words(sources)), set(union_words(sources))


def _words(tables: dict[str, pd.DataFrame]) -> set[str]:
    return {word for table in tables.values() for word in [*table["word1"], *table["word2"]]}


def _count_in(table: pd.DataFrame, words: set[str]) -> np.ndarray:
    """How many of each pair's two words are among `words`."""
    return np.array([(a in words) + (b in words) for a, b in table[["word1", "word2"]].to_numpy()])


def _known_pairs(name: str) -> pd.DataFrame:
    _, union = _vocabulary()
    table = load_benchmark(name)
    table = table.assign(word1=table["word1"].str.lower(), word2=table["word2"].str.lower())
    return table[_count_in(table, union) == 2]


@cache
def _parts() -> dict[Part, dict[str, pd.DataFrame]]:
    test = {name: _known_pairs(name) for name in TEST}
    others = {name: without_test_pairs(_known_pairs(name)) for name in DEV}
    training = {name: table[_count_in(table, _words(test)) == 0] for name, table in others.items()}
    dev = {name: table[_count_in(table, _words(training)) == 0] for name, table in others.items()}
    return {"training": training, "dev": dev, "test": test}


def pairs(part: Part) -> dict[str, pd.DataFrame]:
    """Rated pairs by benchmark. No pair is in two parts.

    No *word* of a training pair is in a dev or test pair, so moving those words cannot change a score.
    """
    return {name: table.copy() for name, table in _parts()[part].items()}


def baseline(sources: dict[str, KeyedVectors], training: list[pd.DataFrame]) -> KeyedVectors:
    """The entry to beat: the default, with weights fitted to the training pairs."""
    return combine(sources, weights=choose_weights(sources, training))


def run(build: Build, seconds: float = MAX_SECONDS) -> KeyedVectors:
    """The entry that `build` makes from fresh sources and the training pairs, if it keeps the rules."""
    sources, training = load_sources(), list(pairs("training").values())
    start = perf_counter()
    entry = build(sources, training)
    if (took := perf_counter() - start) > seconds:
        raise ValueError(f"build took {took:.0f} seconds, and the limit is {seconds:g}.")
    if not isinstance(entry, KeyedVectors):
        raise ValueError(f"build returned {type(entry).__name__}. Return a set, as mu.make_vectors does.")
    if entry.vector_size > MAX_WIDTH:
        raise ValueError(f"The entry's width is {entry.vector_size}, and the limit is {MAX_WIDTH}.")
    finite_sets({"entry": entry})
    _, union = _vocabulary()
    if lacking := sorted(word for word in union if word not in entry or not entry[word].any()):
        raise ValueError(
            f"The entry has no vector, or one of zeros, for {len(lacking):,} of the union's {len(union):,} words, "
            f"such as {lacking[0]!r}. Every word that a source knows needs one."
        )
    return entry


def score(entry: KeyedVectors, part: Part) -> pd.Series:
    """Mean Spearman's ρ × 100 on pairs of shared words and on the other pairs. The score is the mean of both."""
    shared, _ = _vocabulary()
    results: dict[str, list[float]] = {"shared words": [], "other words": []}
    for table in pairs(part).values():
        both_shared = _count_in(table, shared) == 2
        for kind, chosen in {"shared words": table[both_shared], "other words": table[~both_shared]}.items():
            cosines = pair_cosines(entry.vectors, entry.key_to_index, chosen)
            # Cosines that are all equal have no order, and so say nothing.
            results[kind].append(spearmanr(cosines, chosen["similarity"]).statistic if np.ptp(cosines) else 0)
    means = 100 * pd.DataFrame(results).mean()
    return pd.Series({**means, "score": means.mean()})
