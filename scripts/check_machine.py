"""Say what to do on a machine where pip cannot install the course, before pip tries.

Any Python 3 can run this file, since its job includes turning old ones away.
"""

import platform
import sys

COLAB = "Use Colab instead: see docs/teaching.md."


def obstacle(python: tuple, system: str, processor: str, release: str) -> str:
    """What stands in the way, or "". `release` is macOS's version, or on Linux glibc's."""
    version = tuple(int(part) for part in release.split(".")[:2] if part.isdigit())
    if system == "Darwin" and processor == "x86_64":
        return (
            "This Python is for Intel Macs, for which pip has no recent torch or numba. "
            "On an Apple-silicon Mac, install an arm64 Python. On an Intel Mac: " + COLAB
        )
    if system == "Darwin" and version < (12, 3):
        return "The pinned packages need macOS 12.3 or later. " + COLAB
    if system == "Linux" and version < (2, 28):
        return "The pinned packages need a Linux with glibc 2.28 or later. " + COLAB
    if not (3, 11) <= python < (3, 14):
        return "Python 3.11 to 3.13 is needed. Name one, as in: make PYTHON=python3.12"
    return ""


if __name__ == "__main__":
    release = platform.mac_ver()[0] or platform.libc_ver()[1]
    sys.exit(obstacle(sys.version_info[:2], platform.system(), platform.machine(), release) or None)
