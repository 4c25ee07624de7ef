"""Scoring several sets side by side, with coverage and paired intervals."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..datasets.benchmarks import TEST_SETS, benchmark_name, load_benchmark, standard_benchmarks
from ..vectors.vocabulary import Sets, check_finite, named_sets
from .intervals import with_interval
from .scorer import Score, Scorer

Benchmarks = str | Iterable[str] | Mapping[str, pd.DataFrame]
RULES = ("shared", "own", "all")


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

    `words` is the rule for missing words:
      "shared": only items that every set knows; the candidate answers are the shared words.
      "own":    each set on the items it knows, with its own candidates. Such scores are not paired.
      "all":    every item, own candidates. A missing word gives a cosine of 0 or a wrong answer.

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
    scorer = Scorer(named, words, resamples, seed)

    results: dict[str, dict[str, Score]] = {}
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


def _mean(scores: list[Score]) -> Score:
    return Score(
        np.mean([s.draws for s in scores], axis=0),
        sum(s.scored for s in scores),
        sum(s.known for s in scores),
        sum(s.total for s in scores),
        float(np.mean([s.pearson for s in scores])),
    )


def _row(name: str, scores: dict[str, Score], rivals: list[str]) -> dict[str, object]:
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
