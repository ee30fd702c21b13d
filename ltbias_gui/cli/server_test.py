"""The test command."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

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
from ltbias_gui.cli.common import (
    PLAIN_IDS,
    answer,
    find_source,
    open_workspace,
    say,
    source_profile,
)
from ltbias_gui.library.models import models, server_test
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.servers import cost
from ltbias_gui.servers.checks import Question
from ltbias_gui.servers.comparison import Comparison
from ltbias_gui.servers.dial import probabilities
from ltbias_gui.servers.prompts import PROMPTS
from ltbias_gui.text.words import visible

_VERDICTS = {True: "yes", False: "NO", None: "?"}
_JSON_KEYS = {
    "reachable": Question.REACHABLE,
    "tokenizer_matches": Question.TOKENIZER,
    "bias_applied": Question.BIAS,
    "long_list_applied": Question.LONG_LIST,
    "string_bans_applied": Question.STRING_BANS,
}


def test(args: Namespace) -> int:
    workspace = open_workspace()
    profile = source_profile(workspace, args, args.source)
    endpoint = server_test.Endpoint(args.server, model=args.server_model)
    if cost.may_cost_money(args.server):
        say(f"This takes up to about {_tokens(args):,} tokens, which this server may charge for.")
    if not profile.model and not profile.tokenizer:
        found = models.from_server(workspace, args.server, model=args.server_model)
        profile = for_model(profile, found.name, found)
        say(f"No model was named, so the server's own is used. {found.reason}")
    is_file = isinstance(find_source(workspace, args.source), Path)
    if is_file and profile.destination == PLAIN_IDS and not args.to:
        profile = server_test.for_server(profile, endpoint)
    result = server_test.diagnose(workspace, profile, endpoint).diagnosis
    data: dict[str, Any] = {name: result.passed(each) for name, each in _JSON_KEYS.items()}
    data |= asdict(result)
    lines = [
        f"{_VERDICTS[c.passed]:<4}{c.title}. {c.verdict} {c.advice}".strip() for c in result.checks
    ]
    try:
        if args.compare and data["reachable"]:
            prompts = args.prompt or PROMPTS
            for part in server_test.compare(workspace, profile, endpoint, prompts, args.rounds):
                if isinstance(part, Comparison):
                    data["comparison"] = asdict(part)
                    lines.append(part.verdict)
        if args.dial and data["reachable"]:
            distribution = server_test.dial(workspace, profile, endpoint, args.dial).distribution
            chances = zip(distribution.tokens, probabilities(distribution, (), 0, 1), strict=True)
            data["next_tokens"] = [
                {"text": t.text, "id": t.token, "probability": p} for t, p in chances
            ]
            lines += (f"{t['probability']:7.1%}  {visible(t['text'])}" for t in data["next_tokens"])
    finally:  # what is finished may have been paid for
        answer(args, data, lines)
    return int(result.failed)


def _tokens(args: Namespace) -> int:
    total = cost.diagnosis_tokens()
    if args.compare:
        total += cost.comparison_tokens(args.prompt or PROMPTS, args.rounds)
    if args.dial:
        total += cost.dial_tokens(args.dial)
    return total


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
