"""The token that takes a refused one's place.

It is a request of its own, so that the refusal holds at that place alone.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

from ltbias_gui.relay.knowledge import Quirks
from ltbias_gui.relay.rules import Rules
from ltbias_gui.relay.upstream import RefusedError, Request, Upstream
from ltbias_gui.relay.wires.wire import Json, put

_CHARACTER_TOKENS = 4
"""The most tokens that one character takes."""
_LEAST_SHARE = 0.05
"""An alternative is too unlikely to pick if its chance is below this share of the best one's."""
_WARMER = 0.3


@dataclass(frozen=True)
class Chooser:
    upstream: Upstream
    rules: Rules
    quirks: Quirks
    random: Random
    after_space: bool
    """The server may first write again the white space that the text ends in."""

    async def frames(self, request: Request, refused: tuple[str, ...]) -> list[Json]:
        """The server's answer, which begins with none of `refused` if that can be helped."""
        quirks = self.quirks
        request = request.sampling(stop=None)  # or it keeps back what could begin a stop string
        if self.rules.vocabulary and not quirks.ignores_bias and "logit_bias" not in quirks.refuses:
            frames = await self._one_character(request, self.rules.refusing(request.body, refused))
            if frames and not self._repeats(request, frames, refused):
                return frames
            quirks.ignores_bias = True
        return await self._without_bias(request, refused)

    async def _without_bias(self, request: Request, refused: tuple[str, ...]) -> list[Json]:
        wire = request.wire
        given = wire.samplers(request.body).get("temperature")
        temperature = given if isinstance(given, int | float) else 1.0
        if repeats := len(refused) - len(set(refused)):  # nothing else has moved it
            request = request.sampling(temperature=min(2, temperature + _WARMER * repeats))
        added = {k: v for k, v in wire.ask_alternatives.items() if not request.body.get(k)}
        frames = await self._one_character(request, added) or await self._one_character(request, {})
        if self._repeats(request, frames, refused):
            offered = wire.alternatives(next(filter(wire.text_of, frames)))
            if other := self._pick(offered, refused, temperature):
                return [wire.frame({}, {wire.text: other}), *map(wire.emptied, frames)]
        if added:  # the frontend didn't ask for them
            return [put(f, {wire.logprobs: None}) if wire.text_of(f) else f for f in frames]
        return frames

    async def _one_character(self, request: Request, added: Json) -> list[Json]:
        """Nothing if the server doesn't take the added fields."""
        wire = request.wire
        if self.quirks.refuses & added.keys():
            return []
        for tokens in 1, min(_CHARACTER_TOKENS, wire.limit(request.body) or _CHARACTER_TOKENS):
            try:
                frames = await self.upstream.all_frames(request.adding(added).limited(tokens))
            except RefusedError as error:
                if not error.blames(added):
                    raise
                self.quirks.refuses |= added.keys()
                return []
            if self.after_space:
                frames = [wire.emptied(f) if wire.text_of(f).isspace() else f for f in frames]
            if "".join(map(wire.text_of, frames)).strip("\ufffd") or not wire.ran_out(frames):
                break
        return frames

    def _repeats(self, request: Request, frames: list[Json], refused: tuple[str, ...]) -> bool:
        text = next(filter(None, map(request.wire.text_of, frames)), "")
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
