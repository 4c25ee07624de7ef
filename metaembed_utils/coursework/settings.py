"""Checks of a lesson's settings, so that a slip gets a sentence with the choices (lesson 00 onwards)."""

from collections.abc import Collection, Iterable, Mapping
from math import inf
from numbers import Real
from typing import TypeVar

from ..vocabulary import check_choice

T = TypeVar("T")


def choose_one(choices: Mapping[str, T], name: str, setting: str) -> T:
    """`choices[name]`. `setting` is what the student calls it, such as "TARGET"."""
    check_choice(f"{setting} name", name, choices)
    return choices[name]


def word_list(words: str | Iterable[str]) -> list[str]:
    """A setting's words, each once. One string is split at its commas, or at its spaces if it has no comma."""
    if isinstance(words, str):
        words = words.split("," if "," in words else None)
    return list(dict.fromkeys(word.strip() for word in words if word.strip()))


def choose(choices: Mapping[str, T], names: str | Iterable[str], at_least: int = 2) -> dict[str, T]:
    """Those of `choices` that the setting SOURCES names, in its order."""
    chosen = {name: choose_one(choices, name, "SOURCES") for name in word_list(names)}
    if len(chosen) < at_least:
        raise ValueError(
            f"SOURCES must name at least {at_least} of {', '.join(choices)}, and it names {len(chosen)}."
        )
    return chosen


def weights_of(
    choices: Collection[str], weights: Mapping[str, float], used: Collection[str], setting: str = "WEIGHTS"
) -> dict[str, float]:
    """A weight for each name in `used`, 1 unless given. A weight may stay when its source leaves SOURCES."""
    if not isinstance(weights, Mapping):
        raise ValueError(
            f"{setting} must be a dict from names to numbers. The names are {', '.join(choices)}."
        )
    for name, weight in weights.items():
        check_choice(f"{setting} name", name, choices)
        if not isinstance(weight, Real) or not 0 <= weight < inf:
            raise ValueError(f"{setting} gives {name!r} the weight {weight!r}. Use a number from 0 upwards.")
    chosen = {name: weights.get(name, 1) for name in used}
    if not any(chosen.values()):
        raise ValueError(f"{setting} must give a weight above 0 to one of {', '.join(used)}.")
    return chosen
