"""The licences of everything in a stand-alone build, found from the files that went into it."""

from __future__ import annotations

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
COMMON_LICENCES = Path("/usr/share/common-licenses")
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
# For wheels that name their licence but don't carry it. The LGPL builds on the GPL.
_STANDARD_TEXTS = {"LGPL-3.0": ("LGPL-3.0", "GPL-3.0"), "Apache": ("Apache-2.0",)}
_QT = """\
This program uses Qt and Qt for Python (PySide6), copyright The Qt Company Ltd. and other
contributors, unchanged and under the GNU Lesser General Public License, version 3. They are
separate shared libraries in the PySide6 and shiboken6 folders, and you may replace them with
your own builds. Their source is at https://download.qt.io/official_releases/ and the
third-party code inside Qt is listed at https://doc.qt.io/qt-6/licenses-used-in-qt.html"""

Section = tuple[str, str]


def gather(sources: Iterable[str]) -> str:
    files = {Path(source).resolve() for source in sources}
    sections = [*_project(), ("Qt", _QT), _python()]
    for package in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        own = {Path(str(file.locate())).resolve() for file in package.files or ()}
        if own & files and package.name != "ltbias":
            sections.append((f"{package.name} {package.version}", package_terms(package)))
        files -= own
    sections += _system_libraries(files)
    sections += [(path.stem, _read(path)) for path in sorted((HERE / "licences").iterdir())]
    rule = "=" * 79
    return "".join(f"{rule}\n{title}\n{rule}\n\n{text.strip()}\n\n" for title, text in sections)


def package_terms(package: metadata.Distribution) -> str:
    """Stops the build rather than ship a package without its terms."""
    fields = package.metadata
    texts = [
        _read(Path(str(file.locate())))
        for file in package.files or ()
        if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search("/".join(file.parts[1:]))
    ]
    if package.name == "wordfreq":  # its data has terms of its own, given only in its description
        texts.append(re.split(r"(?m)^## License$", package.read_text("METADATA") or "")[1])
    if texts:
        return "\n\n".join(texts)
    classifiers = [each for each in fields.get_all("Classifier", []) if each.startswith("License")]
    stated = fields.get("License-Expression") or fields.get("License") or " ".join(classifiers)
    for mark, names in _STANDARD_TEXTS.items():
        if mark in stated:
            authors = fields.get("Author") or fields.get("Author-email") or "its authors"
            return f"By {authors}.\n{stated}\nSee {' and '.join(names)} at the end of this file."
    sys.exit(f"{package.name} carries no licence text. Add one for “{stated}” to notices.py.")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _project() -> Iterator[Section]:
    yield "ltbias", f"{_read(ROOT / 'LICENSE')}\n{_read(ROOT / 'NOTICE')}"
    for path in sorted((ROOT / "ltbias_gui/data").rglob("*.txt")):
        if _LICENCE_FILE.search(name := path.relative_to(ROOT).as_posix()):
            yield name, _read(path)


def _python() -> Section:
    for folder in sysconfig.get_path("stdlib"), sys.base_prefix:
        if (path := Path(folder, "LICENSE.txt")).exists():
            return f"Python {platform.python_version()}", _read(path)
    sys.exit(f"Python's LICENSE.txt is missing from {sys.base_prefix}.")


def _system_libraries(files: set[Path]) -> Iterator[Section]:
    """On Linux, PyInstaller also takes libraries from the system that builds the app."""
    libraries = sorted(
        path.name
        for path in files
        if ".so" in path.suffixes
        and path.is_relative_to("/usr/lib")
        and path.name.startswith("lib")
    )
    if not libraries:
        return
    yield "System libraries", "\n".join(libraries)
    if not shutil.which("dpkg-query"):
        print("NOTICES.txt names the system libraries, but lacks their terms.", file=sys.stderr)
        return
    search = ["dpkg-query", "--search", *(f"*/{name}" for name in libraries)]
    owners = subprocess.run(search, stdout=subprocess.PIPE, encoding="utf-8").stdout
    cited = set()
    for package in sorted(set(re.findall(r"(?m)^([\w.+-]+):", owners))):
        text = _read(Path("/usr/share/doc", package, "copyright"))
        cited.update(re.findall(r"common-licenses/([\w.-]*\w)", text))
        yield package, text
    for path in sorted(COMMON_LICENCES.iterdir()):
        if path.name in cited:
            yield str(path), _read(path)
