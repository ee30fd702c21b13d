"""The test command."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from ltbias_gui import servers
from ltbias_gui.cli.arguments import (
    PLANNING,
    READING,
    SERVER,
    SERVER_MODEL,
    SOURCE,
    Command,
    count,
    option,
    repeated,
    switch,
)
from ltbias_gui.cli.common import answer, open_workspace, say, source_profile
from ltbias_gui.library import models, server_test
from ltbias_gui.library.editing import for_model
from ltbias_gui.servers.dial import probabilities
from ltbias_gui.text.words import visible

_VERDICTS = {True: "yes", False: "NO", None: "?"}


def test(args: Namespace) -> int:
    workspace = open_workspace()
    profile = source_profile(workspace, args, args.source)
    address = server_test.Address(args.server, model=args.server_model, as_profiled=bool(args.to))
    if servers.may_cost_money(args.server):
        say(f"This takes up to about {_tokens(args):,} tokens, which this server may charge for.")
    if not profile.model and not profile.tokenizer:
        found = models.from_server(workspace, args.server, model=args.server_model)
        profile = for_model(profile, found.name, found)
        say(f"No model was named, so the server's own is used. {found.reason}")
    result = server_test.diagnose(workspace, profile, address)
    names = (
        "reachable",
        "tokenizer_matches",
        "bias_applied",
        "long_list_applied",
        "string_bans_applied",
    )
    data: dict[str, Any] = {name: getattr(result, name) for name in names} | asdict(result)
    lines = [
        f"{_VERDICTS[c.passed]:<4}{c.title}. {c.verdict} {c.advice}".strip() for c in result.checks
    ]
    if args.compare and result.reachable:
        comparison = server_test.compare(workspace, profile, address, args.prompt, args.rounds)
        data["comparison"] = asdict(comparison)
        lines.append(comparison.verdict)
    if args.dial and result.reachable:
        distribution = server_test.dial(workspace, profile, address, args.dial).distribution
        chances = zip(distribution.tokens, probabilities(distribution, (), 0, 1), strict=True)
        data["next_tokens"] = [
            {"text": t.text, "id": t.token, "probability": p} for t, p in chances
        ]
        lines += (f"{t['probability']:7.1%}  {visible(t['text'])}" for t in data["next_tokens"])
    answer(args, data, lines)
    return result.failed


def _tokens(args: Namespace) -> int:
    total = servers.estimate_tokens("diagnose")
    if args.compare:
        prompts = args.prompt or servers.PROMPTS
        total += servers.estimate_tokens("compare", prompts=prompts, rounds=args.rounds)
    return total + (servers.estimate_tokens("dial", text=args.dial) if args.dial else 0)


COMMANDS = (
    Command(
        "test",
        test,
        "check that your server applies the bias",
        (
            SOURCE,
            SERVER,
            SERVER_MODEL,
            switch("--compare", "also write replies with and without the profile"),
            repeated("--prompt", "PROMPT", "for --compare, in place of the built-in ones"),
            option("--rounds", "for --compare: times through the prompts", type=count, default=1),
            option("--dial", "also show the next token's odds after TEXT", metavar="TEXT"),
            *READING,
            *PLANNING,
        ),
    ),
)
