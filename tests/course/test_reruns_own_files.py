"""Lesson 09 reaches its end on users' files, and never harms one."""

from pathlib import Path

import numpy as np
import pytest
from nbclient.exceptions import CellExecutionError
from reruns import rerun

import metaembed_utils as mu
from metaembed_utils.coursework import own_files

RATINGS = "word1;word2;score\nyear;month;7,5\nking;queen;8\nwater;school;1\n"


@pytest.fixture
def notebooks(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    return tmp_path / "notebooks"


def test_paths_as_the_file_browser_gives_them(notebooks):
    for file in (notebooks / "v.txt", notebooks.parent / "v.txt", notebooks.parent / "w.txt"):
        file.touch()
    found = own_files.by_name(["notebooks/v.txt", "w.txt"])
    assert found == {"v.txt": notebooks / "v.txt", "w.txt": notebooks.parent / "w.txt"}
    assert list(own_files.by_name(["v.txt", "../v.txt"])) == ["v.txt", str(Path("../v.txt"))]
    assert own_files.unused("notebooks/v.txt") == notebooks / "v-2.txt"
    with pytest.raises(FileNotFoundError, match=r"no file 'x\.txt' in the notebook's folder"):
        own_files.by_name({"x": "x.txt"})


def test_a_result_takes_no_name_that_is_in_use(notebooks):
    assert own_files.unused("meta.bin.gz") == notebooks / "meta.bin.gz"
    Path("meta.bin.gz").touch()
    own_files.model_beside(Path("meta-2.bin.gz")).touch()
    assert own_files.unused("meta.bin.gz") == notebooks / "meta-3.bin.gz"
    assert own_files.unused(notebooks) == notebooks / "meta.bin"


def write(path, source, spell=str, size=2000):
    mu.save_vectors(mu.make_vectors([*map(spell, source.index_to_key[:size])], source.vectors[:size]), path)


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.slow
def test_sets_that_differ_only_in_case_in_a_list_with_an_input_as_the_output(notebooks, bundled):
    write("lower.bin", bundled["cbow"])
    write("upper.bin", bundled["cbow"], str.upper)
    Path("mine.csv").write_text(RATINGS)
    before = contents(notebooks)
    files = ["notebooks/lower.bin", "upper.bin"]
    text = rerun("09", notebooks, FILES=files, RATINGS="notebooks/mine.csv", OUTPUT="lower.bin")
    assert "The meta-embedding has 4,000 words" in text and "(only 3 items)" in text
    assert f"The vectors are in {(notebooks / 'lower-2.bin').as_posix()}" in text
    assert before.items() <= contents(notebooks).items()


@pytest.mark.slow
def test_a_source_named_default_and_another_width_weight_and_words(notebooks, bundled):
    write("a.txt", bundled["cbow"])
    write("b.txt", bundled["t5"])
    with Path("a.txt").open("r+", encoding="utf-8") as file:
        rows = file.readlines()[1:]
        file.seek(0)
        file.writelines([*rows, "new york" + " 0.5" * 100 + "\n"])
    settings = {"WIDTH": 40, "WEIGHTS": {"default": 3}, "WORDS": "King, $x$, queen, new york, war"}
    text = rerun("09", notebooks, FILES={"default": "a.txt", "t5": "b.txt"}, OUTPUT="Meta.BIN", **settings)
    assert "\ndefault, as loaded  " in text and "\ndefault, postprocessed  " in text
    assert "old and new vector: 1.00" not in text  # the second fit has other words, however few are shared
    assert "No source knows these words: $x$" in text
    saved = mu.load_vectors("Meta.BIN")
    assert saved.vector_size == 40 and "new_york" in saved
    assert mu.MetaEmbedding.load("Meta.BIN.model.npz").weights_["default"] == 3


@pytest.mark.slow
def test_another_language_keeps_its_case_and_an_earlier_result(notebooks, bundled):
    for name in ("cbow", "t5"):
        write(f"{name}.bin", bundled[name], lambda word: f"Ü{word}")
    Path("results").mkdir()
    Path("results/meta.bin").write_text("last week's")
    text = rerun("09", notebooks, FILES=["cbow.bin", "t5.bin"])
    assert "Are they in the same language" in text and "RuntimeWarning" not in text
    assert Path("results/meta.bin").read_text() == "last week's"
    assert np.isfinite(mu.load_vectors("results/meta-2.bin")["Üthe"]).all()


@pytest.mark.slow
def test_options_reach_their_file_and_a_misspelt_name_lists_the_choices(notebooks, bundled):
    write("a.bin", bundled["cbow"])
    write("b.txt", bundled["t5"])
    Path("b.txt").write_text(Path("b.txt").read_text(encoding="utf-8"), encoding="utf-16-le")
    files, options = {"a": "a.bin", "b": "b.txt"}, {"encoding": "utf-16-le"}
    with pytest.raises(CellExecutionError, match=r"OPTIONS name 'B'\. Choose from a, b"):
        rerun("09", notebooks, FILES=files, OPTIONS={"B": options})
    rerun("09", notebooks, FILES=files, OPTIONS={"b": options}, LIMIT=1500)
    assert 1500 < len(mu.load_vectors("results/meta.bin")) < 2000
