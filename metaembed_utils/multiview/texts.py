"""Checking a user's texts, and turning them into words."""

from collections.abc import Iterable, Mapping

import pandas as pd

from ..datasets.search import Tokenizer


def tokenize_all(texts: Iterable[str], tokenizer: Tokenizer) -> list[list[str]]:
    if isinstance(texts, str):
        raise TypeError(f"Expected a list of texts. For one, pass [{texts!r:.60}].")
    word_lists = []
    for text in texts:
        words = tokenizer(text)
        word_lists.append(list(words))
        if isinstance(words, str) or not all(isinstance(word, str) for word in word_lists[-1]):
            raise TypeError(
                f"The tokenizer must give a list of strings. For {text!r:.60} it gave {words!r:.60}."
            )
    return word_lists


def checked_documents(documents: Mapping[str, str] | pd.Series) -> pd.Series:
    if not isinstance(documents, Mapping | pd.Series):
        raise TypeError(
            'Give the documents as a dict or a Series from id to text, such as {"d1": "Some text"}.'
        )
    texts = documents if isinstance(documents, pd.Series) else pd.Series(dict(documents))
    if texts.empty:
        raise ValueError("There are no documents to index.")
    if texts.index.has_duplicates:
        raise ValueError(f"The document id {texts.index[texts.index.duplicated()][0]!r} is used twice.")
    for name, text in texts.items():
        if not isinstance(text, str):
            raise TypeError(f'The document {name!r} is {text!r:.60}, not text. Use "" for an empty one.')
    return texts
