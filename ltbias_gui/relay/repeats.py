"""Text at the start of an answer that is not new: an echo, a prefill, white space."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing

from ltbias_gui.relay.wires.parts import Part, PartKind


class DivergedError(Exception):
    """The answer does not begin with the text that it had to."""


async def with_repeats(
    parts: AsyncGenerator[Part], expected: str = "", spaces: int = 0, required: bool = False
) -> AsyncGenerator[tuple[Part, int]]:
    """Each part, and how many characters at the start of its text only repeat.

    The answer may begin with all of `expected`, and then with up to `spaces` of white space,
    which a chat template had taken off the end of the prefill.
    """
    async with aclosing(parts):
        first, text = [], ""
        while expected and (part := await anext(parts, None)):
            if part.kind is PartKind.KEEP_ALIVE:
                yield part, 0
                continue
            first.append(part)
            text += part.text if part.kind is PartKind.TEXT else ""
            if len(text) >= len(expected) or not expected.startswith(text):
                break
        left = len(expected) if text.startswith(expected) else 0
        if required and expected and not left:
            raise DivergedError
        while part := first.pop(0) if first else await anext(parts, None):
            repeated = 0
            if part.kind is PartKind.TEXT:
                echoed = min(left, len(part.text))
                rest = part.text[echoed:]
                blank = min(spaces, len(rest) - len(rest.lstrip()))
                left, spaces = left - echoed, 0 if rest[blank:] else spaces - blank
                repeated = echoed + blank
            yield part, repeated
