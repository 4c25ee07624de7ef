import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from sklearn.decomposition import PCA

import metaembed_utils as mu

RELEASED_COSINES = [-0.30468, 0.54787, -0.01809, 0.21091]  # from the first release's default


def cosines(rows):
    return mu.unit_rows(rows) @ mu.unit_rows(rows).T


def blocks(toy):
    return [mu.unit_rows(one[mu.shared_words(toy)]).astype(float) for one in toy.values()]


@pytest.mark.parametrize("method", [None, "average", "procrustes", "gcca", "autoencoder"])
def test_each_covers_the_union_unless_told_not_to(toy, method):
    assert mu.combine(toy, method).index_to_key == mu.union_words(toy)
    assert mu.combine(toy, method, fill="none").index_to_key == mu.shared_words(toy)


def test_average_pads_with_zeros(toy):
    padded = [np.pad(x, [(0, 0), (0, 12 - x.shape[1])]) for x in blocks(toy)]
    meta = mu.combine(toy, "average", weights=[2, 1, 1], fill="none")
    np.testing.assert_allclose(meta.vectors, np.average(padded, axis=0, weights=[2, 1, 1]), atol=1e-6)


def test_procrustes_undoes_a_rotation_into_a_wider_space(toy):
    one = toy["a"]
    turned = mu.make_vectors(
        one.index_to_key, one.vectors @ np.linalg.qr(np.random.default_rng(0).normal(size=(11, 8)))[0].T
    )
    meta = mu.combine([one, turned], "procrustes", dim=8)
    np.testing.assert_allclose(meta.vectors @ meta.vectors.T, cosines(one.vectors), atol=1e-4)


def test_gcca_solves_the_generalised_eigenproblem(toy):
    x = np.hstack(blocks(toy))
    x -= x.mean(axis=0)
    within = scipy.linalg.block_diag(*(np.cov(block.T, ddof=0) for block in blocks(toy)))
    vectors = scipy.linalg.eigh(x.T @ x / len(x), within + 0.5 * x.var(axis=0).mean() * np.eye(30))[1]
    meta = mu.combine(toy, "gcca", dim=5, ridge=0.5, fill="none")
    np.testing.assert_allclose(cosines(meta.vectors), cosines(x @ vectors[:, -5:]), atol=1e-4)


def test_a_gcca_weight_counts_as_that_many_copies_of_the_set(toy):
    weighted = mu.combine(toy, "gcca", dim=5, ridge=1e-6, weights={"a": 3}, fill="none")
    copied = mu.combine(toy | {"a2": toy["a"], "a3": toy["a"]}, "gcca", dim=5, ridge=1e-6, fill="none")
    np.testing.assert_allclose(cosines(weighted.vectors), cosines(copied.vectors), atol=1e-3)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_gcca_adds_no_arbitrary_direction_to_those_that_a_few_shared_words_span(toy):
    few = toy | {"few": mu.restrict(toy["a"], mu.shared_words(toy)[:12])}
    as_many_as_words, one_fewer = (mu.combine(few, "gcca", dim=dim).vectors for dim in (12, 11))
    np.testing.assert_allclose(cosines(as_many_as_words), cosines(one_fewer), atol=1e-5)


def test_gcca_with_two_keywords_is_as_it_was_released(toy):
    meta = mu.combine(toy, "gcca", all_but_the_top=True, weights="auto")
    found = [meta.similarity("w150", word) for word in ("w0", "w60", "w200", "w399")]
    np.testing.assert_allclose(found, RELEASED_COSINES, atol=1e-4)


def test_the_autoencoder_rebuilds_best_the_set_that_weighs_most(toy):
    def errors(weights):
        options = {"dim": 3, "epochs": 100, "learning_rate": 0.01, "fill": "none"}
        code = mu.combine(toy, "autoencoder", weights=weights, **options).vectors
        return [np.linalg.lstsq(np.c_[code, np.ones(len(x))], x)[1].sum() for x in blocks(toy)]

    for_a, for_c = errors({"a": 30}), errors({"c": 30})
    assert for_a[0] < 0.8 * for_c[0] and for_c[2] < 0.8 * for_a[2]


@pytest.mark.parametrize("method", ["conc", "svd", "1ton", "average", "procrustes", "gcca", "autoencoder"])
def test_a_filled_row_is_the_methods_map_of_mutual_learnings_guesses(toy, method):
    extended, words = mu.extend(toy), ["w0", "w60", "w320", "w399"]

    def at_unit_scale(name, word):
        if word in toy[name]:
            return mu.unit_rows(toy[name][word])
        return extended[name][word] / np.linalg.norm(toy[name].vectors, axis=1).mean()

    completed = [np.concatenate([at_unit_scale(name, word) for name in toy]) for word in words]
    model = mu.MetaEmbedding(method, fill="mutual").fit(toy)
    encoder = model._fitted.mapping.encoder
    np.testing.assert_allclose(
        encoder(np.hstack(blocks(toy))), model.transform(toy)[mu.shared_words(toy)], atol=1e-4
    )
    np.testing.assert_allclose(model.transform(toy)[words], encoder(np.array(completed)), atol=1e-4)


def test_choose_weights_takes_the_names_that_evaluate_takes(bundled):
    pair = {
        name: mu.restrict(bundled[name], bundled["cbow"].index_to_key[:5000]) for name in ("spacy", "cbow")
    }
    assert mu.choose_weights(pair, "MTurk771") == mu.choose_weights(pair, mu.load_benchmark("MTurk771"))


def test_the_autoencoder_comes_near_the_best_linear_code(toy):
    x = np.hstack(blocks(toy))
    least = PCA().fit(x).explained_variance_[6:].sum() * (len(x) - 1)

    def error(epochs):
        code = mu.combine(toy, "autoencoder", dim=6, epochs=epochs, learning_rate=0.01, fill="none").vectors
        return np.linalg.lstsq(np.c_[code, np.ones(len(x))], x)[1].sum()

    assert error(200) < 1.4 * least < error(1)


def test_all_but_the_top_removes_the_principal_components(toy):
    fitted = [(x, PCA(2).fit(x)) for x in blocks(toy)]
    expected = np.hstack([mu.unit_rows(x - pca.inverse_transform(pca.transform(x))) for x, pca in fitted])
    np.testing.assert_allclose(mu.combine(toy, "conc", all_but_the_top=2).vectors, expected, atol=1e-4)


def test_the_default_ignores_the_sets_names(toy):
    renamed = dict(zip(["t5", "cbow", "word2vec"], toy.values(), strict=True))
    np.testing.assert_array_equal(mu.combine(renamed).vectors, mu.combine(toy).vectors)


@pytest.mark.parametrize("method", [None, "conc", "1ton+"])
def test_auto_weights_are_those_of_choose_weights(toy, method):
    chosen = mu.combine(toy, method, weights=mu.choose_weights(toy, method=method))
    np.testing.assert_allclose(mu.combine(toy, method, weights="auto").vectors, chosen.vectors, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("dev", [None, ["MTurk771", "SimVerb"]], ids=["no labels", "dev pairs"])
def test_noise_or_a_copy_costs_under_half_a_point(bundled, dev):
    words = mu.shared_words(bundled)
    base = {name: mu.restrict(one, words) for name, one in bundled.items()}
    noise = mu.make_vectors(words, np.random.default_rng(0).normal(size=(len(words), 300)))
    variants = {
        "base": base,
        "noise": base | {"x": noise},
        "copy": base | {"x": base["spacy"]},
        "weak copy": base | {"x": base["cbow"]},
    }
    pairs = dev and [mu.load_benchmark(name) for name in dev]
    metas = {
        name: mu.combine(s, weights=mu.choose_weights(s, pairs) if dev else "auto")
        for name, s in variants.items()
    }
    report = mu.evaluate(
        metas, ["WS353", "RG65", "RW", "MEN", "SimLex", "SimVerb"], baselines="base", resamples=0
    )
    assert report.gain.dropna().min() > -0.5


def test_dev_pairs_must_be_usable(toy):
    with (
        pytest.raises(ValueError, match="at least 20 pairs"),
        pytest.warns(UserWarning, match="knows only 0"),
    ):
        mu.choose_weights(toy, mu.load_benchmark("MC30"))


def test_dev_pairs_use_the_same_form_of_a_word_as_evaluate(toy):
    rng, words = np.random.default_rng(0), mu.shared_words(toy)
    dev = pd.DataFrame({"word1": words[:100], "word2": words[100:]})
    dev["similarity"] = [toy["a"].similarity(*pair) for pair in dev.to_numpy()]
    capitals_first = {
        name: mu.make_vectors(
            [word.upper() for word in words] + words,
            np.vstack([rng.normal(size=one[words].shape), one[words]]),
        )
        for name, one in toy.items()
    }
    weights = mu.choose_weights(capitals_first, dev, method="conc")
    assert weights == pytest.approx(mu.choose_weights(toy, dev, method="conc"), abs=1e-4)


def test_all_but_the_top_removes_a_direction_for_each_hundred_of_width():
    rng = np.random.default_rng(0)
    arrays = [rng.normal(size=(400, width)) for width in (210, 60)]
    cleaned = mu.combine(arrays, "conc", all_but_the_top=True)
    assert [np.linalg.matrix_rank(part, 1e-3) for part in np.hsplit(cleaned, [210])] == [208, 60]


def test_procrustes_follows_the_set_that_weighs_most(toy):
    meta = mu.combine(toy, "procrustes", weights={"c": 1000}, fill="none")
    np.testing.assert_allclose(cosines(meta.vectors), cosines(blocks(toy)[2]), atol=0.01)


@pytest.mark.parametrize("labelled", [False, True])
def test_a_weight_on_vectors_is_the_root_of_a_weight_on_errors(toy, labelled):
    words = mu.shared_words(toy)
    dev = pd.DataFrame({"word1": words[:100], "word2": words[100:]})
    dev["similarity"] = [toy["a"].similarity(*p) + 0.5 * toy["b"].similarity(*p) for p in dev.to_numpy()]
    on_vectors, on_errors = (
        pd.Series(mu.choose_weights(toy, dev if labelled else None, method=method))
        for method in ("svd", "1ton")
    )
    assert np.ptp(on_errors) > 0.1, "weights of 1 would equal their own roots"
    np.testing.assert_allclose(on_vectors**2, on_errors)


def test_a_copy_of_noise_does_not_vouch_for_it(toy):
    noise = mu.make_vectors(toy["c"].index_to_key, np.random.default_rng(0).normal(size=(200, 8)))
    once = mu.choose_weights(toy | {"noise": noise}, method="1ton")
    twice = mu.choose_weights(toy | {"noise": noise, "copy": noise}, method="1ton")
    together = (twice["noise"] + twice["copy"]) / twice["a"]
    assert together == pytest.approx(once["noise"] / once["a"], rel=0.01)
