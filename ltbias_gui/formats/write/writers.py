"""Which function writes which format, and what every export says besides."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ltbias_gui.formats.destinations import Destination, Frontend
from ltbias_gui.formats.write import frontends, novelai, requests, sharing, sillytavern
from ltbias_gui.formats.write.export import Export, ExportDraft, Job
from ltbias_gui.formats.write.losses import ExportOutcome, outcome_of_plan, outcome_of_text
from ltbias_gui.formats.write.names import next_name
from ltbias_gui.formats.write.preset import Preset, preset_for
from ltbias_gui.plan.result import Plan
from ltbias_gui.plan.statuses import Status
from ltbias_gui.profile import Profile
from ltbias_gui.text.wording import counted

# A format in neither table is a request to its server.
_FROM_PLAN: dict[str, Callable[[Job, Plan], ExportDraft]] = {
    "sillytavern-text": sillytavern.text,
    "sillytavern-chat": sillytavern.chat,
    "risuai": frontends.risuai,
    "kobold-lite": frontends.kobold_lite,
    "mikupad": frontends.mikupad,
    "open-webui": frontends.open_webui,
    "textgen-webui": frontends.textgen_webui,
    "openai": requests.openai,
    "llamacpp-flags": requests.llamacpp_flags,
    "transformers": requests.transformers,
}
_FROM_ENTRIES: dict[str, Callable[[Job], ExportDraft]] = {
    "sillytavern-novelai": novelai.sillytavern,
    "agnai": novelai.agnai,
    "antislop": requests.antislop,
    "authors-note": lambda job: _prompt().authors_note(job),
    "world-info": lambda job: _prompt().world_info(job),
    "ltbias": sharing.profile,
    "text": sharing.plain_text,
    "csv": sharing.spreadsheet,
}
_EXPERIMENTAL = "This export is experimental: it has not been confirmed with the real program."


def write(
    destination: Destination,
    profile: Profile,
    plan: Plan | None,
    *,
    merge: Path | None = None,
    folder: Path | None = None,
    file: Path | None = None,
    in_chats: Mapping[str, float] | None = None,
) -> Export:
    """`plan` is the one for this destination, or None if it needs none.

    The export's name is new to `folder`, and `file` is where it will be saved if not under that
    name. With the entries' rates `in_chats`, it comes with prompt text for those that have no
    effect. Nothing is written to the disk.
    """
    preset = preset_for(destination, merge)
    name = next_name(destination, profile, plan, preset, folder)
    file_name = name + destination.suffix
    job = Job(
        destination, profile, name, file or (folder or Path()) / file_name, preset, in_chats or {}
    )
    if plan:
        draft = _FROM_PLAN.get(destination.format, requests.request)(job, plan)
        outcome = outcome_of_plan(plan)
        unmet = [each.entry for each in plan.entries if each.status is Status.NO_EFFECT]
    else:
        draft = _FROM_ENTRIES[destination.format](job)
        entries = profile.entries if destination.frontend is Frontend.SHARING else job.active
        outcome, unmet = outcome_of_text(len(entries), draft.losses), []
    cautions = (
        preset.notice if preset else "",
        _EXPERIMENTAL if destination.experimental else "",
        destination.caution,
    )
    # Half a character in the user's preset goes back out as the JSON escape that it came in.
    content = draft.text.encode(draft.encoding, errors="backslashreplace")
    return Export(
        text=content.decode(draft.encoding),
        content=content,
        file_name=file_name,
        summary=_summary(outcome, planned=bool(plan)),
        outcome=outcome,
        steps=draft.steps,
        notes=tuple(filter(None, (_about_ids(plan) if plan else "", *draft.notes, *cautions))),
        extras=draft.extras,
        prompt=_prompt().choose(unmet, in_chats).text if unmet and in_chats is not None else "",
    )


def sent_text(destination: Destination, profile: Profile, in_chats: Mapping[str, float]) -> str:
    """For a destination that needs no plan: its export, apart from the name and the preset."""
    job = Job(destination, profile, "", Path(), Preset("", {}), in_chats)
    return _FROM_ENTRIES[destination.format](job).text


def _prompt() -> Any:
    from ltbias_gui.formats.write import prompt  # noqa: PLC0415 (seam: most exports need none)

    return prompt


def _summary(outcome: ExportOutcome, *, planned: bool) -> str:
    working, total, losses = outcome
    share = f"{working:,} of {counted(total, 'entry', 'entries')}"
    if not planned:
        return f"It covers {share}."
    partly = sum(each.status is Status.PARTLY for each in losses)
    more = f", and {partly:,} more partly" if partly else ""
    return f"{share} {'works' if 1 in (working, total) else 'work'} here{more}."


def _about_ids(plan: Plan) -> str:
    if plan.biases and plan.vocabulary:
        return (
            f"These ids hold only for models with the {plan.vocabulary.label} tokenizer. On any "
            "other model they hit unrelated words, so export again when you switch."
        )
    if plan.strings or plan.regexes:
        return ""
    return "This export holds no biases or bans, so it will change nothing."
