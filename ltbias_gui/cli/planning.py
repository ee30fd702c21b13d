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
    switch,
)
from ltbias_gui.cli.common import (
    PLAIN_IDS,
    answer,
    open_workspace,
    read_typed,
    say,
    source_profile,
    with_flags,
)
from ltbias_gui.errors import LtbiasError
from ltbias_gui.files import read_bytes
from ltbias_gui.library import chat_uses
from ltbias_gui.library.status import preview
from ltbias_gui.library.status.views import OnModel
from ltbias_gui.library.tokenizer_match import TokenizerMatch
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan import human_fiction
from ltbias_gui.plan.problem import Severity
from ltbias_gui.plan.statuses import Route
from ltbias_gui.plan.trial import MAX_CHARACTERS
from ltbias_gui.plan.views import EntryView, FormView
from ltbias_gui.profile import Entry, Profile, check_unicode
from ltbias_gui.text.decoding import decode, unify_lines
from ltbias_gui.text.languages import AUTO, LANGUAGES
from ltbias_gui.text.spellings import main_language
from ltbias_gui.text.wording import listed, quoted, rate_text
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
    entries = [entry for text in args.texts for entry in read_typed(args, text).entries]
    if args.all_models:
        _across_models(workspace, args, entries)
        return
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
            "warning": view.warning or None,
            "examples": view.examples,
            "forms": [_form_json(form) for form in view.forms],
        }
        for view in views
    ]
    answer(args, {"entries": data}, (line for view in views for line in _entry_lines(view)))


def _across_models(workspace: Workspace, args: Namespace, entries: list[Entry]) -> None:
    if args.model or args.tokenizer or args.to or args.backend:
        args.usage_error("--all-models takes its models and destinations from your profiles")
    found = {entry.text: preview.across_models(workspace, None, entry) for entry in entries}
    if not any(found.values()):
        raise LtbiasError("None of your profiles names a model yet.")
    data = [
        {"text": text, "models": list(map(_on_model_json, models))}
        for text, models in found.items()
    ]
    lines = (line for text, models in found.items() for line in (text, *_on_model_lines(models)))
    answer(args, {"entries": data}, lines)


def _on_model_json(on: OnModel) -> dict[str, object]:
    return {
        "profile": on.profile,
        "model": on.model,
        "tokenizer": on.tokenizer or None,
        "destination": on.destination,
        "status": on.row.status,
        "note": on.row.note,
        "pieces": on.row.pieces,
        "biased": [on.row.pieces[place] for place in on.row.biased],
        "collateral": on.row.collateral,
        "rate": _rounded(on.row.rate),
    }


def _on_model_lines(models: list[OnModel]) -> Iterator[str]:
    """A column for each fact, with the biased tokens in brackets."""
    rows = [
        (
            model or tokenizer,
            destination,
            " ".join(f"[{p}]" if at in row.biased else p for at, p in enumerate(row.pieces)),
            row.note,
            row.collateral and f"also hits {row.collateral}",
        )
        for _, model, tokenizer, destination, row in models
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _rounded(rate: float | None) -> float | None:
    return rate and round(rate, 4)


def _form_json(form: FormView) -> dict[str, object]:
    return {
        "text": form.text,
        "ids": [chip.token for chip in form.chips],
        "pieces": [chip.piece for chip in form.chips],
        "route": form.route,
        "biased": [*dict.fromkeys(chip.token for chip in form.chips if chip.biased)],
        "string": form.string or None,
        "reason": form.reason or None,
        "rate": _rounded(form.rate),
        "collateral": [{"word": word, "rate": _rounded(rate)} for word, rate in form.collateral],
        "safe": form.safe,
    }


def _entry_lines(view: EntryView) -> Iterator[str]:
    yield view.text
    yield f"  {view.sentence}"
    if view.warning:
        yield f"  {view.warning}"
    if view.would_hit:
        yield f"  A plain bias on its tokens would hit {quoted(h.word for h in view.would_hit)}."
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
    library = workspace.library
    chats = chat_uses.counts(library, profile)  # first, since prompt text goes by these counts
    found = preview.overview(workspace, profile)
    entries, language = library.resolved(profile).entries, main_language(found.languages)
    data = {
        "problems": [
            {"code": p.code, "severity": p.severity, "message": p.message} for p in found.problems
        ],
        "entries": [
            {
                "text": entry.text,
                "status": found.rows[entry.key].status,
                "note": found.rows[entry.key].note,
                "share": _rounded(found.rows[entry.key].reach),
                "chats": chats.hits.get(entry.key) if chats.words else None,
                "human": _rounded(human_fiction.rate(entry, language)),
            }
            for entry in (entries if args.json else ())
        ],
        "chat_words": chats.words,
        "collateral": found.collateral,
        "languages": found.languages,
    }
    is_forecast = found.rows and found.verdict.match is not TokenizerMatch.MISMATCH
    lines = [f"Forecast: {found.headline.text}" if is_forecast else found.headline.text]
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
        (
            option("texts", nargs="+", metavar="TEXT"),
            switch("--all-models", "show it on each of your profiles' models, side by side"),
            *TYPING,
            *PLANNING,
        ),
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
