"""Replies through the relay, from stand-ins."""

import asyncio
import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from aiohttp import web

from ltbias_gui.library.profiles import profiles
from ltbias_gui.profile import BAN, Entry, Mode, Profile
from ltbias_gui.relay.events import Outcome, Replied
from ltbias_gui.relay.writing import Writer
from ltbias_gui.servers import cost
from tests.relay.conftest import CLICHE, PLAIN, SHIVER, banned, wait_until
from tests.relay.frontend import (
    CHAT,
    COMPLETIONS,
    GENERATE,
    LLAMA,
    MESSAGES,
    OLLAMA_CHAT,
    RESPONSES,
    request_for,
)
from tests.relay.standin import CUE, PROMPT_TOKENS

ROUTES = [
    *(("llamacpp", route) for route in (LLAMA, COMPLETIONS, CHAT)),
    *(("ollama", route) for route in (GENERATE, OLLAMA_CHAT, CHAT, COMPLETIONS)),
    ("koboldcpp", COMPLETIONS),
    ("vllm", CHAT),
    ("generic", CHAT),
    ("generic", COMPLETIONS),
    *((kind, CHAT) for kind in ("sglang", "aphrodite", "tabby", "ooba", "koboldcpp")),
    *((kind, route) for kind in ("llamacpp", "ollama") for route in (MESSAGES, RESPONSES)),
    ("generic", MESSAGES),
    ("generic", RESPONSES),
]


def by_luck(write):
    """Sampling again after "It sent a" happens to give the other text."""

    def lucky(path, body, begun):
        server = write.__self__
        again = begun == "It sent a" and body.get("temperature") != 0
        server.texts = [PLAIN, CLICHE] if again else [CLICHE, PLAIN]
        return write(path, body, begun)

    return lucky


def ids_in(body):
    return {int(token): bias for token, bias in dict(body.get("logit_bias") or {}).items()}


@pytest.mark.parametrize(("kind", "route"), ROUTES)
def test_a_phrase_is_gone_and_the_counts_are_right(relay, vocabulary, kind, route):
    running = relay(kind)
    if kind == "generic" and route in (MESSAGES, RESPONSES):  # they offer no alternatives
        running.server.write = by_luck(running.server.write)
    for stream in True, False:
        answer = running.ask(route, stream=stream)
        assert (answer.text, answer.reasons) == (PLAIN, ["stop"])
        assert answer.usage == (PROMPT_TOKENS, len(vocabulary.encode(PLAIN)))
        assert len({frame.get("id") for frame in answer.frames}) == 1
        assert stream or len(answer.frames) == 1
        for tokens in 4, 7, 9:
            cut = running.ask(route, stream=stream, tokens=tokens)
            source = CLICHE if tokens < len(vocabulary.encode(f"It sent a {SHIVER}")) else PLAIN
            assert cut.text == vocabulary.decode(vocabulary.encode(source)[:tokens])
            assert (cut.reasons, cut.usage) == (["length"], (PROMPT_TOKENS, tokens))
    caught = running.caught[0]
    assert (caught.entry, caught.outcome, caught.before) == (SHIVER, Outcome.STOPPED, "It sent a ")
    assert caught.instead.startswith("cold draught") and caught.seconds > 0
    assert next(event for event in running.events if isinstance(event, Replied)).rewinds == 1


def test_the_refusal_holds_at_that_place_alone(relay, vocabulary):
    later = "It sent a cold shiver through the hall."
    running = relay(texts=[CLICHE, later])
    assert running.ask(LLAMA, seed=5).text == later
    first, choice, rest = running.bodies
    assert choice["n_predict"] == 1 and vocabulary.encode(" shiver")[0] in ids_in(choice)
    assert ids_in(rest) == ids_in(first) and "n_predict" not in rest
    assert first["seed"] == 5 != rest["seed"]


def test_the_last_token_may_be_the_one_that_replaces_a_word(relay):
    running = relay("ollama", ["It is grim", "It is dark"], entries=["grim"])
    answer = running.ask(GENERATE, tokens=3)
    assert (answer.text, answer.reasons, answer.usage[1]) == ("It is dark", ["length"], 3)


def test_the_model_may_end_the_reply_instead(relay):
    answer = relay(texts=["Yes. Or so it seemed.", "Yes."], entries=["or so it seemed"]).ask()
    assert (answer.text, answer.reasons) == ("Yes.", ["stop"])


@pytest.mark.parametrize("route", [LLAMA, CHAT])
def test_a_stop_string_across_a_rewind(relay, route):
    texts = ["She left. Or so it seemed.", "She left.\nYou: wait"]
    answer = relay(texts=texts, entries=["or so it seemed"]).ask(route, stop=["\nYou:"])
    assert (answer.text, answer.reasons) == ("She left.", ["stop"])


def test_characters_of_several_tokens(relay, vocabulary):
    texts = ["她笑了，仿佛一切都好。", "她笑了，魑魅都走了🦊。"]
    answer = relay(texts=texts, entries=["仿佛一切"]).ask(LLAMA)
    assert (answer.text, answer.usage[1]) == (texts[1], len(vocabulary.encode(texts[1])))


def test_without_bias_or_alternatives_it_samples_again(relay):
    running = relay("ollama")
    running.server.gives_alternatives, running.server.wanders = False, True
    assert running.ask(GENERATE).text == PLAIN
    assert not any("logit_bias" in body for body in running.bodies)


def test_a_server_that_ignores_the_bias_is_found_out(relay):
    running = relay()
    running.server.obeys_bias = False
    assert running.ask().text == PLAIN


def test_ids_are_added_to_the_frontends_own_and_none_twice(relay, vocabulary):
    running = relay(entries=[Entry("castle", 3), Entry("dragon", 2)])
    [castle], [dragon] = vocabulary.encode(" castle"), vocabulary.encode(" dragon")
    running.ask(LLAMA, logit_bias=[[7, False], [castle, 3], ["text", -1]])
    rows = running.bodies[0]["logit_bias"]
    assert rows[:3] == [[7, False], [castle, 3], ["text", -1]] and [dragon, 2] in rows
    assert len({token for token, _ in rows}) == len(rows)


def test_a_mild_entry_that_the_request_biases_already_is_not_thinned_again(relay, vocabulary):
    running = relay(texts=["A castle.", "A hut."], entries=[Entry("castle", -15)])
    [castle] = vocabulary.encode(" castle")
    assert running.ask(logit_bias={str(castle): -15}).text == "A castle."
    assert running.caught[0].outcome is Outcome.ALLOWED


def test_ids_follow_the_loaded_model_even_under_one_name(relay, library):
    running = relay(entries=[Entry("castle", 3)])
    for key in "smollm2", "llama3":
        vocabulary = running.server.vocabulary = library.vocabularies.load(key)
        running.ask()
        pieces = {vocabulary.piece(token) for token in ids_in(running.bodies[-1])}
        assert {piece.strip().lower() for piece in pieces} == {"castle"}


def test_an_unknown_tokenizer_gets_no_ids(relay):
    running = relay("generic", entries=[SHIVER, Entry("castle", 3), Entry.of_ids([5], BAN)])
    running.edit(model="Llama-3.1-8B")
    assert running.ask().text == PLAIN
    assert not any("logit_bias" in body for body in running.bodies)
    assert "tokenizer is unknown" in running.serving.problems[0]


def test_a_server_that_bans_strings_is_handed_them(relay):
    running = relay("koboldcpp", entries=[SHIVER, "aria"])
    running.ask(COMPLETIONS, banned_strings=["my own"])
    strings = running.bodies[0]["banned_tokens"]
    assert strings[0] == "my own" and any(SHIVER in text for text in strings)
    assert "aria" not in strings


def test_a_field_that_the_server_refuses_is_left_out(relay):
    running = relay(entries=[SHIVER, Entry("castle", 3)])
    refusal = {"error": {"message": "Unsupported parameter: logit_bias"}}
    running.server.intercept = lambda _, body: (
        web.json_response(refusal, status=400) if "logit_bias" in body else None
    )
    assert running.ask().text == PLAIN


def test_a_server_that_starts_anew_is_not_rewound_and_that_is_said(relay):
    running = relay()
    running.server.continues = False
    assert running.ask().text == CLICHE
    assert [caught.outcome for caught in running.caught] == [Outcome.MISSED]
    assert not running.serving.rewinds and "doesn't continue" in running.serving.problems[0]
    assert running.ask(LLAMA).text == PLAIN and running.serving.rewinds


def test_slow_planning_ahead_does_not_unsay_what_a_message_has_found(relay, monkeypatch):
    plan, prepare, steps = Writer._rules, Writer.prepare, []

    async def first_is_slow(*given):
        if not steps:
            steps.append("planning")
            while "replied" not in steps:
                await asyncio.sleep(0.01)
        return await plan(*given)

    async def watched(*given):
        is_up = await prepare(*given)
        steps.append("prepared")
        return is_up

    monkeypatch.setattr(Writer, "_rules", first_is_slow)
    monkeypatch.setattr(Writer, "prepare", watched)
    running = relay()
    running.server.continues = False
    wait_until(lambda: steps)
    assert running.ask().text == CLICHE
    steps.append("replied")
    wait_until(lambda: "prepared" in steps)
    assert not running.serving.rewinds


@pytest.mark.parametrize("stream", [True, False])
def test_a_refused_continuation_costs_no_text(relay, stream):
    running = relay()
    running.server.intercept = lambda _, body: (
        web.json_response({"error": "no"}, status=400) if "It sent" in json.dumps(body) else None
    )
    answer = running.ask(stream=stream)
    assert (answer.text, answer.reasons) == (CLICHE, ["stop"])
    assert [caught.outcome for caught in running.caught] == [Outcome.MISSED]


def test_a_server_that_is_still_busy_with_the_closed_stream_is_waited_for(relay):
    running, busy = relay("koboldcpp"), [web.Response(status=503)]
    running.server.intercept = lambda _, body: (
        busy.pop() if busy and "It sent" in json.dumps(body) else None
    )
    assert running.ask(COMPLETIONS).text == PLAIN and not busy


def test_a_match_right_after_the_reasoning_does_not_end_the_reply(relay):
    running = relay(entries=["It sent a shiver"])
    running.server.thought, running.server.wanders = "Hm.", True
    thinking_on = {"choices": [{"delta": {"reasoning_content": "."}, "finish_reason": "length"}]}
    running.server.intercept = lambda _, body: (
        web.json_response(thinking_on) if body.get("max_tokens") in (1, 4) else None
    )
    assert running.ask().text == PLAIN


def test_the_frontends_own_prefill_is_continued(relay):
    running = relay()
    messages = [{"role": "user", "content": "Go on."}, {"role": "assistant", "content": "It sent"}]
    assert "It sent" + running.ask(more={"messages": messages}).text == PLAIN
    assert len(running.bodies[-1]["messages"]) == 2


def test_line_breaks_that_the_template_trims_are_not_doubled(relay):
    texts = [f"She rose.\n\n{rest}" for rest in ("Her eyes shone.", "The door shut.")]
    running = relay("vllm", texts, entries=["her eyes shone"])
    running.server.trims = True
    assert running.ask().text == texts[1]


def test_a_server_without_a_list_of_models_still_writes(relay):
    running = relay()
    running.server.intercept = lambda request, _: (
        web.Response(status=404) if request.method == "GET" else None
    )
    assert running.ask(LLAMA).text == PLAIN


def test_a_refused_probe_is_tried_again_and_blames_nothing(relay):
    running = relay("ollama")
    running.server.intercept = lambda request, _: (
        web.json_response({"error": "no such model"}, status=404)
        if request.method == "POST"
        else None
    )
    assert running.ask(OLLAMA_CHAT).error == "no such model"
    assert not any(getattr(event, "problems", ()) for event in running.events)
    running.server.intercept = lambda request, body: None
    assert running.ask(OLLAMA_CHAT).text == PLAIN


def test_reasoning_is_passed_on_and_given_back(relay):
    running = relay()
    running.server.thought = f"Maybe a {SHIVER}?"
    message = running.ask(stream=False).frames[0]["choices"][0]["message"]
    thought = {"reasoning_content": f"Maybe a {SHIVER}? "}
    assert message == {"role": "assistant", "content": PLAIN} | thought
    assert running.bodies[-1]["messages"][-1].items() >= thought.items()


def test_a_thought_that_the_prompt_opened_is_left_alone(relay):
    texts = [f"<think>A {SHIVER}?</think>{text}" for text in (CLICHE, PLAIN)]
    answer = relay(texts=texts).ask(LLAMA, {"prompt": f"Go on.{CUE}<think>"})
    assert "<think>" + answer.text == texts[1]


def test_a_tool_call_is_left_alone(relay):
    running = relay(entries=[SHIVER, Entry("castle", 3)])
    running.server.call = json.dumps({"text": SHIVER})
    answer = running.ask(stream=False, more={"tools": [{"type": "function"}]})
    [call] = answer.frames[0]["choices"][0]["message"]["tool_calls"]
    assert call["function"] == {"name": "note", "arguments": running.server.call}
    assert (answer.text, answer.reasons) == (PLAIN, ["tool_calls"])
    assert "logit_bias" not in running.bodies[0]


@pytest.mark.parametrize(
    "more", [{"response_format": {"type": "json_object"}}, {"grammar": "root ::= .*"}]
)
def test_structured_output_passes_untouched(relay, more):
    running = relay(entries=[SHIVER, Entry("castle", 3)])
    assert running.ask(more=more).text == CLICHE
    assert running.bodies == [request_for(CHAT, "Go on.") | more]
    assert running.ask(more={"grammar": "", "json_schema": {}}).text == PLAIN


def test_several_replies_at_once_get_the_ids_and_a_word_on_it(relay):
    running = relay(entries=[Entry("castle", 3)])
    running.ask(more={"n": 2})
    assert ids_in(running.bodies[0]) and "several" in running.events[-1].why


def test_log_probabilities_stay_with_their_tokens(relay):
    answer = relay().ask(stream=False, more={"logprobs": True})
    rows = answer.frames[0]["choices"][0]["logprobs"]["content"]
    assert "".join(row["token"] for row in rows) == PLAIN


@pytest.mark.parametrize("stream", [True, False])
def test_stop_in_the_frontend_stops_the_server(relay, stream):
    running = relay(texts=["word " * 500])
    running.server.pause = 0.02
    body = json.dumps(request_for(LLAMA, CUE, stream=stream))
    connection = http.client.HTTPConnection(running.url.removeprefix("http://"))
    connection.request("POST", LLAMA, body)
    wait_until(lambda: running.server.written > 2)
    connection.close()
    wait_until(lambda: not running.server.writing)
    assert running.server.written < 400


def test_after_the_cap_the_text_goes_through_and_is_noted(relay):
    texts = [f"{CLICHE} {CLICHE}", f"{PLAIN} {CLICHE}", f"{PLAIN} {PLAIN}"]
    running = relay(texts=texts, max_rewinds=1)
    assert running.ask().text == texts[1]
    assert [caught.outcome for caught in running.caught] == [Outcome.STOPPED, Outcome.GAVE_UP]


def test_a_paid_address_rewinds_only_when_accepted_and_then_in_one_request(relay, monkeypatch):
    monkeypatch.setattr(cost, "may_cost_money", lambda url: True)
    for unaccepted in {}, {"max_rewinds": 3}, {"accept_cost": True}:
        running = relay("generic", **unaccepted)
        assert running.ask().text == CLICHE and len(running.bodies) == 1
        assert "may cost money" in running.serving.problems[0]
    running = relay("generic", max_rewinds=3, accept_cost=True)
    running.server.wanders = True
    assert running.ask().text == PLAIN and len(running.bodies) == 2


def test_replies_at_the_same_time_stay_apart(relay):
    running = relay()
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(running.ask, [CHAT, LLAMA] * 8)
        assert {answer.text for answer in answers} == {PLAIN}


def test_an_edit_counts_from_the_next_message(relay):
    running = relay(entries=["tapestry"])
    assert running.ask().text == CLICHE
    running.edit(entries=(Entry("shiver * spine", BAN, Mode.PATTERN),))
    assert running.ask().text == PLAIN
    running.edit(entries=(replace(running.profile.entries[0], enabled=False),))
    assert running.ask().text == CLICHE


def test_it_keeps_to_its_profile_while_the_file_is_away_or_damaged(relay, library):
    running = relay()
    [path] = library.profiles.folder.glob("*.json")
    profiles.create(library, Profile("Another", entries=banned("room")))
    content = path.read_bytes()
    for spoil in path.unlink, lambda: path.write_bytes(content[:-9]):
        spoil()
        assert running.ask().text == PLAIN
        assert "keeps to “Mine”" in running.serving.problems[0]
    path.write_bytes(content)
    assert running.ask().text == PLAIN and not running.serving.problems


def test_a_missing_include_is_named(relay, library):
    running = relay(entries=["tapestry"])
    base = profiles.create(library, Profile("Base", entries=banned(SHIVER)))
    running.edit(includes=(base.key,))
    assert running.ask().text == PLAIN
    profiles.delete(library, base)
    assert running.ask().text == CLICHE and "“Base”" in running.serving.problems[0]
