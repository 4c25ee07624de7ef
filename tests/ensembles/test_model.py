"""MetaEmbedding: fitting once, then transforming, saving and loading."""

import json
import subprocess
import sys
import warnings
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import metaembed_utils as mu
from metaembed_utils.ensembles import storage
from metaembed_utils.ensembles.methods import METHODS

SAVED = Path(__file__).parents[1] / "saved"
ANSWERS = dict(np.load(SAVED / "meta-answers.npz"))
ADAGRAD = {"solver": "adagrad", "epochs": 3}
CASES = [{"method": name} for name in METHODS] + [
    {"method": "conc", "fill": "neighbours", "weights": {"b": 0}},
    {"method": "svd", "fill": "average", "normalize_dimensions": {"a"}},
    {"method": "1ton", **ADAGRAD},
    {"method": "1ton+", **ADAGRAD},
    {"fill": "mutual", "weights": pd.Series({"c": 2.0}), "all_but_the_top": np.int64(1), **ADAGRAD},
]
every_case = pytest.mark.parametrize("options", CASES, ids=lambda case: "-".join(map(str, case))[7:] or None)


def fit(sources, options):
    fixed_width = options.get("method") in ("conc", "average")
    return mu.MetaEmbedding(dim=None if fixed_width else 6, **options).fit(sources)


def arrays_of(toy):
    return {name: one[mu.shared_words(toy)] for name, one in toy.items()}


@every_case
def test_combine_is_fit_then_transform(toy, options):
    model = fit(toy, options)
    once, twice = mu.combine(toy, dim=model.dim, **options), model.transform(toy)
    assert once.index_to_key == twice.index_to_key
    np.testing.assert_allclose(once.vectors, twice.vectors, atol=1e-6)


@every_case
@pytest.mark.parametrize("names", ["cab", "ac", "b"])
def test_a_vector_does_not_depend_on_its_batch(toy, options, names):
    model = fit(toy, options)
    whole = model.transform({name: toy[name] for name in names})
    words = ["w320", "w150", "w20", "w70"]
    part = model.transform({name: mu.restrict(toy[name], words) for name in names})
    assert "w150" in part
    np.testing.assert_allclose(part.vectors, whole[part.index_to_key], atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_new_words_and_single_sources_land_beside_the_full_vector(toy, method):
    new = [f"w{i}" for i in range(100, 130)]
    seen = {
        name: mu.restrict(one, [w for w in one.index_to_key if w not in new]) for name, one in toy.items()
    }
    training = {"epochs": 100, "learning_rate": 0.01} if method == "autoencoder" else {}  # two steps an epoch
    model = fit(seen, {"method": method, **training})
    full = model.transform(toy)[new]
    for name in toy:
        guesses = model.transform({name: toy[name]})[new]
        cosines = mu.unit_rows(guesses) @ mu.unit_rows(full).T
        assert (cosines.argmax(axis=1) == np.arange(30)).mean() > 0.7  # by chance, 1 in 30


@pytest.mark.parametrize("method", [name for name in METHODS if name != "default"])
def test_arrays_give_what_sets_give(toy, method):
    shared = {name: mu.restrict(one, mu.shared_words(toy)) for name, one in toy.items()}
    from_arrays = fit(arrays_of(toy), {"method": method}).transform(arrays_of(toy))
    np.testing.assert_allclose(
        from_arrays, fit(shared, {"method": method}).transform(shared).vectors, atol=1e-6
    )


def test_the_default_on_arrays_is_as_wide_as_the_widest(toy, tmp_path):
    arrays = arrays_of(toy)
    model = mu.MetaEmbedding().fit(arrays)
    expected = model.transform(arrays)
    assert expected.shape == (200, 12)
    np.save(tmp_path / "a.npy", arrays["a"].astype(np.float64))
    mapped = arrays | {"a": np.load(tmp_path / "a.npy", mmap_mode="r"), "b": arrays["b"].tolist()}
    np.testing.assert_allclose(model.transform(mapped), expected, atol=1e-6)
    assert model.transform({"a": np.empty((0, 8))}).shape == (0, 12)


def test_adagrad_keeps_its_trained_rows_and_folds_in_new_words(toy):
    model = fit(toy, {"method": "1ton", "solver": "adagrad", "epochs": 500, "learning_rate": 0.1})
    renamed = {
        name: mu.make_vectors([f"new {w}" for w in s.index_to_key], s.vectors) for name, s in toy.items()
    }
    trained, folded_in = model.transform(toy).vectors, model.transform(renamed).vectors
    assert not np.array_equal(trained, folded_in)
    np.testing.assert_allclose(trained, folded_in, atol=0.02)


@every_case
def test_a_saved_model_gives_the_same_results(toy, options, tmp_path):
    model = fit(toy, options)
    model.save(tmp_path / "model.npz")
    loaded = mu.MetaEmbedding.load(tmp_path / "model.npz")
    assert loaded.weights_ == model.weights_
    for sources in (toy, {"b": toy["b"]}):
        np.testing.assert_array_equal(loaded.transform(sources).vectors, model.transform(sources).vectors)
    rows = toy["a"].vectors[:5]
    np.testing.assert_array_equal(loaded.translate(rows, "a", "c"), model.translate(rows, "a", "c"))
    np.testing.assert_allclose(
        loaded.fit(toy).transform(toy).vectors, model.transform(toy).vectors, atol=1e-6
    )


def test_files_of_the_first_format_still_open():
    """Never make these files again: they stand for what users have stored."""
    answers = json.loads((SAVED / "meta-answers.json").read_text(encoding="utf-8"))
    inputs = {
        name: mu.make_vectors(*words_and_rows) for name, words_and_rows in answers.pop("inputs").items()
    }
    for file, expected in answers.items():
        model = mu.MetaEmbedding.load(SAVED / file)
        np.testing.assert_allclose(model.transform(inputs).vectors, expected["transform"], atol=1e-4)
        translated = model.translate(inputs["a"].vectors, "a", "b")
        np.testing.assert_allclose(translated, expected["translate"], atol=1e-4)
    assert len(answers) == 5


@pytest.mark.parametrize("case", sorted({key.split("/")[0] for key in ANSWERS} - {"input"}))
def test_every_kind_of_model_in_format_1_gives_its_vectors_and_is_saved_again_whole(case, tmp_path):
    """The inputs hold a cased twin, a decomposed accent and a row of zeros, which these models took literally."""
    inputs = {
        n: mu.make_vectors(ANSWERS[f"input/{n}/words"].tolist(), ANSWERS[f"input/{n}/rows"]) for n in "abc"
    }
    original = mu.MetaEmbedding.load(SAVED / f"meta-{case}-1.npz")
    original.save(tmp_path / "again.npz")
    for model in (original, mu.MetaEmbedding.load(tmp_path / "again.npz")):
        for names in ("abc", "ab", "c"):
            meta = model.transform({name: inputs[name] for name in names})
            assert meta.index_to_key == ANSWERS[f"{case}/{names}/words"].tolist()
            np.testing.assert_allclose(meta.vectors, ANSWERS[f"{case}/{names}/rows"], atol=1e-4)
        arrays = model.transform({name: inputs[name].vectors[:4] for name in "ab"})
        np.testing.assert_allclose(arrays, ANSWERS[f"{case}/arrays"], atol=1e-4)
        translated = model.translate(inputs["a"].vectors[:5], "a", "b")
        np.testing.assert_allclose(translated, ANSWERS[f"{case}/translate"], atol=1e-4)


@pytest.mark.parametrize("case", ["default", "conc", "arrays"])
def test_models_in_format_2_give_their_vectors_and_are_saved_again_whole(case, tmp_path):
    """The inputs hold W150 beside w150, which these models join. One array has all the weight, and is whitened."""
    answers = np.load(SAVED / "meta-answers-2.npz")
    inputs = {n: mu.make_vectors(answers[f"{n}/words"].tolist(), answers[f"{n}/rows"]) for n in "ab"}
    if case == "arrays":
        inputs = {name: one[mu.shared_words(inputs)] for name, one in inputs.items()}
    original = mu.MetaEmbedding.load(SAVED / f"meta-{case}-2.npz")
    original.save(tmp_path / "again.npz")
    for model in (original, mu.MetaEmbedding.load(tmp_path / "again.npz")):
        meta = model.transform(inputs)
        np.testing.assert_allclose(getattr(meta, "vectors", meta), answers[case], atol=1e-4)


def test_a_word_that_a_given_set_lacks_is_left_out_whatever_else_is_in_the_batch(toy):
    model = fit(toy, {"method": "svd"})
    for words in (["w20"], ["w20", "w150"]):
        assert "w20" not in model.transform({name: mu.restrict(one, words) for name, one in toy.items()})


def test_bad_files_say_what_is_wrong(toy, tmp_path):
    path = tmp_path / "model.npz"
    fit(toy, {}).save(path)
    whole, arrays = path.read_bytes(), dict(np.load(path))
    header = json.loads(arrays["header"].tobytes())

    def rewritten(**changes):
        np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header | changes).encode(), np.uint8)})

    damage = {
        "cut short": lambda: path.write_bytes(whole[: len(whole) // 2]),
        "not a model file": lambda: np.savez(path, vectors=np.ones(3)),
        "is not a model": lambda: path.write_text("cat 1 2"),
        "newer release": lambda: rewritten(format_version=4),
        "holds a FlorsTagger": lambda: rewritten(kind="FlorsTagger", format_version=1),
        "damaged: it lacks": lambda: np.savez(path, header=arrays["header"]),
    }
    for message, spoil in damage.items():
        spoil()
        with pytest.raises(ValueError, match=message):
            mu.MetaEmbedding.load(path)


def test_bad_calls_say_what_to_do(toy):
    model, arrays = fit(toy, {}), arrays_of(toy)
    calls = {
        "not fitted yet": lambda: mu.MetaEmbedding().transform(toy),
        "Unknown source 'glove'. Choose from a, b, c": lambda: model.transform({"glove": toy["a"]}),
        "Unknown source 'd'": lambda: model.translate(arrays["a"], "a", "d"),
        "'a' is 10 wide, but was 8": lambda: model.transform({"a": toy["b"]}),
        "'b' is 8 wide, but was 10": lambda: model.translate(arrays["a"], "b", "a"),
        "1 of the 3 sources, without names": lambda: model.transform([toy["b"]]),
        "rows must match.*'b' has 5": lambda: model.transform(arrays | {"b": arrays["b"][:5]}),
        "NaN.*row 0": lambda: model.transform({"a": np.full((2, 8), np.nan)}),
        "at least 4 rows": lambda: mu.MetaEmbedding().fit({name: x[:1] for name, x in arrays.items()}),
    }
    for message, call in calls.items():
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(TypeError, match="Say which source"):
        model.transform(arrays["a"])


@pytest.mark.parametrize(
    ("method", "fixed", "option"),
    [
        (None, {}, {"ridge": 0.5}),
        ("1ton+", {}, {"ridge": 0.5}),
        ("procrustes", {}, {"epochs": 1}),
        ("autoencoder", {}, {"seed": 1}),
        ("svd", {"fill": "random"}, {"seed": 1}),
        ("svd", {"fill": "mutual", **ADAGRAD}, {"learning_rate": 0.5}),
    ],
)
def test_a_used_option_changes_the_result_in_silence(toy, method, fixed, option):
    with warnings.catch_warnings(action="error"):
        changed = mu.combine(toy, method, dim=6, **fixed, **option)
    assert not np.array_equal(changed.vectors, mu.combine(toy, method, dim=6, **fixed).vectors)


def test_a_series_of_weights_is_read_by_its_labels(toy):
    labelled, numbered = pd.Series({"c": 3, "b": 2, "a": 1}), pd.Series([1, 2, 3])
    assert fit(toy, {"weights": labelled}).weights_ == {"a": 1, "b": 2, "c": 3}
    assert fit(toy, {"weights": numbered}).weights_ == {"a": 1, "b": 2, "c": 3}
    assert fit(list(toy.values()), {"weights": numbered[::-1]}).weights_ == {"0": 1, "1": 2, "2": 3}


def test_combining_imports_no_heavy_library_that_it_does_not_need():
    code = (
        "import sys, metaembed_utils as mu; mu.load_vectors, mu.save_vectors, mu.__version__;"
        "one = mu.make_vectors(list('abc'), [[1, 0], [0, 1], [1, 1]]); mu.combine([one, one]);"
        "print(*{'torch', 'matplotlib', 'numba'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


def test_it_keeps_scikit_learns_protocol(toy):
    model = mu.MetaEmbedding("svd", weights={"a": 2})
    assert repr(model) == "MetaEmbedding(method='svd', weights={'a': 2})"
    assert model.set_params(dim=4).fit_transform(toy).vector_size == 4
    copy = clone(model)
    assert copy.get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        copy.transform(toy)
    # What is fitted does not change until the next fit.
    before = model.transform(toy).vectors
    np.testing.assert_array_equal(model.set_params(dim=2, fold_case=True).transform(toy).vectors, before)


def test_it_starts_a_pipeline(toy):
    arrays = arrays_of(toy)
    labels = arrays["c"][:, 0] > 0
    train, test = ({name: x[part] for name, x in arrays.items()} for part in (slice(150), slice(150, None)))
    pipeline = make_pipeline(mu.MetaEmbedding(), LogisticRegression()).fit(train, labels[:150])
    assert (pipeline.predict(test) == labels[150:]).mean() > 0.8


def test_a_pipeline_may_ask_for_frames(toy):
    pipeline = make_pipeline(mu.MetaEmbedding(dim=3), StandardScaler()).set_output(transform="pandas")
    names = ["metaembedding0", "metaembedding1", "metaembedding2"]
    assert list(pipeline.fit_transform(arrays_of(toy))) == list(pipeline.get_feature_names_out()) == names
    frame, meta = pipeline[0].fit_transform(toy), mu.combine(toy, dim=3)
    assert list(frame.index) == meta.index_to_key and list(frame) == names
    np.testing.assert_allclose(frame, meta.vectors, atol=1e-6)


def test_the_saved_format_has_a_key_for_every_field():
    unsaved = [field.name for kind, keys in storage.PARTS.values() for field in fields(kind)[len(keys) :]]
    # Only one_to_n_plus() reads the targets, straight after its fit. The other two are caches.
    assert unsaved == ["targets", "_regressions", "_maps"]
