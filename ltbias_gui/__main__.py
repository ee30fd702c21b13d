"""`ltbias` with no arguments opens the window; with any, it is the command line.

This is a seam: each way in is imported only when taken, so commands never load Qt.
"""

from __future__ import annotations

import atexit
import gc
import sys

from ltbias_gui import WORKER_FLAG, log
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import Home


def main() -> int:
    gc.set_threshold(50_000)  # or Python collects hundreds of times while word lists load
    if sys.argv[1:] == [WORKER_FLAG]:
        from ltbias_gui.library import worker  # noqa: PLC0415

        worker.serve()
        return 0
    home = Home.default()
    log.start(home)
    try:
        return _command(sys.argv[1:]) if sys.argv[1:] else _window()
    except LtbiasError as error:
        print(f"ltbias: {error}", file=sys.stderr)
        return 1
    except Exception as error:  # noqa: BLE001 (logged)
        log.fault("ltbias stopped", error)
        print(log.fault_message(home), file=sys.stderr)
        return 1


def _command(arguments: list[str]) -> int:
    from ltbias_gui.cli.main import run  # noqa: PLC0415

    gc.set_threshold(200_000)  # with no window to hold up, longer pauses do no harm
    atexit.register(gc.freeze)  # or Python takes its tables apart before it ends
    return run(arguments)


def _window() -> int:
    try:
        from ltbias_gui.gui.app import run_window  # noqa: PLC0415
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
