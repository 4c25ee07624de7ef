"""Scores on shared, mixed and one-source items, which the usual rule of shared words would hide.

Without combining, one would give each item to the best source that knows all its words. That source is the
item's rival here, and its words are the candidate answers for both sides.
"""

from dataclasses import dataclass

import numpy as np

from .intervals import ratio
from .scorer import MIN_ITEMS, IndexedSet, Score, Scorer

KINDS = ("shared", "mixed", "one-source")


@dataclass
class _Group:
    """Items of one kind that have the same rival. Those that no one source knows in full have none."""

    items: np.ndarray
    rival: str | None
    candidates: list[IndexedSet]  # an answer is a word that all of these know


def item_kinds(scorer: Scorer, sources: dict[str, IndexedSet]) -> dict[str, np.ndarray]:
    """The items of each kind. One with a word that no source knows is of no kind."""
    knowers = np.sum([scorer.rows(source) >= 0 for source in sources.values()], axis=0)
    fewest = knowers.min(axis=1)
    shared = fewest == len(sources)
    return {"shared": shared, "mixed": ~shared & (fewest > 1), "one-source": ~shared & (fewest == 1)}


def split_scores(
    scorer: Scorer, sets: dict[str, IndexedSet], sources: dict[str, IndexedSet]
) -> dict[str, dict[str, Score]]:
    """The rows "TITLE, KIND", and "TITLE, only SOURCE" for each source with enough one-source items."""
    kinds = item_kinds(scorer, sources)
    found: dict[tuple[int, str | None, str], np.ndarray] = {}

    def outcomes(one: IndexedSet, kind: str, group: _Group) -> np.ndarray:
        """Remembered, since a source is usually both a scored set and a rival."""
        key = (id(one), None if kind == "shared" else group.rival, kind)
        if key not in found:
            found[key] = scorer.outcomes(one, group.items, group.candidates)
        return found[key]

    def score(name: str, kind: str, groups: list[_Group]) -> Score:
        items = np.any([group.items for group in groups], axis=0)
        used = items & scorer.known(sets[name])
        own = np.sum([outcomes(sets[name], kind, group) for group in groups], axis=0)
        gains, sizes, rivals = [], [], []
        for group in groups:
            both = group.items & used
            if group.rival is not None and sources[group.rival] is not sets[name] and both.any():
                ours, theirs = scorer.draws([own, outcomes(sources[group.rival], kind, group)], both)
                gains.append(ours - theirs)
                sizes.append(int(both.sum()))
                rivals.append(group.rival)
        draws, count = scorer.draws([own], used)[0], int(used.sum())
        gain = _pooled(gains, sizes) if gains else np.full_like(draws, np.nan)
        return Score(draws, count, count, int(items.sum()), scorer.pearson(own, used), gain, tuple(rivals))

    shared = _Group(kinds["shared"], None, list(sources.values()))
    on_shared = scorer.draws([outcomes(one, "shared", shared) for one in sources.values()], shared.items)[
        :, 0
    ]
    best_first = [list(sources)[i] for i in np.argsort(-on_shared, kind="stable")]
    shared.rival = best_first[0]

    rows = {"shared": ("shared", [shared])}
    for kind in KINDS[1:]:
        rows[kind] = (kind, _groups(scorer, kinds[kind], {name: sources[name] for name in best_first}))
    only = {group.rival: group for group in rows["one-source"][1] if group.items.sum() >= MIN_ITEMS}
    rows |= {f"only {name}": ("one-source", [only[name]]) for name in sources if name in only}
    return {
        f"{scorer.title}, {row}": {name: score(name, kind, groups) for name in sets}
        for row, (kind, groups) in rows.items()
    }


def _groups(scorer: Scorer, items: np.ndarray, best_first: dict[str, IndexedSet]) -> list[_Group]:
    groups = []
    for name, source in best_first.items():
        taken = items & scorer.known(source)
        groups.append(_Group(taken, name, [source]))
        items = items & ~taken
    return [*groups, _Group(items, None, [])]


def _pooled(gains: list[np.ndarray], sizes: list[int]) -> np.ndarray:
    """The rivals' gains, weighted by their items. Cosines of different sources cannot be ranked together."""
    weights = np.isfinite(gains) * np.array(sizes)[:, None]
    return ratio((np.nan_to_num(gains) * weights).sum(axis=0), weights.sum(axis=0))
