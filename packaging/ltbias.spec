# The PyInstaller recipe. build.py runs it in an environment that holds only what ltbias needs.

import runpy
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from ltbias_gui import __version__

HERE = Path(SPECPATH)
# These would bring in GTK, Qt's PDF and QML engines, and drivers for embedded screens.
UNUSED_PLUGINS = ("gtk3", "qpdf", "eglfs", "linuxfb", "vnc", "minimalegl", "vkkhr", "/generic/")

WITH_DATA = ("ltbias_gui", "chardet", "simplemma", "wordfreq")

analysis = Analysis(
    [str(HERE / "frozen.py")],
    # chardet is compiled, so its imports can't be seen; keyring finds its backends by name.
    hiddenimports=[
        module
        for package in ("chardet", "keyring.backends", "ltbias_gui.cli")
        for module in collect_submodules(package)
    ],
    datas=[file for name in WITH_DATA for file in collect_data_files(name)] + copy_metadata("keyring"),
    # readline is under the GPL, and the rest is reached only by other packages' optional imports.
    excludes=["readline", "tkinter", "setuptools", "pkg_resources", "pip", "PySide6.QtNetwork"],
)


def used(binaries):
    """Without the unused Qt plugins, and the libraries that only they need."""

    def needs(entries):
        return {Path(name).name for _, source, _ in entries for name, _ in get_imports(source)}

    unused = [
        entry
        for entry in binaries
        if "/plugins/" in (name := Path(entry[0]).as_posix())
        and any(part in name for part in UNUSED_PLUGINS)
    ]
    if sys.platform == "linux":  # where get_imports follows a library's own needs too
        theirs = needs(unused)
        rest = [e for e in binaries if e not in unused and Path(e[0]).name not in theirs]
        theirs -= needs(rest)
        unused += [entry for entry in binaries if Path(entry[0]).name in theirs]
    return [entry for entry in binaries if entry not in unused]


binaries = used(analysis.binaries)
dropped = {Path(entry[0]).name for entry in analysis.binaries if entry not in binaries}
datas = [
    (name, source, kind)
    for name, source, kind in analysis.datas
    if not (kind == "SYMLINK" and name in dropped) and not name.endswith(".qm")
]

notices = Path(workpath) / "NOTICES.txt"
sources = [source for _, source, _ in (*analysis.pure, *binaries, *datas) if source]
gather = runpy.run_path(str(HERE / "notices.py"))["gather"]
notices.write_text(gather(sources), encoding="utf-8")
datas.append((notices.name, str(notices), "DATA"))

modules = PYZ(analysis.pure)
icon = {"win32": str(HERE / "icon.ico"), "darwin": str(HERE / "icon.icns")}.get(sys.platform)


def program(name, console):
    return EXE(
        modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon
    )


# A Windows program either has a console or can't print, so the command line gets its own.
programs = [program("ltbias", console=sys.platform == "linux")]
if sys.platform == "win32":
    programs.append(program("ltbias-cli", console=True))
folder = COLLECT(*programs, binaries, datas, name="ltbias")

if sys.platform == "darwin":
    BUNDLE(folder, name="ltbias.app", icon=icon, bundle_identifier="app.ltbias", version=__version__)
