"""What start.sh, Start.bat, test.sh and Test.bat do once they have found a Python.

    bootstrap.py start [ARGUMENTS]   open the window, or run a command
    bootstrap.py test [ARGUMENTS]    run pytest
    bootstrap.py fits                succeed if ltbias can be installed with this Python

It uses only the standard library, never touches the network once everything is installed, and
prints to standard error, so that `./start.sh export ... > file` holds just the export.
"""

from __future__ import annotations

import ctypes
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "packaging/constraints.txt"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# The pins have wheels for these, as check_pins.py proves.
VERSIONS = ("3.15", "3.14", "3.13", "3.12", "3.11")
INTEL_MAC_VERSIONS = VERSIONS[1:]

# What Qt's wheel expects from a Linux system, and the Debian package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


class SetupError(Exception):
    """Its text says what went wrong and what to do."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    except OSError:
        return False
    return done.returncode == 0


def missing_for_qt() -> dict[str, str]:
    missing = {}
    for library, package in QT_LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing[library] = package
    folders = (Path(folder).expanduser() for folder in FONT_FOLDERS)
    if not any(any(folder.rglob("*.[ot]t[fc]")) for folder in folders):
        missing["a font such as DejaVu Sans"] = "fonts-dejavu-core"
    return missing


def install_system_packages(missing: dict[str, str]) -> bool:
    """Install on Debian and Ubuntu, with the user's consent. Elsewhere, say what is needed."""
    say(f"ltbias needs these from your system: {', '.join(missing)}.")
    if not (shutil.which("apt-get") and shutil.which("dpkg")):
        say("Install them with your system's package manager.")
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    packages = list(missing.values())
    if sudo:
        say(f"This installs them: sudo apt-get install {' '.join(packages)}")
        if not sys.stdin.isatty():
            return False
        say("Run it now? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            return False
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    succeeds(*apt, "update")  # one broken source fails this, but not the install
    return succeeds(*apt, "install", "-y", "--no-install-recommends", *packages)


def prepare_qt() -> None:
    """Go on even if something is missing: a Wayland desktop, for one, needs no X11 libraries."""
    stamp = VENV / ".ltbias-qt"
    if sys.platform == "linux" and not stamp.exists():
        missing = missing_for_qt()
        if not missing or install_system_packages(missing):
            stamp.touch()


def objection() -> str:
    """Why the packages can't be installed for the Python that is running, if they can't."""
    is_intel_mac = sys.platform == "darwin" and platform.machine() == "x86_64"
    versions = INTEL_MAC_VERSIONS if is_intel_mac else VERSIONS
    version = "{}.{}".format(*sys.version_info)
    if version not in versions:
        what, wanted = f"Python {version}", f"Python {versions[0]}"
    elif sysconfig.get_platform() in ("win-arm64", "win32"):
        what, wanted = "the ARM64 or 32-bit Python on Windows", "the x64 Python"
    elif sysconfig.get_config_var("Py_GIL_DISABLED"):
        what, wanted = "the free-threaded Python", "the ordinary Python"
    else:
        return ""
    return (
        f"Some packages that ltbias needs are not made for {what}. Install {wanted} from "
        "https://www.python.org/downloads/ and start again. You can keep the one that you have."
    )


def fitting_python() -> list[str]:
    if not objection():
        return [sys.executable]
    for version in VERSIONS:
        command = ["py", f"-{version}-64"] if os.name == "nt" else [f"python{version}"]
        if succeeds(*command, __file__, "fits", quiet=True):
            return command
    raise SetupError(objection())


def make_environment() -> None:
    if not succeeds(PYTHON, __file__, "fits", quiet=True) and not succeeds(
        *fitting_python(), "-m", "venv", "--clear", "--without-pip", VENV
    ):
        raise SetupError(f"Can't make {VENV}. Is this folder yours to write to?")
    if succeeds(PYTHON, "-m", "pip", "--version", quiet=True):
        return
    # Debian and Ubuntu ship the part of Python that installs pip as a package of its own.
    if sys.platform == "linux" and not succeeds(PYTHON, "-c", "import ensurepip", quiet=True):
        package = f"python3.{sys.version_info.minor}-venv"
        install_system_packages({"Python's venv and ensurepip modules": package})
    if not succeeds(PYTHON, "-m", "ensurepip", quiet=True):
        raise SetupError("This Python can't install pip. Add what it lacks, and start again.")


def install(for_tests: bool) -> None:
    """The stamp is written last, so an install that broke off is simply done again."""
    stamp = VENV / ".ltbias-installed"
    # The install points at this folder, so moving the folder calls for a new one.
    wanted = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + os.fsencode(ROOT)
    state = f"{zlib.crc32(wanted):08x}"
    enough = {f"{state} test"} if for_tests else {state, f"{state} test"}
    inside = Path(sys.prefix).resolve() == VENV.resolve()
    current = stamp.exists() and stamp.read_text(encoding="ascii", errors="replace") in enough
    if current and (inside or succeeds(PYTHON, "-c", "", quiet=True)):
        return
    stamp.unlink(missing_ok=True)
    make_environment()
    say(f"Installing what ltbias needs into {VENV}. This can take a few minutes.")
    target = f"{ROOT}[test]" if for_tests else ROOT
    options = "--disable-pip-version-check", "--only-binary=:all:", "--constraint", CONSTRAINTS
    if not succeeds(PYTHON, "-m", "pip", "install", *options, "-e", target):
        raise SetupError(
            "The install failed; the lines above say why. Check your internet connection and "
            "free disk space, and start again. If a package has no matching distribution, this "
            "system is older than those that docs/install.md names."
        )
    succeeds(PYTHON, "-m", "compileall", ROOT / "ltbias_gui", quiet=True)  # a quicker first start
    stamp.write_text(f"{state} test" if for_tests else state, encoding="ascii")


def main(action: str, *arguments: str) -> int:
    if action == "fits":
        return 1 if objection() else 0
    testing = action == "test"
    try:
        install(testing)
        if testing or not arguments:
            prepare_qt()
    except SetupError as error:
        say(str(error))
        return 1
    except OSError as error:
        say(f"Can't set ltbias up in {ROOT}: {error}. Is this folder yours to write to?")
        return 1
    if testing:
        os.chdir(ROOT)
        arguments = ("--numprocesses=auto", *arguments)  # a later -n0 overrules it
    # -P keeps a stray csv.py in the caller's folder from standing in for the real module.
    command = [str(PYTHON), "-P", "-m", "pytest" if testing else "ltbias_gui", *arguments]
    if os.name != "nt":  # on Windows, exec would return to the prompt at once
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
