"""The Python names that later releases keep. Everything else in the package is private."""

from __future__ import annotations

from collections.abc import Iterable

from ltbias_gui.backends import Abilities
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import Library
from ltbias_gui.library.models import models
from ltbias_gui.library.profiles.editing import for_model
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import DEFAULT_BIAS, Aim, Entry, Mode, Profile
from ltbias_gui.text.patterns import is_pattern

__all__ = ["LtbiasError", "identify", "logit_bias", "tokenize"]


def identify(model: str) -> str | None:
    """The family id for a model's name, or None if ltbias can't tell."""
    return Library().identify(model).family


def tokenize(text: str, model: str) -> list[int]:
    """The ids of `text` as a continuation, with nothing added."""
    workspace = Workspace(Library())
    return workspace.vocabulary(_for(workspace, model, Profile("tokens"))).encode(text)


def logit_bias(
    phrases: Iterable[str],
    model: str,
    *,
    bias: float = DEFAULT_BIAS,
    aim: str = "balanced",
    protect: Iterable[str] = (),
) -> dict[int, float]:
    """The ids that suppress (or boost) the phrases, most valuable first, each with its bias."""
    if aim not in list(Aim):
        raise LtbiasError(f"The aim must be one of {', '.join(Aim)}, not “{aim}”.")
    # With a source, they are weighed as a list's rows are, and not as words that were typed.
    entries = tuple(
        Entry(phrase, bias, Mode.PATTERN if is_pattern(phrase) else Mode.WORD, source="list")
        for phrase in _texts(phrases)
    )
    profile = Profile(
        "phrases",
        destination="logit-bias",
        aim=Aim(aim),
        entries=entries,
        protected=_texts(protect),
    )
    workspace = Workspace(Library())
    profile = _for(workspace, model, profile)
    workspace.vocabulary(profile)  # refuses an unknown model, for which a plan would have no ids
    return dict(workspace.plan(profile, Abilities()).biases)


def _texts(texts: Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _for(workspace: Workspace, model: str, profile: Profile) -> Profile:
    return for_model(profile, *models.from_name_or_path(workspace, model))
