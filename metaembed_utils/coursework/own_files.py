"""A student's own files: paths as a notebook's user gives them, a safe place for a result, and examples."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from os import PathLike
from pathlib import Path

File = str | PathLike[str]


def located(path: File) -> Path:
    """An existing file or folder, looked for in the notebook's folder and then in those above it.

    JupyterLab's file browser gives paths from the folder in which it was started.
    """
    path = Path(path).expanduser()
    for folder in (Path(), *Path.cwd().parents):
        if (folder / path).exists():
            return folder / path
    raise FileNotFoundError(
        f"There is no file {str(path)!r} in the notebook's folder, {Path.cwd()}, or in a folder above it. "
        "Check the spelling, or give the whole path."
    )


def by_name(files: Mapping[str, File] | Iterable[File] | File) -> dict[str, Path]:
    """Existing files. Those in a list are called by their file names, or by their paths if two names are alike."""
    if not isinstance(files, Mapping):
        paths = [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]
        are_distinct = len({path.name for path in paths}) == len(paths)
        files = {path.name if are_distinct else str(path): path for path in paths}
    return {name: located(file) for name, file in files.items()}


def model_beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.model.npz")


def unused(path: File, name_in_folder: str = "meta.bin") -> Path:
    """The whole path of a new file or folder: `path`, or else meta-2.bin and so on, so that nothing is replaced."""
    path = Path(path).expanduser()
    with suppress(FileNotFoundError):
        path = located(path.parent) / path.name
    path = (path / name_in_folder if path.is_dir() else path).resolve()
    stem, dot, suffixes = path.name.partition(".")
    names = (path.with_name(f"{stem}-{n}{dot}{suffixes}") if n > 1 else path for n in count(1))
    return next(name for name in names if not name.exists() and not model_beside(name).exists())
