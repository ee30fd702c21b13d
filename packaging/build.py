"""Build the stand-alone app for this system: `python packaging/build.py`.

It needs only Python 3.11 or newer. The app and an archive of it end up in dist/.
"""

from __future__ import annotations

import platform
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK = ROOT / "build"
DIST = ROOT / "dist"
PYINSTALLER = "pyinstaller>=6.10,<7"


def run(*command: str | Path) -> None:
    if subprocess.call(command, cwd=WORK):
        sys.exit("The build failed; the lines above say why.")


def freeze() -> None:
    """In a new environment, since PyInstaller bundles any optional import that it can find."""
    environment = WORK / "environment"
    venv.create(environment, clear=True, with_pip=True, symlinks=sys.platform != "win32")
    python = environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    pip = "pip", "install", "-q", "--disable-pip-version-check", "-c", HERE / "constraints.txt"
    run(python, "-m", *pip, ROOT, PYINSTALLER)
    options = "--noconfirm", "--clean", "--log-level=WARN", "--distpath", DIST, "--workpath", WORK
    run(python, "-m", "PyInstaller", *options, HERE / "ltbias.spec")


def finish() -> str:
    """Put what the user looks for beside the program, and pack it all."""
    version = runpy.run_path(str(ROOT / "ltbias_gui/__init__.py"))["__version__"]
    system = platform.system().lower().replace("darwin", "macos")
    archive = f"{DIST}/ltbias-{version}-{system}-{platform.machine().lower()}"
    if sys.platform == "darwin":  # the bundle is signed as it is, and only ditto keeps its links
        run("ditto", "-c", "-k", "--keepParent", DIST / "ltbias.app", f"{archive}.zip")
        return f"{archive}.zip"
    app = DIST / "ltbias"
    shutil.move(app / "_internal/NOTICES.txt", app)
    if sys.platform == "linux":
        shutil.copy(ROOT / "ltbias_gui/data/icon.png", app / "ltbias.png")
        for name in "ltbias.desktop", "add-to-menu.sh":
            shutil.copy(HERE / name, app)
    return shutil.make_archive(
        archive, "gztar" if sys.platform == "linux" else "zip", DIST, app.name
    )


if __name__ == "__main__":
    freeze()
    print(f"Built {finish()}")
