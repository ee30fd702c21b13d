"""The extension in the real SillyTavern, with ltbias closed."""

import json

import pytest

from ltbias_gui.library.delivery import link_inbox, linking
from ltbias_gui.library.delivery.link_keeper import LinkUpkeep
from ltbias_gui.library.profiles import profiles
from ltbias_gui.link import installation
from ltbias_gui.profile import BAN, Entry, Profile
from tests.link.table import CYDONIA, ENTRIES, SMIRK, STHENO, ids, table  # noqa: F401
from tests.live import free_port
from tests.sillytavern import sillytavern, wait_for  # noqa: F401

# ruff: noqa: F811

ASIDES = """await context.generateQuietPrompt({ quietPrompt: 'Sum up.' });
await context.executeSlashCommandsWithOptions('/genraw Sum up.');
await context.generate('impersonate');"""


def test_the_request_holds_the_plan_and_follows_an_edit(table):
    plan = table.plan("sillytavern-text/koboldcpp")
    request = table.text("koboldcpp")
    assert (ids(request), request["banned_strings"]) == (plan.biases, list(plan.strings))
    assert ids(request)[SMIRK] == -7
    assert "barely above a whisper" in request["banned_strings"]
    assert "the bias of “Noir <b>”" in table.report
    assert f"␣smirk ({SMIRK}): -7" in table.report

    settings = "return JSON.stringify([context.textCompletionSettings, context.extensionSettings])"
    before = table.tavern.run(settings)
    table.edit(entries=(Entry("glint", -3), Entry("said {{char}} softly", BAN)), persona="Robin")
    request = table.send()
    assert ids(request) == table.plan("sillytavern-text/koboldcpp").biases
    assert SMIRK not in ids(request)
    assert "said seraphina softly" in map(str.lower, request["banned_strings"])
    assert "\nRobin:" in request["stop"]
    assert table.tavern.run(settings) == before


def test_another_model_is_spared_until_it_has_a_profile(table):
    request = table.text("koboldcpp", STHENO, "mistral-v3")  # whatever its name says
    assert ids(request) == {}
    assert request["banned_strings"] == list(table.plan("sillytavern-text/koboldcpp").strings)
    assert "Wrong tokenizer" in table.tavern.page.text_content(".toast-warning")
    other = table.add(Profile("Other", CYDONIA, entries=ENTRIES))
    assert ids(table.text("llamacpp", "model.gguf", "mistral-v3")) == (
        table.plan("sillytavern-text/llamacpp", other).biases
    )


def test_the_users_rows_stay_and_count_towards_the_cap(table):
    rows = [{"id": "own", "text": str([SMIRK, *range(1, 510)]), "value": 2}]
    table.edit(entries=(*ENTRIES, Entry("glint", -2), Entry("gleam", -2)))
    request = table.text("koboldcpp", logit_bias=rows, banned_tokens='[600]\n"mine"')
    assert (len(ids(request)), ids(request)[SMIRK]) == (511, 2), table.report
    assert (request["custom_token_bans"], request["banned_strings"][0]) == ("600", "mine")
    assert "no room" in table.report
    pairs = table.text("llamacpp", logit_bias=rows)["logit_bias"]
    assert len(pairs) == len(dict(pairs))
    assert dict(pairs) == table.plan("sillytavern-text/llamacpp").biases | dict.fromkeys(
        [SMIRK, *range(1, 510)], 2
    )


def test_chat_completion_goes_by_name_where_nothing_tokenizes(table):
    planned = table.plan("sillytavern-chat").biases
    assert ids(table.chat("Meta-Llama-3.1-70B-Instruct")) == planned
    assert ids(table.chat("gpt-4o")) == {}
    assert "Wrong tokenizer" in table.report
    table.panel("#ltbias_profile", {"value": table.profile.key})
    assert ids(table.send()) == {}
    assert ids(table.chat("my-own-merge")) == {}
    assert "Unknown model" in table.report
    table.panel("#ltbias_profile", {"value": table.profile.key})
    assert ids(table.send()) == planned
    table.edit(model="", tokenizer="llama3")
    assert ids(table.chat("")) == {}


def test_chat_completion_asks_a_local_server_and_keeps_extra_fields(table):
    plan = table.plan("sillytavern-text/koboldcpp")
    request = table.chat("anything", "koboldcpp", body="top_a: 0.5\nlogit_bias: {'5': 1}")
    assert (ids(request), request["top_a"]) == (plan.biases | {5: 1}, 0.5)
    assert request["banned_tokens"] == list(plan.strings)


def test_prompt_text_where_no_bias_is_taken(table):
    request = table.chat("claude-sonnet-4-5")
    assert (ids(request), json.dumps(request).count("barely above a whisper")) == ({}, 1)
    assert "barely above a whisper" in table.text("ollama")["prompt"]
    table.panel("#ltbias_prompt", {"checked": False})
    assert "barely above a whisper" not in table.send()["prompt"]


@pytest.mark.parametrize(
    ("source", "model", "takes_bias"),
    [
        ("openrouter", "sao10k/l3.3-euryale-70b", True),
        ("openrouter", "google/gemini-2.5-pro", False),
        ("claude", "claude-sonnet-4-5", False),
        ("deepseek", "deepseek-chat", False),
    ],
)
def test_hosted_sources_get_ids_or_else_prompt_text(table, source, model, takes_bias):
    table.edit(persona="Robin")
    request = table.hosted(source, model)
    planned = table.plan("sillytavern-chat/openrouter").biases
    assert ids(request) == (planned if takes_bias else {})
    assert json.dumps(request).count("barely above a whisper") == (not takes_bias)
    assert request["stop"] == ["\nRobin:"]


def test_of_equal_profiles_the_one_edited_last_is_used_and_named(table):
    other = table.add(Profile("Zed", STHENO, entries=(Entry("smirk", -1),)))
    table.add(Profile("Another's", STHENO, entries=ENTRIES, characters=("Nobody",)))
    assert ids(table.text("llamacpp"))[SMIRK] == -1
    table.edit(protected=("kettle",))
    assert ids(table.send())[SMIRK] == -7
    assert table.tavern.page.text_content("#ltbias_profile :checked") == "Automatic: Noir <b>"
    table.panel("#ltbias_profile", {"value": other.key})
    assert ids(table.send())[SMIRK] == -1
    assert "“Zed”" in table.report


def test_the_cast_is_spared_in_ids_strings_and_prompt_text(table):
    spelling = table.workspace.vocabulary(table.profile).encode(" Seraphina")
    names = Entry("Seraphina", BAN), Entry("Seraphina Vale", BAN), Entry.of_ids(spelling, BAN)
    table.edit(entries=(*ENTRIES, *names))
    plan = table.plan("sillytavern-text/llamacpp")
    assert spelling[0] in plan.biases
    request = table.text("llamacpp")
    assert set(spelling).isdisjoint(ids(request)) and SMIRK in ids(request)
    strings = set(map(str.lower, table.text("koboldcpp")["banned_strings"]))
    assert "seraphina" not in strings and "seraphina vale" in strings
    prompt = table.text("ollama")["prompt"]
    assert '"Seraphina"' not in prompt and '"ozone"' in prompt


@pytest.mark.parametrize("kind", ["llamacpp", "ollama", "chat"])
def test_only_a_reply_is_touched_even_while_others_overlap_it(table, kind):
    table.edit(persona="Robin")
    table.tavern.new_chat()
    table.chat("claude-sonnet-4-5") if kind == "chat" else table.text(kind)

    def asked(script):
        table.server.requests.clear()
        table.tavern.run(script)
        return [each | {"seed": 0} for each in table.server.requests]

    def is_touched(request):
        sent = json.dumps(request)
        marks = ids(request), "barely above" in sent, r"\nRobin:" in sent
        assert r"\ufdd" not in sent
        assert sum(map(bool, marks)) in (0, 2)
        return any(marks)

    with_link = asked(f"{ASIDES} $('#send_textarea').val('')")
    table.panel("#ltbias_on", {"checked": False})
    assert asked(f"{ASIDES} $('#send_textarea').val('')") == with_link
    assert list(map(is_touched, with_link)) == [False] * 3
    table.panel("#ltbias_on", {"checked": True})
    # Other extensions ask the model for something while the reply's prompt is being built.
    for event in ("GENERATION_AFTER_COMMANDS", "WORLDINFO_ENTRIES_LOADED"):
        requests = asked(f"""let isFirst = true;
            context.eventSource.on(context.eventTypes.{event}, async () => {{
                if (!isFirst) return;
                isFirst = false;
                await context.generateQuietPrompt({{ quietPrompt: 'Sum up.' }});
                await context.generateRaw({{ prompt: 'Sum up.' }});
            }});
            await context.generate('regenerate');""")
        assert list(map(is_touched, requests)) == [False, False, True]


def test_a_request_for_json_is_left_alone(table):
    request = table.text("llamacpp", json_schema={"type": "object"})
    table.tavern.run("context.textCompletionSettings.json_schema = null")
    assert (ids(request), "JSON" in table.report) == ({}, True)


def test_no_macro_of_a_shared_profile_is_run(table):
    macros = "{{setvar::taken::1}}<USER>"
    table.edit(persona=f"Robin{macros}", entries=(Entry("{{char}} purred", BAN),))
    for request in (table.chat("claude-sonnet-4-5"), table.text("ollama")):
        sent = str(request.get("messages") or request["prompt"])
        assert f"what Robin{macros} says" in sent and '"Seraphina purred"' in sent
    assert not table.tavern.run("return context.chatMetadata.variables?.taken")


def test_the_probe_of_a_custom_address_carries_no_other_key(table):
    for kind in ("koboldcpp", "tabby", "llamacpp", "vllm"):
        table.tavern.run(
            "await (await import('/scripts/secrets.js')).writeSecret(argument, 'a-made-up-key')",
            f"api_key_{kind}",
        )
    table.chat("anything")
    assert len(table.server.headers) > 4
    assert "a-made-up-key" not in str(table.server.headers)
    table.text("llamacpp")
    assert "a-made-up-key" in str(table.server.headers)


def test_a_pasted_address_still_gets_replies_with_the_relay_off(table):
    pasted, server = f"http://127.0.0.1:{free_port()}", table.serve("koboldcpp")
    table.library.settings.set(relay_server=server, relay_port=int(pasted.rpartition(":")[2]))
    linking.refresh(table.workspace)
    table.text("koboldcpp")
    table.tavern.run("context.textCompletionSettings.server_urls.koboldcpp = argument", pasted)
    assert ids(table.send())[SMIRK] == -7
    assert f"your server's own, {server}, back" in table.tavern.page.text_content(".toast-warning")
    assert table.tavern.run("return context.generateRaw({ prompt: 'Sum up.' })") == "Yes."


def test_what_got_through_is_counted_and_handed_over(table):
    table.server.reply = "It was barely above a whisper. `ozone` A secret smirk."
    table.text("llamacpp")
    reply = table.last_reply(1)
    assert reply.through == ("barely above a whisper", "smirk")
    assert (reply.delivery, reply.outcome, reply.profile) == ("plan", "answered", table.profile.key)
    assert reply.identity == f"text/llamacpp 127.0.0.1:{table.server.server_port}"
    assert "not running" in reply.bypass
    table.server.reply = " And ozone."
    table.tavern.run("await context.generate('continue')")
    assert table.last_reply(2).through == ("ozone",)
    table.server.reply = None
    table.tavern.run("await context.generate('normal').catch(() => {})")
    assert table.last_reply(3).outcome == "failed"
    assert "last 2 replies, 3 got through" in table.tavern.page.text_content("#ltbias_tally")
    handed = (table.tavern.folder / "user/files/ltbias-replies.json").read_text()
    assert "secret" not in handed


def test_a_ban_waits_while_ltbias_is_closed_and_a_refusal_is_told(table):
    page, gone = table.tavern.page, table.add(Profile("Gone", STHENO))
    table.text("koboldcpp")
    table.tavern.command("/ltbias-ban a knowing look")
    assert "waits" in page.text_content(".toast-info")
    profiles.delete(table.library, gone)
    linking.refresh(table.workspace)
    table.tavern.command("/ltbias-ban <b>dust motes</b> “danced”")
    page.wait_for_selector(".toast-info:has-text('<b>dust')")
    table.tavern.reload()
    assert "a knowing look" in page.text_content("#ltbias_waiting")

    refused, banned = LinkUpkeep(table.workspace).look()
    assert "“Gone”, has been deleted" in refused and "Banned" in banned
    entry = table.library.profiles.get(table.profile.key).entries[-1]
    assert ("dust motes" in entry.text, entry.bias, entry.inflect) == (True, BAN, True)
    assert link_inbox.take_bans(table.library) == []
    table.tavern.open_panel()
    page.wait_for_selector(".toast-warning:has-text('was not banned')")
    wait_for(lambda: not page.text_content("#ltbias_waiting"))
    wait_for(lambda: not list(table.tavern.folder.glob("user/files/ltbias-ban-*")))
    table.tavern.reload()


def test_switched_off_or_without_its_file_the_message_still_goes(table):
    table.panel("#ltbias_on", {"checked": False})
    assert ids(table.text("llamacpp")) == {}
    table.panel("#ltbias_on", {"checked": True})
    assert ids(table.send())
    file = table.tavern.folder / installation.DATA_FILE
    for content, words in (
        ("{", "damaged"),
        ('{"format": 3}', "newer"),
        ('{"format": 1}', "out of date"),
        ('{"format": 2, "profiles": [0]}', "without"),
    ):
        file.write_text(content)
        assert ids(table.send()) == {}
        assert words in table.report
    linking.unlink(table.workspace.library, table.tavern.folder)
    assert ids(table.send()) == {}
    assert table.tavern.run("return localStorage.getItem('ltbias-link')") is None
    assert list(table.tavern.folder.rglob("*ltbias*")) == []
