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
from ltbias_gui.files import read_bytes
from ltbias_gui.library.profiles.editing import typed_entries
from ltbias_gui.library.status import preview, problems
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.problem import Severity
from ltbias_gui.plan.result import Route
from ltbias_gui.plan.trial import MAX_CHARACTERS
from ltbias_gui.plan.views import EntryView, FormView
from ltbias_gui.profile import DEFAULT_BIAS, Mode, Profile, check_unicode
from ltbias_gui.text.decoding import decode, unify_lines
from ltbias_gui.text.languages import AUTO, LANGUAGES
from ltbias_gui.text.wording import listed, rate_text
from ltbias_gui.text.words import visible

_MOST_FORMS_PRINTED = 40


def _scratch(workspace: Workspace, args: Namespace) -> Profile:
    if not args.model and not args.tokenizer:
        args.usage_error("the following arguments are required: --model")
    return with_flags(workspace, args, Profile("preview", destination=PLAIN_IDS, language=AUTO))


def tokenize(args: Namespace) -> None:
    workspace = open_workspace()
    check_unicode(args.text)
    vocabulary = workspace.vocabulary(_scratch(workspace, args))
    tokens = [(token, vocabulary.piece(token)) for token in vocabulary.encode(args.text)]
    data = {"tokens": [{"id": token, "text": piece} for token, piece in tokens]}
    answer(args, data, (f"{token:>7}  {visible(piece)}" for token, piece in tokens))


def preview_words(args: Namespace) -> None:
    workspace = open_workspace()
    bias, mode = args.bias or DEFAULT_BIAS, Mode(args.mode)
    entries = [
        e for text in args.texts for e in typed_entries(text, bias, mode, inflect=args.inflect)
    ]
    profile = _scratch(workspace, args).with_entries(entries)
    workspace.vocabulary(profile)  # there is nothing to preview without one
    if args.model and (verdict := workspace.verdict(profile, workspace.plan(profile))).fix:
        say(verdict.full_text)
    views = [preview.explain(workspace, profile, entry, most_forms=None) for entry in entries]
    data = [
        {
            "text": view.text,
            "status": view.status,
            "summary": view.sentence,
            "examples": view.examples,
            "forms": [_form_json(form) for form in view.forms],
        }
        for view in views
    ]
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
    yield f"  {view.sentence}"
    if view.examples:
        yield f"  It matches, for example: {' | '.join(view.examples)}"
    yield from (f"  You could: {offer.label}" for offer in view.offers)
    said: set[tuple[object, ...]] = set()
    for form in view.forms[:_MOST_FORMS_PRINTED]:
        chips = " ".join(f"[{chip.shown} {chip.token}]" for chip in form.chips)
        yield f"  {chips or f'“{form.text}”'}  {_route_text(form)}"
        if (form.token, form.string) in said:
            continue
        said.add((form.token, form.string))
        if words := ", ".join(hit.word for hit in form.collateral[:8]):
            if form.rate is None:
                yield f"      no word list; tokens spelt alike: {words}"
            else:
                verb = "would also hit" if form.reason else "also hits"
                yield f"      {verb} {words} ({rate_text(form.rate)} per 10,000 words)"
        if form.safe and form is view.forms[0]:
            yield f"      safe: {', '.join(form.safe)}"
    if len(view.forms) > _MOST_FORMS_PRINTED:
        yield f"  …and {len(view.forms) - _MOST_FORMS_PRINTED:,} more forms, which --json lists"


def _route_text(form: FormView) -> str:
    if form.reason:
        return f"{form.route}: {form.reason}."
    if form.route is Route.STRING:
        return f"{form.route} “{form.string}”"
    chosen = next((chip for chip in form.chips if chip.biased), None)
    return f"{form.route} {chosen.shown} ({chosen.token})" if chosen else form.route


def check(args: Namespace) -> int:
    workspace = open_workspace()
    profile = source_profile(workspace, args, args.source)
    found = preview.overview(workspace, profile)
    told = [*found.problems, *problems.reminders(workspace, profile)]
    data = {
        "problems": [{"code": p.code, "severity": p.severity, "message": p.message} for p in told],
        "entries": [{"text": row.text, "status": row.status} for row in found.rows.values()],
        "collateral": found.collateral,
        "languages": found.languages,
    }
    lines = [found.headline.text]
    if found.languages != ("en",):
        names = listed([LANGUAGES[code] for code in found.languages]) or "one without a word list"
        lines.append(f"Language: {names}.")
    lines += [f"{problem.severity}: {problem.message}" for problem in found.problems]
    answer(args, data, lines if found.problems else [*lines, "No problems."])
    return any(problem.severity is Severity.ERROR for problem in found.problems)


def try_file(args: Namespace) -> None:
    workspace = open_workspace()
    profile = source_profile(workspace, args, args.source)
    decoded = decode(read_bytes(args.file, MAX_CHARACTERS), str(args.file), args.encoding)
    if decoded.notice:
        say(decoded.notice)
    text = unify_lines(decoded.text)
    spans = preview.mark(workspace, profile, text)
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
