"""The relay before the real llama-server and the real Ollama."""

import re

import pytest

from tests.live import OLLAMA_MODEL, llama_server, ollama  # noqa: F401
from tests.relay.conftest import banned
from tests.relay.frontend import CHAT, COMPLETIONS, GENERATE, LLAMA, OLLAMA_CHAT, ask, request_for

QUESTION = "Write a long story about a castle."
TOKENS = 20


@pytest.mark.parametrize(
    ("server", "route"),
    [
        *(("llama_server", route) for route in (LLAMA, COMPLETIONS, CHAT)),
        *(("ollama", route) for route in (GENERATE, OLLAMA_CHAT, CHAT, COMPLETIONS)),
    ],
)
def test_a_phrase_of_the_models_own_is_gone(request, relay_to, server, route):
    url = request.getfixturevalue(server)
    raw = route in (LLAMA, GENERATE) or (server, route) == ("llama_server", COMPLETIONS)
    prompt = f"<|im_start|>user\n{QUESTION}<|im_end|>\n<|im_start|>assistant\n" if raw else QUESTION

    def written(address, stream):
        body = request_for(route, prompt, stream=stream, tokens=TOKENS, temperature=0)
        return ask(address, route, body | {"model": OLLAMA_MODEL})

    direct = written(url, stream=True)
    phrase = list(re.finditer(r"\w+ \w+", direct.text))[1]
    running = relay_to(url, banned(phrase[0]))
    for stream in True, False:
        answer = written(running.url, stream)
        assert answer.text.startswith(direct.text[: phrase.start() - 1])
        assert not re.search(rf"\b{phrase[0]}\b", answer.text, re.IGNORECASE)
        assert (answer.reasons, answer.usage) == (["length"], (direct.usage[0], TOKENS))
    assert running.serving.rewinds and not running.serving.problems
    assert running.caught[0].written == phrase[0]
