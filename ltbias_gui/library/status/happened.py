"""The window's headline: what happened to the last message, and until then a forecast."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from enum import Enum
from typing import NamedTuple

from ltbias_gui.library.delivery import link_inbox, relaying, repairing
from ltbias_gui.library.delivery.activity import Activity, Exchange
from ltbias_gui.library.delivery.remedies import Remedy, remedies
from ltbias_gui.library.library import Library
from ltbias_gui.library.status.views import Headline
from ltbias_gui.link.handover import Delivery
from ltbias_gui.plan.problem import Action, Fix, Severity
from ltbias_gui.relay.events import Serving
from ltbias_gui.text.wording import counted

_MOST_STEPS = 3
_WORST_FIRST = [*Severity, None]
_WAYS = {
    Delivery.RELAY: "went through the relay with {}",
    Delivery.PLAN: "went without the relay, with the bias of {}",
    Delivery.PROMPT: "went without the relay, and only asked for {} in the prompt",
    Delivery.NOTHING: "went without {}, since nothing of it could be sent",
    Delivery.NO_PROFILE: "went without a list, since no profile suits its model",
    Delivery.OFF: "went without a list, since ltbias is switched off in SillyTavern's Extensions",
}


class NextStep(Enum):
    """What the headline offers, besides the forecast's fix. The value is the button's text."""

    WRITE_LINK = "Mend the link…"
    START_RELAY = "Start it again"
    CONSENT = "Allow rewinds…"
    REPAIR = "Turn on repair…"
    SEE = "See them"


class Account(NamedTuple):
    text: str
    severity: Severity | None
    """None only if the last message has shown that all is well."""
    steps: tuple[NextStep | Fix | Remedy, ...] = ()


def account(
    library: Library, activity: Activity, profile: str, outlook: Headline, *, is_forecast: bool
) -> Account:
    """A line for each part, the worst first. `outlook` is for the open profile, whose key is
    `profile`. It is no forecast where it tells of a fact, such as a wrong tokenizer."""
    last = activity.last
    parts = _troubles(library, activity, last)
    if last:
        parts.append(_last_message(library, activity, activity.exchanges))
    if not last or last.profile != profile or _still_matters(outlook):
        lead, severity = "Forecast: ", outlook.severity
        if last:
            lead = f"Forecast for “{library.name_of(profile)}”: "
        elif relaying.wanted(library):
            source = "SillyTavern" if link_inbox.folders(library) else "your frontend"
            lead, severity = (
                f"Forecast, until {source} sends a message: ",
                severity or Severity.INFO,
            )
        text = lead + outlook.text if is_forecast else outlook.text
        parts.append(Account(text, severity, (outlook.fix,) if outlook.fix else ()))
    parts.sort(key=lambda part: _WORST_FIRST.index(part.severity))
    steps = tuple({label(step): step for part in parts for step in part.steps}.values())
    return Account("\n".join(part.text for part in parts), parts[0].severity, steps[:_MOST_STEPS])


def needs_consent(library: Library, serving: Serving | None) -> bool:
    return bool(serving and serving.paid and not relaying.cap(library, serving.server))


def label(step: NextStep | Fix | Remedy) -> str:
    if isinstance(step, Remedy):
        return "Cover that too"
    return step.label if isinstance(step, Fix) else step.value


def _still_matters(outlook: Headline) -> bool:
    """What the replies can't show, such as a wrong tokenizer or harm to other words."""
    about_the_path = (Action.RELAY, Action.REPAIR, Action.PROMPT_TEXT)
    is_serious = outlook.severity in (Severity.ERROR, Severity.WARNING)
    return is_serious and not (outlook.fix and outlook.fix.action in about_the_path)


def _troubles(library: Library, activity: Activity, last: Exchange | None) -> list[Account]:
    """What is wrong now, whatever happened before."""
    found = []
    if activity.link_failure:
        found.append(Account(activity.link_failure, Severity.ERROR, (NextStep.WRITE_LINK,)))
    if activity.relay_failure:
        found.append(Account(activity.relay_failure, Severity.ERROR, (NextStep.START_RELAY,)))
    if activity.listening and activity.listening.problem:
        found.append(Account(activity.listening.problem, Severity.ERROR, (NextStep.START_RELAY,)))
    serving = activity.serving(last)
    if serving and (serving.down or serving.server == activity.down):
        if not (last and last.error):
            found.append(Account(f"Your server at {serving.server} is down.", Severity.ERROR))
    elif serving and needs_consent(library, serving):
        if last is None:
            text = f"The relay won't rewind on {serving.server} unasked, since that may cost money."
            found.append(Account(text, Severity.WARNING, (NextStep.CONSENT,)))
    elif serving and (new := [p for p in serving.problems if not last or p not in last.notes]):
        found.append(Account(" ".join(new), Severity.WARNING))
    return found


def _last_message(library: Library, activity: Activity, exchanges: Sequence[Exchange]) -> Account:
    last = exchanges[-1]
    lead = f"Your last message, {_when(last.time)},"
    way = _WAYS[last.delivery].format(f"“{library.name_of(last.profile)}”")
    if last.error:
        return Account(f"{lead} {way}, and failed. {last.error}", Severity.ERROR)
    if last.unwatched:
        return Account(f"{lead} passed the relay unwatched. {last.unwatched}", Severity.WARNING)
    if last.delivery in (Delivery.OFF, Delivery.NO_PROFILE):
        return Account(f"{lead} {way}.", Severity.WARNING)

    sentences = [f"{lead} {way}: {_tally([last])}."]
    counted_ones = [each for each in exchanges if _was_read(each)]
    if len(counted_ones) > 1:
        replies = counted(len(counted_ones), "reply", "replies")
        sentences.append(f"Last {replies}: {_tally(counted_ones)}.")
    sentences += last.notes
    steps: list[NextStep | Remedy] = [NextStep.SEE] if activity.sightings else []
    instead, cover = next(_near_misses(library, activity), ("", None))
    if cover and last.delivery is Delivery.RELAY:
        sentences.append(f"The model wrote “{instead}” instead.")
        steps.insert(0, cover)
    is_rewound = last.delivery is Delivery.RELAY and last.rewindable
    if last.delivery is Delivery.RELAY and not is_rewound:
        sentences.append("It could not be rewound.")
    if not is_rewound and not last.by_hand and _repair_would_help(library, last, counted_ones):
        steps.insert(0, NextStep.REPAIR)
    if needs_consent(library, activity.serving(last)):
        steps.insert(0, NextStep.CONSENT)

    severity: Severity | None = Severity.INFO
    if last.through > last.repaired or last.delivery is Delivery.NOTHING:
        severity = Severity.WARNING
    elif is_rewound and activity.listening and not (last.is_old or last.notes or cover):
        severity = None
    return Account(" ".join(sentences), severity, tuple(steps))


def _near_misses(library: Library, activity: Activity) -> Iterator[tuple[str, Remedy]]:
    """Where the last reply has a stopped phrase with just one word changed."""
    for sighting in activity.last_sightings:
        profile = library.profiles.listing().find(sighting.profile)
        if profile and sighting.caught and (cover := remedies(library, profile, sighting).cover):
            yield sighting.caught.instead.strip(), cover


def _was_read(exchange: Exchange) -> bool:
    had_list = exchange.delivery not in (Delivery.OFF, Delivery.NO_PROFILE)
    return had_list and not exchange.error and not exchange.unwatched


def _repair_would_help(library: Library, last: Exchange, exchanges: Sequence[Exchange]) -> bool:
    is_needed = last.delivery is not Delivery.PLAN or any(each.through for each in exchanges)
    return is_needed and not repairing.is_on_for(library, last.profile)


def _tally(exchanges: Sequence[Exchange]) -> str:
    """Such as "31 stopped, 2 got through". Only the relay can count what it stopped."""
    relayed = [each.stopped for each in exchanges if each.delivery is Delivery.RELAY]
    known = [count for count in relayed if count is not None]
    parts = [f"{sum(each.through for each in exchanges):,} got through"]
    if known:
        parts.insert(0, f"{'at least ' if known != relayed else ''}{sum(known):,} stopped")
    if repaired := sum(each.repaired for each in exchanges):
        parts.append(f"{repaired:,} repaired")
    return ", ".join(parts)


def _when(seconds: float) -> str:
    try:
        moment = datetime.fromtimestamp(seconds)
    except (OverflowError, OSError, ValueError):
        return "at an unknown time"
    return f"at {moment:%H:%M}" if moment.date() == date.today() else f"on {moment:%d %B}"
