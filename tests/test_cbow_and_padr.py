from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import torch

import metaembed_utils as mu
from metaembed_utils import multiview as mv
from metaembed_utils.multiview.padr import padr_loss


def test_one_word_queries_are_only_learnt_from_when_padded():
    def run(pad, epochs):
        return mv.train_cbow([["a"], ["b"], ["c", "a"]] * 50, window=3, dim=4, pad=pad, epochs=epochs)

    assert np.array_equal(run(False, 1)["b"], run(False, 3)["b"])  # no window reaches b from another query
    assert not np.array_equal(run(True, 1)["b"], run(True, 3)["b"])
    assert set(run(True, 1).index_to_key) == {"a", "b", "c"}


def test_cbow_refuses_untokenised_text_and_even_windows():
    with pytest.raises(TypeError, match="tokenize"):
        mv.train_cbow(["a sentence"])
    with pytest.raises(ValueError, match="odd"):
        mv.train_cbow([["a"]], window=4)


def test_the_padr_loss_equals_the_all_pairs_form():
    o, t = torch.rand(2, 15, generator=torch.Generator().manual_seed(0))
    terms = [((o[i] - o[j]) - (t[i] - t[j])) ** 2 / 2 for i, j in combinations(range(15), 2)]
    assert float(padr_loss(o, t)) == pytest.approx(float(sum(terms) / len(terms)), rel=1e-5)


@pytest.fixture
def rated():
    """Synthetic: one view holds the ratings, and the other is noise."""
    rng = np.random.default_rng(0)
    words = [f"w{i}" for i in range(200)]
    views = {name: mu.make_vectors(words, rng.normal(size=(200, 5))) for name in ("noise", "signal")}
    pairs = pd.DataFrame(rng.choice(words, (500, 2)), columns=["word1", "word2"])
    return views, pairs.assign(
        similarity=[5 + 4 * views["signal"].similarity(a, b) for a, b in pairs.to_numpy()]
    )


@pytest.mark.parametrize("from_conc", [False, True])
def test_padr_finds_the_view_that_matters(rated, from_conc):
    views, pairs = rated
    conc = mu.combine(views, "conc")
    learnt = mv.train_padr(views, pairs[:400], dim=20, start=conc if from_conc else None, steps=200)
    scores = mu.evaluate({"conc": conc, "padr": learnt}, {"test": pairs[400:]}).score
    assert scores["conc", "test"] < 80 < 90 < scores["padr", "test"]


def test_reg_finds_it_too_in_any_order_of_the_pairs(rated):
    views, pairs = rated
    alpha = mv.similarity_reg(views, pairs.round())
    assert alpha["signal"] > 5 * abs(alpha["noise"])
    np.testing.assert_allclose(mv.similarity_reg(views, pairs.round()[::-1]), alpha, atol=1e-5)


def test_padr_needs_known_pairs(rated):
    with pytest.raises(ValueError, match="0 of 500 pairs"):
        mv.train_padr(rated[0], rated[1].assign(word1="unknown"))
