import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import metaembed_utils as mu
from metaembed_utils.datasets.bundled import bundled_path
from metaembed_utils.evaluation import intervals
from metaembed_utils.evaluation import words as analogy


@pytest.mark.parametrize(("rule", "dummy"), [("own", False), ("all", True)])
@pytest.mark.parametrize("name", ["WS353", "RW", "SimLex"])
def test_similarity_equals_gensim(bundled, name, rule, dummy):
    vectors = bundled["word2vec"]
    pearson, spearman, unknown = vectors.evaluate_word_pairs(
        bundled_path(f"benchmarks/{name}.tsv"), dummy4unknown=dummy
    )
    row = mu.evaluate(vectors, name, words=rule, resamples=0).iloc[0]
    assert (row.score, row.pearson) == pytest.approx((100 * spearman[0], 100 * pearson[0]), abs=1e-3)
    assert row.coverage == pytest.approx(100 - unknown)


@pytest.mark.parametrize(("rule", "dummy"), [("own", False), ("all", True)])
def test_analogies_equal_gensim(bundled, rule, dummy, monkeypatch):
    monkeypatch.setattr(analogy, "CANDIDATES_AT_ONCE", 700)
    monkeypatch.setattr(analogy, "QUESTIONS_AT_ONCE", 500)
    vectors = mu.restrict(bundled["word2vec"], bundled["word2vec"].index_to_key[:3000])
    total, sections = vectors.evaluate_word_analogies(
        bundled_path("benchmarks/analogies.txt"), dummy4unknown=dummy
    )
    report = mu.evaluate({"set": vectors}, "analogies", words=rule, resamples=0).loc["set"]
    grammar = [section for section in sections if section["section"].startswith("gram")]
    assert report.score["analogies"] == pytest.approx(100 * total)
    assert report.scored["syntactic"] == sum(len(s["correct"]) + len(s["incorrect"]) for s in grammar)
    assert report.score["syntactic"] * report.scored["syntactic"] / 100 == pytest.approx(
        sum(len(s["correct"]) for s in grammar)
    )


def test_the_shared_rule_equals_scoring_restricted_sets(bundled):
    sets = {name: bundled[name] for name in ("t5", "cbow")}
    together = mu.evaluate(sets, ["MEN", "analogies"], resamples=0).loc["t5"]
    alone = mu.evaluate(
        mu.restrict(sets["t5"], mu.shared_words(sets)), ["MEN", "analogies"], resamples=0
    ).loc["0"]
    np.testing.assert_allclose(together.score, alone.score)
    assert (together.coverage > alone.coverage).all()


def test_resampled_spearman_equals_scipy_with_ties():
    rng = np.random.default_rng(0)
    x, y = rng.integers(6, size=(2, 40)).astype(float)
    counts = np.vstack(list(intervals.resample_counts(40, 20, np.random.default_rng(1))))
    expected = [spearmanr(np.repeat(x, c), np.repeat(y, c))[0] for c in counts.astype(int)]
    [found] = intervals.resampled_spearman(x[None], y, 20, np.random.default_rng(1))
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_gains_are_paired(bundled):
    row = mu.evaluate({"a": bundled["t5"], "b": bundled["t5"]}, "RG65").loc["a", "RG65"]
    assert row.high - row.low > 10
    assert (row.gain, row.gain_low, row.gain_high, row.versus) == (0, 0, 0, "b")


def test_compare_matches_the_normal_interval_and_weighs_by_size():
    scores = np.random.default_rng(0).normal(size=2500)
    table = mu.compare({"a": scores, "b": scores + 1}, "a")
    assert table.high["a"] - table.low["a"] == pytest.approx(2 * 1.96 / 50, rel=0.15)
    assert (table.gain_low["b"], table.gain_high["b"]) == pytest.approx((1, 1))
    assert mu.compare({"a": [1, 9]}, "a", sizes=[10, 10]).score["a"] == 0.5


@pytest.mark.filterwarnings("error")
def test_unknown_words_zero_vectors_and_case():
    vectors = mu.make_vectors(["Paris", "rome", "zero", "oslo"], [[1, 0], [1, 0.1], [0, 0], [-1, 0]])
    pairs = pd.DataFrame(
        {"word1": "paris", "word2": ["ROME", "zero", "oslo", "bern"], "similarity": [3, 2, 1, 0]}
    )
    report = mu.evaluate(vectors, {"mine": pairs, "none": pairs.iloc[3:]}).loc["0"]
    assert (report.score["mine"], report.scored["mine"], report.coverage["mine"]) == (
        pytest.approx(100),
        2,
        50,
    )
    assert np.isnan(report.score["none"]) and report.scored["none"] == 0
    with pytest.warns(UserWarning, match="knows only|leaves out"):
        assert mu.score_table(mu.evaluate(vectors)).eq("–").all(axis=None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"benchmarks": "WS999"}, "Choose from"),
        ({"words": "some"}, "shared, own, all"),
        ({"baselines": "z"}, "Unknown baseline"),
    ],
)
def test_bad_arguments(toy, options, message):
    with pytest.raises(ValueError, match=message):
        mu.evaluate(toy, **options)


def rated(vectors, count, words=None, seed=0):
    """Synthetic pairs, whose ratings are their cosines in `vectors`."""
    pairs = np.random.default_rng(seed).choice(words or vectors.index_to_key, (count, 2))
    table = pd.DataFrame(pairs, columns=["word1", "word2"])
    return table.assign(similarity=[round(float(vectors.similarity(*pair)), 5) for pair in pairs.tolist()])


def test_the_gain_is_over_the_best_rival(toy):
    rng, exact = np.random.default_rng(0), toy["a"]
    noise = {"worst": 9, "best": 0.5, "middling": 3, "ours": 1}
    sets = {
        name: mu.make_vectors(exact.index_to_key, exact.vectors + size * rng.normal(size=exact.vectors.shape))
        for name, size in noise.items()
    }
    pairs = {"pairs": rated(exact, 300)}
    report = mu.evaluate(sets, pairs).droplevel("benchmark")
    assert report.versus.to_dict() == {"worst": "best", "best": "ours", "middling": "best", "ours": "best"}
    assert report.gain["ours"] == pytest.approx(report.score["ours"] - report.score["best"])
    assert report.gain_high["ours"] < 0
    assert mu.evaluate(sets, pairs, baselines=["worst", "middling"]).versus["ours", "pairs"] == "middling"


def test_the_exact_form_of_a_word_is_scored():
    vectors = mu.make_vectors(["fest", "Fest", "Feier", "hart"], [[0, 1], [1, 0], [1, 0.1], [0.2, 1]])
    pairs = [("Fest", "Feier", 4), ("fest", "hart", 3), ("Fest", "hart", 2), ("fest", "feier", 1)]
    table = pd.DataFrame(pairs, columns=["word1", "word2", "similarity"])
    assert mu.evaluate(vectors, {"de": table}).score.item() == pytest.approx(100)


def test_another_casing_of_a_questions_word_is_no_answer():
    words = ["man", "king", "woman", "queen", "King"]
    vectors = mu.make_vectors(words, [[1, 0, 0], [1, 1, 0], [0, 0, 1], [0.3, 1, 1], [-0.3, 0.7, 1]])
    assert mu.evaluate(vectors, pd.DataFrame([words[:4]], columns=list("abcd"))).score.item() == 100


def test_almost_no_coverage_is_reported_with_words_of_both_sides():
    vectors = mu.make_vectors(["/c/en/car", "/c/en/gem"], np.eye(2))
    with pytest.warns(UserWarning, match=r"knows only 0 of .*'RG65'.*'gem'.*'/c/en/car'"):
        mu.evaluate(vectors, "RG65")


@pytest.mark.parametrize("rule", ["shared", "own", "all"])
def test_a_row_of_zeros_scores_as_a_missing_word(toy, rule):
    whole, rng = toy["a"], np.random.default_rng(0)
    blanked = whole.vectors.copy()
    blanked[::3] = 0
    kept = [word for row, word in enumerate(whole.index_to_key) if row % 3]
    questions = pd.DataFrame(rng.choice(whole.index_to_key[:150], (300, 4)), columns=list("abcd"))
    tables = {"pairs": rated(whole, 300), "questions": questions}
    got, expected = (
        mu.evaluate(toy | {"a": one}, tables, words=rule, split_by=toy | {"a": one}, resamples=50)
        for one in (mu.make_vectors(whole.index_to_key, blanked), mu.restrict(whole, kept))
    )
    pd.testing.assert_frame_equal(got, expected)


def test_a_row_of_zeros_hides_no_other_casing_and_is_no_answer():
    rows = {"man": [1, 0], "king": [0, 0], "King": [1, 0], "woman": [0, 1], "queen": [1, -0.1], "pad": [0, 0]}
    question = pd.DataFrame([["man", "king", "woman", "queen"]], columns=list("abcd"))
    assert mu.evaluate(mu.make_vectors(list(rows), list(rows.values())), question).score.item() == 100


@pytest.mark.parametrize("asked", ["caf\u00e9", "cafe\u0301"])
@pytest.mark.parametrize("stored", [["caf\u00e9"], ["cafe\u0301"], ["caf\u00e9", "cafe\u0301"]])
def test_composed_and_decomposed_accents_score_as_one_word(stored, asked):
    vectors = mu.make_vectors(["tea", "car", *stored], [[1, 0.1], [0, 1], [1, 0], [0, 1]][: 2 + len(stored)])
    pairs = pd.DataFrame({"word1": asked, "word2": ["tea", "car"], "similarity": [9, 1]})
    assert mu.evaluate(vectors, pairs).score.item() == pytest.approx(100)


def test_intervals_for_a_seed_are_those_of_the_first_release(bundled):
    row = mu.evaluate({name: bundled[name] for name in ("t5", "cbow")}, "WS353").loc["t5", "WS353"]
    expected = [70.465, 80.156, 8.429, 22.693]
    assert [row.low, row.high, row.gain_low, row.gain_high] == pytest.approx(expected, abs=0.01)


def test_integer_keys_are_found_by_their_digits():
    vectors = mu.make_vectors([7, 8, 9], [[1, 0], [1, 0.2], [0, 1]])
    table = pd.DataFrame({"word1": [7, "7", 8], "word2": [8, "9", 9], "similarity": [3, 1, 2]})
    assert mu.evaluate(vectors, table).score.item() == pytest.approx(100)


def test_the_mean_leaves_out_benchmarks_with_too_few_pairs(bundled):
    sets = {name: mu.restrict(bundled[name], bundled[name].index_to_key[:2000]) for name in ("spacy", "cbow")}
    with pytest.warns(UserWarning, match=r'"mean" leaves out RG65 \(\d pairs\), RW'):
        report = mu.evaluate(sets, ["WS353", "RG65", "RW", "MEN", "SimLex"])
    rows = report.loc["cbow"]
    assert list(rows.index[rows.too_few]) == ["RG65", "RW"] and rows.left_out["mean"] == "RG65, RW"
    assert rows.score["mean"] == pytest.approx(rows.score[["WS353", "MEN", "SimLex"]].mean())
    flagged = mu.score_table(report, "interval").loc["cbow"].str.contains("only")
    assert flagged[["RG65", "RW"]].any() and not flagged["MEN"]
    assert mu.score_table(report, "count").loc["cbow", "MEN"].endswith(f"(n = {rows.scored['MEN']})")


def test_resampling_in_chunks_saves_memory_and_changes_nothing(toy, monkeypatch):
    pairs = rated(toy["b"], 2000)
    whole = mu.evaluate(toy["a"], pairs, words="all")
    monkeypatch.setattr(intervals, "COUNTS_AT_ONCE", 2**15)
    tracemalloc.start()
    chunked = mu.evaluate(toy["a"], pairs, words="all")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    pd.testing.assert_frame_equal(chunked, whole)
    assert peak < 2000 * 1001 * 4 / 2  # half of one array of all the counts
