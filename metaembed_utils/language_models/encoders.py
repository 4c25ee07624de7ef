"""Texts to vectors: by a sentence encoder, with the optional package sentence-transformers, or by a set."""

import copy
import hashlib
import json
from collections.abc import Iterable, Set
from functools import lru_cache, partial
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
import pooch
import regex
from gensim.models import KeyedVectors

from ..datasets.downloads import fetch
from ..feedback import progress
from ..lookup import Lookup
from ..vocabulary import check_choice, checked_strings, unit_rows
from ..whole_file import written_whole

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

ENCODERS = {
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "e5": "intfloat/e5-small-v2",
    "mpnet": "sentence-transformers/all-mpnet-base-v2",
}
# The e5 models were trained with a prefix before every text, but their files do not declare it.
E5_PROMPTS = {"query": "query: ", "document": "passage: "}
E5_NAME = regex.compile(r"\be5-(small|base|large)\b(?!-instruct)", regex.IGNORECASE)
TEXTS_PER_PART = 256


def encode_texts(
    texts: Iterable[str],
    model: "str | PathLike[str] | SentenceTransformer | KeyedVectors",
    *,
    role: Literal["query", "document"] = "query",
    cache: bool = False,
) -> np.ndarray:
    """Give each text one unit vector, from a sentence encoder or a set of word vectors. Lesson 11 teaches it.

    Parameters
    ----------
    texts : list of str
        Or a column of them. An encoder reads each up to its own limit: 256 tokens for ``"minilm"``, 384 for
        ``"mpnet"`` and 512 for ``"e5"``.
    model : str, path, SentenceTransformer or KeyedVectors
        ``"minilm"`` (all-MiniLM-L6-v2), ``"e5"`` (e5-small-v2), ``"mpnet"`` (all-mpnet-base-v2), any name or folder
        that sentence-transformers loads, or a loaded encoder. These need the extra ``sentences``. With a set of word
        vectors, a text is the mean of its known words, or zero if it has none. A word is looked up as written, then
        in any case, and then, in a gensim FastText set, built from its n-grams.
    role : {"query", "document"}, default "query"
        ``"document"`` is for texts that are searched by shorter queries. It chooses the model's prompt and route.
    cache : bool, default False
        Keep a named encoder's vectors in ``metaembed/encoded`` in the user's cache, so that a long job can be
        resumed. A folder that is saved again counts as a new model. A name on the hub is taken not to change.

    Returns
    -------
    numpy.ndarray of shape (texts, dimension)
        The vectors, in the order of the texts.

    Examples
    --------
    >>> mu.encode_texts(["I lost my card", "Where is the bank?"], mu.load_sources()["spacy"]).shape
    (2, 300)
    """
    if isinstance(texts, Set):
        raise TypeError("Give a list of texts, not a set, which has no fixed order.")
    if not (texts := checked_strings(texts)):
        raise ValueError("There are no texts to encode.")
    check_choice("role", role, ("query", "document"))
    if isinstance(model, KeyedVectors):
        return _means_of_words(texts, model)
    if isinstance(model, str | PathLike):
        name, stamp = _name_and_stamp(str(model))
        encode = partial(_encode_named, name, stamp, cache)
    elif not hasattr(model, "encode_query"):
        raise TypeError(
            f"The model is a {type(model).__name__}. Give an encoder, its name or folder, or one set of word vectors."
        )
    elif cache:
        raise ValueError("A loaded encoder may change, so it is not cached. Save it, and give its folder.")
    else:
        name = getattr(getattr(model, "tokenizer", None), "name_or_path", "")
        encode = partial(_encode, _with_prompts(model, name))
    # Texts of one length go together, since a batch is padded to its longest.
    order = np.argsort([len(text) for text in texts], kind="stable")
    parts = [order[start : start + TEXTS_PER_PART] for start in range(0, len(texts), TEXTS_PER_PART)]
    vectors = [encode([texts[row] for row in rows], role) for rows in progress(parts, "Encoding")]
    return np.concatenate(vectors)[np.argsort(order)]


def _means_of_words(texts: list[str], vectors: KeyedVectors) -> np.ndarray:
    lookup = Lookup(vectors.key_to_index)
    sums = np.zeros((len(texts), vectors.vector_size), dtype=np.float32)
    for i, text in enumerate(texts):
        words = regex.findall(r"\w+", text)  # as written, since Turkey is not turkey
        rows = lookup.rows(words)
        # A FastText set also has the words that it can build from n-grams.
        built = [vectors[word] for word, row in zip(words, rows, strict=True) if row < 0 and word in vectors]
        sums[i] = vectors.vectors[rows[rows >= 0]].sum(axis=0) + sum(built)
    return unit_rows(sums)


def _name_and_stamp(model: str) -> tuple[str, tuple]:
    """A model's full name, and for a folder its files' sizes and times, which change when it is saved again."""
    folder = Path(name := ENCODERS.get(model, model)).expanduser()
    if not folder.is_dir():
        return name, ()
    files = [file.stat() for file in sorted(folder.rglob("*")) if file.is_file()]
    return str(folder.resolve()), tuple((file.st_size, file.st_mtime_ns) for file in files)


@lru_cache(maxsize=len(ENCODERS))
def load_encoder(model: str, stamp: tuple = ()) -> Any:
    """The model is loaded again only when `stamp` changes."""
    if not find_spec("sentence_transformers"):
        raise ImportError('Encoding new texts needs one more package: pip install "sentence-transformers>=5"')
    from sentence_transformers import SentenceTransformer

    return _with_prompts(SentenceTransformer(model), model)


def _with_prompts(encoder: Any, name: str) -> Any:
    """An e5 model is known by its name, or by the title of its card, which `save` copies into any folder."""
    card = Path(name) / "README.md"
    titles = (
        regex.findall("(?m)^#+ .*", card.read_text("utf-8", "replace")) if name and card.is_file() else []
    )
    if any(map(E5_NAME.search, [Path(name).name, *titles[:1]])) and not any(encoder.prompts.values()):
        encoder = copy.copy(encoder)  # it may be the user's
        encoder.prompts = dict(E5_PROMPTS)
    return encoder


def _encode(encoder: Any, texts: list[str], role: str) -> np.ndarray:
    encode = encoder.encode_query if role == "query" else encoder.encode_document
    return encode(texts, normalize_embeddings=True, show_progress_bar=False)


def _encode_named(model: str, stamp: tuple, cache: bool, texts: list[str], role: str) -> np.ndarray:
    key = hashlib.sha256(json.dumps([model, role, texts, *stamp]).encode()).hexdigest()
    path = Path(pooch.os_cache("metaembed")) / "encoded" / f"{key}.npy"
    if cache and path.exists():
        return np.load(path)
    vectors = _encode(load_encoder(model, stamp), texts, role)
    if cache:
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path) as file:
            np.save(file, vectors)
    return vectors


def load_banking77(
    encoders: str | Iterable[str] = ("minilm", "e5", "mpnet"),
) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """Download 8,082 customers' questions to a bank, each with one of 77 intents, and encode them.

    They are every second training question of Banking77, and all of its test questions. Encoding needs
    sentence-transformers, and is done once: the vectors stay in the user's cache. On two cores it takes
    several minutes, most of them for ``mpnet``. For vectors that are bundled, see ``load_search_vectors``.

    Parameters
    ----------
    encoders : str or list of str
        The models to encode with, as for ``encode_texts``. An empty list gives the questions alone.

    Returns
    -------
    questions : DataFrame
        With the columns ``text``, ``intent`` and ``split`` ("train" or "test").
    vectors : dict of ndarray
        For each encoder, one unit vector a question.

    References
    ----------
    Casanueva, Temčinas, Gerz, Henderson and Vulić (2020). Efficient Intent Detection with Dual Sentence Encoders.
    Workshop on NLP for Conversational AI.

    Examples
    --------
    >>> questions, vectors = mu.load_banking77(["minilm", "e5"])  # doctest: +SKIP
    >>> questions, _ = mu.load_banking77([])  # doctest: +SKIP
    """
    train, test = (
        pd.read_csv(fetch(f"banking77/{name}.csv")).assign(split=name) for name in ("train", "test")
    )
    questions = pd.concat([train.iloc[::2], test], ignore_index=True).rename(columns={"category": "intent"})
    questions["text"] = questions["text"].str.strip()
    names = [encoders] if isinstance(encoders, str) else encoders
    return questions, {name: encode_texts(questions["text"], name, cache=True) for name in names}
