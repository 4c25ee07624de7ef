"""The examples of the docs and docstrings run, and the reference describes every public name."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import metaembed_utils as mu
from metaembed_utils import multiview as mv

DOCS = {path.name: path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].glob("docs/*.md")}
PUBLIC = {
    f"{prefix}.{name}": getattr(module, name)
    for prefix, module in {"mu": mu, "mv": mv, "mu.plots": mu.plots}.items()
    for name in module.__all__
    if name != "plots"
}
# Those that scikit-learn or Python provide are described there.
METHODS = {
    f"{name}.{method}": function
    for name, public in PUBLIC.items()
    if inspect.isclass(public)
    for method, function in inspect.getmembers(public, inspect.isroutine)
    if not method.startswith("_") and str(getattr(function, "__module__", "")).startswith("metaembed_utils")
}
DESCRIBED = PUBLIC | METHODS


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", sorted(name for name, text in DOCS.items() if "```pycon" in text))
def test_a_pages_examples_run(page):
    result = doctest.testfile(f"../docs/{page}", encoding="utf-8")
    assert result.attempted > 0 and result.failed == 0


@pytest.mark.models
def test_the_guides_lines_add_words():
    [code] = re.findall(r"(?s)```python\n(.*?)```", DOCS["guide.md"])
    exec(code, names := {"mu": mu})
    report = names["tokenizer"].added_words
    assert len(names["tokenizer"].encode(" emphysema")) == 1
    assert (report["KL after"] < report["KL before"]).all()


@pytest.mark.models
def test_the_readmes_first_example_answers_with_its_new_word(capsys):
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    exec(re.search(r"(?s)```python\n(.*?)```", readme)[1], {})
    answer = capsys.readouterr().out.rpartition("assistant")[2].lower()
    assert "emphysema" in answer and "lung" in answer


@pytest.mark.parametrize("name", [name for name, one in DESCRIBED.items() if ">>>" in (one.__doc__ or "")])
def test_a_docstrings_examples_run(name):
    text = inspect.getdoc(DESCRIBED[name])
    examples = doctest.DocTestParser().get_doctest(text, {"mu": mu, "mv": mv}, name, None, None)
    assert doctest.DocTestRunner(verbose=False).run(examples).failed == 0


def test_the_reference_lists_every_public_name_once():
    assert sorted(re.findall(r"`(m[uv]\.[\w.]+)`", DOCS["reference.md"])) == sorted(PUBLIC)


@pytest.mark.parametrize("name", DESCRIBED)
def test_a_docstring_describes_exactly_the_parameters(name):
    text = inspect.getdoc(DESCRIBED[name])
    assert text and (name in METHODS or "Examples\n--------\n" in text)
    sections = re.findall(r"(?ms)^(?:Other )?Parameters\n-+\n(.*?)(?=^[\w ]+\n-+$|\Z)", text)
    entries = re.findall(r"(?m)^([*\w][*\w, ]*?)(?: :.*)?\n +\S", "\n".join(sections))
    described = {part.strip("* ") for entry in entries for part in entry.split(",")}
    parameters = inspect.signature(DESCRIBED[name]).parameters
    if any(one.kind is one.VAR_KEYWORD for one in parameters.values()):
        described &= set(parameters)  # the keywords that it passes on may be described too
    assert described == set(parameters) - {"self"}
