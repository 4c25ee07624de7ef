"""The API pages' examples run, and the pages cover every public name."""

import doctest
import re
from pathlib import Path

import pytest

import metaembed_utils as mu
from metaembed_utils import multiview

DOCS = {path.name: path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].glob("docs/*.md")}


@pytest.mark.parametrize("page", sorted(name for name, text in DOCS.items() if "```pycon" in text))
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(f"../docs/{page}", encoding="utf-8")
    assert result.attempted > 0 and result.failed == 0


def test_every_public_name_is_documented():
    text = "".join(DOCS.values())
    names = [*mu.__all__, *multiview.__all__, *mu.plots.__all__]
    assert [name for name in names if not re.search(rf"`(mu\.)?{name}[(`]", text)] == []
