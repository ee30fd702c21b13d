"""Our files in a SillyTavern user's folder. Nothing else there is ever written."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import msgspec

from ltbias_gui.errors import LtbiasError, cause
from ltbias_gui.files import read_bytes, write_atomic
from ltbias_gui.link.data import FORMAT, LinkFile

SCRIPTS = Path(__file__).with_name("extension")
EXTENSION = Path("extensions", "ltbias-link")
DATA_FILE = Path("user", "files", "ltbias-link.json")


def missing_folders(user: Path) -> list[str]:
    """Those that installing will make, so that `remove` can take just these away again."""
    needed = (EXTENSION.parent, DATA_FILE.parent, DATA_FILE.parent.parent)
    return [folder.as_posix() for folder in needed if not (user / folder).exists()]


def is_installed(user: Path) -> bool:
    return (user / EXTENSION / "manifest.json").is_file()


def read(user: Path) -> LinkFile | None:
    """None if it is missing, damaged or of another format."""
    with suppress(LtbiasError, ValueError):
        stored = msgspec.json.decode(read_bytes(user / DATA_FILE), type=LinkFile)
        return stored if stored.format == FORMAT else None
    return None


def write(user: Path, link: LinkFile) -> None:
    """The data file and the script of this version, each only if it differs."""
    files = {DATA_FILE: msgspec.json.encode(link)}
    files |= {EXTENSION / script.name: read_bytes(script) for script in sorted(SCRIPTS.iterdir())}
    for name, content in files.items():
        if not (user / name).is_file() or read_bytes(user / name) != content:
            write_atomic(user / name, content)


def remove(user: Path, made_folders: list[str]) -> None:
    try:
        scripts = (user / EXTENSION / script.name for script in SCRIPTS.iterdir())
        for path in (*scripts, *(user / DATA_FILE.parent).glob("ltbias-*.json")):
            path.unlink(missing_ok=True)
    except OSError as error:
        raise LtbiasError(f"Can't remove {error.filename}: {cause(error)}.") from error
    for folder in (EXTENSION, *map(Path, made_folders)):
        with suppress(OSError):  # it stays if something else has been put there
            (user / folder).rmdir()
