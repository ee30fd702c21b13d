import pytest

from ltbias_gui.formats.read.reader import read_text
from ltbias_gui.formats.read.reading import Choices

UNSET = -7
"""The bias that the tests give to rows without one, unlike any that a test's text holds."""


@pytest.fixture
def rows():
    """What a text reads as: a bare text for a row without a value, else (text, bias)."""

    def read(text, **options):
        entries = read_text(text, choices=Choices(bias=UNSET, **options)).entries
        return [
            entry.text if entry.bias == UNSET else (entry.text, entry.bias) for entry in entries
        ]

    return read
