from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy.spatial.distance import pdist

import metaembed_utils as mu
from metaembed_utils.figures import combining, maps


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


def test_the_line_of_a_weighted_average_has_just_the_winners_beyond_it():
    cosines = pd.DataFrame(np.random.default_rng(0).random((50, 2)), columns=["a", "b"]).rename(str)
    axes, ranking = maps.weighted_cut(cosines, 0.2, 4, "t").axes
    winners = (0.8 * cosines.a + 0.2 * cosines.b).nlargest(4).index
    assert [line.split()[1] for line in ranking.texts[0].get_text().splitlines()[1:]] == list(winners)
    (x0, y0), (x1, y1) = axes.lines[-1].get_xy1(), axes.lines[-1].get_xy2()
    is_beyond = (x1 - x0) * (cosines.b - y0) > (y1 - y0) * (cosines.a - x0)
    assert set(cosines.index[is_beyond]) == set(winners)


def test_a_fan_draws_each_word_at_its_true_angle():
    vectors = mu.make_vectors(["a", "b"], [[2, 0, 0], [1, 0, np.sqrt(3)]])
    [label] = [
        t for t in combining.fans({"set": vectors}, "a", ["b"], "t").axes[0].texts if "°" in t.get_text()
    ]
    assert label.get_text() == "b, 60°" and np.allclose(label.xy, [0.5, np.sqrt(3) / 2])


@pytest.mark.parametrize("rows", [[[1.0], [-1.0]], [[1.0, 0.0], [0.0, 0.0]]])
def test_a_set_of_width_one_or_with_a_zero_row_has_a_map(rows):
    points = maps.flatten(mu.make_vectors(["a", "b"], rows), "ab")
    assert np.allclose(pdist(points), pdist(rows)) and points.loc["a", "x"] < 0
