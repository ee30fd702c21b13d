"""Who is in a chat. Their names can always be written, and the two macros stand for them."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

PERSONA_PACK = "dont-speak-for-me"
"""The one pack whose entries count in a name of the cast."""
MACRO = re.compile(r"\{\{(char|user)\}\}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Cast:
    char: str = ""
    user: str = ""
    others: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(str.strip, (self.char, self.user, *self.others))))

    def fill(self, text: str, escape: Callable[[str], str] = str) -> str:
        """With the names for {{char}} and {{user}}. A macro whose name is not known stays."""
        names = {"char": self.char.strip(), "user": self.user.strip()}
        return MACRO.sub(lambda macro: escape(names[macro[1].lower()] or macro[0]), text)
