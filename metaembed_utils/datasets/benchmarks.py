"""Word similarity and analogy benchmarks: the standard ones by name, and users' own from files."""

from os import PathLike

import pandas as pd

from .bundled import bundled_path
from .downloads import fetch, use_full_data
from .tables import Layout, read_table

TEST_SETS = ("WS353", "RG65", "RW", "MEN", "SimLex")
DEV_SETS = ("MC30", "MTurk771", "SimVerb")
_NAMES = (*TEST_SETS, *DEV_SETS, "SCWS", "analogies")

_SIMILARITY = Layout(
    {
        "word1": "(word|w|term)(1|a)|first(word)?",
        "word2": "(word|w|term)(2|b)|second(word)?",
        "similarity": "(human|gold|mean)?(similarity|sim|score|rating|relatedness)(score)?|human(mean)?|simlex999",
    },
    ends_in_number=True,
)
_ANALOGY = Layout(
    {
        "a": "a|(word|w)(1|a)",
        "b": "b|(word|w)(2|b)",
        "c": "c|(word|w)(3|c)",
        "d": "d|(word|w)(4|d)|target|answer|expected",
    },
    has_sections=True,
)


def load_similarity(path: str | PathLike[str]) -> pd.DataFrame:
    """A file of rated word pairs, as the columns word1, word2 and similarity."""
    return read_table(path, _SIMILARITY).reset_index(drop=True)


def load_analogies(path: str | PathLike[str]) -> pd.DataFrame:
    """A file of "a is to b as c is to d" questions, as the columns a, b, c, d and section."""
    return read_table(path, _ANALOGY).reset_index(drop=True)


def standard_benchmarks() -> list[str]:
    return [name for name in _NAMES if name != "SCWS" or use_full_data()]


def benchmark_name(name: str) -> str:
    """The standard spelling of a benchmark's name: "mturk-771" → "MTurk771"."""
    spellings = {known.lower(): known for known in _NAMES} | {"simlex999": "SimLex", "simverb3500": "SimVerb"}
    try:
        return spellings[str(name).lower().replace("-", "")]
    except KeyError:
        raise ValueError(
            f"Unknown benchmark {name!r}. Choose from {', '.join(_NAMES)}. For your own file, pass "
            '{"name": load_similarity(path)} or {"name": load_analogies(path)}.'
        ) from None


def load_benchmark(name: str) -> pd.DataFrame:
    """A standard benchmark, lower-cased. SCWS is downloaded, and used without its contexts."""
    name = benchmark_name(name)
    if name == "analogies":
        questions = []
        for section in bundled_path("benchmarks/analogies.txt").read_text(encoding="utf-8").split(": ")[1:]:
            title, *lines = section.lower().splitlines()
            questions += [[*line.split(), title] for line in lines]
        return pd.DataFrame(questions, columns=["a", "b", "c", "d", "section"])
    if name == "SCWS":
        rows = [
            line.split("\t") for line in fetch("scws/ratings.txt").read_text(encoding="utf-8").splitlines()
        ]
        pairs = pd.DataFrame([(r[1], r[3], float(r[7])) for r in rows], columns=list(_SIMILARITY.columns))
    else:
        pairs = load_similarity(bundled_path(f"benchmarks/{name}.tsv"))
    return pairs.assign(word1=pairs["word1"].str.lower(), word2=pairs["word2"].str.lower())
