"""What a request already holds of its reply: after Continue, or with a prefill."""

from __future__ import annotations

import re
from typing import NamedTuple

from ltbias_gui.relay.upstream import Request
from ltbias_gui.relay.wires.documents import content_text
from ltbias_gui.servers.replies import dig
from ltbias_gui.text.reasoning import after_reasoning, missing_end, opens_reasoning

_TURN = re.compile(
    r"<[|｜][^<>\n]{1,30}[|｜]>|<\|turn>|<start_of_turn>|</s>|\[/INST\]|^### \w+:$", re.MULTILINE
)
"""What chat templates put before a turn."""
_ROLE = re.compile(r"\A(?:assistant|model)?\n+")
_FENCE = "```"
_REACH = 4000
"""Characters. In a prompt without turns, a fence further back is a stray one."""
_MARKUP = re.compile(r"`|://|<(?:img|div|span|details|table|font|a|p)[ >]|<!--")


class Begun(NamedTuple):
    text: str = ""
    thinking: bool = False
    """It ends inside a thought."""


def begun_in(request: Request, *, continued: bool) -> Begun:
    """`continued` says that the prompt or the chat's last message goes on as it stands."""
    if not continued:
        return Begun()
    if request.wire.chat:
        whole = turn = request.wire.last_words(request.body) or ""
    else:
        whole = prompt_of(request)
        turn = _last_turn(whole)
    if missing_end(turn) or opens_reasoning(whole):
        return Begun(thinking=True)
    return Begun(after_reasoning(turn))


def prompt_of(request: Request) -> str:
    match request.body.get("prompt"):
        case str(prompt) | [*_, str(prompt)] | {"prompt_string": str(prompt)}:
            return prompt
    return ""


def has_markup(request: Request) -> bool:
    """Whether the chat holds code, a URL or HTML, so that the reply may too."""
    body = request.body
    texts = [prompt_of(request), *(body.get(name) for name in ("system", "instructions", "memory"))]
    texts += (dig(message, "content") for message in request.wire.messages(body))
    return any(_MARKUP.search(content_text(text)) for text in texts)


def _last_turn(prompt: str) -> str:
    """Earlier turns must stay out: a fence or a thought that one left open would hide the reply."""
    *earlier, turn = _TURN.split(prompt)
    if earlier and len(turn) <= _REACH:
        return _ROLE.sub("", turn)
    start = max(turn.rstrip().rfind("\n\n") + 1, len(turn) - _REACH)
    if turn.count(_FENCE, 0, start) % 2:  # the last paragraph begins inside a fence
        opening = turn.rfind(_FENCE, 0, start)
        start = opening if len(turn) - opening <= _REACH else start
    return turn[start:]
