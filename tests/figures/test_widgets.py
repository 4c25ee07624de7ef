"""The controls: what a cell stores, and what a reader can do with it in a browser that has no kernel."""

import base64
import configparser
import gzip
import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import metaembed_utils as mu
from metaembed_utils.figures import widgets

ODD_WORDS = ["</script>", "<s>", "$x$", "<!--", "__proto__"]


@pytest.fixture
def outputs(monkeypatch):
    """Each displayed output, as a dict by MIME type."""
    shown = []
    monkeypatch.setattr(widgets, "display", lambda forms, raw: shown.append(forms))
    return shown


def draw(value):
    return mu.plots.bars(pd.Series({"a": 1}), f"Title of {value}", "x")


def two_sets():
    rows = [[1, 0.1 * i] for i in range(7)]
    return {
        "a": mu.make_vectors(["cat", *ODD_WORDS, "US"], rows),
        "<b>": mu.make_vectors(["cat", "dog", "us"], rows[:3]),
    }


def as_nbval_compares(text):
    rules = configparser.ConfigParser(interpolation=None)
    rules.read(Path(__file__).parents[1] / "nbval_sanitize.cfg")
    for name in rules.sections():
        text = re.sub(rules[name]["regex"], rules[name]["replace"], text)
    return text


def test_a_slider_stores_the_picture_for_its_start_with_the_courses_colours(outputs):
    widgets.slider(lambda n: mu.plots.bars(pd.Series({"CONC": n}), f"{n} it is", "x"), "n", [1, 8], start=3)
    [forms] = outputs
    assert f'<img alt="n: 3. 3 it is" src="data:image/png;base64,{forms["image/png"]}"' in forms["text/html"]
    picture = Image.open(io.BytesIO(base64.b64decode(forms["image/png"]))).convert("RGB")
    assert {colour for _, colour in sorted(picture.getcolors())[-2:]} == {(255, 255, 255), (0, 0x72, 0xB2)}


def test_too_many_values_are_refused_before_any_is_drawn():
    with pytest.raises(ValueError, match=r"360 values.*30 or fewer"):
        widgets.slider(pytest.fail, "degrees", range(360), start=0)


def test_nbval_compares_a_sliders_titles_but_not_its_pixels(outputs):
    for length, title in ((1, "t"), (2, "t"), (1, "other")):
        figure = mu.plots.bars(pd.Series({"a": length}), title, "x")
        widgets.slider({0: figure}.get, "n", [0], start=0)
    first, redrawn, retitled = (as_nbval_compares(forms["text/html"]) for forms in outputs)
    assert outputs[0] != outputs[1] and first == redrawn != retitled


def test_the_explorers_still_table_holds_the_true_neighbours(outputs):
    rng = np.random.default_rng(0)
    words = [f"w{i}" for i in range(500)]
    sets = {name: mu.make_vectors(words, rng.normal(size=(500, 5))) for name in "ab"}
    widgets.explorer(sets, start=" W499 ")
    compared = as_nbval_compares(outputs[0]["text/html"])
    assert re.findall("<td>(.*)</td>", compared) == list(mu.neighbours(sets, "w499").to_numpy().flat)
    assert "“w499” is in 2 of the 2 sets" in compared and len(compared) < 4000


def test_the_explorer_stores_the_true_neighbours_of_common_and_chosen_words(outputs, monkeypatch):
    monkeypatch.setattr(widgets, "COMMON_WORDS", 3)
    words = [f"w{i}" for i in range(50)]
    one = mu.make_vectors(words, np.random.default_rng(0).normal(size=(50, 5)))
    widgets.explorer({"a": one}, start="w40", words=["w30", "unknown"])
    zipped = re.search('"zipped":"(.*?)"', outputs[0]["text/html"])[1]
    stored = json.loads(gzip.decompress(base64.b64decode(zipped)))
    assert sorted(stored["words"]) == sorted(words)
    found = {
        stored["words"][i]: [stored["words"][n] for n in row] for i, [row] in enumerate(stored["nearest"])
    }
    assert found == {word: list(mu.neighbours([one], word)["0"]) for word in ["w0", "w1", "w2", "w30", "w40"]}


def test_the_explorer_says_when_no_set_knows_its_start(outputs):
    widgets.explorer(two_sets(), start="<zzz>")
    assert "<p>“&lt;zzz&gt;” is in 0 of the 2 sets" in outputs[0]["text/html"]


@pytest.fixture
def show(browser, outputs):
    """Opens the outputs so far in one page, the size of a phone's, with no network."""

    def open_page(**settings):
        page = browser.new_page(offline=True, viewport={"width": 390, "height": 800}, **settings)
        page.set_content("".join(forms["text/html"] for forms in outputs))
        return page

    return open_page


@pytest.mark.slow
def test_a_slider_follows_mouse_touch_and_keyboard_and_leaves_the_next_one_alone(show):
    widgets.slider(draw, "<i>word</i>", ODD_WORDS[:3], start="<s>")
    widgets.slider(draw, "weight", [0.5, 2.0], start=1)
    page = show(has_touch=True)
    control, picture = page.get_by_role("slider", name="<i>word</i>"), page.locator("img").first
    seen = set()

    def shows(word):
        expect(picture).to_have_attribute("alt", f"<i>word</i>: {word}. Title of {word}")
        expect(control).to_have_attribute("aria-valuetext", word)
        expect(page.locator("b").first).to_have_text(word)
        seen.add(picture.get_attribute("src"))

    shows("<s>")
    control.click(position={"x": 3, "y": 12})
    shows("</script>")
    control.tap(position={"x": control.bounding_box()["width"] - 3, "y": 12})
    shows("$x$")
    control.press("ArrowLeft")
    shows("<s>")
    assert len(seen) == 3 and page.get_by_role("slider").count() == 2
    expect(page.locator("img").last).to_have_attribute("alt", "weight: 1. Title of 1")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
def test_the_explorer_answers_for_stored_words_and_says_how_to_look_up_others(show):
    widgets.explorer(two_sets(), start="cat", words=["dog"])
    page = show()
    for typed, sentence in {
        " Cat ": "Every set knows “cat”.",
        "US": "“US” is missing from <b>.",
        "dog": "“dog” is missing from a.",
        "constructor": "No set knows “constructor”.",
        "us": 'does not store its neighbours. To see them, put start="us" in this cell',
        "": "Type a word.",
        **{word: f"“{word}” is missing" for word in ODD_WORDS},
    }.items():
        page.get_by_label("word").fill(typed)
        expect(page.locator("p").last).to_contain_text(sentence)
        assert page.locator("table").is_visible() == (typed not in ("constructor", "us", ""))
    page.get_by_label("word").fill("US")
    assert page.locator("td:first-of-type").all_inner_texts() == [*ODD_WORDS[::-1], "cat", "", ""]


@pytest.mark.slow
def test_without_scripts_the_first_state_shows_and_no_dead_control(show):
    widgets.slider(draw, "weight", [1, 8], start=8)
    widgets.explorer(two_sets(), start="cat")
    page = show(java_script_enabled=False)
    assert page.get_by_alt_text("Title of 8").bounding_box()["height"] > 50
    assert page.locator("td").all_inner_texts()[:4] == ["</script>", "dog", "<s>", "us"]
    assert page.locator("input").count() == 0
