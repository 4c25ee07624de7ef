import numpy as np
import pytest
from scipy.sparse import csr_matrix, hstack
from sklearn.svm import LinearSVC

import metaembed_utils as mu
from metaembed_utils.tagging.features import BLOCKS, FeatureSpace, word_shape


def words_of(tagged):
    return [[word for word, _ in sentence] for sentence in tagged]


@pytest.fixture(scope="module")
def news():
    return mu.load_masc()["newspaper"]


def test_the_trainer_reaches_linear_svcs_objective_with_and_without_a_warm_start(news, bundled):
    tagged = news[:60]
    sparse, dense, windows = FeatureSpace(words_of(tagged), [], BLOCKS).describe(
        words_of(tagged), bundled["cbow"]
    )
    types = hstack([sparse, csr_matrix(dense)], format="csr")
    x = csr_matrix(hstack([types[windows[:, place]] for place in range(5)]).toarray())
    tags = np.array([tag for sentence in tagged for _, tag in sentence])
    svc = LinearSVC(C=0.5, random_state=0).fit(x, tags)
    slack = np.maximum(0, 1 - np.where(tags[:, None] == svc.classes_, 1, -1) * svc.decision_function(x))
    expected = (np.square(svc.coef_).sum() + np.square(svc.intercept_).sum()) / 2 + 0.5 * np.square(
        slack
    ).sum()
    for start in (None, mu.FlorsTagger().fit(tagged)):
        tagger = mu.FlorsTagger(bundled["cbow"], C=0.5, tolerance=1e-3).fit(tagged, warm_start=start)
        assert tagger.objective_ == pytest.approx(expected, rel=2e-3)


def test_neighbour_counts_use_unlabelled_text_and_stay_within_sentences():
    space = FeatureSpace([["The", "cat"]], [["the", "cat"], ["a", "cat"], ["dog"]], ["left"])
    features = space.describe([["cat", "dog"], ["the"]], None)
    expected = mu.unit_rows(np.array([1 + np.log(2), 1]))
    np.testing.assert_allclose(
        features.sparse[[1]].toarray()[0, [space.words["the"], space.words["a"]]], expected, 1e-6
    )
    assert features.sparse[[2, 3]].nnz == 0
    assert features.windows.tolist() == [[0, 0, 1, 2, 0], [0, 1, 2, 0, 0], [0, 0, 3, 0, 0]]


def test_shapes():
    shapes = [
        word_shape(word, first)
        for word, first in [("Running", True), ("3-D", False), ("iPods", False), ("", False)]
    ]
    assert shapes == ["Title-first-ing", "UPPER-digit-hyphen", "miXed-s", "none"]


def test_it_tags_words_that_it_has_never_seen(news):
    tagger = mu.FlorsTagger().fit(news[:500])
    assert tagger.predict([["Then", "Zorblat", "blorpingly", "snerved", "the", "quilms"]]) == [
        ["RB", "NNP", "RB", "VBD", "DT", "NNS"]
    ]


def test_an_embedding_carries_a_tag_to_an_unseen_word():
    vectors = mu.make_vectors(["a", "b", "c", "d"], [[1, 0], [0, 1], [1, 0.1], [0.1, 1]])
    tagger = mu.FlorsTagger(vectors).fit([[("a", "X")], [("b", "Y")]])
    assert tagger.predict([["D"], ["c"]]) == [["Y"], ["X"]]


def test_empty_sentences_a_single_tag_and_unseen_tags():
    training = [[], [("a", "X"), ("b", "X")]]
    tagger = mu.FlorsTagger().fit(training, unlabelled=[[]])
    assert tagger.predict([[], ["new", ""], []]) == [[], ["X", "X"], []]
    assert tagger.predict([]) == [] and tagger.predict([[]]) == [[]]
    reference = [[("a", "X"), ("new", "Y")], []]
    report = mu.evaluate_tags({"it": tagger.predict(words_of(reference))}, reference, training, "it")
    assert report.score["it"].to_dict() == {"all": 50, "unknown": 0}


def test_misuse():
    with pytest.raises(ValueError, match="no tagged words"):
        mu.FlorsTagger().fit([[]])
    with pytest.raises(TypeError, match="pairs"):
        mu.FlorsTagger().fit([["to", "be"]])
    with pytest.raises(ValueError, match="Call fit"):
        mu.FlorsTagger().predict([["a"]])
    fitted = mu.FlorsTagger().fit([[("a", "X")]])
    with pytest.raises(TypeError, match="lists of words"):
        fitted.predict(["time flies"])
    with pytest.raises(ValueError, match="warm_start"):
        mu.FlorsTagger().fit([[("a", "X"), ("b", "Y")]], warm_start=fitted)


TREEBANK = """# text = don't go
1-2\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tdo\tdo\tAUX\tVB\t_\t3\taux\t_\t_
2\tn't\tnot\tPART\tRB\t_\t3\tadvmod\t_\t_
2.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t_\t_
3\t_\t_\tSYM\t_\t_\t0\troot\t_\t_

1\tNew York\t_\tPROPN\tNNP\t_\t0\troot\t_\t_
"""


@pytest.mark.parametrize("text", [TREEBANK, "\ufeff" + TREEBANK.replace("\n", "\r\n"), f"\n\n{TREEBANK}\n\n"])
def test_conllu_ranges_and_empty_nodes_are_not_tokens(tmp_path, text):
    (tmp_path / "t.conllu").write_bytes(text.encode())
    assert mu.load_conllu(tmp_path / "t.conllu") == [
        [("do", "AUX"), ("n't", "PART"), ("_", "SYM")],
        [("New York", "PROPN")],
    ]


@pytest.mark.parametrize(
    ("text", "tags", "message"),
    [
        (TREEBANK, "xpos", "has no xpos tag"),
        (TREEBANK.replace("\n\n", "\n"), "upos", "blank line"),
        ("a b c\n", "upos", "not CoNLL-U"),
        ("", "upos", "no sentences"),
    ],
)
def test_bad_conllu(tmp_path, text, tags, message):
    (tmp_path / "t.conllu").write_bytes(text.encode())
    with pytest.raises(ValueError, match=message):
        mu.load_conllu(tmp_path / "t.conllu", tags)


@pytest.mark.full_data
def test_ewt_targets(bundled):
    ewt, domains = mu.load_ewt(), ("answers", "email", "reviews")
    training, unlabelled = ewt["weblog"] + ewt["newsgroup"], [s for d in domains for s in words_of(ewt[d])]
    taggers = {"plain": mu.FlorsTagger().fit(training, unlabelled)}
    taggers["meta"] = mu.FlorsTagger(mu.combine(bundled)).fit(training, unlabelled)
    reports = [
        mu.evaluate_tags(
            {name: t.predict(words_of(ewt[d])) for name, t in taggers.items()}, ewt[d], training, "plain"
        )
        for d in domains
    ]
    assert min(report.score["plain", "all"] for report in reports) >= 91.5
    gains = sum(report.gain["meta"] for report in reports) / 3
    assert gains["all"] >= 0.8 and gains["unknown"] >= 2.5
