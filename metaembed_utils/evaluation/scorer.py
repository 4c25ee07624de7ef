"""Scoring several sets on one benchmark, under a rule for missing words and on the same resamples."""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..vectors.vocabulary import folded_rows
from .analogy import answer_analogies
from .intervals import ratio, resample_counts
from .similarity import pair_cosines, pearson, rank_correlation, resampled_ranks, word_rows


@dataclass
class Score:
    draws: np.ndarray  # (1 + resamples,): the score, then its value in each resample
    scored: int
    known: int
    total: int
    pearson: float = np.nan


class Scorer:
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

    def similarity(self, title: str, table: pd.DataFrame) -> dict[str, Score]:
        ratings = pd.to_numeric(table["similarity"], errors="coerce").to_numpy(dtype=float)
        if not np.isfinite(ratings).all():
            row = table.index[np.isfinite(ratings).argmin()]
            raise ValueError(
                f"Benchmark {title!r} has no numeric rating in row {row}. Mend or drop that row."
            )
        cosines = {
            name: pair_cosines(self.vectors[name], index, table) for name, index in self.indexes.items()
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
                scores[name] = Score(draws, len(values), int(known[name].sum()), len(table), linear)
        return scores

    def analogies(self, title: str, table: pd.DataFrame) -> dict[str, dict[str, Score]]:
        codes, vocabulary = pd.factorize(
            table[["a", "b", "c", "d"]].to_numpy().ravel(), use_na_sentinel=False
        )
        rows = {
            name: word_rows(index, vocabulary)[codes].reshape(-1, 4) for name, index in self.indexes.items()
        }
        known = {name: (found >= 0).all(axis=1) for name, found in rows.items()}
        parts = {title: np.ones(len(table), dtype=bool)}
        if "section" in table:
            syntactic = np.array([str(s).lower().startswith(("gram", "syntactic")) for s in table["section"]])
            if syntactic.any() and not syntactic.all():
                prefix = "" if title == "analogies" else f"{title} "
                parts = {f"{prefix}semantic": ~syntactic, f"{prefix}syntactic": syntactic, **parts}

        results: dict[str, dict[str, Score]] = {part: {} for part in parts}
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
                    results[part][name] = Score(draws, *sizes)
        return results

    def _shared_words(self) -> list[str]:
        smallest, *others = sorted(self.indexes.values(), key=len)
        return [word for word in smallest if all(word in other for other in others)]
