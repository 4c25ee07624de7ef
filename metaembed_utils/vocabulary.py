"""Building embedding sets, the words that several of them know, and checks of what a user passes."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import regex
from gensim.models import KeyedVectors
from scipy.sparse import csr_array

if TYPE_CHECKING:
    import pandas as pd

Sets = Mapping[str, KeyedVectors] | Sequence[KeyedVectors]

# Marks (accents, vowel signs) belong to their letter. Persian and Indic words may hold a zero-width joiner.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[\u200c\u200d][\p{L}\p{N}\p{M}]+)*")


def composed(text: str) -> str:
    """The text with each letter and its accent as one character, where Unicode has one."""
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """Lower-cased and composed. Python would lower Turkish İ to an i with a second dot."""
    return composed(text.lower().replace("i\u0307", "i"))


def tokenize(text: str) -> list[str]:
    """Split a text into lower-cased words.

    A word is a run of letters and digits, with their accents and vowel signs, in composed form (NFC).
    Case and punctuation are lost, so do not use this for ``FlorsTagger``.

    Parameters
    ----------
    text : str
        Text in a script that separates its words.

    Returns
    -------
    list of str

    Examples
    --------
    >>> mu.tokenize("The café's Wi-Fi, 2024")
    ['the', 'café', 's', 'wi', 'fi', '2024']
    """
    return _WORD.findall(fold(text))


def as_array(rows: Any) -> np.ndarray:
    """np.asarray, for torch tensors of any type and frames with nullable columns too."""
    if hasattr(rows, "detach"):
        return rows.detach().cpu().float().numpy()
    array = np.asarray(rows)
    if array.dtype == object and hasattr(rows, "columns") and all(one.kind in "iuf" for one in rows.dtypes):
        return rows.to_numpy(np.float32, na_value=np.nan)
    return array


def make_vectors(words: Sequence[str], vectors: np.ndarray) -> KeyedVectors:
    """Make an embedding set from words and an array.

    Parameters
    ----------
    words : sequence of str
        The n words. A repeated word is an error.
    vectors : array-like of shape (n, d)
        One row per word: an array, a DataFrame or a torch tensor. A float32 array is not copied.

    Returns
    -------
    KeyedVectors
        gensim's class for a set of word vectors, which every function here takes.

    Examples
    --------
    >>> pets = mu.make_vectors(["cat", "dog"], [[1, 0], [0.8, 0.6]])
    >>> print(pets.similarity("cat", "dog"))
    0.8
    """
    vectors = as_array(vectors).astype(np.float32, copy=False)
    if vectors.ndim != 2 or len(vectors) != len(words):
        raise ValueError(
            f"Give one row per word: got {len(words)} words and an array of shape {vectors.shape}."
        )
    result = KeyedVectors(vectors.shape[1])
    result.index_to_key = list(words)
    result.key_to_index = dict(zip(result.index_to_key, range(len(words)), strict=True))
    if len(result.key_to_index) != len(words):
        repeated = next(word for row, word in enumerate(words) if result.key_to_index[word] != row)
        raise ValueError(f"The word {repeated!r} appears more than once. Keep one vector for it.")
    result.vectors = vectors
    result.next_index = len(words)
    result.expandos["count"] = np.arange(len(words), 0, -1)  # as gensim's loader does, so that it can sort
    return result


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, so that dot products are cosines.

    Parameters
    ----------
    vectors : ndarray of shape (..., d)
        The rows. A row of zeros stays zero.

    Returns
    -------
    ndarray of shape (..., d)
        A copy.

    Examples
    --------
    >>> mu.unit_rows([[3, 4], [0, 0]]).tolist()
    [[0.6, 0.8], [0.0, 0.0]]
    """
    if getattr(vectors, "dtype", None) == np.float16:  # its squares overflow at 256
        vectors = vectors.astype(np.float32)
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def row_lengths(vectors: np.ndarray) -> np.ndarray:
    """(n, d) → (n,). Unlike numpy's norm this makes no copy, which matters for a whole set."""
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def named_sets(sets: Sets | KeyedVectors) -> dict[str, KeyedVectors]:
    """Sets by name, each float32 with a word for every row. Those in a list are called "0", "1" and so on.

    A set that is like that already is returned itself. The caller's sets are never changed.
    """
    if isinstance(sets, KeyedVectors | str):
        sets = [sets]
    named = dict(sets) if isinstance(sets, Mapping) else {str(i): one for i, one in enumerate(sets)}
    for name, vectors in named.items():
        if not isinstance(vectors, KeyedVectors):
            raise TypeError(
                f"Set {name!r} is a {type(vectors).__name__}, not gensim KeyedVectors. Use load_vectors(path) "
                "for a file, make_vectors(words, array) for an array, or model.wv for a gensim model."
            )
    if not named:
        raise ValueError("No embedding sets were given. Pass a dict or a list of KeyedVectors.")
    return {name: _converted(vectors) for name, vectors in named.items()}


def _converted(one: KeyedVectors) -> KeyedVectors:
    words, vectors = one.index_to_key, one.vectors
    if vectors.dtype == np.float32 and len(words) == len(one.key_to_index) == len(vectors):
        return one
    # gensim leaves None in the slots that it reserved and did not fill.
    rows = [row for row, word in enumerate(words) if one.key_to_index.get(word) == row]
    has_gaps = rows != list(range(len(rows)))
    with np.errstate(over="ignore"):  # checked_lengths names the word
        return make_vectors([words[row] for row in rows], vectors[rows] if has_gaps else vectors[: len(rows)])


def shared_words(sets: Sets) -> list[str]:
    """List the words that every set knows, spelt exactly alike.

    Parameters
    ----------
    sets : dict or list of KeyedVectors
        The embedding sets. Those in a list are named "0", "1" and so on.

    Returns
    -------
    list of str
        In the first set's order.

    Examples
    --------
    >>> a = mu.make_vectors(["cat", "dog"], [[1], [2]])
    >>> b = mu.make_vectors(["dog", "eel"], [[3], [4]])
    >>> mu.shared_words([a, b])
    ['dog']
    """
    first, *others = named_sets(sets).values()
    words = list(first.index_to_key)
    for other in sorted(others, key=len):
        words = list(filter(other.key_to_index.__contains__, words))
    return words


def union_words(sets: Sets) -> list[str]:
    """List the words that any set knows.

    Parameters
    ----------
    sets : dict or list of KeyedVectors
        The embedding sets. Those in a list are named "0", "1" and so on.

    Returns
    -------
    list of str
        In order of first appearance. Each casing of a word is listed.

    Examples
    --------
    >>> a = mu.make_vectors(["cat", "dog"], [[1], [2]])
    >>> b = mu.make_vectors(["dog", "eel"], [[3], [4]])
    >>> mu.union_words([a, b])
    ['cat', 'dog', 'eel']
    """
    return list(dict.fromkeys(chain.from_iterable(one.index_to_key for one in named_sets(sets).values())))


def restrict(vectors: KeyedVectors, words: Iterable[str]) -> KeyedVectors:
    """Copy a set, keeping only some of its words.

    Parameters
    ----------
    vectors : KeyedVectors
        The embedding set.
    words : iterable of str
        The words to keep, in the order wanted. Those that the set lacks are skipped.

    Returns
    -------
    KeyedVectors

    Examples
    --------
    >>> pets = mu.make_vectors(["cat", "dog", "eel"], [[1], [2], [3]])
    >>> mu.restrict(pets, ["eel", "yak", "cat"]).index_to_key
    ['eel', 'cat']
    """
    if isinstance(words, str):
        raise TypeError("Give a list of words. For one word, write [word].")
    kept = [word for word in dict.fromkeys(words) if word in vectors.key_to_index]
    return make_vectors(kept, vectors.vectors[[vectors.key_to_index[word] for word in kept]])


def folded_rows(words: Sequence[str]) -> dict[str, int]:
    """The row that stands for each folded word: the lower-case entry, else title case, else the first."""
    rows: dict[str, int] = {}
    for row, word in enumerate(map(str, words)):
        lower = fold(word)
        held = rows.setdefault(lower, row)
        if held != row and casing(word) < casing(str(words[held])):
            rows[lower] = row
    return rows


def casing(word: str) -> int:
    """0 for lower case, 1 for title case, and 2 for any other."""
    return 0 if word == word.lower() else 1 if word == word.capitalize() else 2


def overlap(sets: Sets) -> "pd.DataFrame":
    """Count the words that each two sets share, spelt exactly alike.

    Parameters
    ----------
    sets : dict or list of KeyedVectors
        The embedding sets. Those in a list are named "0", "1" and so on.

    Returns
    -------
    DataFrame
        One row and one column per set. The diagonal holds the sets' sizes.

    Examples
    --------
    >>> a = mu.make_vectors(["cat", "dog"], [[1], [2]])
    >>> b = mu.make_vectors(["dog", "eel", "yak"], [[3], [4], [5]])
    >>> mu.overlap({"a": a, "b": b})
       a  b
    a  2  1
    b  1  3
    """
    import pandas as pd  # here, so that loading and saving do not wait for it

    keys = {name: one.key_to_index.keys() for name, one in named_sets(sets).items()}
    return pd.DataFrame({a: {b: len(keys[a] & keys[b]) for b in keys} for a in keys})


def neighbours(sets: Sets, word: str, count: int = 8) -> "pd.DataFrame":
    """List a word's nearest neighbours by cosine, in each set.

    Parameters
    ----------
    sets : dict or list of KeyedVectors
        The embedding sets. Those in a list are named "0", "1" and so on.
    word : str
        The word, exactly as the sets spell it.
    count : int
        How many neighbours to list.

    Returns
    -------
    DataFrame
        One column per set, with the nearest word first. A set that lacks the word has empty strings.

    Examples
    --------
    >>> things = mu.make_vectors(["cat", "car", "dog"], [[1, 0], [0, 1], [1, 0.2]])
    >>> list(mu.neighbours({"mine": things}, "cat", count=2)["mine"])
    ['dog', 'car']
    """
    import pandas as pd

    columns = {}
    for name, one in named_sets(sets).items():
        nearest: list[str] = []
        if word in one.key_to_index:
            # gensim's most_similar would give NaN for a zero vector and cache norms on the caller's set.
            lengths = row_lengths(one.vectors)
            order = np.argsort(-(one.vectors @ one[word]) / np.where(lengths > 0, lengths, 1), kind="stable")
            nearest = [one.index_to_key[row] for row in order[: count + 1] if row != one.key_to_index[word]]
        columns[name] = (nearest + [""] * count)[:count]
    return pd.DataFrame(columns, index=pd.RangeIndex(1, count + 1, name=word))


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """A count as an int, so that 1e2 is as good as 100."""
    is_whole = isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer()
    if not is_whole or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}.")
    return int(value)


def checked_strings(items: Iterable[str], kind: str = "text") -> list[str]:
    if isinstance(items, str):
        raise TypeError(f"Give a list of {kind}s. For one {kind}, write [{kind}].")
    if isinstance(items, Mapping) or hasattr(items, "columns"):  # a loop would give keys or column names
        raise TypeError(f"Give a list of {kind}s, not a {type(items).__name__}: its values, or one column.")
    items = list(items)
    for place, item in enumerate(items):
        if not isinstance(item, str):
            raise TypeError(f"{kind.title()} {place} is {item!r:.40}, not a string. Drop it or fill it in.")
        if half := regex.search("[\ud800-\udfff]", item):
            raise ValueError(f"{kind.title()} {place} holds {half[0]!a}, half of a character. Remove it.")
    return items


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in list(choices):
        raise ValueError(f"Unknown {name} {value!r}. Choose from {', '.join(map(str, choices))}.")


def finite_sets(sets: Sets | KeyedVectors) -> dict[str, KeyedVectors]:
    """`named_sets`, once it is sure that none of them holds NaN or infinity."""
    named = named_sets(sets)
    for name, one in named.items():
        checked_lengths(name, one.vectors, one.index_to_key)
    return named


def checked_lengths(name: str, rows: np.ndarray, words: Sequence[str] | None = None) -> np.ndarray:
    """The rows' lengths. NaN, infinity and values so large that a length overflows are refused."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32, casting="unsafe"))
    if not np.isfinite(lengths).all():
        row = np.isfinite(lengths).argmin()
        where = f"row {row}. Fix or drop that row."
        if words is not None:
            where = f"the vector of {words[row]!r}. Fix that vector, or drop the word with restrict()."
        raise ValueError(f"Set {name!r} has NaN, infinity or a huge value in {where}")
    return lengths


def count_matrix(lists: Iterable[Iterable[str]], columns: Mapping[str, int]) -> csr_array:
    """(lists, columns): a 1 for each label, stored in its list's order. Unknown labels are left out."""
    rows = [[columns[label] for label in labels if label in columns] for labels in lists]
    indices = np.fromiter(chain.from_iterable(rows), dtype=np.int64)
    ends = np.cumsum([0, *map(len, rows)])
    ones = np.ones(len(indices), dtype=np.float32)
    return csr_array((ones, indices, ends), shape=(len(rows), len(columns)))


def numbered(labels: Iterable[str]) -> dict[str, int]:
    """A column for each distinct label, in order of first appearance."""
    return {label: i for i, label in enumerate(dict.fromkeys(labels))}
