"""Scoring several sets side by side, with coverage and paired intervals."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..datasets.benchmarks import TEST_SETS, benchmark_name, load_benchmark, standard_benchmarks
from ..vectors.vocabulary import Sets, check_finite, folded_rows, named_sets
from .analogy import answer_analogies
from .intervals import ratio, resample_counts, with_interval
from .similarity import pair_cosines, pearson, rank_correlation, resampled_ranks

Benchmarks = str | Iterable[str] | Mapping[str, pd.DataFrame]
RULES = ("shared", "own", "all")


@dataclass
class _Score:
    draws: np.ndarray  # (1 + resamples,): the score, then its value in each resample
    scored: int
    known: int
    total: int
    pearson: float = np.nan


def evaluate(
    sets: Sets | KeyedVectors,
    benchmarks: Benchmarks | None = None,
    *,
    words: str = "shared",
    baselines: str | Iterable[str] | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Spearman's ρ or analogy accuracy, times 100: one row per set and benchmark. Letter case is ignored.

    `words` is the rule for unknown words:
      "shared": only items that every set knows; the candidate answers are the shared words.
      "own":    each set on the items it knows, with its own candidates. Such scores are not paired.
      "all":    every item, own candidates. An unknown word gives a cosine of 0 or a wrong answer.

    Columns: score, low, high (95% bootstrap); pearson; scored and total items; coverage (the percentage of
    items that the set itself knows); gain, gain_low, gain_high (paired) over `versus`, the best other set
    among `baselines` (default: all). The benchmark "mean" averages WS353, RG65, RW, MEN and SimLex.
    """
    named = named_sets(sets)
    if words not in RULES:
        raise ValueError(f"Unknown rule words={words!r}. Choose from {', '.join(RULES)}.")
    rivals = (
        list(named) if baselines is None else [baselines] if isinstance(baselines, str) else list(baselines)
    )
    if strangers := [name for name in rivals if name not in named]:
        raise ValueError(f"The baseline {strangers[0]!r} is not among the sets: {list(named)}.")
    for name, one in named.items():
        check_finite(name, one)
    scorer = _Scorer(named, words, resamples, seed)

    results: dict[str, dict[str, _Score]] = {}
    for title, table in _tables(benchmarks).items():
        if {"a", "b", "c", "d"} <= set(table):
            results |= scorer.analogies(title, table)
        elif {"word1", "word2", "similarity"} <= set(table):
            results[title] = scorer.similarity(title, table)
        else:
            raise ValueError(
                f"Benchmark {title!r} needs the columns word1, word2, similarity, or a, b, c, d."
            )
    if set(TEST_SETS) <= set(results):
        results["mean"] = {name: _mean([results[title][name] for title in TEST_SETS]) for name in named}
    rivals = [] if words == "own" else rivals
    rows = [
        {"set": name, "benchmark": t, **_row(name, results[t], rivals)} for name in named for t in results
    ]
    return pd.DataFrame(rows).set_index(["set", "benchmark"])


def _tables(benchmarks: Benchmarks | None) -> dict[str, pd.DataFrame]:
    if isinstance(benchmarks, pd.DataFrame):
        return {"benchmark": benchmarks}
    if isinstance(benchmarks, Mapping):
        tables = dict(benchmarks)
    else:
        names = [benchmarks] if isinstance(benchmarks, str) else benchmarks
        tables = {
            benchmark_name(n): load_benchmark(n) for n in (standard_benchmarks() if names is None else names)
        }
    if not tables:
        raise ValueError("No benchmarks were given. Leave the argument out to use the standard ones.")
    return tables


def _mean(scores: list[_Score]) -> _Score:
    return _Score(
        np.mean([s.draws for s in scores], axis=0),
        sum(s.scored for s in scores),
        sum(s.known for s in scores),
        sum(s.total for s in scores),
        float(np.mean([s.pearson for s in scores])),
    )


def _row(name: str, scores: dict[str, _Score], rivals: list[str]) -> dict[str, object]:
    own = scores[name]
    others = [other for other in rivals if other != name and np.isfinite(scores[other].draws[0])]
    versus = max(others, key=lambda other: scores[other].draws[0], default=None)
    gains = own.draws - (np.nan if versus is None else scores[versus].draws)
    return {
        **dict(zip(("score", "low", "high"), with_interval(100 * own.draws), strict=True)),
        "pearson": 100 * own.pearson,
        "scored": own.scored,
        "total": own.total,
        "coverage": 100 * own.known / max(own.total, 1),
        **dict(zip(("gain", "gain_low", "gain_high"), with_interval(100 * gains), strict=True)),
        "versus": versus,
    }


class _Scorer:
    def __init__(self, sets: dict[str, KeyedVectors], rule: str, resamples: int, seed: int) -> None:
        self.vectors = {name: one.vectors for name, one in sets.items()}
        self.indexes = {name: folded_rows(one.index_to_key) for name, one in sets.items()}
        self.rule, self.resamples, self.seed = rule, resamples, seed

    def _counts(self, title: str, size: int) -> np.ndarray:
        # Seeded by benchmark, so that an interval does not depend on what else was asked for.
        return resample_counts(
            size, self.resamples, np.random.default_rng([self.seed, zlib.crc32(title.encode())])
        )

    def _selections(self, known: dict[str, np.ndarray]) -> list[tuple[np.ndarray, list[str]]]:
        """The items to score under the rule, each selection with the sets that it applies to."""
        if self.rule == "own":
            return [(mask, [name]) for name, mask in known.items()]
        return [(np.all(list(known.values()), axis=0) | (self.rule == "all"), list(known))]

    def similarity(self, title: str, table: pd.DataFrame) -> dict[str, _Score]:
        ratings = pd.to_numeric(table["similarity"], errors="coerce").to_numpy(dtype=float)
        if not np.isfinite(ratings).all():
            row = table.index[np.isfinite(ratings).argmin()]
            raise ValueError(
                f"Benchmark {title!r} has no numeric rating in row {row}. Mend or drop that row."
            )
        pairs = table[["word1", "word2"]].map(lambda word: str(word).lower())
        cosines = {
            name: pair_cosines(self.vectors[name], index, pairs) for name, index in self.indexes.items()
        }
        known = {name: np.isfinite(values) for name, values in cosines.items()}
        scores = {}
        for used, names in self._selections(known):
            counts = self._counts(title, int(used.sum()))
            human = resampled_ranks(ratings[used], counts)
            for name in names:
                values = np.nan_to_num(cosines[name][used])
                draws = rank_correlation(resampled_ranks(values, counts), human, counts)
                linear = pearson(values, ratings[used])
                scores[name] = _Score(draws, len(values), int(known[name].sum()), len(table), linear)
        return scores

    def analogies(self, title: str, table: pd.DataFrame) -> dict[str, dict[str, _Score]]:
        codes, vocabulary = pd.factorize(
            table[["a", "b", "c", "d"]].to_numpy().ravel(), use_na_sentinel=False
        )
        rows = {
            name: np.array([index.get(str(word).lower(), -1) for word in vocabulary], dtype=int)[
                codes
            ].reshape(-1, 4)
            for name, index in self.indexes.items()
        }
        known = {name: (found >= 0).all(axis=1) for name, found in rows.items()}
        parts = {title: np.ones(len(table), dtype=bool)}
        if "section" in table:
            syntactic = np.array([str(s).lower().startswith(("gram", "syntactic")) for s in table["section"]])
            if syntactic.any() and not syntactic.all():
                prefix = "" if title == "analogies" else f"{title} "
                parts = {f"{prefix}semantic": ~syntactic, f"{prefix}syntactic": syntactic, **parts}

        results: dict[str, dict[str, _Score]] = {part: {} for part in parts}
        for used, names in self._selections(known):
            counts = self._counts(title, int(used.sum()))
            candidates = self._shared_words() if self.rule == "shared" else None
            for name in names:
                index, asked = self.indexes[name], used & known[name]
                allowed = np.array(
                    [index[word] for word in (index if candidates is None else candidates)], int
                )
                right = np.zeros(len(table), dtype=bool)
                right[asked] = (
                    answer_analogies(self.vectors[name], rows[name][asked, :3], allowed)
                    == rows[name][asked, 3]
                )
                for part, within in parts.items():
                    draws = ratio((counts @ (right & within)[used]).astype(float), counts @ within[used])
                    sizes = (int((mask & within).sum()) for mask in (used, known[name], within))
                    results[part][name] = _Score(draws, *sizes)
        return results

    def _shared_words(self) -> list[str]:
        smallest, *others = sorted(self.indexes.values(), key=len)
        return [word for word in smallest if all(word in other for other in others)]
