"""`ltbias` with no arguments opens the window; with any, it is the command line."""

from __future__ import annotations

import gc
import sys


def main() -> int:
    if sys.argv[1:] == ["--worker"]:  # how a stand-alone build starts its own worker
        from ltbias_gui.library.worker import serve

        serve()
        return 0
    if sys.argv[1:]:
        from ltbias_gui.cli.main import run

        gc.set_threshold(50_000)  # a plan makes many small objects, and hardly any cycles
        return run(sys.argv[1:])
    gc.disable()  # all that loads now stays; `run_window` turns it on again
    try:
        from ltbias_gui.gui.app import run_window
    except ImportError as error:
        print(
            f"ltbias can't open its window: {error}\n"
            "A system library that Qt needs is probably missing; start.sh installs or names them.",
            file=sys.stderr,
        )
        return 1
    return run_window()


if __name__ == "__main__":
    sys.exit(main())
