"""A plausible mistake for each coding task: sheet → task → (text in the solution, what a student wrote)."""

WRONG_ANSWERS = {
    "00_why_combine": {
        "multiplicative_answer": ("= -np.inf", "*= 1"),
        "agreement": ("mu.restrict(one, both)", "one"),
    },
    "01_cbow_per_source": {
        "neg_gradient": ("(sigmoid(u_target @ h) - 1)", "sigmoid(u_target @ h)"),
        "collisions": ("tuple(sorted(", "frozenset(sorted("),
    },
    "02_conc_and_svd": {
        "conc_cosines": ("gamma**2", "gamma"),
        "directions_needed": ("np.linalg.eigvalsh(X.T @ X)[::-1]", "np.linalg.svd(X, compute_uv=False)"),
    },
    "03_one_to_n": {
        "fold_in": ("M[known], x[known]", "M, np.nan_to_num(x)"),
        "explained": ("mu.unit_rows(source[meta.index_to_key])", "source[meta.index_to_key]"),
    },
    "04_mutual_learning": {
        "neighbour_guess": ("mu.unit_rows(source[both])", "source[both]"),
        "held_out_cosine": ("slice(-1000, None)", "slice(size)"),
    },
    "05_mvwe_ranking": {
        "reciprocal_rank": (
            "np.mean(1 / (above + np.arange(1, tied + 1)))",
            "1 / np.mean(above + np.arange(1, tied + 1))",
        ),
        "share_on_closest": ("scale * cosines - offset", "offset - scale * cosines"),
    },
    "06_padr_similarity": {
        "padr_gradient": ("(errors - errors.mean())", "errors"),
        "wrong_winner_rate": (
            "wrong.append",
            "draw = rng.integers(len(ratings), size=size)\n        wrong.append",
        ),
    },
    "07_flors_tagging": {
        "token_scores": ("windows[:, place]", "windows[:, 2]"),
        "novelty": (
            "[token for sentence in test for token in sentence]",
            "{token for sentence in test for token in sentence}",
        ),
    },
    "08_since_2016": {
        "rotation": ("U @ Vt", "U @ Vt.T"),
        "frequency_correlations": ("X - X.mean(axis=0)", "X"),
    },
    "09_your_own_embeddings": {
        "parse_line": ('.rsplit(" ", width)', ".split()"),
        "build": ("weights=mu", 'fill="none", weights=mu'),
    },
}
