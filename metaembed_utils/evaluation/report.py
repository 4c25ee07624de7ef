"""The report: every set on every benchmark, and tables and verdicts made from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..datasets.benchmarks import TEST_SETS, Benchmarks, benchmark_tables
from ..feedback import warn
from ..vocabulary import Sets, check_choice, finite_sets
from .intervals import MIN_ITEMS, ratio, with_interval
from .words import Benchmark, IndexedSet

RULES = ("shared", "own", "all")
KINDS = ("shared", "mixed", "one-source")
MOST_DECIMALS = 6  # beyond these, a difference is rounding error


@dataclass
class Score:
    draws: np.ndarray  # (1 + resamples,): the score, then its value in each resample
    scored: int
    known: int
    total: int
    pearson: float
    gains: np.ndarray | None = None  # like `draws`, where the rivals are settled already
    versus: tuple[str, ...] = ()  # those rivals
    paired: int = 0  # the items that they know too
    left_out: tuple[str, ...] = ()  # of a mean


Results = dict[str, dict[str, Score]]  # by the title of a row, then by set


def evaluate(
    sets: Sets | KeyedVectors,
    benchmarks: Benchmarks | None = None,
    *,
    words: str = "shared",
    baselines: str | Iterable[str] | None = None,
    split_by: Sets | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Score embedding sets on word similarity and analogies, with intervals and paired gains (lesson 00).

    A word is looked up as it is written, and then without regard to case. A row of zeros is a missing word.

    Parameters
    ----------
    sets : KeyedVectors, or a dict or list of them
        The sets to score.
    benchmarks : str, DataFrame, or a list or dict of them, optional
        Names that ``load_benchmark`` knows, or tables from ``load_similarity`` and ``load_analogies``.
        The default is every standard benchmark. SCWS is among them only with the full data.
    words : {"shared", "own", "all"}
        The rule for out-of-vocabulary words. "shared" scores the items that every set knows, with the shared
        words as an analogy's candidates. "own" scores each set on the items that it knows, and so gives no
        gains. "all" scores every item: a missing word gives a cosine of 0 or a wrong answer. Under the last
        two, a set's candidates are its own words.
    baselines : str or list of str, optional
        The sets that a gain may be measured from. The default is all of them.
    split_by : dict or list of KeyedVectors, optional
        The sources of a meta-embedding. Adds the rows "NAME, shared", "NAME, mixed", "NAME, one-source" and
        "NAME, only SOURCE" for each benchmark. In these, whatever ``words`` and ``baselines`` are, a set is
        scored on the items that it knows, against the best source that knows each item.
    resamples : int
        The number of bootstrap resamples. With fewer than 40, the intervals are NaN.
    seed : int
        Seeds the resamples.

    Returns
    -------
    DataFrame
        One row per (set, benchmark). Analogies also get the rows "semantic" and "syntactic". The row "mean"
        averages WS353, RG65, RW, MEN and SimLex, if all were asked for. The columns are:

        - ``score``, ``low``, ``high``: Spearman's ρ or accuracy × 100, and its 95% percentile bootstrap
          interval. NaN if nothing can be scored.
        - ``pearson``: Pearson's r × 100.
        - ``scored``, ``total``, ``coverage``: the items scored, the items in the benchmark, and the
          percentage of them that this set knows.
        - ``gain``, ``gain_low``, ``gain_high``, ``versus``: the paired gain over the best other baseline,
          its interval, and that set's name.
        - ``too_few``: the intervals cannot be trusted, since under 20 items were scored, are known to the
          set, or lie behind its gain.
        - ``left_out``: the benchmarks that a mean omits, with a warning, for having too few items.

    Examples
    --------
    >>> report = mu.evaluate(mu.load_sources(), "WS353", baselines="cbow")
    >>> bool(report.gain_low["spacy", "WS353"] > 0)
    True
    """
    named = _indexed(sets)
    check_choice("rule for words", words, RULES)
    if isinstance(baselines, str):
        baselines = [baselines]
    rivals = list(named if baselines is None else baselines)
    for rival in rivals:
        check_choice("baseline", rival, named)
    tests = [
        Benchmark(title, table, resamples, seed) for title, table in benchmark_tables(benchmarks).items()
    ]
    for name, one in named.items():
        for test in tests:
            if one.warn_if_unknown(test.words, name, f"the benchmark {test.title!r}"):
                break

    results: Results = {}
    for test in tests:
        results |= _scores(test, named, words)
    has_mean = set(TEST_SETS) <= set(results)
    if has_mean:
        results["mean"] = {name: _mean(results, name) for name in named}
        _warn_of_short_means(results)
    if split_by is not None:
        sources = {name: _same_set(source, named) for name, source in _indexed(split_by).items()}
        for test in tests:
            results |= _split_scores(test, named, sources)
        for kind in KINDS if has_mean else ():
            results[f"mean, {kind}"] = {name: _mean(results, name, f", {kind}") for name in named}
    rivals = [] if words == "own" else rivals
    rows = [
        {"set": name, "benchmark": title, **_row(name, scores, rivals)}
        for name in named
        for title, scores in results.items()
    ]
    return pd.DataFrame(rows).set_index(["set", "benchmark"])


def _indexed(sets: Sets | KeyedVectors) -> dict[str, IndexedSet]:
    return {name: IndexedSet(one) for name, one in finite_sets(sets).items()}


def _scores(test: Benchmark, sets: dict[str, IndexedSet], rule: str) -> Results:
    """The rows of one benchmark, under a rule for missing words."""
    known = {name: test.known(one) for name, one in sets.items()}
    if rule == "own":
        selections = [(items, [name]) for name, items in known.items()]
    elif rule == "shared":
        selections = [(np.all(list(known.values()), axis=0), list(sets))]
    else:
        selections = [(np.ones(len(test.table), dtype=bool), list(sets))]
    others = list(sets.values()) if rule == "shared" else []

    parts = test.parts()
    results: Results = {part: {} for part in parts}
    for used, names in selections:
        outcomes = [test.outcomes(sets[name], used, others) for name in names]
        for part, within in parts.items():
            for name, own, draws in zip(names, outcomes, test.draws(outcomes, used, within), strict=True):
                scored, covered = used[within].sum(), known[name][within].sum()
                results[part][name] = Score(draws, scored, covered, within.sum(), test.pearson(own, used))
    return results


def _mean(results: Results, name: str, kind: str = "") -> Score:
    """One set's mean over the test sets that have enough items."""
    scores = {title: results[title + kind][name] for title in TEST_SETS}
    kept = [score for score in scores.values() if score.scored >= MIN_ITEMS]
    first = next(iter(scores.values()))

    def average(arrays: list) -> np.ndarray:
        return np.mean(arrays, axis=0) if arrays else np.full_like(first.draws, np.nan)

    return Score(
        draws=average([score.draws for score in kept]),
        scored=sum(score.scored for score in kept),
        known=sum(score.known for score in scores.values()),
        total=sum(score.total for score in scores.values()),
        pearson=float(np.mean([score.pearson for score in kept])) if kept else np.nan,
        gains=None if first.gains is None else average([score.gains for score in kept]),
        versus=tuple(dict.fromkeys(rival for score in kept for rival in score.versus)),
        paired=min((score.paired for score in kept), default=0),
        left_out=tuple(title for title, score in scores.items() if score.scored < MIN_ITEMS),
    )


def _warn_of_short_means(results: Results) -> None:
    short = [
        f"{title} ({results[title][name].scored} pairs)"
        for name, mean in results["mean"].items()
        for title in mean.left_out
    ]
    if short:
        warn(
            f'"mean" leaves out {", ".join(dict.fromkeys(short))}: a benchmark needs {MIN_ITEMS} pairs that can '
            "be scored."
        )


def _row(name: str, scores: dict[str, Score], rivals: list[str]) -> dict[str, object]:
    own = scores[name]
    if own.gains is not None:
        gains, versus = own.gains, ", ".join(map(str, own.versus)) or None
    else:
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
        "too_few": min(own.scored, own.known) < MIN_ITEMS or 0 < own.paired < MIN_ITEMS,
        "left_out": ", ".join(own.left_out),
    }


# Shared, mixed and one-source items. Without combining, one would give each item to the best source that knows
# all its words. That source is the item's rival here, and its words are the candidate answers for both sides.


class _Group(NamedTuple):
    """Items of one kind that have the same rival. Those that no one source knows in full have none."""

    items: np.ndarray
    rival: str | None
    outcomes: dict[IndexedSet, np.ndarray]  # of the scored sets and of the rival


def _same_set(source: IndexedSet, named: dict[str, IndexedSet]) -> IndexedSet:
    """The scored set that is this source, under any name, so that it is not its own rival."""
    for one in named.values():
        if one.exact == source.exact and np.array_equal(one.vectors, source.vectors):
            return one
    return source


def _split_scores(test: Benchmark, sets: dict[str, IndexedSet], sources: dict[str, IndexedSet]) -> Results:
    """The rows "TITLE, KIND", and "TITLE, only SOURCE" for each source with enough one-source items."""
    everyone = list(sources.values())
    # An item's kind is that of its least-known word. If no source knows that word, it is of no kind.
    fewest = np.sum([test.rows(source) >= 0 for source in everyone], axis=0).min(axis=1)
    shared = fewest == len(sources)
    on_shared = {one: test.outcomes(one, shared, everyone) for one in {*sets.values(), *everyone}}
    standing = test.draws([on_shared[source] for source in everyone], shared)[:, 0]
    best_first = [list(sources)[i] for i in np.argsort(-standing, kind="stable")]

    rows = {"shared": [_Group(shared, best_first[0], on_shared)]}
    for kind, left in {"mixed": ~shared & (fewest > 1), "one-source": ~shared & (fewest == 1)}.items():
        rows[kind] = []
        for rival in [*best_first, None]:
            judges = [] if rival is None else [sources[rival]]
            items = left if rival is None else left & test.known(sources[rival])
            outcomes = {one: test.outcomes(one, items, judges) for one in {*sets.values(), *judges}}
            rows[kind].append(_Group(items, rival, outcomes))
            left = left & ~items
    only = {group.rival: group for group in rows["one-source"] if group.items.sum() >= MIN_ITEMS}
    rows |= {f"only {name}": [only[name]] for name in sources if name in only}
    return {
        f"{test.title}, {row}": {
            name: _against_rivals(test, one, groups, sources) for name, one in sets.items()
        }
        for row, groups in rows.items()
    }


def _against_rivals(
    test: Benchmark, one: IndexedSet, groups: list[_Group], sources: dict[str, IndexedSet]
) -> Score:
    items = np.any([group.items for group in groups], axis=0)
    used = items & test.known(one)
    own = np.sum([group.outcomes[one] for group in groups], axis=0)
    draws = test.draws([own], used)[0]
    # Cosines of different sources cannot be ranked together, so each rival's gain is weighted by its items.
    total, weight = np.zeros((2, len(draws)))
    sizes = {}
    for group in groups:
        both = group.items & used
        if group.rival is not None and sources[group.rival] is not one and both.any():
            ours, theirs = test.draws([own, group.outcomes[sources[group.rival]]], both)
            sizes[group.rival] = both.sum()
            total += both.sum() * np.nan_to_num(ours - theirs)
            weight += both.sum() * np.isfinite(ours - theirs)
    score = Score(draws, used.sum(), used.sum(), items.sum(), test.pearson(own, used))
    score.gains, score.versus, score.paired = ratio(total, weight), tuple(sizes), sum(sizes.values())
    return score


# Tables and verdicts, from the rows of `evaluate`, `compare`, `evaluate_rankers` or `evaluate_tags`.

_CELLS = {
    "coverage": "{score:.1f} ({coverage:.0f}%)",
    "interval": "{score:.1f} [{low:.1f}, {high:.1f}]",
    "gain": "{gain:+.1f} [{gain_low:+.1f}, {gain_high:+.1f}]",
    "score": "{score:.1f}",
    "count": "{score:.1f} (n = {scored:,.0f})",
}


def score_table(report: pd.DataFrame, show: str = "coverage") -> pd.DataFrame:
    """Format a report as a wide table of text.

    Parameters
    ----------
    report : DataFrame
        From ``evaluate``, ``compare``, ``evaluate_rankers`` or ``evaluate_tags``.
    show : {"coverage", "count", "interval", "gain", "score"}
        The first three stand beside each score; coverage only if the report has it. "gain" shows the gain
        with its interval, and "score" the score alone. An interval on too few items says so.

    Returns
    -------
    DataFrame of str
        The report's first index level gives the rows, and its second the columns.

    Examples
    --------
    >>> gains = mu.compare({"old": [0, 1] * 10, "new": [1, 2] * 10}, baseline="old")
    >>> mu.score_table(gains, "gain").loc["new", "gain"]
    '+1.0 [+1.0, +1.0]'
    """
    check_choice("value of show", show, _CELLS)
    if show == "coverage" and "coverage" not in report:
        show = "score"
    cells = report.apply(lambda row: _CELLS[show].format(**row), axis=1)
    if show in ("interval", "gain"):
        cells += report.apply(_shortage, axis=1)
    cells = cells.where(report["gain" if show == "gain" else "score"].notna(), "–")
    if report.index.nlevels == 1:
        return cells.to_frame(show).rename_axis(index=None)
    rows, columns = (report.index.unique(level) for level in (0, 1))
    table = cells.unstack(fill_value="–").reindex(index=rows, columns=columns)
    return table.rename_axis(index=None, columns=None)


def verdict(claim: str, paper: str, result: Mapping | pd.Series, *, above: float = 0.0) -> dict[str, str]:
    """Judge the claim that a gain exceeds a threshold, as a row of the replications' scoreboard.

    Parameters
    ----------
    claim : str
        The claim in words.
    paper : str
        The figure that the paper reports.
    result : Series or dict
        A row of a report, or anything with ``gain``, ``gain_low`` and ``gain_high``.
    above : float
        The threshold.

    Returns
    -------
    dict of str
        ``claim``, ``paper``, ``ours`` and ``verdict``. The verdict is "holds" if the interval lies above the
        threshold, "does not hold" if it lies below, and otherwise "not significant". Under 20 items always
        give the last, as does an interval of no width in a result that has no ``scored``. ``ours`` is the
        gain and its interval, with as many decimals as it takes to see the verdict.

    Examples
    --------
    >>> row = mu.verdict("a small gain", "+1", {"gain": 0.07, "gain_low": 0.02, "gain_high": 0.12})
    >>> row["ours"], row["verdict"]
    ('+0.07 [+0.02, +0.12]', 'holds')
    """

    def decision(decimals: int) -> str:
        low, high = (round(float(result[end]), decimals) for end in ("gain_low", "gain_high"))
        if not _shortage(result) and (low > above or high < above):
            return "holds" if low > above else "does not hold"
        return "not significant"

    decided = decision(MOST_DECIMALS)
    decimals = next(n for n in range(1, MOST_DECIMALS + 1) if decision(n) == decided)
    gain, low, high = (f"{result[part]:+.{decimals}f}" for part in ("gain", "gain_low", "gain_high"))
    ours = f"{gain} [{low}, {high}]{_shortage(result)}"
    return {"claim": claim, "paper": paper, "ours": ours, "verdict": decided}


def _shortage(result: Mapping | pd.Series) -> str:
    """What to print after an interval that rests on too few items, or else nothing."""
    if result.get("scored", MIN_ITEMS) < MIN_ITEMS:
        return f" (only {result['scored']:.0f} {'item' if result['scored'] == 1 else 'items'})"
    # With no count to go by, an interval of no width is the mark of a single item.
    looks_single = "scored" not in result and result.get("gain_low", np.nan) == result.get("gain_high")
    return " (too few items)" if result.get("too_few", looks_single) else ""
