import json

import pytest

from ltbias_gui.vocab import Vocabularies


@pytest.fixture
def vocabularies(home):
    return Vocabularies(home)


@pytest.fixture
def add(vocabularies, tmp_path):
    """Add a file with this content. Its name gives nothing away."""

    def add(content, name="picked"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return vocabularies.add_file(path)

    return add


@pytest.fixture(scope="session")
def vectors(shared):
    return json.loads((shared / "vocab" / "vectors.json").read_bytes())
