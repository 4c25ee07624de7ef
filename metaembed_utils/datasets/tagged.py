"""Sentences with part-of-speech tags: MASC, EWT, or any treebank in CoNLL-U."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from .bundled import bundled_lines
from .downloads import fetch

Sentence = list[tuple[str, str]]
Tagged = Sequence[Sequence[tuple[str, str]]]
_PENN_TAGS = frozenset(
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN "  # noqa: SIM905
    "VBP VBZ WDT WP WP$ WRB . , : ( ) `` '' # $ - ...".split()
)


def load_masc() -> dict[str, list[Sentence]]:
    """MASC by genre. Its tags are noisy; the few sentences with a tag that is plainly junk are left out."""
    genres = defaultdict(list)
    for line in bundled_lines("text/masc.tsv.xz"):
        genre, _, text = line.split("\t")
        sentence = [(word, tag) for word, _, tag in (token.rpartition("_") for token in text.split(" "))]
        if all(word and tag in _PENN_TAGS for word, tag in sentence):
            genres[genre].append(sentence)
    return dict(genres)


def load_ewt() -> dict[str, list[Sentence]]:
    """UD English EWT (downloaded) by web domain, with its gold Penn tags. Its three parts are pooled."""
    domains = defaultdict(list)
    for part in ("train", "dev", "test"):
        for name, sentence in _read(fetch(f"ud_ewt/en_ewt-ud-{part}.conllu"), "xpos"):
            domains[name.partition("-")[0]].append(sentence)
    return dict(domains)


def load_conllu(path: str | PathLike[str], tags: str = "upos") -> list[Sentence]:
    """A treebank's sentences, tagged from the column "upos" or "xpos". Ranges and empty nodes are not tokens."""
    if tags.lower() not in ("upos", "xpos"):
        raise ValueError(f'tags is {tags!r}. Use "upos" or "xpos".')
    sentences = [sentence for _, sentence in _read(Path(path), tags.lower())]
    if not sentences:
        raise ValueError(f"{Path(path).name} has no sentences. Is the download complete?")
    return sentences


def _read(path: Path, column: str) -> Iterator[tuple[str, Sentence]]:
    number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, parsed in enumerate(
                conllu.parse_incr(file, fields=["id", "form", "lemma", "upos", "xpos"]), 1
            ):
                tokens = [token for token in parsed if isinstance(token["id"], int)]
                place = f"{path.name}, sentence {number}"
                if [token["id"] for token in tokens] != list(range(1, len(tokens) + 1)):
                    raise ValueError(
                        f"{place}: the ids do not run 1, 2, 3… Is a blank line missing, or one too many?"
                    )
                if untagged := [token for token in tokens if token.get(column) in (None, "", "_")]:
                    other = "xpos" if column == "upos" else "upos"
                    raise ValueError(
                        f'{place}: {untagged[0].get("form")!r} has no {column} tag. Mend it, or try tags="{other}".'
                    )
                if tokens:
                    yield (
                        parsed.metadata.get("sent_id", ""),
                        [(token["form"], token[column]) for token in tokens],
                    )
    except UnicodeDecodeError:
        raise ValueError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from None
    except ParseException as error:
        raise ValueError(
            f"{path.name}, sentence {number + 1}, is not CoNLL-U (tab-separated columns): {error}"
        ) from None
