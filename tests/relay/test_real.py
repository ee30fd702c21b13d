"""The relay before the real llama-server and the real Ollama, also from their real clients."""

import re
from itertools import product

import anthropic
import ollama as ollama_client
import openai
import pytest

from ltbias_gui.files import Home
from ltbias_gui.vocab import Vocabularies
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


CHAT_SO_FAR = [{"role": "user", "content": QUESTION}]
GREEDY = {"model": OLLAMA_MODEL, "temperature": 0}


def by_openai_chat(url, stream):
    with openai.OpenAI(base_url=f"{url}/v1", api_key="none") as client:
        chat, asked = (
            client.chat.completions,
            GREEDY | {"messages": CHAT_SO_FAR, "max_tokens": TOKENS},
        )
        if not stream:
            return chat.create(**asked).choices[0].message.content
        chunks = list(chat.create(**asked, stream=True))
    assert len({chunk.id for chunk in chunks}) == 1
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)


def by_openai_responses(url, stream):
    with openai.OpenAI(base_url=f"{url}/v1", api_key="none") as client:
        asked = GREEDY | {"input": QUESTION, "max_output_tokens": TOKENS}
        if not stream:
            return client.responses.create(**asked).output_text
        *events, last = client.responses.create(**asked, stream=True)
    text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    assert (last.response.id, last.response.output_text) == (events[0].response.id, text)
    assert last.response.usage.output_tokens == TOKENS
    return text


def by_anthropic(url, stream):
    asked = {"model": OLLAMA_MODEL, "messages": CHAT_SO_FAR, "max_tokens": TOKENS}
    asked["extra_body"] = {"temperature": 0}
    with anthropic.Anthropic(base_url=url, api_key="none") as client:
        if stream:
            with client.messages.stream(**asked) as events:
                message = events.get_final_message()
        else:
            message = client.messages.create(**asked)
    assert (message.stop_reason, message.usage.output_tokens) == ("max_tokens", TOKENS)
    [block] = message.content
    return block.text


def by_ollama_chat(url, stream):
    options = {"temperature": 0, "num_predict": TOKENS}
    answer = ollama_client.Client(url).chat(
        OLLAMA_MODEL, CHAT_SO_FAR, stream=stream, options=options
    )
    return "".join(part.message.content for part in (answer if stream else [answer]))


def by_ollama_generate(url, stream):
    options = {"temperature": 0, "num_predict": TOKENS}
    answer = ollama_client.Client(url).generate(
        OLLAMA_MODEL, QUESTION, stream=stream, options=options
    )
    parts = list(answer) if stream else [answer]
    text = "".join(part.response for part in parts)
    assert Vocabularies(Home.default()).load("smollm2").decode(parts[-1].context).endswith(text)
    return text


@pytest.mark.parametrize(
    ("server", "write"),
    [
        *product(("llama_server", "ollama"), (by_openai_chat, by_openai_responses, by_anthropic)),
        *product(["ollama"], (by_ollama_chat, by_ollama_generate)),
    ],
)
def test_real_clients_get_the_reply_less_the_phrase(request, relay_to, server, write):
    url = request.getfixturevalue(server)
    direct = write(url, stream=True)
    phrase = list(re.finditer(r"\w+ \w+", direct))[1]
    running = relay_to(url, banned(phrase[0]))
    for stream in True, False:
        text = write(running.url, stream)
        assert text.startswith(direct[: phrase.start() - 1]) and len(text.split()) > 10
        assert not re.search(rf"\b{phrase[0]}\b", text, re.IGNORECASE)
    assert running.caught[0].written == phrase[0]


@pytest.mark.parametrize("stream", [True, False])
def test_a_prefill_is_read_with_what_follows_it(relay_to, llama_server, stream):  # noqa: F811
    asked = "Repeat this sentence: The quick brown fox jumps over the lazy dog."
    begun = {"role": "assistant", "content": "The quick brown fox jumps over the"}
    body = request_for(CHAT, asked, stream=stream, tokens=6, temperature=0)
    body["messages"].append(begun)
    direct = ask(llama_server, CHAT, body).text
    relayed = ask(relay_to(llama_server, banned("over the lazy")).url, CHAT, body).text
    echoed, _, rest = direct.partition(" lazy")
    assert rest and relayed.startswith(echoed) and relayed.count("quick") == direct.count("quick")
    assert (written := relayed.removeprefix(echoed)) and not written.startswith(" lazy")
    assert "over the lazy" not in begun["content"] + written
