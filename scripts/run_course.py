"""Run notebooks, each in a fresh kernel with an empty cache, and record their time and peak memory."""

import argparse
import os
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[1]


def watch_memory(readings: list[int], finished: threading.Event) -> None:
    while not finished.wait(0.25):
        with suppress(psutil.Error):
            readings.append(
                sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
            )


def drop_widgets(notebook: nbformat.NotebookNode) -> None:
    """A stored widget has no kernel behind it, and would show as an error."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if any(
            "application/vnd.jupyter.widget-view+json" in o.get("data", {}) for o in cell.get("outputs", [])
        ):
            cell.outputs = []


def run(path: Path, target: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    readings, finished = [0], threading.Event()
    threading.Thread(target=watch_memory, args=(readings, finished), daemon=True).start()
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"TQDM_DISABLE": "1", "METAEMBED_CACHE": scratch}
        client = NotebookClient(notebook, record_timing=False, coalesce_streams=True)
        start = time.perf_counter()
        client.execute(cwd=scratch, env=environment)
    seconds, gigabytes = round(time.perf_counter() - start), round(max(readings) / 1e9, 1)
    finished.set()
    drop_widgets(notebook)
    notebook.metadata["measured"] = {"seconds": seconds, "peak_gb": gigabytes}
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, target)
    print(f"{path.stem}: {seconds} s, {gigabytes} GB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", help="such as 02 03; the default is the whole course")
    parser.add_argument("--full", action="store_true", help="use the full data and write to build/full")
    arguments = parser.parse_args()
    os.environ["METAEMBED_FULL"] = str(int(arguments.full))
    if folder := os.environ.get("METAEMBED_DATA"):
        os.environ["METAEMBED_DATA"] = str(Path(folder).expanduser().resolve())  # the kernels run elsewhere
    paths = {path.name[:2]: path for path in sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))}
    if unknown := set(arguments.numbers) - set(paths):
        parser.error(f"there is no notebook {min(unknown)}; choose from {' '.join(paths)}")
    for number in arguments.numbers or paths:
        run(paths[number], ROOT / "build/full" / paths[number].name if arguments.full else paths[number])


if __name__ == "__main__":
    main()
