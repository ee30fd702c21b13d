"""The real SillyTavern imports each file in a browser, and a mock backend sees what it sends."""

import runpy
from types import SimpleNamespace

import pytest

from ltbias_gui.formats.destinations import find_destination
from ltbias_gui.profile import BAN, Entry
from tests.sillytavern import biases, sillytavern  # noqa: F401


@pytest.fixture(scope="module")
def send(shared, sillytavern, tmp_path_factory):  # noqa: F811
    """One SillyTavern serves all the tests. Without a backend, it is Chat Completion."""
    tool = SimpleNamespace(**runpy.run_path(str(shared / "tools/st_roundtrip.py")))

    def run(result, backend=None):
        path = tmp_path_factory.mktemp("export") / result.file_name
        path.write_bytes(result.content)
        if backend:
            sillytavern.connect_text(backend, mock.url, mock.model)
        else:
            sillytavern.connect_chat(f"{mock.url}/v1", mock.model)
        sillytavern.run("toastr.remove()")
        tool.import_file(sillytavern.page, path, backend)
        sillytavern.send()
        return tool.summarize(*mock.generations.pop(), mock)

    with tool.mock_backend("L3-8B-Stheno-v3.2") as mock:
        yield run


def test_chat_completion(send, export, cliches):
    result, plan = export("sillytavern-chat", cliches)
    assert len(plan.biases) > 200
    assert biases(send(result)) == plan.biases


@pytest.mark.parametrize(
    "backend",
    ["koboldcpp", "llamacpp", "ik-llamacpp", "tabby", "ooba", "vllm", "aphrodite", "generic"],
)
def test_text_completion(send, export, cliches, backend):
    result, plan = export(f"sillytavern-text/{backend}", cliches)
    seen = send(result, backend.removeprefix("ik-"))
    assert len(plan.biases) > 200
    assert biases(seen) == plan.biases
    assert bool(plan.strings) == bool(plan.abilities.strings)
    assert seen["fields"].get("banned_strings", []) == list(plan.strings)
    assert not seen["fields"].get("custom_token_bans")


def test_ollama_really_gets_no_bias(send, export, cliches):
    assert find_destination("sillytavern-text", "ollama").ignores_bias
    result, _ = export("sillytavern-text", cliches)
    assert send(result, "ollama")["fields"] == {}


def test_a_preset_merged_twice(send, export, cliches, shared, tmp_path):
    to = "sillytavern-text/koboldcpp"
    stale = [Entry("lighthouse"), Entry("an older turn of phrase", BAN)]
    first, _ = export(to, stale, merge=shared / "files/sillytavern/text-completion-preset.json")
    (tmp_path / first.file_name).write_bytes(first.content)
    result, plan = export(to, cliches, merge=tmp_path / first.file_name)
    seen = send(result, "koboldcpp")
    mock = {piece: int(id) for id, piece in seen["mock_tokens"].items()}
    theirs = {mock[" ozone"]: -5, mock["Elara"]: -7.5, 11: 2, 12: 2}
    assert biases(seen) == theirs | dict(plan.biases)
    shivers, purrs, *ours = seen["fields"]["banned_strings"]
    assert (shivers, purrs[-6:]) == ("shivers down", " purrs")
    assert ours == [string for string in plan.strings if string != shivers]
    assert seen["fields"]["custom_token_bans"] == f"{mock['smirk']},21,22"
