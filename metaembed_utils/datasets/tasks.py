"""The data of the two downstream tasks: search on Wikipedia and NFCorpus, and tagging on MASC and EWT."""

import re
from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from ..files.search import SearchTask, grade_matrix, make_task, query_key
from ..files.treebanks import Sentence, named_sentences
from ..vocabulary import unit_rows
from .bundled import bundled_lines, bundled_path, load_wikipedia
from .downloads import fetch


def load_wikipedia_search() -> SearchTask:
    """Load the bundled search task, on the summaries of 10,033 Wikipedia articles.

    A query is an article's title or description; it is not a real user's query. Grades are by rule: 3 for that
    article, 2 for one with the same description, 1 for one of the same topic. Of the articles, in a fixed random
    order, 500 give the dev queries, 1,000 the test queries, and the rest the clicks.

    Returns
    -------
    SearchTask
        A document's id is its article's title.

    Examples
    --------
    >>> task = mv.load_wikipedia_search()
    >>> queries, grades = task.split("test")
    >>> grades.shape
    (1951, 10033)
    """
    articles = load_wikipedia()
    order = np.random.default_rng(0).permutation(len(articles))
    asked = articles.iloc[order][["title", "description"]].stack().droplevel(1).rename("text").to_frame()
    asked["split"] = np.repeat(np.repeat(["dev", "test", "train"], [500, 1000, len(articles) - 1500]), 2)
    keys = asked["text"].map(query_key)
    queries = asked[(keys != "") & ~keys.duplicated() & (asked["split"] != "train")]
    own = queries.index.to_numpy()

    topic = pd.factorize(articles["topic"])[0]
    descriptions = articles["description"].map(query_key)
    description = np.where(descriptions != "", pd.factorize(descriptions)[0], -1 - np.arange(len(articles)))
    grades = (topic[own, None] == topic).astype(np.int8)
    grades[description[own, None] == description] = 2
    grades[np.arange(len(own)), own] = 3

    training = asked[asked["split"] == "train"]
    clicks = pd.DataFrame(
        {"query": training["text"].to_numpy(), "document": articles["title"].to_numpy()[training.index]}
    )
    return make_task(
        articles.set_index("title")["text"], clicks, queries.reset_index(drop=True), csr_array(grades)
    )


def smaller_task(task: SearchTask, documents: int, seed: int = 1) -> SearchTask:
    """At most that many documents, drawn at random, with their clicks.

    A dev or test query stays if one of its best documents does. Its `frequent` mark is not recomputed.
    """
    if documents >= len(task.documents):
        return task
    columns = np.sort(np.random.default_rng(seed).choice(len(task.documents), documents, replace=False))
    kept, grades = task.documents.iloc[columns], task.grades[:, columns]
    best_before = task.grades.max(axis=1).toarray().ravel()
    best_after = grades.max(axis=1).toarray().ravel()
    rows = np.flatnonzero(best_after == best_before)
    clicks = task.clicks[task.clicks["document"].isin(kept.index)].reset_index(drop=True)
    queries = task.queries.iloc[rows]
    if clicks.empty or set(queries["split"]) != set(task.queries["split"]):
        raise ValueError(f"{documents} documents leave no clicks, or no dev or test queries. Keep more.")
    return task._replace(documents=kept, clicks=clicks, queries=queries, grades=grades[rows])


class SearchVectors(NamedTuple):
    documents: dict[str, np.ndarray]
    queries: dict[str, np.ndarray]
    grades: csr_array
    document_texts: pd.Series
    query_texts: pd.Series


def load_search_vectors(split: Literal["dev", "test"]) -> SearchVectors:
    """Load the bundled Wikipedia search task, as encoded by the sentence encoders ``minilm`` and ``e5``.

    It has all the dev or test queries of ``multiview.load_wikipedia_search``, and about a third of its documents:
    the articles that give those queries, and the random quarter that lesson 05 searches. With fewer documents to
    choose from, scores are higher than on the whole task.

    Parameters
    ----------
    split : {"dev", "test"}
        Which queries to load. Choose settings on "dev", and report on "test". The documents are the same.

    Returns
    -------
    SearchVectors
        A named tuple. ``documents`` and ``queries`` are dicts with an array for each encoder, of one unit vector
        a row. ``grades`` is a sparse (queries, documents) array: 3 for the query's own article, 2 for one with the
        same description, 1 for one of the same topic. ``document_texts`` and ``query_texts`` are Series from id to
        text, in the order of the rows. A document's id is its title, which was not encoded.

    Examples
    --------
    >>> test = mu.load_search_vectors("test")
    >>> cosines = test.queries["minilm"] @ test.documents["minilm"].T
    >>> cosines.shape == test.grades.shape
    True
    >>> test.query_texts.iloc[1], test.document_texts.index[cosines[1].argmax()]
    ('Israelite prophet', 'Isaiah')
    """
    task = load_wikipedia_search()
    asked, grades = task.split(split)
    documents, queries = {}, {}
    for name in ("minilm", "e5"):
        with np.load(bundled_path(f"sentences/wikipedia-{name}.npz")) as stored:
            rows = stored["rows"]  # the same for both
            documents[name] = unit_rows(stored["documents"].astype(np.float32))
            queries[name] = unit_rows(stored[split].astype(np.float32))
    return SearchVectors(documents, queries, grades[:, rows], task.documents.iloc[rows], asked["text"])


def load_nfcorpus() -> SearchTask:
    """Download and load NFCorpus, a search of medical abstracts with web pages' titles as queries.

    The documents are those of its dev and test parts. A click is a training query's link of grade 2 or 3.

    Returns
    -------
    SearchTask
        Its ``other_queries`` are those of TREC Million Query.

    References
    ----------
    Boteva, Gholipour, Sokolov and Riezler (2016). A Full-Text Learning to Rank Dataset for Medical Information
    Retrieval. ECIR.

    Examples
    --------
    >>> task = mv.load_nfcorpus()  # doctest: +SKIP
    """

    def texts(*names: str) -> pd.Series:
        lines = [line for name in names for line in fetch(f"nfcorpus/{name}").read_text("utf-8").splitlines()]
        return pd.DataFrame([line.split("\t", 1) for line in lines]).drop_duplicates().set_index(0)[1]

    documents = texts("dev.docs", "test.docs").rename("text").rename_axis("id")

    def qrels(split: str) -> pd.DataFrame:
        columns = ["query", "0", "document", "grade"]
        table = pd.read_csv(fetch(f"nfcorpus/{split}.3-2-1.qrel"), sep="\t", names=columns)
        return table[table["document"].isin(documents.index)]

    training = texts("train.titles.queries", "train.vid-desc.queries").rename("text")
    links = qrels("train").query("grade >= 2").join(training, on="query", how="inner")
    queries, grades = [], []
    for split in ("dev", "test"):
        judged = qrels(split)
        titles = texts(f"{split}.titles.queries").filter(judged["query"].unique())
        queries.append(pd.DataFrame({"text": titles, "split": split}))
        grades.append(grade_matrix(judged, titles.index, documents.index))
    other = [
        re.sub(r"^\d+:(\d:)?" if part.startswith("20001") else r"^\d+:", "", line)
        for part in ("1-10000", "10001-20000", "20001-60000")
        for line in fetch(f"trec_mq/topics.mq.{part}.txt").read_text("latin-1").split("\n")
    ]
    clicks = links[["text", "document"]].rename(columns={"text": "query"})
    return make_task(documents, clicks, pd.concat(queries), vstack(grades, format="csr"), other)


_PENN_TAGS = frozenset(
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN "  # noqa: SIM905
    "VBP VBZ WDT WP WP$ WRB . , : ( ) `` '' # $ - ...".split()
)


def load_masc() -> dict[str, list[Sentence]]:
    """Load MASC, a bundled corpus of 20 genres with Penn part-of-speech tags.

    Its tags are noisy. The few sentences with a tag that is plainly junk are left out.

    Returns
    -------
    dict
        For each genre, a list of sentences, each a list of (word, tag).

    References
    ----------
    Ide, Baker, Fellbaum and Passonneau (2010). The Manually Annotated Sub-Corpus: A Community Resource for and by
    the People. ACL.

    Examples
    --------
    >>> genres = mu.load_masc()
    >>> len(genres)
    20
    """
    genres = defaultdict(list)
    for line in bundled_lines("text/masc.tsv.xz"):
        genre, _, text = line.split("\t")
        sentence = [(word, tag) for word, _, tag in (token.rpartition("_") for token in text.split(" "))]
        if all(word and tag in _PENN_TAGS for word, tag in sentence):
            genres[genre].append(sentence)
    return dict(genres)


def load_ewt() -> dict[str, list[Sentence]]:
    """Download and load UD English EWT, with its gold Penn tags. Its train, dev and test parts are pooled.

    Returns
    -------
    dict
        For each of five web domains, a list of sentences, each a list of (word, tag).

    References
    ----------
    Silveira et al. (2014). A Gold Standard Dependency Corpus for English. LREC.

    Examples
    --------
    >>> reviews = mu.load_ewt()["reviews"]  # doctest: +SKIP
    """
    domains = defaultdict(list)
    for part in ("train", "dev", "test"):
        for name, sentence in named_sentences(fetch(f"ud_ewt/en_ewt-ud-{part}.conllu"), "xpos"):
            domains[name.partition("-")[0]].append(sentence)
    return dict(domains)
