import pytest
from check_machine import obstacle


@pytest.mark.parametrize(
    ("machine", "advice"),
    [
        (((3, 12), "Darwin", "x86_64", "14.5"), "Intel Mac"),
        (((3, 9), "Darwin", "x86_64", "14.5"), "Intel Mac"),  # a newer Python would not help
        (((3, 12), "Darwin", "arm64", "11.7.10"), "macOS 12.3"),
        (((3, 12), "Linux", "x86_64", "2.17"), "glibc"),
        (((3, 12), "Linux", "x86_64", ""), "glibc"),
        (((3, 10), "Linux", "x86_64", "2.35"), "PYTHON="),
        (((3, 14), "Darwin", "arm64", "26.0"), "PYTHON="),
    ],
)
def test_a_machine_that_pip_would_fail_on_is_told_what_to_do(machine, advice):
    assert advice in obstacle(*machine)


def test_other_machines_pass():
    assert obstacle((3, 11), "Darwin", "arm64", "13.0") == ""
    assert obstacle((3, 13), "Linux", "aarch64", "2.28") == ""
    assert obstacle((3, 12), "Windows", "AMD64", "") == ""
