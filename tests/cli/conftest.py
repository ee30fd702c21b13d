import json

import pytest

from ltbias_gui.cli.main import run
from ltbias_gui.files import Home

SMIRK = 86124  # in Llama 3


@pytest.fixture(autouse=True)
def in_home(home, monkeypatch, tmp_path):
    monkeypatch.setattr(Home, "default", lambda: home)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.txt").write_text("smirk\ntapestry\nbarely above a whisper\n")


@pytest.fixture
def cli(capsysbinary):
    """Returns what was printed, as JSON if it is that; `cli.said` has standard error."""

    def call(line, *more, status=0):
        try:
            ended = run([*line.split(), *map(str, more)])
        except SystemExit as stop:
            ended = stop.code
        out, call.said = (stream.decode() for stream in capsysbinary.readouterr())
        assert ended == status, call.said
        return json.loads(out) if out.startswith(("{", "[")) else out

    return call
