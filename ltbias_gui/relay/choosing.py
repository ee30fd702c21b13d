"""The token that takes a refused one's place.

It is a request of its own, so that the refusal holds at that place alone.
"""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from random import Random

from ltbias_gui.relay.knowledge import Quirks
from ltbias_gui.relay.rewinding import END
from ltbias_gui.relay.rules import Rules
from ltbias_gui.relay.upstream import RefusedError, Request
from ltbias_gui.relay.wires.parts import LENGTH, Frame, Json, Part, PartKind, reason_in, text_in

CHARACTER_TOKENS = 4
"""The most tokens that one character takes."""
_LEAST_SHARE = 0.05
"""An alternative is too unlikely to pick if its chance is below this share of the best one's."""
_WARMER = 0.3


@dataclass(frozen=True)
class Chooser:
    ask: Callable[[Request], Awaitable[list[Part]]]
    """For the new parts of a short answer."""
    rules: Rules
    quirks: Quirks
    random: Random

    async def parts(self, request: Request, refused: tuple[str, ...]) -> list[Part]:
        """The server's answer, which begins with none of `refused` if that can be helped."""
        quirks = self.quirks
        # With stop strings, the server would keep back what could begin one.
        request = request.sampling(**{request.wire.stop_field: None})
        if self.rules.vocabulary and not quirks.ignores_bias and "logit_bias" not in quirks.refuses:
            parts = await self._one_character(request, self.rules.refusing(request.body, refused))
            if parts and not self._repeats(parts, refused):
                return parts
            quirks.ignores_bias = True
        return await self._without_bias(request, refused)

    async def _without_bias(self, request: Request, refused: tuple[str, ...]) -> list[Part]:
        wire = request.wire
        given = wire.samplers(request.body).get("temperature")
        temperature = given if isinstance(given, int | float) else 1.0
        if repeats := len(refused) - len(set(refused) - {END}):  # nothing else has moved it
            request = request.sampling(temperature=min(2, temperature + _WARMER * repeats))
        added = {k: v for k, v in wire.ask_alternatives.items() if not request.body.get(k)}
        parts = await self._one_character(request, added) or await self._one_character(request, {})
        if self._repeats(parts, refused):
            offers = (wire.alternatives(part.frame.data) for part in parts if part.frame.data)
            if other := self._pick(next(filter(None, offers), {}), refused, temperature):
                return [Part(PartKind.TEXT, Frame(None), other)]
        if not added:
            return parts
        return [  # the frontend didn't ask for them
            part._replace(frame=part.frame._replace(data=wire.without_alternatives(data)))
            if (data := part.frame.data)
            else part
            for part in parts
        ]

    async def _one_character(self, request: Request, added: Json) -> list[Part]:
        """Nothing if the server doesn't take the added fields."""
        if self.quirks.refuses & added.keys():
            return []
        for tokens in 1, min(CHARACTER_TOKENS, request.limit or CHARACTER_TOKENS):
            try:
                parts = await self.ask(request.adding(added).limited(tokens))
            except RefusedError as error:
                if not error.blames(added):
                    raise
                self.quirks.refuses |= added.keys()
                return []
            if text_in(parts).strip("\ufffd") or reason_in(parts) != LENGTH:
                break
        return parts

    def _repeats(self, parts: list[Part], refused: tuple[str, ...]) -> bool:
        text = next((part.text for part in parts if part.kind is PartKind.TEXT), "")
        return bool(text) and self.rules.tokens(text, {})[0].text in refused

    def _pick(self, offered: dict[str, float], refused: tuple[str, ...], temperature: float) -> str:
        """One of the server's own candidates. A refused token's beginning is refused with it."""
        allowed = {
            text: logprob
            for text, logprob in offered.items()
            if "\ufffd" not in text
            and not text.startswith(("<", "[", "bytes:", "token_id:"))  # names, such as <|im_end|>
            and not any(other.startswith(text) for other in refused)
        }
        if not allowed:
            return ""
        best = max(allowed.values())
        likely = [text for text in allowed if math.exp(allowed[text] - best) >= _LEAST_SHARE]
        weights = [math.exp((allowed[text] - best) / max(temperature, 0.01)) for text in likely]
        return self.random.choices(likely, weights)[0]
