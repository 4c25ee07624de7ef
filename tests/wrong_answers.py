"""Likely mistakes in each coding task: task → [(text in the solution, what a student wrote instead)]."""

WRONG_ANSWERS = {
    # 00
    "multiplicative_answer": [
        ("vectors.index_to_key[scores.argmax()]", '"queen"'),
        ("s_b * s_c / (s_a + 0.001)", "s_b + s_c - s_a"),  # the lesson's formula
        ("(1 + cosines) / 2", "cosines"),
        ("= -np.inf", "*= 1"),
        ("mu.unit_rows(vectors.vectors)", "vectors.vectors"),
    ],
    "agreement": [
        ("mu.restrict(one, both)", "one"),
        ("/ count", "/ len(ours | theirs)"),
        ("np.mean(shares)", "np.sum(shares)"),
        ("np.mean(shares)", "shares[-1]"),
    ],
    # 01
    "neg_gradient": [
        ("(sigmoid(u_target @ h) - 1)", "sigmoid(u_target @ h)"),
        ("(sigmoid(u_target @ h) - 1)", "-sigmoid(u_target @ h)"),
        ("sigmoid(u_noise @ h)", "sigmoid(-u_noise @ h)"),
        ("@ u_noise", "@ u_noise / len(u_noise)"),
    ],
    "train": [
        ("v.copy(), u.copy()", "v, u"),
        (".mean(axis=0)", ".sum(axis=0)"),
        (" / len(context)", ""),
        ("rate * by_h", "rate * (errors @ u[outputs])"),  # with u after its step
        (
            "np.subtract.at(u, outputs, rate * np.outer(errors, h))",
            "u[outputs] -= rate * np.outer(errors, h)",
        ),
        ("in examples:", "in examples[:1]:"),
    ],
    # 02
    "padded_cosine": [
        ("gamma**2", "gamma"),
        ("/ lengths", "/ votes.sum()"),
        ("/ lengths", "/ votes[has_both].sum()"),
        ("votes[has_both] @ cosines[has_both]", "votes @ cosines"),
    ],
    "shares_of_directions": [
        ("Vt[:d] ** 2", "abs(Vt[:d])"),
        (".mean(axis=0)", ".sum(axis=0)"),
        ("Vt[:d]", "Vt[-d:]"),
        ("np.hstack(blocks)", "np.hstack(blocks) - np.hstack(blocks).mean(axis=0)"),
    ],
    # 03
    "adagrad": [
        ("W.copy(), M.copy()", "W, M"),
        ("np.nan_to_num(W @ M.T - X)", "W @ M.T - np.nan_to_num(X)"),
        ("total += g**2", "total = g**2"),
        ("np.sqrt(total)", "total"),
        ("table -= ", "table += "),
    ],
    "explained": [
        ("mu.unit_rows(source[meta.index_to_key])", "source[meta.index_to_key]"),
        ("source[meta.index_to_key]", "source.vectors[: len(meta)]"),
        ("1 - (residual**2)", "(residual**2)"),
        ("(residual**2).sum() / (X**2).sum()", "np.linalg.norm(residual) / np.linalg.norm(X)"),
    ],
    # 04
    "neighbour_guess": [
        ("mu.unit_rows(source[both])", "source[both]"),
        ("-closeness", "closeness"),
        ("mu.unit_rows(target[nearest]).mean(axis=0)", "mu.unit_rows(target[nearest].mean(axis=0))"),
        ("[:count]", "[1 : count + 1]"),
    ],
    "held_out_cosine": [
        ("X_from[:size], X_to[:size]", "X_from, X_to"),
        ("lam * np.eye(inputs.shape[1])", "lam"),
        ("mu.unit_rows(guesses)", "guesses"),
        ("-held_out:", ":size"),
    ],
    # 05
    "reciprocal_rank": [
        ("np.mean(1 / places)", "1 / np.mean(places)"),
        ("np.mean(1 / places)", "1 / places[0]"),
        ("scores > scores", "scores < scores"),
    ],
    "fuse": [
        ("-scores", "scores"),
        ('"min"', '"average"'),
        ("(k + place)", "place"),
        ("for place in places)", "for place in places) / len(places)"),
    ],
    # 06
    "padr_gradient": [
        ("(errors - errors.mean())", "errors"),
        ("o - t", "t - o"),
        ("(len(o) - 1)", "len(o)"),
        ("2 * (", "("),
    ],
    "wrong_winner_rate": [
        ("wrong.append", "draw = rng.integers(len(ratings), size=size)\n        wrong.append"),
        ("> first", ">= first"),
        ("> first", "< first"),
        ("size=size", "size=len(ratings)"),
        (
            "rng.integers(len(ratings), size=size)",
            "np.random.default_rng(0).integers(len(ratings), size=size)",
        ),
    ],
    # 07
    "make_tagger": [
        ("word: commonest(tags)", "word: tags[0]"),
        ("word: commonest(tags)", "word: tags[-1]"),
        (
            "tags[0] for tags in tags_of.values() if len(tags) == 1",
            "t for tags in tags_of.values() for t in tags",
        ),
        ("mu.unit_rows(vectors[voters])", "vectors[voters]"),
        ("[:count]", "[:1]"),
    ],
    "novelty": [
        ("[token for sentence in test for token in sentence]", "{t for sentence in test for t in sentence}"),
        ("word in words and ", ""),
        ("[word not in words", "[word.lower() not in words"),
    ],
    # 08
    "self_learn": [
        ("backward[forward] == np.arange(len(X))", "forward >= 0"),
        ("X @ Q @", "X @ Q.T @"),
        ("range(rounds)", "range(1)"),
    ],
    "frequency_correlations": [
        ("X - X.mean(axis=0)", "X"),
        ("np.abs(", "np.array("),
        ("np.log(np.arange(1, len(X) + 1))", "np.arange(1, len(X) + 1)"),
        ("np.linalg.svd(centred, full_matrices=False).U", "centred"),
    ],
    # 09
    "parse_line": [
        ('.rsplit(" ", width)', '.split(" ")'),
        ('.rstrip(" \\r\\n")', ".strip()"),
        ('.rstrip(" \\r\\n")', ""),
        ("!= width", "> width"),
        ("float(number)", "number"),
    ],
    # 10
    "apply_merges": [
        ("in merges:", "in sorted(merges, reverse=True):"),
        ("(joined[-1], piece) == merge", 'joined[-1] + piece == "".join(merge)'),
        ("== merge:", '== merge and "".join(merge) not in joined:'),  # only the first match
    ],
    "learn_merges": [
        ("+= counts[word]", "+= 1"),
        ("sorted(pairs)", "pairs"),
        ("pairwise(pieces)", "set(pairwise(pieces))"),
        ("apply_merges(pieces, [best])", "pieces"),
    ],
    # 11
    "two_stage": [
        (
            "shortlist[np.argmax(good_documents[shortlist] @ query)]",
            "np.argmax(good_documents[shortlist] @ query)",
        ),
        ("-cheap_queries", "cheap_queries"),
        ("[:, :size]", ""),
        ("good_documents[shortlist]", "cheap_documents[shortlist]"),
    ],
    "nearest_by_bits": [
        ("1.0, -1.0", "1.0, 0.0"),
        ("X > 0", "X >= 0"),
        ("np.where(X > 0, 1.0, -1.0)", "X"),
        ("argmax", "argmin"),
    ],
}
