"""What the window shows of a plan. Each answer is small, since it crosses between processes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.delivery import exporting
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.status import forecast, problems
from ltbias_gui.library.status.views import OnModel, Overview, setback
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan import audit as auditing
from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.result import EntryPlan, Skip
from ltbias_gui.plan.routing import Routing
from ltbias_gui.plan.statuses import Status
from ltbias_gui.plan.trial import try_on
from ltbias_gui.plan.views import EntryView, Row, Span
from ltbias_gui.profile import DEFAULT_BIAS, Entry, Mode, Origin, Profile
from ltbias_gui.text.languages import detect
from ltbias_gui.vocab import name_key

MOST_FORMS = 80


def overview(workspace: Workspace, profile: Profile) -> Overview:
    plan, by_key = forecast.routing(workspace, profile).plan, rows(workspace, profile)
    found = problems.problems(workspace, profile)
    counts = Counter(row.status for row in by_key.values())
    return Overview(
        profile=profile.key,
        headline=forecast.headline(plan, found),
        counts={status: counts[status] for status in Status},
        rows=by_key,
        verdict=workspace.verdict(profile, plan),
        problems=tuple(found),
        languages=plan.languages,
        planned=plan.vocabulary is not None,
        ids=len(plan.biases),
        strings=len(plan.strings),
        collateral=forecast.cost(plan),
        export_is_stale=exporting.is_stale(workspace, profile, plan),
    )


def rows(workspace: Workspace, profile: Profile) -> dict[str, Row]:
    """By key, for every entry, the included ones too."""
    routing = forecast.routing(workspace, profile)
    plan, explainer = routing.plan, _explainer(routing)
    return {
        entry.key: explainer.row(planned) if planned else explainer.row_when_off(entry)
        for entry in plan.profile.entries
        for planned in [plan.by_key.get(entry.key)]
    }


def prospects(workspace: Workspace, profile: Profile, entries: Iterable[Entry]) -> list[Row]:
    """What each entry would come to if it alone were added."""
    listed = list(entries)
    routing = _routing_for(workspace, profile, listed)
    joined = (routing.with_entry(entry) for entry in listed)
    return [_explainer(each).row(each.plan.entries[0]) for each in joined]


def explain(
    workspace: Workspace, profile: Profile, entry: Entry, most_forms: int | None = MOST_FORMS
) -> EntryView:
    """For an entry that is off or not yet added, what it would come to."""
    routing, planned = _planned(workspace, profile, entry)
    view = _explainer(routing).entry(planned, most_forms)
    if not entry.enabled or not entry.bias:
        state = "Its bias is 0" if entry.enabled else "Switched off"
        sentence = f"{state}. Otherwise: {view.sentence[0].lower()}{view.sentence[1:]}"
        return view._replace(status=Status.OFF, sentence=sentence, offers=())
    if planned.reason in (Skip.NO_TOKENIZER, Skip.WRONG_TOKENIZER):
        fix = workspace.verdict(profile, routing.plan).fix
        others = view.offers if planned.reason is Skip.NO_TOKENIZER else ()
        return view._replace(offers=(fix, *others)) if fix else view
    return view


def across_models(workspace: Workspace, profile: Profile | None, entry: Entry) -> list[OnModel]:
    """What the entry comes to in one profile for each of the user's models and destinations,
    `profile` first. A profile that has the entry shows its own, and any other as if it joined."""
    library = workspace.library
    chosen: dict[tuple[str, str, str], Profile] = {}
    for each in (*([profile] if profile else ()), *library.profiles.listing().profiles):
        if each.model or each.tokenizer:
            chosen.setdefault((name_key(each.model), each.tokenizer, each.destination), each)
    found = []
    for each in chosen.values():
        alike = (e for e in library.resolved(each).entries if e.identity == entry.identity)
        own = entry if each is profile else next(alike, entry)
        routing, planned = _planned(workspace, each, own)
        explainer, vocabulary = _explainer(routing), routing.plan.vocabulary
        row = explainer.row(planned) if own.enabled and own.bias else explainer.row_when_off(own)
        tokenizer = vocabulary.label if vocabulary else ""
        found.append(OnModel(each.name, each.model, tokenizer, destination_of(each).label, row))
    return found


def _planned(workspace: Workspace, profile: Profile, entry: Entry) -> tuple[Routing, EntryPlan]:
    routing = forecast.routing(workspace, profile)
    planned = routing.plan.by_key.get(entry.key)
    if planned is None or planned.entry != entry:
        active = replace(entry, enabled=True, bias=entry.bias or DEFAULT_BIAS)
        routing = _routing_for(workspace, profile, [active]).with_entry(active)
        (planned,) = routing.plan.entries
    return routing, planned


def mark(workspace: Workspace, profile: Profile, text: str) -> list[Span]:
    return try_on(forecast.routing(workspace, profile), text)


def setback_of_edit(workspace: Workspace, before: Profile, after: Profile) -> str:
    """The same from the two profiles. The edit is stored by now, so this must not fail."""
    if not before.entries or before.model != after.model:
        return ""
    try:
        return setback(rows(workspace, before), rows(workspace, after))
    except LtbiasError:
        return ""


def audit(workspace: Workspace, profile: Profile) -> auditing.Audit:
    vocabulary, vocabularies = workspace.vocabulary(profile), workspace.library.vocabularies
    routing = workspace.routing(profile, destination_of(profile).abilities)
    guessed = auditing.chat_tokenizer(profile.model)
    from_chat = any(planned.entry.origin == Origin.CHAT_BIAS for planned in routing.plan.entries)
    if from_chat and guessed != vocabulary.family and vocabularies.available(guessed):
        return auditing.audit(routing, vocabularies.read(guessed))
    return auditing.audit(routing)


def _explainer(routing: Routing) -> Explainer:
    return Explainer(routing, relay=forecast.relay_offer(routing.plan.profile))


def _routing_for(workspace: Workspace, profile: Profile, entries: list[Entry]) -> Routing:
    """The profile's own, with a word list for the entries even if they are in another language.

    One entry is told by its script alone, since looking words up is too slow for each key.
    """
    routing = forecast.routing(workspace, profile)
    texts = [entry.text for entry in entries if entry.mode is not Mode.IDS]
    if len(texts) == 1 and routing.setting.lexicon.covers(texts[0]):
        return routing
    new = [code for code in detect(texts) if texts and code not in routing.plan.languages]
    return forecast.routing(workspace, replace(profile, language=new[0])) if new else routing
