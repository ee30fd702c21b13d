"""add-to-menu.sh, as it lies in a stand-alone build."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    return tmp_path / "share/applications/ltbias.desktop"


def add_to_menu(folder, *arguments, program="ltbias"):
    folder.mkdir(exist_ok=True)
    (folder / program).touch(mode=0o755)
    for name in "add-to-menu.sh", "ltbias.desktop":
        shutil.copy(PACKAGING / name, folder)
    return subprocess.run([folder / "add-to-menu.sh", *arguments], capture_output=True, text=True)


def test_the_entry_points_at_the_folder_and_can_be_removed(tmp_path, entry):
    app = tmp_path / "Zoë's apps & games"
    assert add_to_menu(app).returncode == 0
    lines = entry.read_text(encoding="utf-8").splitlines()
    own = [line for line in lines if line.startswith(("Exec=", "Icon="))]
    assert own == [f'Exec="{app}/ltbias"', f"Icon={app}/ltbias.png"]
    assert add_to_menu(app, "--remove").returncode == 0
    assert not entry.exists()


@pytest.mark.skipif(not shutil.which("desktop-file-validate"), reason="needs desktop-file-utils")
def test_the_entry_is_valid(tmp_path, entry):
    add_to_menu(tmp_path / "my apps")
    assert subprocess.check_output(["desktop-file-validate", os.fspath(entry)]) == b""


@pytest.mark.parametrize("name", ["100%", "$HOME", 'a "b"', "a\\b", "two\nlines"])
def test_a_folder_that_a_menu_would_misread_is_refused(tmp_path, entry, name):
    done = add_to_menu(tmp_path / name)
    assert (done.returncode, entry.exists()) == (1, False)
    assert "Move the folder" in done.stderr


def test_it_needs_the_program_beside_it(tmp_path, entry):
    done = add_to_menu(tmp_path / "app", program="other")
    assert (done.returncode, entry.exists()) == (1, False)
    assert "no ltbias program" in done.stderr
