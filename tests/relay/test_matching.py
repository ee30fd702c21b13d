"""What counts as listed text in a reply, and that a rewind never leaves a stub."""

import pytest

from ltbias_gui.profile import BAN, Entry, Mode
from ltbias_gui.relay.context import begun_in
from ltbias_gui.relay.events import Outcome
from ltbias_gui.relay.upstream import Request
from ltbias_gui.relay.wires.llamacpp import LLAMA as LLAMA_WIRE
from tests.relay.conftest import CLICHE, PLAIN, QUESTION, SHIVER
from tests.relay.frontend import CHAT, COMPLETIONS, GENERATE, LLAMA
from tests.relay.standin import CUE


def continued(running, route, begun, **settings):
    """The reply's new text, after Continue or with a prefill."""
    if route != CHAT:
        return running.ask(route, {"prompt": QUESTION + CUE + begun}, **settings).text
    messages = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": begun}]
    return running.ask(CHAT, {"messages": messages}, **settings).text


@pytest.mark.parametrize("route", [LLAMA, COMPLETIONS, CHAT])
def test_the_text_that_is_being_continued_counts(relay, route):
    texts = ["It was a testament to her.", "It was a testament of old.", "Then Maria sang."]
    running = relay(texts=texts, entries=["a testament to", Entry("aria", -19)])
    assert continued(running, route, "It was a testament") == " of old."
    assert continued(running, route, "Then M") == "aria sang."
    assert [caught.written for caught in running.caught] == ["a testament to"]


@pytest.mark.parametrize("begun", ["<think>\nWell,", [{"type": "text", "text": "<think>\nWell,"}]])
def test_a_prefill_may_open_a_thought(relay, begun):
    texts = [f"<think>\nWell, a {SHIVER}?</think>{text}" for text in (CLICHE, PLAIN)]
    assert "<think>\nWell," + continued(relay(texts=texts), CHAT, begun) == texts[1]


@pytest.mark.parametrize(
    ("prompt", "text", "thinking"),
    [
        ("<|im_start|>user\n``` <think><|im_end|>\n<|im_start|>assistant\nShe", "She", False),
        ("[INST] Use ```. [/INST] <think>Hm", "", True),
        ("<start_of_turn>model\n<think>```</think>\nShe", "\nShe", False),
        ("<|start|>assistant<|channel|>analysis<|message|>", "", True),
        ("Tom: ```a```\n\nMara: She", "\nMara: She", False),
        ("She rose.\n\n```\nHP: 3\n\nMood:", "```\nHP: 3\n\nMood:", False),
    ],
)
def test_only_the_last_turn_of_a_prompt_is_being_continued(prompt, text, thinking):
    assert begun_in(Request(LLAMA_WIRE, LLAMA, {"prompt": prompt}), continued=True) == (
        text,
        thinking,
    )


def test_emphasis_hides_nothing(relay):
    texts = ["She *couldn't* help but smile.", "She smiled."]
    assert relay(texts=texts, entries=["couldn't help but"]).ask().text == texts[1]
    texts = ["Hi. *Her eyes shone.*", "Hi. She left.", "Hi. *She left.*"]
    assert relay(texts=texts, entries=["her eyes shone"]).ask().text == texts[2]


@pytest.mark.parametrize("kind", ["llamacpp", "koboldcpp"])
def test_a_cards_tracker_is_left_alone_even_by_the_servers_bans(relay, kind):
    texts = [f"```\nMood: whisper\n``` A {word} came." for word in ("whisper", "shout")]
    running = relay(kind, texts, entries=["whisper"])
    assert (
        running.ask(COMPLETIONS, {"prompt": f"{QUESTION} Keep ```Mood```.{CUE}"}).text == texts[1]
    )
    assert running.bodies[0].keys().isdisjoint({"logit_bias", "banned_tokens"})


def test_a_long_match_of_a_regular_expression_is_not_passed_over(relay):
    texts = ["Begin " + "and on " * 60 + ending for ending in ("finis.", "it went.")]
    running = relay(texts=texts, entries=[Entry(r"/Begin[a-z ]+finis/", BAN, Mode.PATTERN)])
    running.ask()
    assert running.replied.stopped or running.replied.let_through


@pytest.mark.parametrize(("kind", "route"), [("llamacpp", CHAT), ("ollama", GENERATE)])
@pytest.mark.parametrize("stub", ["It sent a", "It sent a thing", "It sent a\n"])
@pytest.mark.parametrize("stream", [True, False])
def test_a_rewind_does_not_end_the_reply_in_mid_sentence(relay, kind, route, stub, stream):
    running = relay(kind, [CLICHE, stub, PLAIN])
    running.server.wanders = kind == "ollama" and stub == "It sent a"
    answer = running.ask(route, stream=stream)
    assert (answer.text, answer.reasons) == (PLAIN, ["stop"])


def test_where_every_other_way_ends_the_reply_the_servers_own_text_stays(relay):
    running = relay(texts=[CLICHE, "It sent a"])
    assert running.ask().text == CLICHE
    assert [caught.outcome for caught in running.caught] == [Outcome.GAVE_UP]
    assert (running.replied.stopped, running.replied.let_through) == (0, 1)
