import pytest

from ltbias_gui.library.bench import Bench
from ltbias_gui.library.library import Library


@pytest.fixture
def bench(home):
    return Bench(Library(home))
