"""Sentences: Banking77's questions with their bundled vectors, and STS-B's rated pairs."""

from typing import Literal

import numpy as np
import pandas as pd

from ..vectors.vocabulary import unit_rows
from .bundled import bundled_path
from .downloads import fetch
from .encoders import ENCODERS


def load_banking77() -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """8,082 questions to a bank (text, intent, split), and each encoder's unit vectors, one row a question.

    They are every second training question of Banking77, and all of its test questions.
    """
    questions = pd.read_json(
        bundled_path("sentences/banking77.jsonl.xz"), lines=True, dtype=False, encoding="utf-8"
    )
    vectors = {}
    for name in ENCODERS:
        with np.load(bundled_path(f"sentences/{name}.npz")) as stored:
            vectors[name] = unit_rows(stored["codes"].astype(np.float32))
    return questions, vectors


def load_stsb(split: Literal["train", "dev", "test"]) -> pd.DataFrame:
    """The STS benchmark (downloaded): text1, text2, and their similarity from 0 to 5 as people rated it."""
    columns = ["text1", "text2", "similarity"]
    return pd.read_csv(fetch(f"stsb/stsb-en-{split}.csv"), names=columns, keep_default_na=False)
