"""A profile as the link's file carries it: with a finished plan for each kind of connection."""

from __future__ import annotations

import hashlib
from dataclasses import replace

import msgspec

from ltbias_gui import __version__
from ltbias_gui.backends import Abilities, plain_number
from ltbias_gui.library import tokenizer_match
from ltbias_gui.library.delivery import asking
from ltbias_gui.library.delivery.first_use import note_use
from ltbias_gui.library.library import Library, destination_of
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.link import connections, names
from ltbias_gui.link.data import Additions, LinkedProfile
from ltbias_gui.mining import packs
from ltbias_gui.plan.result import Plan
from ltbias_gui.profile import STRING_BAN_BIAS, Profile
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.vocab import name_key, probe

PROBE = f" {probe.TEXTS[0]} {probe.TEXTS[1]}"
"""It is sent after a word, so that a start token or a dummy space can't touch its ids."""


def linked_profile(
    workspace: Workspace, profile: Profile, any_model: bool, earlier: LinkedProfile | None
) -> LinkedProfile:
    """It is planned again only if something that went into the `earlier` one has changed."""
    library = workspace.library
    digest, prompt = _digest(library, profile, any_model), asking.sentences(library, profile)
    if earlier and earlier.digest == digest:
        return msgspec.structs.replace(earlier, prompt=prompt)
    workspace.progress(None, f"Planning “{profile.name}”")
    plans: dict[Abilities, Plan] = {}
    additions: dict[Additions, int] = {}
    plan_for = {}
    for connection, destination in connections.destinations(destination_of(profile)).items():
        if destination.ignores_bias:
            continue
        if destination.abilities not in plans:
            plans[destination.abilities] = workspace.plan(profile, destination.abilities)
        field = connections.strings_field(connection, destination)
        added = _additions(plans[destination.abilities], field)
        plan_for[connection] = additions.setdefault(added, len(additions))
    fullest = max(plans.values(), key=lambda plan: len(plan.biases))
    verdict = tokenizer_match.judge(library, library.target(profile), fullest)
    vocabulary = fullest.vocabulary
    tokens = sorted({token for plan in plans.values() for token in plan.biases})
    note_use(library, profile)
    return LinkedProfile(
        key=profile.key,
        name=profile.name,
        digest=digest,
        model=name_key(profile.model),
        any_model=any_model,
        characters=profile.characters,
        tokenizer=names.tokenizer_id(library.vocabularies, vocabulary.key) if vocabulary else "",
        tokenizer_label=vocabulary.label if vocabulary else "",
        probe=vocabulary.encode(PROBE) if vocabulary else [],
        fits_model=verdict.match is not tokenizer_match.TokenizerMatch.MISMATCH,
        plans=list(additions),
        pieces={t: vocabulary.tokens[t].decode("latin-1") for t in tokens} if vocabulary else {},
        plan_for=plan_for,
        prompt=prompt,
        persona=profile.persona,
        persona_prompt=packs.persona_prompt(profile.persona) if profile.persona.strip() else "",
        stop=packs.persona_stop(profile.persona) if profile.persona.strip() else "",
        marks=_marks(fullest),
        warnings=[],
    )


def _digest(library: Library, profile: Profile, any_model: bool) -> str:
    target = library.target(profile)
    keys = target.vocabulary, target.model.vocabulary
    inputs = (
        __version__,
        replace(library.resolved(profile), last_export=None),
        target,
        [library.vocabularies.available(key or "") for key in keys],
        any_model,
    )
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()


def _additions(plan: Plan, field: str) -> Additions:
    mild = (each for each in plan.entries if STRING_BAN_BIAS < each.entry.bias < 0)
    return Additions(
        ids=tuple((token, plain_number(bias)) for token, bias in plan.biases.items()),
        strings=plan.strings,
        field=field,
        max_ids=plan.abilities.max_ids,
        max_strings=plan.abilities.max_strings,
        thinned=tuple(each.entry.key for each in mild if each.tokens),
    )


def _marks(plan: Plan) -> msgspec.Raw:
    suppressed = (each.entry for each in plan.entries if each.entry.bias < 0)
    matcher = Matcher(suppressed, plan.profile.protected, plan.language)
    return msgspec.Raw(msgspec.json.encode(matcher.table()))
