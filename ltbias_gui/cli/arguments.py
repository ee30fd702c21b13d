"""The commands and their flags. Each names its handler, which is imported only when it runs."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ltbias_gui import __version__
from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.destinations import DESTINATIONS
from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.plan.languages import LANGUAGES, OTHER
from ltbias_gui.profile import DEFAULT_BIAS, Aim, Mode, parse_bias


def _bias(text: str) -> float:
    try:
        return parse_bias(text)
    except LtbiasError as error:
        raise ArgumentTypeError(str(error)) from None


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"“{text}” is not a whole number from 1 up")
    return int(text)


def _values(choices: Any) -> list[str]:
    return [choice.value for choice in choices]


_FORMATS = [*dict.fromkeys(row.format for row in DESTINATIONS.values())]
_FLAG = {"action": "store_true"}
_MANY = {"action": "append", "default": []}
_OPTIONS: dict[str, dict[str, Any]] = {
    "source": {"help": "a profile's name, or any file that import reads"},
    "other": {"help": "the profile or file to compare with"},
    "profile": {"help": "a profile's name"},
    "file": {"type": Path},
    "text": {},
    "texts": {"nargs": "+", "metavar": "TEXT"},
    "paths": {"nargs": "+", "type": Path, "metavar": "PATH", "help": "chats, text or folders"},
    "what": {"metavar": "NAME|FILE|URL"},
    "--json": {**_FLAG, "help": "print the result as JSON"},
    "--name": {"help": "the profile's name"},
    "--model": {"help": "a model name, a family id, or a tokenizer file, model folder or GGUF"},
    "--tokenizer": {"help": "like --model; by default the model's own"},
    "--bias": {"type": _bias, "default": DEFAULT_BIAS, "help": "for entries without one (-5)"},
    "--numbers": {"choices": _values(Numbers), "help": "what a number beside a phrase means"},
    "--list": {**_MANY, "metavar": "NAME", "help": "take only this list of the file"},
    "--to": {"choices": _FORMATS, "metavar": "FORMAT", "help": ", ".join(_FORMATS)},
    "--backend": {"help": "the server behind the frontend, such as koboldcpp"},
    "--aim": {"choices": _values(Aim), "help": "how much collateral to accept (balanced)"},
    "--protect": {**_MANY, "metavar": "WORD", "help": "never hit this word"},
    "--language": {"choices": [*LANGUAGES, OTHER], "metavar": "CODE", "help": "such as en or de"},
    "--mode": {"choices": _values(Mode), "default": "word"},
    "--inflect": {**_FLAG, "help": "cover inflections too"},
    "--into": {"metavar": "PROFILE", "help": "merge into this profile"},
    "--ids-from": {"metavar": "T", "help": "turn bare ids into text with this tokenizer"},
    "--merge": {"type": Path, "metavar": "PRESET", "help": "your exported SillyTavern preset"},
    "-o --output": {"type": Path, "metavar": "FILE", "help": "a file, or a folder to name one in"},
    "--force": {**_FLAG, "help": "export although the tokenizer doesn't match"},
    "--again": {**_FLAG, "help": "repeat the profile's last export"},
    "--download": {
        **_FLAG,
        "help": "fetch this repository's or family's tokenizer from Hugging Face",
    },
    "--teach": {"metavar": "T", "help": "remember that this name has this tokenizer"},
    "--search": {"metavar": "QUERY", "help": "list its tokens by text, id or id range"},
    "--pattern": {**_FLAG, "help": "the query is a regular expression"},
    "--top": {"type": _count, "default": 100},
    "--by-model": {"default": "", "metavar": "NAME", "help": "only this model's replies"},
    "--character": {"default": "", "metavar": "NAME", "help": "only this character's replies"},
    "--tune": {"metavar": "PROFILE", "help": "let these chats tune this profile's plan"},
    "--ignore": {**_MANY, "metavar": "TEXT", "help": "never offer this again"},
    "--server": {"required": True, "metavar": "URL"},
    "--server-model": {"default": "", "metavar": "NAME", "help": "where the server has several"},
    "--compare": {**_FLAG, "help": "also write replies with and without the profile"},
    "--prompt": {**_MANY, "help": "for --compare, in place of the built-in ones"},
    "--rounds": {"type": _count, "default": 1, "help": "for --compare: times through the prompts"},
    "--dial": {"metavar": "TEXT", "help": "also show the next token's odds after TEXT"},
    "--include": {**_MANY, "metavar": "PROFILE", "help": "use that profile's entries too"},
    "--pack": {**_MANY, "metavar": "ID", "help": "add a starter pack"},
    "--persona": {"default": "", "help": "your persona's name, for packs that need it"},
    "--add": {**_MANY, "metavar": "TEXT", "help": "add a word, phrase or pattern"},
    "--remove": {**_MANY, "metavar": "TEXT", "help": "remove an entry, protected word or include"},
    "--version": {"type": _count, "metavar": "N", "help": "go back N saved versions"},
}
_READ = "--bias --numbers --list"
_PLAN = "--model --tokenizer --to --backend --aim --protect --language"
_EDIT = "--add --bias --mode --inflect --pack --persona --include"
_COMMANDS = (
    ("list", "profiles.list_all", "list your profiles", ""),
    ("import", "profiles.import_file", "make a profile of a file",
     f"file --name --into --ids-from {_READ} {_PLAN}"),
    ("show", "profiles.show", "print the entries of a profile or file", f"source {_READ}"),
    ("tokenize", "planning.tokenize", "split text into tokens", "text --model --tokenizer"),
    ("preview", "planning.preview", "show the tokens and collateral of words",
     f"texts --bias --mode --inflect {_PLAN}"),
    ("identify", "models.identify", "tell a model's tokenizer",
     "what --download --teach --search --pattern --server-model"),
    ("check", "planning.check", "list a profile's problems", f"source {_READ} {_PLAN}"),
    ("export", "planning.export", "write the file for a frontend or server",
     f"source --merge -o --force --again {_READ} {_PLAN}"),
    ("mine", "chats.mine", "find clichés in chats",
     "paths --top --by-model --character --tune --ignore"),
    ("test", "live.test", "check that your server applies the bias",
     f"source --server --server-model --compare --prompt --rounds --dial {_READ} {_PLAN}"),
    ("try", "planning.try_file", "mark what a profile hits in a text file",
     f"source file {_READ} {_PLAN}"),
    ("audit", "planning.audit", "compare with what SillyTavern sends by itself",
     f"source {_READ} {_PLAN}"),
    ("new", "profiles.new", "make a profile", f"profile {_EDIT} {_PLAN}"),
    ("edit", "profiles.edit", "change a profile", f"profile --name --remove {_EDIT} {_PLAN}"),
    ("copy", "profiles.copy", "duplicate a profile, or move it to another model",
     "profile --name --model"),
    ("diff", "profiles.diff", "compare two profiles", "source other"),
    ("delete", "profiles.delete", "delete a profile; restore brings it back", "profile"),
    ("restore", "profiles.restore", "bring back a deleted, damaged or earlier profile",
     "profile --version"),
    ("packs", "chats.list_packs", "list the starter packs", ""),
)  # fmt: skip


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="ltbias", description="Logit bias for roleplay. With no arguments, opens the window."
    )
    root.add_argument("--version", action="version", version=f"ltbias {__version__}")
    root.add_argument("--json", dest="json_first", **_OPTIONS["--json"])
    add: Callable[..., ArgumentParser] = root.add_subparsers(
        required=True, metavar="COMMAND"
    ).add_parser
    for name, handler, summary, options in _COMMANDS:
        command = add(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(handler=handler, usage_error=command.error)
        for option in (*options.split(), "--json"):
            flags = "-o --output" if option == "-o" else option
            command.add_argument(*flags.split(), **_OPTIONS[flags])
    return root
