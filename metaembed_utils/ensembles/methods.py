"""The methods and fills by name, and which keywords each can use. To add a method, list its function here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from inspect import getfullargspec
from numbers import Real
from typing import Any

import numpy as np

from ..feedback import warn
from ..vocabulary import check_choice, whole_number
from . import adagrad, fills, later, paper
from .linear import Solution
from .stack import Stack

SLOW_WIDTH = 8192
_LEAST = {"epochs": 1, "seed": 0}  # the options that are whole numbers


@dataclass(frozen=True)
class Method:
    """A function `learn(stack, dim, weights, *, its own options)`, and the recipe that goes with it."""

    learn: Callable[..., Solution]
    dim: int | None = 300  # the default width; None if the method always has its greatest
    greatest_dim: Callable[[np.ndarray], int] = np.sum  # from the sets' widths
    fill: str | None = "mutual"  # None if the method covers the union by itself
    unit: bool = False  # whether its vectors have length 1
    weight_power: int = 1  # 2 if a weight multiplies the vectors, and so counts twice in a dot product
    weights: str | None = None
    all_but_the_top: bool | int = False  # 0 is not False: it still removes the mean
    weight_floor: bool = False  # whether weights="auto" protects each set's one-source words
    weighs_by_labels: bool = False  # whether `fit` chooses the weights by its `y`
    narrows_wide_sets: bool = False
    skips_small_sets: bool = False  # or else it refuses them
    keeps_width: bool = False  # as wide as the widest source, for which it needs enough rows
    keeps_lone_source: bool = False  # a source that has all the weight is given as it comes
    learn_fill: Callable[..., fills.Fill] = fills.mutual_fill

    def wanted_dim(self, dim: int | None, stack: Stack) -> int:
        """The width to aim for, before the number of words is known."""
        greatest = int(self.greatest_dim(stack.widths))
        if self.dim is None:
            if dim not in (None, greatest):
                raise ValueError(f"dim is {dim!r}, but this method is always {greatest} wide. Leave dim out.")
            return greatest
        if stack.width > SLOW_WIDTH and not self.narrows_wide_sets:
            warn(
                f"The sets' widths add up to {stack.width:,}. Past {SLOW_WIDTH:,} this method can need 20 GB and "
                "half an hour. The default method narrows wide sets first."
            )
        if dim is not None:
            return whole_number("dim", dim)
        return min(self.dim, int(stack.widths.max()) if self.keeps_width else greatest)

    def possible_dim(self, wanted: int, stack: Stack, was_asked: bool) -> int:
        """A default width shrinks to what the sets allow. One that was asked for does not."""
        if self.dim is None:
            return wanted
        columns = int(self.greatest_dim(stack.widths))
        rows = stack.size if self.fill is None else len(stack.shared)
        most = min(columns, max(rows, stack.widths.max()) if self.keeps_width else rows)
        if was_asked and wanted > most:
            raise ValueError(
                f"dim={wanted} is too large: this method has {columns} columns and {rows:,} "
                f"{'rows' if stack.words is None else 'words'} to learn from. Use dim={most} or less."
            )
        return int(min(wanted, most))


METHODS = {
    "default": Method(
        partial(later.gcca, ridge=4.0, emphasis=0.25),
        fill="neighbours",
        unit=True,
        weights="auto",
        all_but_the_top=True,
        weight_floor=True,
        narrows_wide_sets=True,
        skips_small_sets=True,
    ),
    "conc": Method(paper.conc, dim=None, fill="none", weight_power=2),
    "svd": Method(paper.svd, dim=200, fill="none", unit=True, weight_power=2),
    "1ton": Method(paper.one_to_n, dim=200, fill="none"),
    "1ton+": Method(paper.one_to_n_plus, dim=200, fill=None),
    "average": Method(later.average, dim=None, greatest_dim=np.max, weight_power=2),
    "procrustes": Method(later.procrustes, greatest_dim=np.max, weight_power=2),
    "gcca": Method(later.gcca, unit=True),
    "autoencoder": Method(later.autoencoder, unit=True),
}
DEFAULT_FOR_ARRAYS = replace(
    METHODS["default"],
    learn=partial(later.gcca, ridge=5.0),  # the emphasis that helps words costs accuracy in search
    dim=1024,
    keeps_width=True,
    keeps_lone_source=True,
    weighs_by_labels=True,
    fill="mutual",
    weights=None,
    all_but_the_top=0,  # a sentence encoder's top directions hold topics, which matter
)
FILLS: dict[str, Callable[..., fills.Fill]] = {
    "mutual": fills.mutual_fill,
    "average": fills.average_fill,
    "random": fills.random_fill,
}
BY_ADAGRAD: dict[Callable, Callable] = {
    paper.one_to_n: adagrad.one_to_n,
    paper.one_to_n_plus: adagrad.one_to_n_plus,
    fills.mutual_fill: adagrad.mutual_fill,
}


def method_for(
    name: str | None, stack: Stack, fill: str | None = None, solver: str = "exact", **options: Any
) -> Method:
    """The method, with its fill, solver and options put in. An option that nothing would use is an error."""
    name = "default" if name is None else str(name).lower()
    check_choice("method", name, METHODS)
    method = DEFAULT_FOR_ARRAYS if name == "default" and stack.words is None else METHODS[name]
    if fill is not None and method.fill is None:
        raise ValueError(f"{name} learns the missing vectors itself. Leave fill out.")
    if fill is not None:
        check_choice("fill", fill, [*FILLS, "neighbours", "none"])
    fill = fill or method.fill

    steps = {"learn": method.learn} | ({"learn_fill": FILLS[fill]} if fill in FILLS else {})
    check_choice("solver", solver, ("exact", "adagrad"))
    if solver == "adagrad":
        if BY_ADAGRAD.keys().isdisjoint(steps.values()):
            raise ValueError(
                'This method has no AdaGrad trainer; 1ton, 1ton+ and fill="mutual" do. Leave solver out.'
            )
        steps = {step: BY_ADAGRAD.get(function, function) for step, function in steps.items()}

    for option, value in options.items():
        if value is None or (option == "seed" and value == 0):  # 0 is every method's own seed
            continue
        takers = [step for step in steps if option in getfullargspec(steps[step]).kwonlyargs]
        if not takers:
            raise ValueError(
                f"With fill={fill!r} and solver={solver!r}, this method has no use for {option}. Leave it out."
            )
        value = whole_number(option, value, _LEAST[option]) if option in _LEAST else _positive(option, value)
        steps |= {step: partial(steps[step], **{option: value}) for step in takers}
    return replace(method, fill=fill, **steps)  # type: ignore[arg-type]


def _positive(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} is {value!r}. Give a positive number, or leave it out.")
    return float(value)
