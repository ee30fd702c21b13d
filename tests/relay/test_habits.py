"""Each server's own habits, and what a failure leaves behind."""

import asyncio
import json

import pytest
from aiohttp import web

from ltbias_gui import backends
from ltbias_gui.profile import Entry
from ltbias_gui.relay import knowledge
from ltbias_gui.relay.events import Unserved
from ltbias_gui.servers import client, transport
from tests.relay.conftest import CLICHE, PLAIN, QUESTION, SHIVER, wait_until
from tests.relay.frontend import CHAT, COMPLETIONS, GENERATE, KOBOLD, KOBOLD_STREAM, LLAMA, ask
from tests.relay.standin import CUE

USER = {"role": "user", "content": QUESTION}
CONSENT = {"accept_cost": True, "max_rewinds": 5}


def after(begun):
    return {"messages": [USER, {"role": "assistant", "content": begun}]}


def is_continuation(body):
    return QUESTION in json.dumps(body) and "It sent" in json.dumps(body)


@pytest.fixture
def at_host_of(monkeypatch):
    """Has the stand-in taken for a service that is known by its address."""

    def pretend(backend):
        rows = [backend._replace(host="127.0.0.1")]
        monkeypatch.setattr(client, "RECOGNISABLE", rows)
        monkeypatch.setattr("ltbias_gui.servers.cost.may_cost_money", lambda url: True)

    return pretend


@pytest.fixture
def later(monkeypatch):
    def skip(seconds):
        now = knowledge.monotonic
        monkeypatch.setattr(knowledge, "monotonic", lambda: now() + seconds)

    return skip


@pytest.mark.parametrize("route", [KOBOLD, KOBOLD_STREAM])
def test_koboldcpps_own_routes(relay, vocabulary, route):
    running, aborted = relay("koboldcpp"), []
    running.server.intercept = lambda request, body: (
        aborted.append(body["genkey"]) if request.path == "/api/extra/abort" else None
    )
    answer = running.ask(route, {"genkey": "KCPP1"})
    assert (answer.text, answer.reasons) == (PLAIN, ["stop"])
    assert [path for path, _, _ in running.server.requests] == [route, KOBOLD, route]
    assert aborted == (["KCPP1"] if route == KOBOLD_STREAM else [])
    assert route == KOBOLD_STREAM or answer.usage[1] == len(vocabulary.encode(PLAIN))


def test_koboldcpps_log_probabilities_pass_and_are_used(relay):
    running = relay("koboldcpp", entries=["tapestry"])
    assert "top_logprobs" in json.dumps(running.ask(more={"logprobs": True}).frames[-3])
    running = relay("koboldcpp")
    running.server.obeys_bias = False
    assert running.ask(COMPLETIONS).text == PLAIN


def test_koboldcpps_cap_is_shared_with_the_users_own_bans(relay):
    running = relay("koboldcpp", entries=[SHIVER, *(Entry(w, 2) for w in ("castle", "dragon"))])
    bans = ",".join(map(str, range(30_000, 30_511)))
    running.ask(COMPLETIONS, {"custom_token_bans": bans})
    assert len(running.bodies[0]["logit_bias"]) == 1


def test_koboldcpp_gets_thoughts_back_in_the_text(relay):
    running = relay("koboldcpp")
    running.server.thought = "Hm."
    assert running.ask().text == PLAIN
    begun = {"role": "assistant", "content": "<think>\nHm.\n</think>\n\nIt sent a cold"}
    assert running.bodies[-1]["messages"][-1] == begun


def test_koboldcpps_copy_of_ollamas_route_is_not_taken_for_raw(relay):
    running = relay("koboldcpp")
    assert running.ask(GENERATE).text == CLICHE and not running.serving.rewinds


def test_a_last_message_that_is_not_continued_stays_a_message_of_its_own(relay):
    kobold, llama = relay("koboldcpp"), relay()
    llama.server.unasked = False  # as with --no-prefill-assistant
    for running, more in (kobold, {"continue_assistant_turn": False}), (llama, {}):
        assert running.ask(more=after("Earlier.") | more).text == PLAIN
        assert running.bodies[-1]["messages"][1]["content"] == "Earlier."


@pytest.mark.parametrize("kind", ["sglang", "koboldcpp"])
def test_a_prefill_goes_back_as_a_string(relay, kind):
    running = relay(kind)
    running.ask(more=after([{"type": "text", "text": ""}]) | {"continue_final_message": True})
    assert running.bodies[-1]["messages"][-1]["content"] == "It sent a cold"


@pytest.mark.parametrize("stream", [True, False])
def test_an_answer_that_repeats_the_request_does_so_once(relay, stream):
    assert relay().ask(COMPLETIONS, {"echo": True}, stream=stream).text == QUESTION + CUE + PLAIN
    assert relay("ooba").ask(more=after("It") | {"continue_": True}, stream=stream).text == PLAIN
    assert relay().ask(more=after("It"), stream=stream).text == (PLAIN[2:] if stream else PLAIN)


@pytest.mark.parametrize("kind", ["llamacpp", "vllm", "generic"])
def test_completions_without_v1_is_in_the_servers_own_format(relay, kind):
    for stream in True, False:
        answer = relay(kind).ask("/completions", stream=stream)
        assert answer.text == PLAIN and ("choices" in answer.frames[0]) == (kind != "llamacpp")


def test_ollama_is_limited_by_the_name_that_it_reads(relay):
    running = relay("ollama")
    running.server.continues = True
    assert running.ask(more={"max_completion_tokens": 3}).text == PLAIN
    assert [body.get("max_tokens") for body in running.bodies] == [None, 1, None]


def test_ollamas_context_is_that_of_the_reply_as_it_went_out(relay, vocabulary):
    for stream in True, False:
        answer = relay("ollama").ask(GENERATE, {"prompt": QUESTION, "raw": False}, stream=stream)
        assert answer.text == vocabulary.decode(answer.frames[-1]["context"]) == PLAIN


def test_llamacpps_router_is_told_the_model_to_keep_the_slot(relay):
    running = relay()
    running.server.intercept = lambda request, _: (
        web.json_response([{"id": 3, "is_processing": True}])
        if request.path_qs == "/slots?model=some-model"
        else None
    )
    running.ask(LLAMA, {"model": "some-model"})
    assert running.bodies[1]["id_slot"] == 3


def test_behind_llama_swap_the_models_own_server_is_asked(relay, vocabulary):
    running, seen = relay(entries=[SHIVER, Entry("castle", 3)]), []
    own = {"data": [{"id": name, "owned_by": "llama-swap"} for name in ("a", "b")], "version": "1"}

    def llama_swap(request, body):
        seen.append(request.path)
        if request.path in ("/v1/models", "/api/version"):
            return web.json_response(own)
        return web.Response(status=404) if request.path in ("/tokenize", "/slots") else None

    running.server.intercept = llama_swap
    assert running.ask(more={"model": "b"}).text == PLAIN
    assert str(vocabulary.encode(" castle")[0]) in running.bodies[0]["logit_bias"]
    assert seen.index("/upstream/b/v1/models") < seen.index(CHAT), "it is loaded before it writes"
    assert (running.serving.backend, running.serving.model) == ("llamacpp", "b")


def test_tabby_gets_no_ids_for_a_model_that_it_may_load(relay):
    running = relay("tabby", entries=[SHIVER, Entry("castle", 3)])
    listed = {"data": [{"id": name, "owned_by": "tabbyAPI"} for name in ("some-model", "other")]}
    running.server.intercept = lambda request, _: (
        web.json_response(listed) if request.path == "/v1/models" else None
    )
    assert running.ask(COMPLETIONS, {"model": "other"}).text == PLAIN
    assert not any("logit_bias" in body for body in running.bodies)
    running.ask(COMPLETIONS, {"model": "some-model"})
    assert "logit_bias" in running.bodies[-1]


@pytest.mark.parametrize("backend", [backends.MISTRAL, backends.MOONSHOT], ids=lambda row: row.id)
def test_services_that_want_a_flag_on_the_message(relay, at_host_of, backend):
    at_host_of(backend)
    running = relay(backend.id, **CONSENT)
    running.server.wanders = True
    assert running.ask().text == PLAIN


@pytest.mark.parametrize("asked", [{"messages": [USER]}, {"prompt": QUESTION + CUE}])
def test_openrouter_is_kept_to_the_provider_that_was_probed(relay, at_host_of, asked):
    at_host_of(backends.OPENROUTER)
    running, providers = relay("generic", **CONSENT), iter("ABCDEFG")
    running.server.wanders = True
    running.server.more = lambda body: {
        "provider": body["provider"]["order"][0] if "provider" in body else next(providers)
    }
    assert ask(running.url, CHAT, asked | {"stream": True}).text == PLAIN
    first, again = (body["provider"] for body in running.bodies)
    assert (first, again) == ({"order": ["A"]}, {"order": ["A"], "allow_fallbacks": False})


def test_a_model_that_refuses_a_prefill_is_not_probed_again_for_a_while(relay, later):
    running, refused = relay("generic"), []

    def no_prefill(request, body):
        if body.get("messages", [USER])[-1]["role"] == "assistant":
            refused.append(body)
            return web.json_response({"error": "no prefill"}, status=400)
        return None

    running.server.intercept = no_prefill
    assert [running.ask().text for _ in range(3)] == [CLICHE] * 3 and len(refused) == 1
    running.server.intercept = lambda request, body: None
    later(knowledge.BAD_NEWS_SECONDS)
    assert running.ask().text == PLAIN


@pytest.mark.parametrize("status", [400, 500])
def test_one_failed_retry_leaves_rewinding_on(relay, status):
    running, failures = relay(), [web.Response(status=status)]
    running.server.intercept = lambda _, body: (
        failures.pop() if failures and is_continuation(body) else None
    )
    assert running.ask().text == (CLICHE if status == 400 else PLAIN)
    assert running.ask().text == PLAIN


def test_refusals_in_a_row_turn_it_off_for_that_model_and_for_a_while(relay, later):
    running = relay("generic")
    running.server.intercept = lambda _, body: (
        web.Response(status=400) if is_continuation(body) and body["model"] == "a" else None
    )
    for _ in range(3):
        assert running.ask(more={"model": "a"}).text == CLICHE
    assert not running.serving.rewinds
    assert running.ask(more={"model": "b"}).text == PLAIN
    running.server.intercept = lambda request, body: None
    later(knowledge.BAD_NEWS_SECONDS)
    assert running.ask(more={"model": "a"}).text == PLAIN


def test_a_refusal_that_can_not_be_made_good_is_the_servers_own_error(relay):
    running = relay(texts=[CLICHE, "Another reply."])
    running.server.wanders = True
    running.server.intercept = lambda _, body: (
        web.json_response({"error": {"message": "too long"}}, status=400)
        if is_continuation(body)
        else None
    )
    answer = running.ask(LLAMA)
    assert (answer.text, answer.reasons, answer.error["message"]) == ("It sent a", [], "too long")


def test_a_busy_server_is_waited_for(relay, monkeypatch):
    monkeypatch.setattr(transport, "LOOKUP_SECONDS", 0.2)
    running = relay()

    async def slowly():
        await asyncio.sleep(0.3)
        return web.json_response({"tokens": [198]})

    waits = iter([True])
    running.server.intercept = lambda request, _: (
        slowly() if request.path == "/tokenize" and next(waits, False) else None
    )
    assert running.ask().text == PLAIN


def test_a_loading_server_gives_its_own_error_and_is_not_judged_by_it(relay):
    running = relay()
    running.server.intercept = lambda *_: web.json_response({"error": "Loading"}, status=503)
    answer = running.ask(headers={"Authorization": "Bearer k"})
    assert (answer.status, answer.error) == (503, "Loading")
    assert not any(getattr(event, "paid", "") for event in running.events)
    running.server.intercept = lambda request, body: None
    assert running.ask(headers={"Authorization": "Bearer k"}).text == PLAIN


def test_text_from_a_route_that_is_not_served_is_reported(relay):
    running = relay()
    running.server.intercept = lambda request, _: (
        web.json_response({}) if request.method == "POST" else None
    )
    for route in "/infill", "/v1beta/models/m:streamGenerateContent?key=k", "/v1/embeddings":
        ask(running.url, route, {"prompt": QUESTION})
    wait_until(lambda: sum(isinstance(event, Unserved) for event in running.events) == 2)
    routes = [event.route for event in running.events if isinstance(event, Unserved)]
    assert routes == ["/infill", "/v1beta/models/m:streamGenerateContent"]
