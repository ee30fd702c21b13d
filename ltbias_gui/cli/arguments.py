"""How a command is declared, and the flags that several commands share."""

from __future__ import annotations

from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS
from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.profile import Aim, Mode, parse_bias
from ltbias_gui.text.languages import AUTO, LANGUAGES, OTHER


class Option(NamedTuple):
    """The arguments of one `add_argument` call."""

    flags: list[str]
    settings: dict[str, Any]


class Command(NamedTuple):
    name: str
    run: Callable[[Namespace], int | None]
    """Returns the exit status; None is 0."""
    summary: str
    options: tuple[Option, ...] = ()


def option(flags: str, help: str | None = None, **settings: Any) -> Option:
    return Option(flags.split(), {"help": help, **settings})


def switch(flag: str, help: str) -> Option:
    return option(flag, help, action="store_true")


def repeated(flag: str, metavar: str, help: str) -> Option:
    return option(flag, help, action="append", default=[], metavar=metavar)


def choice(flag: str, kind: type[StrEnum], help: str, **settings: Any) -> Option:
    return option(flag, help, choices=[member.value for member in kind], **settings)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"“{text}” is not a whole number from 1 up")
    return int(text)


def _bias(text: str) -> float:
    try:
        return parse_bias(text)
    except LtbiasError as error:
        raise ArgumentTypeError(str(error)) from None


_FORMATS = [*dict.fromkeys(row.format for row in DESTINATIONS.values())]

JSON = switch("--json", "print the result as JSON")
SOURCE = option("source", "a profile's name, or any file that import reads")
PROFILE = option("profile", "a profile's name")
NAME = option("--name", "the profile's name")
MODEL = option("--model", "a model name, a family id, or a tokenizer file, model folder or GGUF")
TOKENIZER = option("--tokenizer", "like --model; by default the model's own")
SERVER = option("--server", required=True, metavar="URL")
SERVER_MODEL = option("--server-model", "where the server has several", default="", metavar="NAME")
BIAS = option("--bias", "for entries without one (-5)", type=_bias)
INFLECT = switch("--inflect", "cover a word's endings and a phrase's wordings")
TYPING = (
    BIAS,
    choice("--mode", Mode, "how the text is matched (word)", default=Mode.WORD.value),
    INFLECT,
)
ENCODING = option("--encoding", "the file's text encoding, such as cp1250", metavar="NAME")
READING = (
    ENCODING,
    BIAS,
    choice("--numbers", Numbers, "what a number beside a phrase means"),
    repeated("--list", "NAME", "take only this list of the file"),
    option("--commas", "whether commas in a line separate entries", choices=["split", "keep"]),
    repeated("--tag", "TAG", "tag the rows of a file; on export, take only entries with this tag"),
)
PLANNING = (
    MODEL,
    TOKENIZER,
    option("--to", ", ".join(_FORMATS), choices=_FORMATS, metavar="FORMAT"),
    option("--backend", "the server behind the frontend, such as koboldcpp"),
    choice("--aim", Aim, "how much collateral to accept (balanced)"),
    repeated("--protect", "WORD", "never hit this word"),
    option("--language", "such as en or de", choices=[AUTO, *LANGUAGES, OTHER], metavar="CODE"),
    option("--max-ids", "send at most this many ids", type=count, metavar="N"),
    option("--max-strings", "send at most this many string bans", type=count, metavar="N"),
)
