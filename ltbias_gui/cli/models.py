"""The identify command."""

from __future__ import annotations

import re
from argparse import Namespace
from contextlib import suppress
from typing import Any

from ltbias_gui.cli.arguments import SERVER_MODEL, Command, option, switch
from ltbias_gui.cli.common import answer, open_workspace, tokenizer_key
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import existing_path
from ltbias_gui.formats.read.reader import read_file
from ltbias_gui.library.models import lookup, models
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import Profile
from ltbias_gui.text.words import visible
from ltbias_gui.vocab import Guess, Identity

_SERVER = re.compile(
    r"https?://(?!(www\.)?(huggingface\.co|hf\.co|ollama\.com)/)|(localhost|[\d.]+|\[[\da-f:]+\]):\d+(/|$)"
)


def identify(args: Namespace) -> None:
    workspace = open_workspace()
    if args.teach:
        workspace.library.teach(args.what, tokenizer_key(workspace, args.teach))
    guesses: list[Guess] = []
    if args.download:
        found = lookup.look_up(workspace, args.what)
    elif _SERVER.match(args.what):
        found = models.from_server(workspace, args.what, model=args.server_model)
    else:
        try:
            found = models.from_name_or_path(workspace, args.what)[1]
        except LtbiasError:
            if not (guesses := _id_list_guesses(workspace, args.what)):
                raise
            found = Identity(reason="This is a list of token ids. They read best as:")
    if args.teach or args.download or existing_path(args.what):
        workspace.library.on_change()  # a profile may have a tokenizer now
    data: dict[str, Any] = {
        "family": found.family,
        "vocabulary": found.vocabulary,
        "confidence": found.confidence,
        "reason": found.reason,
        "name": found.name,
        "verified": found.verified,
        "warning": found.warning,
        "takes_bias": found.takes_bias,
        "assumed": found.assumed,
    }
    title = workspace.library.vocabularies.label(found.vocabulary or "unknown")
    sureness = "assumed" if found.assumed else found.confidence
    lines = [f"{found.family or title} ({sureness})", found.reason, found.warning]
    is_missing = not workspace.library.vocabularies.available(found.vocabulary or "")
    if is_missing and found.takes_bias and not (guesses or args.download):
        lines.append("Add --download to the model's name to get its tokenizer online.")
    if guesses:
        data["guesses"] = [{"family": guess.key, "sample": guess.sample} for guess in guesses]
        lines += (f"  {g.key}: {' '.join(map(visible, g.sample))}" for g in guesses[:5])
    if args.search is not None:
        tokens = models.find_tokens(
            workspace, found.vocabulary or args.what, args.search, args.pattern
        )
        data["tokens"] = [{"id": t, "text": tokens.piece(row)} for row, t in enumerate(tokens.ids)]
        lines += (f"{token['id']:>7}  {visible(token['text'])}" for token in data["tokens"])
    answer(args, data, filter(None, lines))


def _id_list_guesses(workspace: Workspace, what: str) -> list[Guess]:
    with suppress(LtbiasError):
        if path := existing_path(what):
            entries = read_file(path).entries
            return models.guess_id_source(workspace, Profile("ids", entries=entries))
    return []


COMMANDS = (
    Command(
        "identify",
        identify,
        "tell a model's tokenizer",
        (
            option("what", metavar="NAME|FILE|URL"),
            switch("--download", "look the name up online, and fetch its tokenizer"),
            option("--teach", "remember that this name has this tokenizer", metavar="T"),
            option("--search", "list its tokens by text, id or id range", metavar="QUERY"),
            switch("--pattern", "the query is a regular expression"),
            SERVER_MODEL,
        ),
    ),
)
