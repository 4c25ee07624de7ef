"""From the arguments of `combine` to a Job: the sets checked and cleaned, their weights, and the fill."""

from collections.abc import Collection

from ..vectors.vocabulary import Sets
from . import preprocess
from .checks import checked_dim, checked_names, checked_stack, checked_top_counts
from .fills import FILLS, find_fill
from .job import Job, Training
from .methods import Method, find_method
from .weights import Weights, checked_weights, label_free_shares


def prepare(
    sources: Sets,
    name: str,
    training: Training,
    *,
    dim: int | None = None,
    weights: Weights | str | None = None,
    fill: str | None = None,
    fold_case: bool = False,
    normalize_dimensions: bool | str | Collection[str] = False,
    all_but_the_top: bool | int | None = None,
) -> Job:
    method = find_method(name)
    fill = _checked_fill(fill, name, method, training)
    stack = checked_stack(sources, union=fill != "none", fold_case=fold_case)
    dim = checked_dim(dim, name, method, stack)
    automatic = isinstance(weights, str) and weights == "auto"
    values = checked_weights(None if automatic else weights, stack.names)

    for chosen in checked_names(normalize_dimensions, stack):
        preprocess.normalize_dimensions(stack, stack.names.index(chosen))
    if all_but_the_top is not None and all_but_the_top is not False:
        for i, count in enumerate(checked_top_counts(all_but_the_top, stack)):
            preprocess.all_but_the_top(stack, i, int(count))

    if automatic:
        values = label_free_shares(stack) ** (1 / method.weight_power)
    return Job(stack, dim, values, training, FILLS[fill](stack, training) if fill in FILLS else None)


def _checked_fill(fill: str | None, name: str, method: Method, training: Training) -> str | None:
    if fill is not None and method.fill is None:
        raise ValueError(f"{name} learns the missing vectors itself. Leave fill out.")
    fill = method.fill if fill is None else fill
    if fill is not None and fill != "none":
        find_fill(fill)
    if training.solver == "adagrad" and not method.has_adagrad and fill != "mutual":
        raise ValueError(
            f'{name} has no AdaGrad trainer; 1ton, 1ton+ and fill="mutual" do. Leave solver out.'
        )
    return fill
