"""What holds for every method, and what `combine` refuses."""

import inspect

import numpy as np
import pytest

import metaembed_utils as mu
from metaembed_utils.ensembles.methods import METHODS

EVERY = list(METHODS)


@pytest.mark.parametrize("method", [m for m in EVERY if m != "autoencoder"])
def test_the_order_of_sources_and_words_does_not_change_cosines(toy, method):
    rng = np.random.default_rng(0)
    shuffled = {
        name: mu.restrict(toy[name], rng.permutation(toy[name].index_to_key).tolist()) for name in "cab"
    }
    options = {} if method in ("conc", "average") else {"dim": 5}
    first, second = (mu.combine(sets, method, weights={"a": 2}, **options) for sets in (toy, shuffled))
    a, b = mu.unit_rows(first.vectors), mu.unit_rows(second[first.index_to_key])
    np.testing.assert_allclose(a @ a.T, b @ b.T, atol=2e-3)


@pytest.mark.parametrize("method", EVERY)
def test_inputs_are_untouched_and_zero_vectors_give_no_nan(toy, method):
    for one in toy.values():
        one.vectors[one.key_to_index["w150"]] = 0
        one.vectors[0] = 0
        one.vectors.flags.writeable = False
    words = {name: list(one.index_to_key) for name, one in toy.items()}
    meta = mu.combine(toy, method, normalize_dimensions=True)
    assert np.isfinite(meta.vectors).all() and meta.vectors.any()
    assert words == {name: one.index_to_key for name, one in toy.items()}


@pytest.mark.parametrize("method", EVERY)
def test_degenerate_sources_give_no_nan(toy, method):
    flat = mu.make_vectors(toy["a"].index_to_key, np.ones((350, 3)))
    for sets in ({"a": toy["a"], "copy": toy["a"]}, {"a": toy["a"], "flat": flat}, [flat, flat]):
        assert np.isfinite(mu.combine(sets, method).vectors).all()


@pytest.mark.parametrize("method", EVERY)
def test_a_weight_of_zero_leaves_no_word_without_a_vector(toy, method):
    vectors = mu.combine(toy, method, weights={"b": 0}).vectors
    assert np.isfinite(vectors).all() and vectors.any(axis=1).all()


def test_a_count_may_be_written_as_a_float(toy):
    as_floats, as_ints = (mu.combine(toy, "1ton+", dim=d, epochs=n).vectors for d, n in ((4.0, 1e1), (4, 10)))
    np.testing.assert_array_equal(as_floats, as_ints)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "pca"}, "Choose from default, conc"),
        ({"method": "svd", "dim": 31}, "Use dim=30 or less"),
        ({"dim": 0}, "dim must be a whole number of at least 1"),
        ({"dim": 2.5}, "dim must be a whole number of at least 1"),
        ({"weights": {"d": 2}}, "Choose from a, b, c"),
        ({"weights": {"a": -1}}, "not negative"),
        ({"weights": {"a": float("nan")}}, "finite"),
        ({"weights": [1, 2]}, "2 weights for 3 sets"),
        ({"weights": [0, 0, 0]}, "Every weight is zero"),
        ({"weights": "best"}, '"auto"'),
        ({"fill": "zeros"}, "Choose from mutual"),
        ({"method": "1ton+", "fill": "mutual"}, "Leave fill out"),
        ({"solver": "sgd"}, "Choose from exact, adagrad"),
        ({"method": "svd", "solver": "adagrad"}, "no AdaGrad trainer"),
        ({"method": "1ton+", "epochs": 0}, "at least 1"),
        ({"method": "procrustes", "epochs": 2.5}, "whole number"),
        ({"method": "conc", "dim": 5}, "always 30 wide. Leave dim out"),
        ({"method": "conc", "ridge": 1}, "no use for ridge"),
        ({"method": "1ton", "learning_rate": 0.1}, "no use for learning_rate"),
        ({"method": "gcca", "seed": 1}, "no use for seed"),
        ({"epochs": 2}, "no use for epochs"),
        ({"solver": "adagrad"}, "no AdaGrad trainer"),
        ({"method": "1ton+", "solver": "adagrad", "weights": {"b": 0}}, "'b' has a weight of zero"),
        ({"normalize_dimensions": ["glove"]}, "normalize_dimensions 'glove'. Choose from"),
        ({"all_but_the_top": 8}, "from 0 to 7"),
    ],
)
def test_bad_arguments_say_what_to_do(toy, options, message):
    with pytest.raises(ValueError, match=message):
        mu.combine(toy, **options)


def test_bad_sources_say_what_to_do(toy):
    with pytest.raises(ValueError, match="at least two"):
        mu.combine({"a": toy["a"]})
    with pytest.raises(ValueError, match="no shared words"):
        mu.combine({"a": toy["a"], "x": mu.make_vectors(["other"], [[1.0]])})
    with pytest.raises(ValueError, match="'x' is empty, or all zeros"):
        mu.combine({"a": toy["a"], "x": mu.make_vectors(["w1"], [[0.0]])})
    with pytest.raises(TypeError, match="load_vectors"):
        mu.combine(["a.txt", "b.txt"])
    with pytest.raises(ValueError, match="the limit is 16"):
        mu.combine([toy["a"]] * 17)
    with pytest.raises(ValueError, match="the limit is 16,384"):
        mu.combine([mu.make_vectors(["w"], np.ones((1, 9000)))] * 2)
    toy["b"].vectors[-1, 0] = np.nan
    with pytest.raises(ValueError, match=r"'b' has NaN.*'w399'"):
        mu.combine(toy, "conc")


def test_a_list_and_memory_mapped_sets(toy, tmp_path):
    mapped = []
    for name, one in toy.items():
        np.save(tmp_path / f"{name}.npy", one.vectors)
        mapped.append(mu.make_vectors(one.index_to_key, np.load(tmp_path / f"{name}.npy", mmap_mode="r")))
    expected = mu.combine(toy, "1ton+", dim=4, weights={"b": 2}).vectors
    for weights in ([1, 2, 1], {1: 2}):
        np.testing.assert_array_equal(mu.combine(mapped, "1ton+", dim=4, weights=weights).vectors, expected)


@pytest.mark.parametrize("keyword", ["dim", "weights"])
def test_extend_refuses_a_keyword_that_it_would_ignore(toy, keyword):
    with pytest.raises(TypeError, match=keyword):
        mu.extend(toy, **{keyword: 3})


@pytest.mark.parametrize("function", [mu.combine, mu.extend, mu.one_to_n_plus])
def test_the_one_call_forms_show_the_models_keywords(function):
    own, models = (inspect.signature(one).parameters for one in (function, mu.MetaEmbedding))
    keywords = [name for name, one in own.items() if one.kind is one.KEYWORD_ONLY]
    assert "seed" in keywords and all(own[name].default == models[name].default for name in keywords)
    assert function is not mu.combine or own.keys() - {"sources"} == models.keys()
