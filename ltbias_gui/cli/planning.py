"""Commands that plan: tokenize, preview, check, export, try and audit."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ltbias_gui.cli.common import (
    PLAIN_IDS,
    answer,
    chosen_destination,
    open_bench,
    say,
    source_profile,
    stored,
    with_flags,
)
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library import exporting, viewing
from ltbias_gui.library.bench import Bench
from ltbias_gui.library.editing import typed_entries
from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.languages import guess_language
from ltbias_gui.plan.problem import Severity
from ltbias_gui.plan.views import EntryView, FormView, rate_text
from ltbias_gui.plan.words import visible
from ltbias_gui.profile import DEFAULT_BIAS, Mode, Profile, check_unicode

_MAX_TEXT_BYTES = 1_000_000


def _scratch(bench: Bench, args: Namespace, language: str = "en") -> Profile:
    if not args.model and not args.tokenizer:
        args.usage_error("the following arguments are required: --model")
    return with_flags(bench, args, Profile("preview", destination=PLAIN_IDS, language=language))


def tokenize(args: Namespace) -> None:
    bench = open_bench()
    check_unicode(args.text)
    vocabulary = bench.vocabulary(_scratch(bench, args))
    tokens = [(token, vocabulary.piece(token)) for token in vocabulary.encode(args.text)]
    data = {"tokens": [{"id": token, "text": piece} for token, piece in tokens]}
    answer(args, data, (f"{token:>7}  {visible(piece)}" for token, piece in tokens))


def preview(args: Namespace) -> None:
    bench = open_bench()
    profile = _scratch(bench, args, guess_language(args.texts))
    bias, mode = args.bias or DEFAULT_BIAS, Mode(args.mode)
    entries = [
        e for text in args.texts for e in typed_entries(text, bias, mode, inflect=args.inflect)
    ]
    plan = bench.plan(profile.with_entries(entries))
    if args.model and (verdict := bench.verdict(profile, plan)).fix:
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
    bench = open_bench()
    problems = viewing.overview(bench, source_profile(bench, args, args.source)).problems
    data = [{"code": p.code, "severity": p.severity, "message": p.message} for p in problems]
    lines = [f"{problem.severity}: {problem.message}" for problem in problems]
    answer(args, {"problems": data}, lines or ["No problems."])
    return any(problem.severity is Severity.ERROR for problem in problems)


def export(args: Namespace) -> None:
    bench = open_bench()
    path: Path | None = args.output
    if args.again:
        profile = stored(bench, args.source)
        prepared, path = exporting.prepare_again(bench, profile)
    else:
        profile = source_profile(bench, args, args.source)
        if not args.to and not bench.library.profiles.get(profile.key):
            args.usage_error("the following arguments are required: --to")
        folder = path and (path if path.is_dir() else path.parent)
        destination = chosen_destination(args, profile)
        prepared = exporting.prepare(bench, profile, destination, args.merge, folder)
    made = prepared.export
    if mismatch := prepared.mismatch:
        if not args.force:
            raise LtbiasError(f"{mismatch.full_text}\nLeave out --tokenizer, or add --force.")
        say(mismatch.full_text)
    if path and (path.is_dir() or path.is_file() or not path.exists()):
        path = path / made.file_name if path.is_dir() else path
        exporting.save(prepared, path)
        say(f"Wrote {path}.")
        _remember(bench, profile, prepared, path)
    elif path:  # a pipe or a device, which must not be replaced
        path.write_bytes(made.content)
    else:
        sys.stdout.buffer.write(made.content)
    say(*made.notes, *made.losses, *(f"{n}. {step}" for n, step in enumerate(made.steps, 1)))
    say(*(f"{extra.title}:\n{extra.text}" for extra in made.extras))


def _remember(bench: Bench, profile: Profile, prepared: exporting.Prepared, path: Path) -> None:
    """Only an export of the profile as it is stored can be repeated from it."""
    own = bench.library.profiles.get(profile.key)
    if own and replace(profile, destination=own.destination) == own:
        try:
            bench.library.profiles.save(own, exporting.remembering(own, prepared, path))
        except LtbiasError as error:
            say(f"The export is not remembered. {error}")


def try_file(args: Namespace) -> None:
    from ltbias_gui.files import read_bytes
    from ltbias_gui.formats.read.text import decode_text

    bench = open_bench()
    bench.shown = bench.plan(source_profile(bench, args, args.source))
    text = decode_text(read_bytes(args.file, _MAX_TEXT_BYTES), str(args.file))
    spans = viewing.try_text(bench, text)
    data = [span._asdict() | {"text": text[span.start : span.end]} for span in spans]
    answer(args, {"marks": data}, (f"{m['mark']}: “{m['text']}” ({m['why']})" for m in data))


def audit(args: Namespace) -> None:
    bench = open_bench()
    found = viewing.audit(bench, source_profile(bench, args, args.source))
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
