"""Checking what a notebook's text says about a result, without stopping a student's experiment."""

import os


def expect(condition: object, claim: str) -> None:
    """Do nothing if `condition` holds. Otherwise print a note, or raise if METAEMBED_STRICT=1."""
    if condition:
        return
    if os.environ.get("METAEMBED_STRICT") == "1":
        raise AssertionError(f"The text says: {claim}")
    print(
        f"Note: the text says that {claim.rstrip('.')}. In this run that is not so.\n"
        "If you changed a setting, nothing is broken: you have found a case where it differs."
    )
