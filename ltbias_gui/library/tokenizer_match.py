"""Whether the ids that a plan sends mean the same on the user's model."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from ltbias_gui.library.library import Library, ModelTarget
from ltbias_gui.plan.problem import Action, Fix, Problem, Severity
from ltbias_gui.profile import Profile
from ltbias_gui.text.wording import counted
from ltbias_gui.text.words import visible
from ltbias_gui.vocab import FAMILIES, Confidence, NotInstalledError, Vocabulary, compare
from ltbias_gui.vocab.names import repo_id

if TYPE_CHECKING:
    from ltbias_gui.plan.result import Plan

_MOST_LISTED = 10
_SAMPLE = " smirk whisper tapestry"


class TokenizerMatch(StrEnum):
    MATCHES = "matches"
    NOT_NEEDED = "not-needed"
    UNVERIFIED = "tokenizer-unverified"
    MISSING = "tokenizer-missing"
    MISMATCH = "tokenizer-mismatch"


class WrongId(NamedTuple):
    """An id that means something else to the model."""

    entry: str
    token: int
    meant: str
    hits: str | None

    def __str__(self) -> str:
        lands = "nothing" if self.hits is None else visible(self.hits)
        return (
            f"“{self.entry}”: id {self.token} is meant for {visible(self.meant)} but hits {lands}"
        )


class Verdict(NamedTuple):
    match: TokenizerMatch
    message: str
    fix: Fix | None = None
    wrong_ids: tuple[WrongId, ...] = ()

    @property
    def full_text(self) -> str:
        return "\n  ".join([self.message, *map(str, self.wrong_ids)])

    def problems(self) -> list[Problem]:
        if self.fix is None:
            return []
        severity = Severity.ERROR if self.match is TokenizerMatch.MISMATCH else Severity.WARNING
        return [Problem(self.match.value, severity, self.full_text, self.fix)]


def without_plan(profile: Profile, target: ModelTarget) -> Verdict:
    """The verdict when there is no vocabulary to plan with."""
    identify = Fix("Identify the model…", action=Action.IDENTIFY)
    if target.vocabulary:
        missing = str(NotInstalledError(target.vocabulary))
        if target.model.assumed and target.vocabulary == target.model.vocabulary:
            missing = f"{target.model.reason} {missing}"
        download = Fix("Download it", action=Action.DOWNLOAD)
        return Verdict(
            TokenizerMatch.MISSING, missing, download if target.vocabulary in FAMILIES else identify
        )
    if not target.model.takes_bias:
        fix = Fix("Get prompt text", action=Action.PROMPT_TEXT)
        return Verdict(TokenizerMatch.MISSING, target.model.warning, fix)
    if not profile.model.strip():
        return Verdict(
            TokenizerMatch.MISSING,
            "Name your model, so that words can become its tokens.",
            identify,
        )
    return _unverified("Can't verify the tokenizer.", target)


def judge(library: Library, target: ModelTarget, plan: Plan) -> Verdict:
    model, ours = target.model, plan.vocabulary
    if plan.abilities.prompts:
        return Verdict(TokenizerMatch.NOT_NEEDED, "No tokenizer is needed, since no ids are sent.")
    if ours is None:
        return without_plan(plan.profile, target)
    name = plan.profile.model or "your model"
    if model.vocabulary is None:
        return _unverified(f"Can't verify that {ours.label} is the tokenizer of {name}.", target)
    theirs = library.vocabularies.label(model.vocabulary)
    if model.assumed and (model.vocabulary == ours.key or ours.family == model.family):
        return _unverified("The tokenizer is not confirmed.", target)
    if model.vocabulary == ours.key:
        if model.confidence is Confidence.EXACT:
            return Verdict(
                TokenizerMatch.MATCHES, f"This tokenizer matches the model. {model.reason}"
            )
        return Verdict(
            TokenizerMatch.MATCHES, f"This tokenizer matches the model's name. {model.reason}"
        )
    if library.vocabularies.available(model.vocabulary):
        return _by_content(ours, library.vocabularies.load(model.vocabulary), plan, name)
    if ours.family and ours.family == model.family:
        return Verdict(
            TokenizerMatch.MATCHES, f"This tokenizer belongs to the model's family, {theirs}."
        )
    if model.family and (ours.family or FAMILIES[model.family].fingerprint):
        message = f"Wrong tokenizer: {name} uses {theirs}, so ids from {ours.label} would miss."
        return Verdict(TokenizerMatch.MISMATCH, message, _follow(theirs))
    return _unverified(f"Can't verify {ours.label} without the model's own tokenizer.", target)


def _by_content(ours: Vocabulary, theirs: Vocabulary, plan: Plan, name: str) -> Verdict:
    owners = {token: p.entry.text for p in reversed(plan.entries) for token in p.tokens}
    if not owners:
        if ours.fingerprint == theirs.fingerprint or not compare(
            ours.encode(_SAMPLE), ours, theirs
        ):
            return Verdict(
                TokenizerMatch.MATCHES, f"{ours.label} agrees with the model's {theirs.label}."
            )
        message = f"Wrong tokenizer: {name} uses {theirs.label}, not {ours.label}."
        return Verdict(TokenizerMatch.MISMATCH, message, _follow(theirs.label))
    differences = compare(plan.biases, ours, theirs)
    ids = counted(len(plan.biases), "id")
    if not differences:
        message = f"{ours.label} and the model's {theirs.label} are the same for all your {ids}."
        return Verdict(TokenizerMatch.MATCHES, message)
    same = len(plan.biases) - len(differences)
    if same > len(differences):
        outcome = f"They are the same for {same:,} of your {ids}, but not for the rest."
    else:
        outcome = f"{len(differences):,} of your {ids} would miss."
    wrong_ids = tuple(
        WrongId(owners.get(found.token, ""), found.token, found.meant, found.hits)
        for found in differences[:_MOST_LISTED]
    )
    message = f"Wrong tokenizer: {name} uses {theirs.label}, not {ours.label}. {outcome}"
    return Verdict(TokenizerMatch.MISMATCH, message, _follow(theirs.label), wrong_ids)


def _follow(label: str) -> Fix:
    return Fix(f"Use {label}", settings={"tokenizer": ""})


def _unverified(message: str, target: ModelTarget) -> Verdict:
    model = target.model
    if model.repo and not (model.assumed and model.vocabulary):
        fix = Fix("Download it", action=Action.DOWNLOAD)
    elif model.assumed or repo_id(model.name):
        fix = Fix("Look it up online", action=Action.DOWNLOAD)
    else:
        fix = Fix("Identify the model…", action=Action.IDENTIFY)
    return Verdict(TokenizerMatch.UNVERIFIED, f"{message} {model.reason}", fix)
