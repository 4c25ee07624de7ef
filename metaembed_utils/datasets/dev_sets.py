"""Dev benchmarks made safe to tune on."""

from collections.abc import Iterator
from itertools import permutations

import pandas as pd

from .benchmarks import TEST_SETS, load_benchmark
from .bundled import bundled_path


def relation_analogies() -> pd.DataFrame:
    """Questions about places, peoples and professions, made from model-labelled pairs. MSR has only grammar."""
    pairs = pd.read_csv(bundled_path("benchmarks/relations.tsv"), sep="\t")
    questions = [
        (relation, *first, *second)
        for relation, group in pairs.groupby("relation")
        for first, second in permutations(zip(group["first"], group["second"], strict=True), 2)
        if first[1] != second[1]
    ]
    return pd.DataFrame(questions, columns=["section", "a", "b", "c", "d"])


def without_test_pairs(table: pd.DataFrame) -> pd.DataFrame:
    """The rated pairs or analogy questions that share no pair of words, in either order, with a test set.

    Pairs are compared with the five similarity test sets, and questions with Google's analogies.
    """
    tests = TEST_SETS if "word1" in table else ["analogies"]
    taken = {pair for name in tests for pairs in _pairs_by_row(load_benchmark(name)) for pair in pairs}
    return table[[taken.isdisjoint(pairs) for pairs in _pairs_by_row(table)]]


def _pairs_by_row(table: pd.DataFrame) -> Iterator[list[frozenset[str]]]:
    columns = ["word1", "word2"] if "word1" in table else ["a", "b", "c", "d"]
    for row in table[columns].to_numpy():
        words = [word.lower() for word in row]
        yield [frozenset(words[i : i + 2]) for i in range(0, len(words), 2)]
