"""Commands that plan: tokenize, preview, check, try and audit."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from ltbias_gui.cli.arguments import (
    MODEL,
    PLANNING,
    READING,
    SOURCE,
    TOKENIZER,
    TYPING,
    Command,
    option,
)
from ltbias_gui.cli.common import (
    PLAIN_IDS,
    answer,
    open_workspace,
    say,
    source_profile,
    with_flags,
)
from ltbias_gui.library import preview
from ltbias_gui.library.editing import typed_entries
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.problem import Severity
from ltbias_gui.plan.views import EntryView, FormView
from ltbias_gui.profile import DEFAULT_BIAS, Mode, Profile, check_unicode
from ltbias_gui.text.languages import guess_language
from ltbias_gui.text.wording import rate_text
from ltbias_gui.text.words import visible

_MAX_TEXT_BYTES = 1_000_000


def _scratch(workspace: Workspace, args: Namespace, language: str = "en") -> Profile:
    if not args.model and not args.tokenizer:
        args.usage_error("the following arguments are required: --model")
    return with_flags(workspace, args, Profile("preview", destination=PLAIN_IDS, language=language))


def tokenize(args: Namespace) -> None:
    workspace = open_workspace()
    check_unicode(args.text)
    vocabulary = workspace.vocabulary(_scratch(workspace, args))
    tokens = [(token, vocabulary.piece(token)) for token in vocabulary.encode(args.text)]
    data = {"tokens": [{"id": token, "text": piece} for token, piece in tokens]}
    answer(args, data, (f"{token:>7}  {visible(piece)}" for token, piece in tokens))


def preview_words(args: Namespace) -> None:
    workspace = open_workspace()
    profile = _scratch(workspace, args, guess_language(args.texts))
    bias, mode = args.bias or DEFAULT_BIAS, Mode(args.mode)
    entries = [
        e for text in args.texts for e in typed_entries(text, bias, mode, inflect=args.inflect)
    ]
    plan = workspace.plan(profile.with_entries(entries))
    if args.model and (verdict := workspace.verdict(profile, plan)).fix:
        say(verdict.full_text)
    views = [Explainer(plan).entry(planned) for planned in plan.entries]
    data = [{"text": view.text, "forms": [_form_json(f) for f in view.forms]} for view in views]
    answer(args, {"entries": data}, (line for view in views for line in _entry_lines(view)))


def _form_json(form: FormView) -> dict[str, object]:
    return {
        "text": form.text,
        "ids": [chip.token for chip in form.chips],
        "pieces": [chip.piece for chip in form.chips],
        "route": form.route,
        "biased": [*dict.fromkeys(chip.token for chip in form.chips if chip.biased)],
        "string": form.string or None,
        "reason": form.reason or None,
        "rate": form.rate if form.rate is None else round(form.rate, 4),
        "collateral": [
            {"word": word, "rate": rate and round(rate, 4)} for word, rate in form.collateral
        ],
        "safe": form.safe,
    }


def _entry_lines(view: EntryView) -> Iterator[str]:
    yield view.text
    for form in view.forms:
        chips = " ".join(f"[{chip.shown} {chip.token}]" for chip in form.chips)
        because = f": {form.reason}. {form.advice}" if form.reason else ""
        yield f"  {chips or f'“{form.text}”'}  {form.route}{because}".rstrip()
        if words := ", ".join(hit.word for hit in form.collateral[:8]):
            if form.rate is None:
                yield f"      no word list; tokens spelt alike: {words}"
            else:
                verb = "would also hit" if form.reason else "also hits"
                yield f"      {verb} {words} ({rate_text(form.rate)} per 10,000 words)"
        if form.safe:
            yield f"      safe: {', '.join(form.safe)}"


def check(args: Namespace) -> int:
    workspace = open_workspace()
    problems = preview.overview(workspace, source_profile(workspace, args, args.source)).problems
    data = [{"code": p.code, "severity": p.severity, "message": p.message} for p in problems]
    lines = [f"{problem.severity}: {problem.message}" for problem in problems]
    answer(args, {"problems": data}, lines or ["No problems."])
    return any(problem.severity is Severity.ERROR for problem in problems)


def try_file(args: Namespace) -> None:
    from ltbias_gui.files import read_bytes
    from ltbias_gui.formats.read.text import decode_text

    workspace = open_workspace()
    workspace.shown = workspace.plan(source_profile(workspace, args, args.source))
    text = decode_text(read_bytes(args.file, _MAX_TEXT_BYTES), str(args.file))
    spans = preview.try_text(workspace, text)
    data = [span._asdict() | {"text": text[span.start : span.end]} for span in spans]
    answer(args, {"marks": data}, (f"{m['mark']}: “{m['text']}” ({m['why']})" for m in data))


def audit(args: Namespace) -> None:
    workspace = open_workspace()
    found = preview.audit(workspace, source_profile(workspace, args, args.source))
    rows = [
        {"text": row.text, "sillytavern": row.theirs._asdict(), "ltbias": row.ours._asdict()}
        for row in found.rows
    ]
    totals = {
        "sillytavern": {"ids": found.their_ids, "collateral": found.their_rate},
        "ltbias": {"ids": found.our_ids, "collateral": found.our_rate},
    }
    lines = [
        f"{row.text}\n  SillyTavern: {row.theirs.sends}  also: {row.theirs.collateral}"
        f"\n  ltbias:      {row.ours.sends}  also: {row.ours.collateral or 'none'}"
        for row in found.rows
    ]
    answer(args, {"entries": rows, **totals, "note": found.note}, [*lines, found.summary])


COMMANDS = (
    Command("tokenize", tokenize, "split text into tokens", (option("text"), MODEL, TOKENIZER)),
    Command(
        "preview",
        preview_words,
        "show the tokens and collateral of words",
        (option("texts", nargs="+", metavar="TEXT"), *TYPING, *PLANNING),
    ),
    Command("check", check, "list a profile's problems", (SOURCE, *READING, *PLANNING)),
    Command(
        "try",
        try_file,
        "mark what a profile hits in a text file",
        (SOURCE, option("file", type=Path), *READING, *PLANNING),
    ),
    Command(
        "audit",
        audit,
        "compare with what SillyTavern sends by itself",
        (SOURCE, *READING, *PLANNING),
    ),
)
