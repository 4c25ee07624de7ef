import base64
import io
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.text import Text
from scipy.spatial.distance import pdist

import metaembed_utils as mu
from metaembed_utils.figures import angles, maps, widgets


def test_words_stay_text_in_plots_and_tables():
    words = ["<s>", "$x$", r"$\nosuch{$", "=1+1", "_x"]  # the third would raise if read as a formula
    table = pd.DataFrame(np.arange(25.0).reshape(5, 5), index=words, columns=words)
    spans = pd.DataFrame({"score": 1, "low": 0, "high": 2}, index=words)
    for figure in (
        mu.plots.lines(table.reset_index(drop=True), words[2], "x", "y"),
        mu.plots.bars(table["_x"], "t", "x"),
        mu.plots.heatmap(table, "t", "x"),
        mu.plots.scatter(table, "t", "x", "y"),
        mu.plots.intervals(spans, "t", "x"),
    ):
        figure.savefig(io.BytesIO())
        assert set(words) <= {text.get_text() for text in figure.findobj(lambda o: hasattr(o, "get_text"))}
    mu.plots.use_course_style()
    assert "&lt;s&gt;" in table._repr_html_() and "mathjax_ignore" in table._repr_html_()


def test_many_panels_wrap_into_rows():
    index = pd.MultiIndex.from_product([["a", "b"], list("vwxyz")])
    figure = mu.plots.intervals(pd.DataFrame({"score": 1, "low": 0, "high": 2}, index), "t", "x")
    places = {axes.get_title(): axes.get_subplotspec().rowspan.start for axes in figure.axes}
    assert places == {"v": 0, "w": 0, "x": 0, "y": 1, "z": 1}


def test_a_label_moves_left_of_a_point_that_has_a_close_neighbour():
    points = pd.DataFrame({"x": [0, 0.5, 10], "y": [10, 9.9, 0]}, index=["a", "b", "c"])
    labels = mu.plots.scatter(points, "t", "x", "y").axes[0].texts
    assert [label.get_horizontalalignment() for label in labels] == ["right", "left", "left"]


def test_the_explorer_says_which_sets_lack_a_word():
    rows = [[1, 0], [1, 1], [0, 1]]
    sets = {
        "a": mu.make_vectors(["cat", "<s>", "US"], rows),
        "b": mu.make_vectors(["cat", "dog", "us"], rows),
    }
    unknown = widgets.neighbours_html(sets, "<Zzz>")
    assert "No set knows “&lt;zzz&gt;”" in unknown and "<table" not in unknown
    assert "Type a word" in widgets.neighbours_html(sets, " ")
    assert "“US” is missing from b." in widgets.neighbours_html(sets, "US")
    known = widgets.neighbours_html(sets, " Cat ")
    assert "Every set knows “cat”" in known and "<td>&lt;s&gt;</td>" in known


def test_a_slider_redraws_and_has_a_static_form(monkeypatch):
    shown, drawn = [], []
    monkeypatch.setattr(widgets, "show_live", lambda *forms: shown.extend(forms))

    def draw(value):
        drawn.append(value)
        return mu.plots.bars(pd.Series({"a": value}), "t", "x")

    widgets.slider(draw, "weight", [1, 8], start=3)
    box, static = shown
    control, image = box.children
    assert base64.b64decode(static["image/png"]) == image.value
    control.index = 2
    assert drawn == [3, 8] and base64.b64decode(static["image/png"]) != image.value


def test_a_map_keeps_the_distances_of_words_that_lie_in_a_plane_and_lines_up_with_another():
    rows = mu.unit_rows(np.random.default_rng(0).normal(size=(3, 5)))
    first = maps.flatten(mu.make_vectors(list("abc"), rows), ["a", "b", "unknown", "c"])
    assert np.allclose(pdist(first), pdist(rows), atol=1e-6)
    mirrored = first * [1, -1]
    assert np.allclose(maps.flatten(mu.make_vectors(list("abc"), rows), "abc", like=mirrored), mirrored)


def test_the_labels_of_crowded_words_do_not_cover_each_other():
    words = ["violin", "$x$", "<s>", "piano", "flute", "far"]
    points = pd.DataFrame({"x": [0, 0.01, 0, 0.01, 0.02, 1], "y": [0, 0, 0.01, 0.01, 0, 1]}, index=words)
    figure = maps.word_map(points, "t")
    figure.draw_without_rendering()
    labels = figure.axes[0].texts
    assert [label.get_text() for label in labels] == words
    boxes = [Text.get_window_extent(label) for label in labels]  # without the line to the point
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_fan_draws_each_word_at_its_true_angle():
    vectors = mu.make_vectors(["a", "b"], [[2, 0, 0], [1, 0, np.sqrt(3)]])
    [label] = [t for t in angles.fans({"set": vectors}, "a", ["b"], "t").axes[0].texts if "°" in t.get_text()]
    assert label.get_text() == "b, 60°" and np.allclose(label.xy, [0.5, np.sqrt(3) / 2])
