"""The real SillyTavern imports each file in a browser, and a mock backend sees what it sends."""

import pytest

from ltbias_gui.formats.destinations import find_destination
from ltbias_gui.profile import BAN, Entry
from tests.sillytavern import biases, round_trip  # noqa: F401


@pytest.fixture
def send(round_trip, tmp_path):  # noqa: F811
    def run(result, *arguments):
        (tmp_path / result.file_name).write_bytes(result.content)
        return round_trip(tmp_path / result.file_name, *arguments)

    return run


def test_chat_completion(send, export, cliches):
    result, plan = export("sillytavern-chat", cliches)
    assert len(plan.biases) > 200
    assert biases(send(result, "chat", "--model", cliches.model)) == plan.biases


@pytest.mark.parametrize(
    "backend",
    ["koboldcpp", "llamacpp", "ik-llamacpp", "tabby", "ooba", "vllm", "aphrodite", "generic"],
)
def test_text_completion(send, export, cliches, backend):
    result, plan = export(f"sillytavern-text/{backend}", cliches)
    seen = send(result, "text", "--backend", backend.removeprefix("ik-"))
    assert len(plan.biases) > 200
    assert biases(seen) == plan.biases
    assert bool(plan.strings) == bool(plan.abilities.strings)
    assert seen["fields"].get("banned_strings", []) == list(plan.strings)
    assert not seen["fields"].get("custom_token_bans")


def test_ollama_really_gets_no_bias(send, export, cliches):
    assert find_destination("sillytavern-text", "ollama").ignores_bias
    result, _ = export("sillytavern-text/tabby", cliches)
    assert send(result, "text", "--backend", "ollama")["fields"] == {}


def test_a_preset_merged_twice(send, export, cliches, shared, tmp_path):
    to = "sillytavern-text/koboldcpp"
    stale = [Entry("lighthouse"), Entry("an older turn of phrase", BAN)]
    first, _ = export(to, stale, merge=shared / "files/sillytavern/text-completion-preset.json")
    (tmp_path / first.file_name).write_bytes(first.content)
    result, plan = export(to, cliches, merge=tmp_path / first.file_name)
    seen = send(result, "text", "--backend", "koboldcpp")
    mock = {piece: int(id) for id, piece in seen["mock_tokens"].items()}
    theirs = {mock[" ozone"]: -5, mock["Elara"]: -7.5, 11: 2, 12: 2}
    assert biases(seen) == theirs | dict(plan.biases)
    shivers, purrs, *ours = seen["fields"]["banned_strings"]
    assert (shivers, purrs[-6:]) == ("shivers down", " purrs")
    assert ours == [string for string in plan.strings if string != shivers]
    assert seen["fields"]["custom_token_bans"] == f"{mock['smirk']},21,22"
