import pytest

from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace


@pytest.fixture
def workspace(home):
    return Workspace(Library(home))
