"""Logit bias profiles for roleplay frontends. The public Python names are in `ltbias_gui.api`."""

__version__ = "1.2.0"

WORKER_FLAG = "--worker"
"""Starts ltbias as the process in which the window has slow work done."""
