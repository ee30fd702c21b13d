"""Talking to the user's own server. `docs/server-test.md` explains the checks.

Names load on first use, so that importing this package costs the window nothing at start.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ltbias_gui.servers.checks import Check as Check
    from ltbias_gui.servers.checks import Diagnosis as Diagnosis
    from ltbias_gui.servers.comparison import Comparison as Comparison
    from ltbias_gui.servers.comparison import compare as compare
    from ltbias_gui.servers.cost import estimate_tokens as estimate_tokens
    from ltbias_gui.servers.cost import may_cost_money as may_cost_money
    from ltbias_gui.servers.diagnosis import diagnose as diagnose
    from ltbias_gui.servers.dial import Distribution as Distribution
    from ltbias_gui.servers.dial import NextToken as NextToken
    from ltbias_gui.servers.logprobs import next_tokens as next_tokens
    from ltbias_gui.servers.prompts import PROMPTS as PROMPTS
    from ltbias_gui.servers.server import Server as Server
    from ltbias_gui.servers.server import connect as connect

_MODULE_OF = {
    "Check": "checks",
    "Comparison": "comparison",
    "Diagnosis": "checks",
    "Distribution": "dial",
    "NextToken": "dial",
    "PROMPTS": "prompts",
    "Server": "server",
    "compare": "comparison",
    "connect": "server",
    "diagnose": "diagnosis",
    "estimate_tokens": "cost",
    "may_cost_money": "cost",
    "next_tokens": "logprobs",
}

if not TYPE_CHECKING:  # or the type checker would accept any name

    def __getattr__(name):
        if name in ("dial", "keys"):
            return import_module(f"{__name__}.{name}")
        if name in _MODULE_OF:
            return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
