"""NovelAI's models, through SillyTavern or Agnai. They take phrases as text, on their own scale."""

from __future__ import annotations

from ltbias_gui.backends import plain_number
from ltbias_gui.formats.write.export import ExportDraft, Job, literals, to_json, why_no_text
from ltbias_gui.formats.write.losses import Loss, loss, partial_loss
from ltbias_gui.formats.write.preset import bias_rows
from ltbias_gui.formats.write.sillytavern import import_steps, merge_notes
from ltbias_gui.plan.result import Skip
from ltbias_gui.profile import BAN, Entry, Mode

SCALE = 50
"""Our −100..100 is NovelAI's −2..2, so the usual −5 becomes its usual −0.1."""
_MOST_ROWS, _MOST_BANS = 1024, 2048
_VARIANTS = 8
"""SillyTavern turns a plain ban line into up to this many, by case and spacing."""
_WORDS = (Mode.WORD, Mode.PATTERN)
_AGNAI_KEYS = ("thirdPartyKey", "userThirdPartyKey", "registered", "providerSettings")
"""Where an Agnai preset can hold API keys."""
_NOTES = (
    f"NovelAI's scale is −2 to 2, so each bias is divided by {SCALE}: −5 becomes −0.1. The two "
    "scales are not alike, so try it and adjust.",
    "Entries go out as text, so ltbias can't show their tokens or collateral on NovelAI.",
)
_OVER = f"NovelAI takes {_MOST_ROWS} biases and {_MOST_BANS} bans"
_AS_TYPED = "only the spelling that you typed is covered"


def sillytavern(job: Job) -> ExportDraft:
    assert job.preset  # the destination requires a merge
    room = _MOST_ROWS - len(job.preset.own_rows)
    ban_room = _MOST_BANS - len(job.preset.own_bans)
    rows: list[tuple[str, float]] = []
    bans: list[str] = []
    losses: list[Loss] = []
    for entry in _strongest_first(job):
        lines = _sillytavern_lines(entry)
        is_ban = entry.bias == BAN and "\n" not in entry.text
        ban_size = len(lines) * (_VARIANTS if entry.mode in _WORDS else 1)
        if entry.vocabulary:
            losses += loss("these are ids of another model's vocabulary", [entry.text])
        elif not lines:
            losses += loss(why_no_text(entry) or Skip.SPARED, [entry.text])
        elif is_ban and ban_size <= ban_room:
            bans += lines
            ban_room -= ban_size
        elif not is_ban and len(rows) + len(lines) <= room:
            rows += [(line, _scaled(entry)) for line in lines]
        else:
            losses += loss(_OVER, [entry.text])
        if entry.inflect or entry.mode is Mode.CONTAINING or (entry.mode in _WORDS and not is_ban):
            losses += partial_loss(_AS_TYPED, [entry.text])
    fields = job.preset.merged(job.name, bias_rows(rows), bans)
    notes = (*_NOTES, "Entries at −100 become bans.", *merge_notes(job.preset, None))
    return ExportDraft(to_json(fields), import_steps(job, "NovelAI"), notes, tuple(losses))


def agnai(job: Job) -> ExportDraft:
    """A row of the user's own gives way only to one of ours for the same text."""
    assert job.preset  # the destination requires a merge
    fields = {key: value for key, value in job.preset.fields.items() if key not in _AGNAI_KEYS}
    own = [row for row in fields.get("phraseBias") or () if isinstance(row, dict)]
    rows = {str(row.get("seq")): row for row in own if not row.get("ltbias")}
    losses: list[Loss] = []
    for entry in _strongest_first(job):
        texts = [f" {text.strip()}" if entry.mode in _WORDS else text for text in literals(entry)]
        if not texts:
            losses += loss(why_no_text(entry) or Skip.SPARED, [entry.text])
        elif len(rows) + len(texts) > _MOST_ROWS:
            losses += loss(_OVER, [entry.text])
        else:
            rows |= {text: {"seq": text, "bias": _scaled(entry), "ltbias": True} for text in texts}
            if entry.mode is not Mode.EXACT:
                losses += partial_loss(_AS_TYPED, [entry.text])
    steps = (
        "In Agnai, open Presets, press Import and pick this file.",
        "Check that its service is NovelAI and that Phrase Bias lists your entries, then save it.",
        "Choose the new preset in your chat.",
    )
    notes = (
        "Agnai sends a bias to NovelAI only, and lifts it for a phrase once that has been written "
        "in a reply. For its other servers, use the relay.",
        "Agnai 1.0.27 of October 2024 drops the bias on import, so use a current one.",
        *_NOTES,
    )
    fields |= {"name": job.name, "phraseBias": list(rows.values())}
    return ExportDraft(to_json(fields), steps, notes, tuple(losses))


def _strongest_first(job: Job) -> list[Entry]:
    return sorted(job.active, key=lambda entry: -abs(entry.bias))


def _scaled(entry: Entry) -> float:
    return plain_number(round(entry.bias / SCALE, 6))


def _sillytavern_lines(entry: Entry) -> list[str]:
    if entry.mode is Mode.IDS:  # one row is one sequence there
        return [str(list(entry.ids))] if entry.sequence else [f"[{id}]" for id in entry.ids]
    if entry.mode not in _WORDS:
        return [f"{{{text}}}" for text in literals(entry)]
    words = (text.strip() for text in literals(entry))
    return [f"{{ {word}}}" if word[0] + word[-1] in ("{}", "[]") else word for word in words]
