"""A search task (documents, clicks to train on, and graded queries to test on), and reading a user's own."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ..feedback import warn
from ..vocabulary import tokenize
from .rows import File, read_text
from .tables import Layout, read_table

Tokenizer = Callable[[str], list[str]]

_QUERY_ID = "(query|q|topic)(id)?"
_DOCUMENT = "(clicked)?(doc|document|url|corpus|passage)(id|no)?|[dp]id"
_GRADE = "grade|rel(evance|evant)?|score|label|rating|judge?ment"
_TEXTS = Layout(
    {
        "id": "(doc|document|d|query|q|topic|corpus|passage|p)?(id|no)",
        "text": "(query|doc|document)?text|body|contents?|query|question|document|passage|abstract",
    },
    optional={"title": "title"},
    holds_texts=True,
)
_CLICKS = Layout(
    {"query": "(search)?query(text)?|(query|q|topic)id|question", "document": _DOCUMENT},
    optional={"grade": f"(is|was|n|num)?({_GRADE}|click(s|ed|count)?|count|target|positive)"},
    holds_texts=True,
)
_CLICKED = Layout({"query": _CLICKS.columns["query"], "document": "click(ed)?"}, holds_texts=True)
_TREC_QRELS = Layout(
    {"query": _QUERY_ID, "0": "0|q0|iter(ation)?", "document": _DOCUMENT, "grade": _GRADE},
    ends_in_number=True,
)
_BEIR_QRELS = Layout({"query": _QUERY_ID, "document": _DOCUMENT, "grade": _GRADE}, ends_in_number=True)


class SearchTask(NamedTuple):
    """Documents, clicks to train on, and graded queries to test on. ``task._replace(...)`` changes a field.

    Parameters
    ----------
    documents : pandas.Series
        Texts by id.
    clicks : pandas.DataFrame
        The training pairs: ``query``, a text, and ``document``, an id.
    queries : pandas.DataFrame
        The judged queries: ``text``, ``split`` (``"dev"`` or ``"test"``) and ``frequent``.
    grades : scipy.sparse.csr_array of shape (queries, documents)
        Relevance. 0 is not relevant.
    other_queries : list of str, optional
        Queries with no clicks, for the query view.
    tokenizer : callable, default ``tokenize``
        Turns a text into a list of words, for every model and for BM25.
    free_text : list of list of str, optional
        What the text view reads beside the documents. The default is the bundled English.

    Examples
    --------
    >>> queries, grades = mv.load_wikipedia_search().split("dev")
    >>> list(queries.columns)
    ['text', 'split', 'frequent']
    """

    documents: pd.Series
    clicks: pd.DataFrame
    queries: pd.DataFrame
    grades: csr_array
    other_queries: Sequence[str] = ()
    tokenizer: Tokenizer = tokenize
    free_text: Sequence[list[str]] | None = None

    def split(self, name: str) -> tuple[pd.DataFrame, csr_array]:
        """The "dev" or "test" queries, and their rows of `grades`.

        Parameters
        ----------
        name : {"dev", "test"}
            The split.
        """
        rows = np.flatnonzero(self.queries["split"] == name)
        if not len(rows):
            raise ValueError(f'The task has no {name!r} queries. The splits are "dev" and "test".')
        return self.queries.iloc[rows], self.grades[rows]


def query_key(text: str, tokenizer: Tokenizer = tokenize) -> str:
    """What two spellings of one query have in common."""
    return " ".join(tokenizer(text))


def make_task(
    documents: pd.Series,
    clicks: pd.DataFrame,
    queries: pd.DataFrame,
    grades: csr_array,
    other: Sequence[str] = (),
    tokenizer: Tokenizer = tokenize,
) -> SearchTask:
    """Keep every dev and test query out of training, and mark those whose words were all seen twice there."""
    held_out = {query_key(text, tokenizer) for text in queries["text"]} | {""}
    keys = {text: query_key(text, tokenizer) for text in clicks["query"].unique()}
    clicks = clicks[~clicks["query"].map(keys).isin(held_out)].reset_index(drop=True)
    if clicks.empty:
        raise ValueError(
            "No clicks are left to train on: their queries are all empty, or are dev or test queries."
        )
    trained_on = {key: text for text, key in keys.items() if key not in held_out}
    seen = Counter(word for text in trained_on.values() for word in set(tokenizer(text)))
    frequent = [min((seen[word] for word in tokenizer(text)), default=0) >= 2 for text in queries["text"]]
    others = [text for text in other if query_key(text, tokenizer) not in held_out]
    return SearchTask(documents, clicks, queries.assign(frequent=frequent), grades, others, tokenizer)


def grade_matrix(qrels: pd.DataFrame, queries: pd.Index, documents: pd.Index) -> csr_array:
    places = (queries.get_indexer(qrels["query"]), documents.get_indexer(qrels["document"]))
    return csr_array((qrels["grade"].clip(lower=0).to_numpy(), places), shape=(len(queries), len(documents)))


def load_search_task(
    documents: File,
    clicks: File,
    queries: File,
    qrels: File,
    *,
    tokenizer: Tokenizer = tokenize,
    free_text: File | Iterable[str] | Iterable[list[str]] | None = None,
    encoding: str = "utf-8",
) -> SearchTask:
    """Read your own search task from four tables or JSON Lines files. Lesson 05 teaches it.

    A fixed random third of the judged queries is dev, and the rest test. Clicks on those queries are not used.

    Parameters
    ----------
    documents : str or path
        Rows of an id and a text. A ``title`` column goes before the text.
    clicks : str or path
        Rows of a query, as its text or its id, and a document id. With a column of labels, only rows above 0 count.
    queries : str or path
        Rows of an id and a text.
    qrels : str or path
        Rows of a query id, a document id and a grade, or TREC's four columns.
    tokenizer : callable, default ``tokenize``
        Turns a text into a list of words.
    free_text : str, path or list, optional
        Replaces the bundled English in the text view: a file with one text a line, or a list of texts or of word lists.
    encoding : str, default "utf-8"
        The text's encoding, such as ``"cp1251"`` or ``"utf-16"``. It is never guessed.

    Returns
    -------
    SearchTask
        The task.

    Examples
    --------
    >>> files = "corpus.jsonl", "qrels/train.tsv", "queries.jsonl", "qrels/test.tsv"
    >>> task = mv.load_search_task(*files)  # doctest: +SKIP
    """
    texts, asked = _texts(documents, encoding), _texts(queries, encoding)
    pairs = _clicks(clicks, asked, queries, encoding)
    judged = read_table(qrels, [_TREC_QRELS, _BEIR_QRELS], encoding)
    judged = judged.drop_duplicates(["query", "document", "grade"])
    _check_ids(pairs["document"], clicks, texts.index, documents)
    _check_ids(judged["document"], qrels, texts.index, documents)
    _check_ids(judged["query"], qrels, asked.index, queries)
    if len(clashes := judged[judged.duplicated(["query", "document"])]):
        raise ValueError(f"{qrels}, line {clashes.index[0]}: a second, different grade. Keep one.")

    asked = asked[asked.index.isin(judged["query"])]
    # Two spellings of one query stay on the same side.
    codes, distinct = pd.factorize(asked.map(lambda text: query_key(text, tokenizer)))
    if len(distinct) < 2:
        raise ValueError(f"{qrels} judges one query. At least two are needed, for dev and for test.")
    is_dev = np.random.default_rng(0).permutation(len(distinct))[codes] % 3 == 0
    table = pd.DataFrame({"text": asked, "split": np.where(is_dev, "dev", "test")})
    task = make_task(texts, pairs, table, grade_matrix(judged, asked.index, texts.index), tokenizer=tokenizer)
    if isinstance(free_text, str | PathLike):
        free_text = read_text(free_text, encoding).split("\n")
    if free_text is None:
        return task
    word_lists = [tokenizer(text) if isinstance(text, str) else list(text) for text in free_text]
    return task._replace(free_text=[words for words in word_lists if words])


def _texts(path: File, encoding: str) -> pd.Series:
    table = read_table(path, [_TEXTS], encoding)
    if len(repeats := table[table["id"].duplicated()]):
        raise ValueError(f"{path}, line {repeats.index[0]}: the id {repeats['id'].iloc[0]!r} is used twice.")
    if "title" in table:  # as in BEIR, it goes before its text
        table["text"] = (table["title"] + " " + table["text"]).str.strip()
    return table.set_index("id")["text"]


def _clicks(path: File, asked: pd.Series, queries: File, encoding: str) -> pd.DataFrame:
    """Clicks may give a query's text or its id, and may be training qrels, whose relevant pairs are the clicks."""
    pairs = read_table(path, [_CLICKS, _CLICKED, _TREC_QRELS, _BEIR_QRELS], encoding)
    if "grade" in pairs:
        words = pairs["grade"].astype(str).str.lower()
        words = words.replace({"true": "1", "yes": "1", "false": "0", "no": "0"})
        grades = pd.to_numeric(words.str.replace(",", "."), errors="coerce")
        if len(unclear := pairs["grade"][grades.isna()]):
            raise ValueError(
                f"{path}, line {unclear.index[0]}: the label {unclear.iloc[0]!r} does not say whether this is a "
                "click. Use 1 and 0."
            )
        pairs = pairs[grades > 0]
    ids = asked.index[asked.index != asked.to_numpy()]
    if pairs["query"].drop_duplicates().isin(ids).mean() > 0.5:
        _check_ids(pairs["query"], path, asked.index, queries)
        pairs = pairs.assign(query=pairs["query"].map(asked))
    elif len(pairs) and pairs["query"].str.fullmatch(r"\S*\d\S*").all():
        warn(
            f"{path}: its queries, such as {pairs['query'].iloc[0]!r}, look like ids, but they are not in "
            f"{queries} and so are taken as text. If they are ids, add them there."
        )
    return pairs[["query", "document"]]


def _check_ids(column: pd.Series, path: File, ids: pd.Index, source: File) -> None:
    if len(unknown := column[~column.isin(ids)]):
        raise ValueError(
            f"{path}, line {unknown.index[0]}: the {column.name} id {unknown.iloc[0]!r} is not in "
            f"{source} ({len(unknown)} such rows). Add it there, or remove these rows."
        )
