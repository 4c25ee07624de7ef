import os
import shutil

import numpy as np
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

import metaembed_utils as mu

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("full_data") and not os.environ.get("METAEMBED_DATA"):
        pytest.skip("set METAEMBED_DATA to a folder for the full data")


@pytest.fixture(scope="session")
def bundled():
    return mu.load_sources()


@pytest.fixture
def toy():
    """Synthetic: three noisy views of 6-wide vectors, which share 200 of 400 words."""
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(400, 6)) * np.linspace(2, 1, 6)
    spans = {"a": (range(350), 8), "b": (range(50, 400), 10), "c": (range(100, 300), 12)}
    return {
        name: mu.make_vectors(
            [f"w{i}" for i in rows],
            truth[rows] @ rng.normal(size=(6, width)) + rng.normal(size=(len(rows), width)),
        )
        for name, (rows, width) in spans.items()
    }


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs chromium or google-chrome on PATH")
    with sync_playwright() as playwright:
        # Most readers' scrollbars take room, and Playwright would hide them.
        yield playwright.chromium.launch(executable_path=program, ignore_default_args=["--hide-scrollbars"])
