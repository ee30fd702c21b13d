"""A plan as the relay applies it: fields for the request, and a matcher for the reply."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import regex

from ltbias_gui.backends import Backend
from ltbias_gui.profile import BAN
from ltbias_gui.relay.rewinding import END, Token
from ltbias_gui.relay.wires.parts import Json
from ltbias_gui.relay.wires.wire import offers_tools
from ltbias_gui.text.cast import MACRO, Cast
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.phrases import names_in
from ltbias_gui.vocab.vocabulary import Vocabulary

_WORD = re.compile(r"\s*\S+|\s+")
_ENDING = re.compile(rb"</s>|<.*(end|eo[stm]|return).*>", re.IGNORECASE)
"""The special tokens that end a reply."""

Sent = frozenset[int | str]
"""Ids, strings and regular expressions."""


@dataclass(frozen=True)
class Rules:
    backend: Backend
    matcher: Matcher
    vocabulary: Vocabulary | None = None
    """The loaded model's. Without it, no id is sent."""
    biases: Mapping[int, float] = field(default_factory=dict)
    strings: tuple[str, ...] = ()
    regexes: tuple[str, ...] = ()
    watches: bool = False
    """Whether the matcher has any entry."""
    doubled: Sent = frozenset()
    """Those that only save rewinds, since the matcher stops their entries too."""
    for_persona: Sent = frozenset()
    """Those of "Don't speak for me", which are meant to hit a name."""
    problems: tuple[str, ...] = ()

    def with_cast(self, cast: Cast) -> Rules:
        """With nothing that would keep the model from naming them."""
        names = [form for name in names_in(cast) for form in (name, f" {name}", f'"{name}')]
        spelt = self.vocabulary.encode_many(names) if self.vocabulary and names else []
        written = "\n".join(f" {name} " for name in names).lower()
        hitting: set[int | str] = {
            *(token for ids in spelt for token in ids if self.biases.get(token, 0) < 0),
            *(text for text in self.strings if cast.fill(text).lower() in written),
            *(text for text in self.regexes if names and _finds(text, written)),
        }
        rules = self._without(hitting - self.for_persona)
        filled = map(cast.fill, rules.strings)
        strings = tuple(text for text in filled if not MACRO.search(text))
        return replace(rules, matcher=self.matcher.with_cast(cast), strings=strings)

    def by_matcher_alone(self) -> Rules:
        """A server's bans would also hit code, URLs and tags."""
        return self._without(self.doubled)

    def _without(self, gone: Set[int | str]) -> Rules:
        if not gone:
            return self
        return replace(
            self,
            biases={token: bias for token, bias in self.biases.items() if token not in gone},
            strings=tuple(text for text in self.strings if text not in gone),
            regexes=tuple(text for text in self.regexes if text not in gone),
        )

    def fields(self, body: Json) -> Json:
        """The plan's ids and strings, each after the frontend's own and within the server's caps.

        What the request holds already stays as it is, so the link's ids are not applied twice.
        """
        if offers_tools(body):  # a banned id would be missing from a call's arguments too
            return {}
        own, abilities = _rows(body), self.backend.abilities
        taken = biases_in(body)
        fresh = (row for row in self.biases.items() if row[0] not in taken)
        biases = dict(islice(fresh, _room(abilities.max_ids, len(own) + _own_bans(body))))
        fields = self.backend.request_fields(biases, self.strings, self.regexes)
        # Asking OpenRouter for providers that take a bias would fail where there is none.
        fields = {name: fields[name] for name in fields if name not in self.backend.bias_fields}
        for name, ours in fields.items():
            if name == "logit_bias":
                fields[name] = _as_given(body, [*own, *_rows(fields)])
                continue
            # KoboldCpp reads `banned_strings` only while its own field is absent.
            given = body.get(name) or (name == "banned_tokens" and body.get("banned_strings"))
            theirs = given if isinstance(given, list) else [given] if given else []
            new = (text for text in ours if text not in theirs)
            fields[name] = [*theirs, *islice(new, _room(abilities.max_strings, len(theirs)))]
        return fields

    def refusing(self, body: Json, texts: Iterable[str]) -> Json:
        """The field that bans these tokens as well, and their beginnings: "sh" leads to "shiver"
        again, or to a misspelling of it."""
        assert self.vocabulary
        banned: set[int] = set()
        for text in texts:
            if text == END:
                tokens = self.vocabulary.tokens
                banned |= {t for t in self.vocabulary.special if _ENDING.fullmatch(tokens[t])}
                continue
            *shorter, whole = self.vocabulary.encode_many([text[: n + 1] for n in range(len(text))])
            banned |= {whole[0], *(ids[0] for ids in shorter if len(ids) == 1)}
        others = [row for row in _rows(body) if _token_of(row[0]) not in banned]
        rows = [*([token, int(BAN)] for token in banned), *others]
        room = _room(self.backend.abilities.max_ids, _own_bans(body))
        return {
            "logit_bias": _as_given(
                body, rows[: max(len(banned), room) if room is not None else None]
            )
        }

    def tokens(self, text: str, biases: Mapping[int, float]) -> list[Token]:
        """A frame's text, as the tokens that it was written in. Most frames hold one."""
        if not self.vocabulary:
            return [Token(word) for word in _words(text)]
        tokens, ids, begun = [], list[int](), b""
        for token in self.vocabulary.encode(text.encode(errors="replace").decode()):
            ids.append(token)
            begun += self.vocabulary.tokens[token]
            try:
                tokens.append(Token(begun.decode(), len(ids), biases.get(ids[0], 0)))
            except UnicodeDecodeError:  # only a part of a character so far
                continue
            ids, begun = [], b""
        return tokens if "".join(token.text for token in tokens) == text else [Token(text)]


def biases_in(body: Json) -> dict[int, float]:
    """The ids that a request biases. llama.cpp writes a ban as `false`."""
    rows = ((_token_of(token), bias) for token, bias in _rows(body))
    return {
        token: BAN if bias is False else bias
        for token, bias in rows
        if token is not None and isinstance(bias, int | float)
    }


def _own_bans(body: Json) -> int:
    """KoboldCpp adds these after `logit_bias`, and cuts the whole at its cap."""
    return len(re.findall(r"\d+", str(body.get("custom_token_bans") or "")))


def _finds(expression: str, text: str) -> bool:
    """It is written `/source/` or `/source/i`."""
    try:
        return bool(regex.search(expression[1:].rpartition("/")[0], text, regex.I, timeout=0.1))
    except (regex.error, TimeoutError):
        return False


def _words(text: str) -> list[str]:
    return _WORD.findall(text) if len(text.split()) > 1 else [text]


def _rows(body: Json) -> list[list[Any]]:
    given = body.get("logit_bias")
    if isinstance(given, dict):
        return [list(row) for row in given.items()]
    listed = given if isinstance(given, list) else []
    return [row for row in listed if isinstance(row, list) and len(row) == 2]


def _as_given(body: Json, rows: list[list[Any]]) -> Any:
    """As pairs if the frontend wrote pairs. Every server reads a map."""
    if body.get("logit_bias") and isinstance(body["logit_bias"], list):
        return rows
    return {str(token): bias for token, bias in rows}


def _token_of(given: Any) -> int | None:
    is_id = type(given) is int or (isinstance(given, str) and given.isdecimal() and len(given) < 10)
    return int(given) if is_id else None


def _room(cap: int | None, used: int) -> int | None:
    return None if cap is None else max(0, cap - used)
