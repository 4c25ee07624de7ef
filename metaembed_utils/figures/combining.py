"""Figures for the lessons on comparing sets, combining them and filling their gaps: 00 to 04, 07 and 11."""

import textwrap
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from matplotlib.figure import Figure

from ..files.treebanks import Tagged
from ..vocabulary import unit_rows
from .maps import Groups, flatten, label, principal_plane, put_arrow, put_words, spread_labels, word_map
from .style import BLUE, COLOURS, GREY, GROUP_COLOURS, MARKERS, ORANGE, colours, finished, styled

# Lesson 00


@styled
def two_into_one(
    pair: Mapping[str, KeyedVectors], combined: KeyedVectors, groups: Groups, word: str, title: str
) -> Figure:
    """Plots of the groups' words with `word` as a star. Under each are the words that its set lacks."""
    words = [*(member for group in groups.values() for member in group), word]
    whole = flatten(combined, words)
    figure, grid = plt.subplots(1, 3, figsize=(10, 4.1))
    panels = [*pair.items(), ("their meta-embedding", combined)]
    for axes, sign, (name, vectors) in zip(grid, ("", "+", "→"), panels, strict=True):
        put_words(axes, flatten(vectors, words, like=whole), groups, highlight=[word])
        missing = [one for one in words if one not in vectors]
        caption = f"has no vector for {', '.join(missing)}" if missing else "has all of these words"
        axes.set_title(name, fontsize=11)
        axes.set_xlabel(textwrap.fill(caption, 46), color=GREY, style="italic")
        axes.set_ylabel(sign, rotation=0, fontsize=20, va="center", labelpad=14)
        axes.set(xticks=[], yticks=[], facecolor="#F5F7F9")
        axes.spines[:].set_visible(False)
        axes.margins(0.2, 0.1)
    return spread_labels(finished(figure, title))


@styled
def senses(cosines: pd.DataFrame, word: str, title: str) -> Figure:
    """`cosines` has a row for each set, and a column for each of two senses: the word's mean cosine with it."""
    figure, axes = plt.subplots(figsize=(7.5, 1.5 + 0.42 * len(cosines)))
    axes.hlines(cosines.index, cosines.min(axis=1), cosines.max(axis=1), color="0.8", linewidth=3)
    for sense, colour, marker in zip(cosines, GROUP_COLOURS, MARKERS, strict=False):
        axes.plot(cosines[sense], cosines.index, marker, color=colour, markersize=8, label=sense)
    axes.invert_yaxis()
    axes.margins(y=0.1)
    axes.set(xlabel=f"mean cosine of “{word}” with the words of one sense", ylabel="set")
    figure.legend(loc="outside lower center", ncols=2)
    return finished(figure, title)


@styled
def fans(sets: Mapping[str, KeyedVectors], word: str, others: Sequence[str], title: str) -> Figure:
    """For each set, `word` as a level arrow, and each of `others` at its true angle from it."""
    figure, grid = plt.subplots(1, len(sets), figsize=(4.4 * len(sets), 4.8), squeeze=False)
    arc = np.linspace(0, np.pi, 100)
    for axes, (name, vectors) in zip(grid.flat, sets.items(), strict=True):
        axes.plot(np.cos(arc), np.sin(arc), color="0.85", linewidth=1)
        put_arrow(axes, (0, 0), (1, 0), "black")
        label(axes, word, (1, 0), bold=True)
        for other, colour in zip(others, GROUP_COLOURS, strict=False):
            cosine = np.clip(vectors.similarity(word, other), -1, 1)
            tip = (cosine, np.sqrt(1 - cosine**2))
            put_arrow(axes, (0, 0), tip, colour)
            axes.plot([cosine, cosine], [-0.08, tip[1]], color=colour, linestyle=":", linewidth=1)
            label(axes, f"{other}, {np.degrees(np.arccos(cosine)):.0f}°", tip, colour)
        axes.set(title=name, xlim=(-0.2, 1.3), ylim=(-0.08, 1.15), aspect="equal", yticks=[])
        axes.set(xticks=np.linspace(0, 1, 6), xlabel=f"cosine with “{word}”")
        axes.spines["left"].set_visible(False)
    return spread_labels(finished(figure, title))


@styled
def parallelogram(vectors: KeyedVectors, a: str, b: str, c: str, others: Sequence[str], title: str) -> Figure:
    """The plane through the unit vectors of a, b and c, with `others` projected onto it."""
    words = list(dict.fromkeys([a, b, c, *others]))
    offsets = unit_rows(vectors[words]) - unit_rows(vectors[a])
    plane, triangle = np.linalg.qr(offsets[1:3].T)
    plane *= np.sign(np.diag(triangle))  # b to the right, c above
    points = pd.DataFrame(offsets @ plane, index=words)
    target = f"{b} − {a} + {c}"
    points.loc[target] = points.loc[b] + points.loc[c]

    figure, axes = plt.subplots(figsize=(7, 4.2))
    for start, end in ((a, b), (c, target)):
        put_arrow(axes, points.loc[start], points.loc[end], BLUE)
    for side in ([a, c], [b, target]):
        axes.plot(*points.loc[side].to_numpy().T, color=GREY, linestyle=":")
    put_words(axes, points, {"question": [a, b, c], "answer": others[:1]}, highlight=[target])
    axes.margins(0.25, 0.15)
    axes.set(xlabel=f"distance from “{a}” towards “{b}”", ylabel=f"at right angles, towards “{c}”")
    return spread_labels(finished(figure, title))


@styled
def against_ratings(pairs: pd.DataFrame, cosines: np.ndarray, name: str, title: str) -> Figure:
    """A point for each rated pair. The two ends of the trend are named, and the pairs furthest from it."""
    distinct = (pairs.word1 != pairs.word2).to_numpy()  # WS353 also rates "tiger" against itself
    pairs, cosines = pairs[distinct], cosines[distinct]
    points = np.column_stack([pairs.similarity, cosines])
    people, machine = pd.DataFrame(points).rank().to_numpy().T
    agreed = np.argsort(people + machine, kind="stable")
    disputed = np.argsort(people - machine, kind="stable")
    figure, axes = plt.subplots(figsize=(7.5, 4.4))
    axes.plot(*points.T, ".", color="0.78", label="a pair of words")

    def name_pairs(rows: Sequence[int], colour: str, marker: str, meaning: str) -> None:
        axes.plot(*points[list(rows)].T, marker, markersize=5, color=colour, label=meaning)
        for row in rows:
            label(axes, f"{pairs.word1.iloc[row]}, {pairs.word2.iloc[row]}", points[row], colour)

    name_pairs([*agreed[:2], agreed[-1]], BLUE, "o", f"one on which {name} agrees with people")
    name_pairs([*disputed[:2], *disputed[-3:]], ORANGE, "s", "one on which it does not")
    axes.margins(0.12, 0.15)
    axes.set(xlabel="people's rating, from 0 to 10", ylabel=f"cosine in {name}")
    axes.legend(loc="upper left")
    return spread_labels(finished(figure, title))


# Lesson 02


@styled
def side_by_side(
    panels: Mapping[str, np.ndarray], words: Sequence[str], widths: Mapping[str, int], title: str
) -> Figure:
    """Each panel is a (words, k) matrix whose columns come from sets of these widths. NaN is a gap."""
    height = 0.8 + len(panels) * (0.65 + 0.2 * len(words))
    figure, grid = plt.subplots(len(panels), figsize=(9, height), squeeze=False)
    sizes = np.array(list(widths.values()))
    ends = sizes.cumsum()
    shades = plt.get_cmap("RdBu_r").with_extremes(bad="#BBBBBB")
    for axes, (name, matrix) in zip(grid.flat, panels.items(), strict=True):
        limit = np.nanpercentile(np.abs(matrix), 97)  # a few huge entries would wash out the rest
        image = axes.imshow(
            matrix, cmap=shades, vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest"
        )
        axes.vlines(ends[:-1] - 0.5, -0.5, len(words) - 0.5, color="white", linewidth=5)
        axes.hlines(np.arange(1, len(words)) - 0.5, -0.5, ends[-1] - 0.5, color="white", linewidth=2)
        axes.set_xticks(ends - sizes / 2, list(widths))
        axes.set_yticks(range(len(words)), words)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set_title(name, loc="left")
        figure.colorbar(image, label="entry", aspect=10, pad=0.02)
    grid[-1, 0].set_xlabel(f"the {ends[-1]:,} columns, by the set that they come from")
    return finished(figure, title)


@styled
def strongest_direction(points: pd.DataFrame, title: str) -> Figure:
    """Words in the plane, the line of their first singular vector, and each word's foot on that line."""
    X = points.to_numpy(dtype=float)
    direction = np.linalg.svd(X)[2][0]
    feet = np.outer(X @ direction, direction)
    figure, axes = plt.subplots(figsize=(6.5, 4.6))
    axes.axline((0, 0), tuple(feet[0]), color=COLOURS["SVD"], label="the direction that is kept")
    axes.plot(*np.stack([X, feet]).transpose(2, 0, 1), color=ORANGE, linewidth=1.2)
    axes.lines[-1].set_label("what is lost")
    put_words(axes, points)
    axes.set_aspect("equal", adjustable="datalim")  # so that right angles look right
    axes.margins(0.1)
    axes.set(xlabel=points.columns[0], ylabel=points.columns[1])
    axes.legend(loc="lower right")
    return spread_labels(finished(figure, title))


@styled
def cosine_grids(panels: Mapping[str, np.ndarray], words: Sequence[str], title: str) -> Figure:
    """For each named (words, width) matrix, the cosine of every row with every other."""
    figure, grid = plt.subplots(1, len(panels), figsize=(9, 4.5), squeeze=False)
    for axes, (name, vectors) in zip(grid.flat, panels.items(), strict=True):
        unit = unit_rows(vectors)
        image = axes.imshow(unit @ unit.T, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(words)), words, rotation=90)
        axes.set_yticks(range(len(words)), words)
        axes.set_title(name)
    figure.colorbar(image, label="cosine", shrink=0.8, extend="min")
    return finished(figure, title)


# Lesson 03


@styled
def point_and_shadows(w: np.ndarray, M: np.ndarray, seen: np.ndarray, title: str) -> Figure:
    """Each row of M is a source of width 1, of unit length. `seen` holds their noisy reports of M @ w."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4.6), sharex=True, sharey=True)
    for number, direction in enumerate(M):
        colour = GROUP_COLOURS[number]
        shadow, report = (direction @ w) * direction, seen[number] * direction
        for axes in (left, right):
            axes.axline((0, 0), tuple(direction), color=colour, linewidth=1.5)
        left.plot(*np.transpose([w, shadow]), color=colour, linestyle=":")
        across = np.array([-direction[1], direction[0]])
        right.axline(tuple(report), tuple(report + across), color=colour, linestyle=":")
        for axes, place, value in ((left, shadow, direction @ w), (right, report, seen[number])):
            axes.plot(*place, "o", color=colour)
            label(axes, f"source {number + 1}: {value:.1f}", place, colour)
    guess = np.linalg.lstsq(M, seen)[0]
    left.plot(*w, "*", color="black", markersize=13)
    label(left, "the word, w", w, bold=True)
    right.plot(*w, "*", color="black", markersize=13, label="the word, w")
    right.plot(*guess, "X", color=GROUP_COLOURS[3], markersize=9, label="the best guess")
    right.legend(loc="upper left", frameon=True, framealpha=1)
    for axes in (left, right):
        axes.set(xlim=(-1.6, 4.2), ylim=(-0.8, 4), aspect="equal", xlabel="first entry of w")
    left.set(title="Each source sees one shadow of the point", ylabel="second entry of w")
    right.set(title="Shadows with errors still nearly locate the point")
    return spread_labels(finished(figure, title))


# Lesson 04


@styled
def landing(
    target: KeyedVectors, groups: Groups, word: str, path: Mapping[int, np.ndarray], title: str
) -> Figure:
    """A plot of the groups' real vectors, and on the same plane the guesses at `word`, by count of examples."""
    words = [w for w in dict.fromkeys(w for group in groups.values() for w in group) if w in target]
    real = unit_rows(target[words])
    centre = real.mean(axis=0)
    plane = -principal_plane(real)  # the first group is at the upper right
    points = pd.DataFrame((real - centre) @ plane, index=words)
    steps = (unit_rows(np.array(list(path.values()))) - centre) @ plane
    points.loc[f"{word}?"] = steps[-1]

    figure = word_map(points, title, groups, highlight=[f"{word}?"])
    for count, start, end in zip(path, steps, steps[1:], strict=False):
        figure.axes[0].plot(*np.transpose([start, end]), "x:", color=GREY, markevery=[0])
        label(figure.axes[0], f"{count:,}", start, GREY)
    return spread_labels(figure)


@styled
def cosine_histograms(panels: Mapping[str, Mapping[str, np.ndarray]], title: str, xlabel: str) -> Figure:
    """In each panel, for each named (items, width) matrix, the cosines between every two of its rows."""
    figure, grid = plt.subplots(1, len(panels), figsize=(8.4, 3.4), squeeze=False, sharey=True)
    edges = np.linspace(-0.4, 1, 71)
    for axes, (heading, matrices) in zip(grid.flat, panels.items(), strict=True):
        for (name, rows), colour in zip(matrices.items(), colours(matrices, vary=True), strict=True):
            cosines = (unit_rows(rows) @ unit_rows(rows).T)[np.triu_indices(len(rows), k=1)]
            percent = 100 * np.histogram(cosines, edges)[0] / len(cosines)
            text = f"{name}: {cosines.mean():z.2f} on average"
            axes.stairs(percent, edges, color=colour, linewidth=2, label=text)
        axes.set(title=heading, xlabel=xlabel)
        axes.legend()
    grid[0, 0].set_ylabel("percent of pairs")
    return finished(figure, title)


# Lesson 07


WORDS_PER_TAG = 10


@styled
def tagged_sentence(
    words: Sequence[str], rows: Mapping[str, Sequence[str]], known: Collection[str], title: str
) -> Figure:
    """The words, over a row of tags for each tagger. A tag that differs from the one above it is shaded."""
    widths = np.array([max(len(word), 5) + 2 for word in words])
    centres = widths.cumsum() - widths / 2
    figure, axes = plt.subplots(figsize=(max(7, 1.9 + 0.1 * widths.sum()), 1.2 + 0.42 * len(rows)))
    for x, word in zip(centres, words, strict=True):
        ink = "black" if word in known else ORANGE
        axes.text(x, 0, word, ha="center", va="center", fontsize=12, color=ink)
        if word not in known:
            axes.text(x, -0.6, "unknown", ha="center", va="center", fontsize=8, color=ink)
    above = next(iter(rows.values()))
    for y, tags in enumerate(rows.values(), 1):
        for x, tag, earlier in zip(centres, tags, above, strict=True):
            shade = "white" if tag == earlier else "#CFE6F5"
            box = {"boxstyle": "round,pad=0.35", "facecolor": shade, "edgecolor": GREY}
            axes.text(x, y, tag, ha="center", va="center", bbox=box)
        above = tags
    axes.set(xlim=(0, widths.sum()), ylim=(len(rows) + 0.5, -1), xticks=[], frame_on=False)
    axes.set_yticks(range(1, len(rows) + 1), list(rows))
    axes.tick_params(length=0)
    return finished(figure, title)


def tag_map(vectors: KeyedVectors, training: Tagged, tags: Sequence[str], word: str) -> Figure | None:
    """Three tags' commonest words and a starred `word`, on the plane through the means of those tags' words.

    The starred word has no say in the plane. If the treebank lacks a tag, its tags with most words stand in.
    """
    word = word.lower()
    usual: dict[str, str] = {}
    tokens = Counter((form.lower(), tag) for sentence in training for form, tag in sentence)
    for (form, tag), _ in tokens.most_common():
        if form in vectors and len(form) > 1 and form != word:
            usual.setdefault(form, tag)
    sizes = Counter(usual.values())
    chosen = [tag for tag in dict.fromkeys([*tags, *dict(sizes.most_common())]) if tag in sizes][:3]
    if len(chosen) < 2:
        print("There is no plot, since the vectors know almost none of the training words.")
        return None
    if word not in vectors:
        print(f"The vectors lack “{word}”, so it is not in the plot.")
    members = {tag: [form for form in usual if usual[form] == tag] for tag in chosen}
    means = np.array([unit_rows(vectors[forms]).mean(axis=0) for forms in members.values()])
    plane = principal_plane(means)
    groups = {tag: forms[:WORDS_PER_TAG] for tag, forms in members.items()}
    shown = [form for forms in (*groups.values(), [word]) for form in forms if form in vectors]
    points = pd.DataFrame(unit_rows(vectors[shown]) @ plane, index=shown)
    title = "Words with the same tag lie together, so a new word's place suggests its tag"
    across = "first direction of the plane through the tags' means"
    return word_map(points, title, groups, highlight=[word], xlabel=across, ylabel="second direction")
