"""A fitted model's dataclasses as JSON and named arrays, and back.

The names of these classes and of their fields are the file format. tests/saved holds files that must open.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from .anchors import Anchors
from .autoencoder import TanhEncoders
from .conc import Scaling
from .fills import AverageFill, Filled, MutualFill, RandomFill
from .fitted import Fitted, TrainedRows
from .linear import Cleaner, LinearMap
from .nearest import Cells
from .neighbour_fill import NeighbourFilled
from .one_to_n import FoldIn
from .translation import Pair, Translator

_MAPS = (LinearMap, Scaling, TanhEncoders, FoldIn)
_FILLS = (Filled, MutualFill, AverageFill, RandomFill, NeighbourFilled, Anchors, Cells)
CLASSES = {one.__name__: one for one in (Fitted, Cleaner, TrainedRows, Translator, Pair, *_MAPS, *_FILLS)}


def packed(value: Any, arrays: dict[str, np.ndarray], path: str) -> Any:
    """The value as JSON can hold it. Its arrays go into `arrays`, named by their `path`."""
    if isinstance(value, np.ndarray):
        arrays[path] = value
        return {"array": path}
    if is_dataclass(value):
        kept = {
            one.name: getattr(value, one.name) for one in fields(value) if one.metadata.get("saved", True)
        }
        return {"class": type(value).__name__, **packed(kept, arrays, path)}
    if isinstance(value, dict):
        return {"items": {key: packed(item, arrays, f"{path}.{key}") for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [packed(item, arrays, f"{path}.{i}") for i, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def unpacked(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    if isinstance(value, list):
        return [unpacked(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return arrays[value["array"]]
    items = {key: unpacked(item, arrays) for key, item in value["items"].items()}
    return CLASSES[value["class"]](**items) if "class" in value else items
