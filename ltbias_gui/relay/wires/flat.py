"""Formats whose frames all look alike, and add up to the whole answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import accumulate
from typing import Any, ClassVar

from ltbias_gui.relay.wires.documents import (
    Place,
    content_text,
    is_text_part,
    merged,
    picked,
    put,
    without,
)
from ltbias_gui.relay.wires.parts import LENGTH, STOP, Frame, Json, Part, PartKind, Usage
from ltbias_gui.relay.wires.wire import Wire
from ltbias_gui.servers.replies import dig

_THOUGHTS = ("reasoning_content", "reasoning", "thinking")
_CALLS = ("tool_calls", "function_call")
_IDENTITY = ("id", "object", "created", "model", "system_fingerprint", "provider")
"""What all frames of one reply have in common."""


class FlatWire(Wire):
    text: Place
    reason: Place
    usage: tuple[Place, Place]
    logprobs: Place
    ids: Place = ("tokens",)
    blank: ClassVar[Json]
    """A frame that says nothing."""
    done = ""
    """The flag that marks the last frame, where a finish reason alone doesn't."""
    reasons: ClassVar[Mapping[str, str]] = {}
    """Its own words for `STOP` and `LENGTH`."""

    def place_of_text(self, data: Json) -> Place:
        return self.text

    def read(self, frame: Frame, data: Json) -> list[Part]:
        """A frame may hold a thought, text, a call and the end at once. Each becomes a part."""
        place = self.place_of_text(data)
        holder = place[:-1]
        message = dig(data, *holder)
        message = message if isinstance(message, dict) else {}
        field = next(
            (name for name in _THOUGHTS if message.get(name) and type(message[name]) is str), ""
        )
        found: list[tuple[Part, tuple[str, ...]]] = []
        if field:
            found.append((Part(PartKind.THOUGHT, frame, message[field], field), _THOUGHTS))
        if text := content_text(dig(data, *place)):
            found.append((Part(PartKind.TEXT, frame, text), ()))
        if any(map(message.get, _CALLS)):
            found.append((Part(PartKind.CALL, frame), _CALLS))
        if reason := self._reason(data):
            found.append((Part(PartKind.CLOSING, frame, reason=reason), ()))
        if len(found) < 2:
            return [found[0][0] if found else Part(PartKind.OTHER, frame)]

        # Each part but the last gets a frame of its own. The last keeps all that is left.
        parts, rest = [], data
        for part, names in found[:-1]:
            places = [(*holder, name) for name in names] or [place, self.logprobs, self.ids]
            values = {at: value for at in places if (value := dig(data, *at))}
            own = put(self.blank | picked(data, *_IDENTITY), values)
            parts.append(part._replace(frame=Frame(own, b"", frame.name)))
            rest = put(rest, {at: "" if at == place else None for at in values})
        return [*parts, found[-1][0]._replace(frame=frame._replace(data=rest))]

    def _reason(self, data: Json) -> str:
        given = dig(data, *self.reason)
        if not (data.get(self.done) is True if self.done else given not in (None, "", "null")):
            return ""
        ran_out = given == self.reasons.get(LENGTH, LENGTH) or data.get("stopped_limit")
        return LENGTH if ran_out else STOP

    def with_text(self, data: Json, text: str) -> Json:
        place = self.place_of_text(data)
        old: Any = dig(data, *place)
        values: dict[Place, Any] = {place: text}
        if isinstance(old, list):
            others = (part for part in old if not is_text_part(part))
            values[place] = [*others, {"type": "text", "text": text}]
        if dig(data, *self.ids):
            values[self.ids] = []
        if given := dig(data, *self.logprobs):
            rows = _rows_of(text, dig(given, "content") or given)
            values[self.logprobs] = (
                (rows if type(given) is list else {"content": rows}) if rows else None
            )
        return put(data, values)

    def spliced(self, data: Json, mould: Json, sent: Sequence[Json]) -> Json:
        return data | picked(mould, *_IDENTITY)

    def ending(self, reason: str) -> list[Frame]:
        flag = {self.done: True} if self.done else {}
        return [Frame(put(self.blank | flag, {self.reason: self.reasons.get(reason, reason)}))]

    def usage_of(self, data: Json) -> Usage | None:
        prompt, completion = (dig(data, *place) for place in self.usage)
        if type(completion) is not int:
            return None
        return Usage(prompt if type(prompt) is int else 0, completion)

    def with_usage(self, data: Json, usage: Usage) -> Json:
        return put(data, dict(zip(self.usage, usage, strict=True)))

    def unfolded(self, answer: Json) -> list[Json]:
        return [answer]

    def whole(self, frames: Sequence[Json]) -> Json:
        # llama.cpp's reports of its progress are for streams alone.
        return without(reduce(merged, frames, Json()), "prompt_progress")

    def alternatives(self, data: Json) -> dict[str, float]:
        given = dig(data, *self.logprobs)
        listed = (
            dig(given, "content", 0, "top_logprobs")
            or dig(given, 0, "top_logprobs")
            or dig(given, "top_logprobs", 0)
        )
        if isinstance(listed, list):
            listed = {str(dig(row, "token") or ""): dig(row, "logprob") for row in listed}
        pairs = listed.items() if isinstance(listed, dict) else ()
        return {token: logprob for token, logprob in pairs if isinstance(logprob, int | float)}

    def without_alternatives(self, data: Json) -> Json:
        return put(data, {self.logprobs: None}) if dig(data, *self.logprobs) else data


def _rows_of(text: str, rows: Any) -> list[Any]:
    """The first rows of log-probabilities, as far as their tokens spell the text."""
    rows = rows if isinstance(rows, list) else []
    spelt = accumulate(str(dig(row, "token")) for row in rows)
    return [row for row, begun in zip(rows, spelt, strict=True) if text.startswith(begun)]
