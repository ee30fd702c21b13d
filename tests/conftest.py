import os
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ltbias_gui.files import Home

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # offscreen Qt finds no fonts there, and its warning would fail every test
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "vocab").is_dir():
        pytest.skip("needs the reference material in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def warm_cache(tmp_path_factory):
    """One cache for the whole run, so that each vocabulary is indexed once.

    Set LTBIAS_TEST_CACHE to a folder to keep it between runs.
    """
    if kept := os.environ.get("LTBIAS_TEST_CACHE"):
        return Path(kept)
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def home(tmp_path, warm_cache, monkeypatch):
    """Keep every test away from the real user's data."""
    root = tmp_path / "home"
    monkeypatch.setenv("LTBIAS_HOME", str(root))
    return Home(root, warm_cache)


@pytest.fixture(autouse=True)
def no_hubs(monkeypatch):
    """A look-up that a test forgot to give a stand-in meets a closed port of our own."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("HF_ENDPOINT", "LTBIAS_OPENROUTER"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield
