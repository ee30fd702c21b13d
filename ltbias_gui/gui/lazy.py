"""The seam that keeps the start short: these modules load when a name in them is first used.

The window shows its list before it needs any of them. Code that runs before then must import them
as modules (`from ltbias_gui.library.status import preview`), and use them only in functions.
"""

from __future__ import annotations

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec

DEFERRED = {
    "ltbias_gui.library.delivery": ("exporting",),
    "ltbias_gui.library.status": ("preview",),
    "ltbias_gui.gui": ("commands", "live", "trial"),
    "ltbias_gui.gui.dialogs": (
        *("conflict", "dropping", "export", "identify", "importing", "link", "mine", "move"),
        *("packs", "id_source", "settings", "start", "tidy"),
    ),
    "ltbias_gui.gui.panels": ("problems",),
    "ltbias_gui.gui.panels.server": ("panel",),
}


def defer() -> None:
    for package, names in DEFERRED.items():
        for name in names:
            spec = None if f"{package}.{name}" in sys.modules else find_spec(f".{name}", package)
            if spec and spec.loader:
                spec.loader = LazyLoader(spec.loader)
                module = sys.modules[spec.name] = module_from_spec(spec)
                setattr(sys.modules[package], name, module)
                spec.loader.exec_module(module)
