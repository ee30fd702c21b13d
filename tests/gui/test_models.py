import json

from ltbias_gui.gui.panels.entry_model import Column
from ltbias_gui.gui.widgets.tables import Table
from ltbias_gui.vocab import Vocabularies
from tests.gui.conftest import drop
from tests.servers.standin import StandIn
from tests.vocab import builders
from tests.vocab.online import online  # noqa: F401


def test_bare_ids_are_ranked_and_confirmed(user, home):
    user.start()
    ids = Vocabularies(home).load("qwen2").encode(" tapestry ministrations labyrinthine whisper")
    user.paste(json.dumps(dict.fromkeys(ids, -100), indent=1))
    user.click("Import")
    assert user.cells(0, user.top.findChild(Table))[0].startswith("Qwen")
    user.click("Turn them into")
    assert " whisper" in user.texts()


def test_a_model_is_identified_by_server_or_taught(user, home):
    window = user.start("smirk", model="my-merge")
    assert user.session.overview.verdict.match == "tokenizer-unverified"
    user.click("Identify the model", window.header)
    user.choose(user.top.family, "mistral-v1")
    user.click("Remember")
    assert window.header.setup.tokenizer.text() == "Mistral v1"
    with StandIn(Vocabularies(home).load("smollm2"), model="Cydonia-24B") as server:
        user.command("identify")
        user.type(server.url, into=user.top.server.url)
        user.click("Ask")
    user.click("Use it")
    assert (user.stored().model, user.stored().model_vocabulary) == ("Cydonia-24B", "smollm2")


def test_a_dropped_model_file_gives_its_tokenizer(user, shared):
    window = user.start("smirk", model="MythoMax-L2-13b")
    assert "Download it" in [each.text() for each in window.header.banner.buttons]
    assert (
        "Exactly Llama 2"
        in drop(user, shared / "vocab" / "ggml-vocab-llama-spm.gguf.xz").job.banner.text()
    )
    user.click("Use it")
    assert user.session.overview.verdict.match == "matches"


def test_a_bare_tokenizer_file_keeps_the_models_name(user, tmp_path):
    user.start("smirk", model="deepseek-chat")
    file = tmp_path / "Downloads" / "tokenizer.json"
    file.parent.mkdir()
    file.write_bytes(builders.tokenizer_json())
    drop(user, file)
    user.click("Use it")
    target = user.session.library.target(user.stored())
    assert (user.stored().model, target.model.takes_bias) == ("deepseek-chat", False)
    assert target.vocabulary.startswith("file-")


def test_a_missing_tokenizer_is_one_click_away(user, online):  # noqa: F811
    window = user.start("smirk", model="Kimi-K2-Thinking")
    user.click("Download it", window.header)
    assert user.top is window
    assert user.session.overview.verdict.match == "matches"
    assert user.stored().model == "Kimi-K2-Thinking"


def test_a_picked_tokenizer_file_is_used(user, shared):
    window = user.start("smirk")
    user.will_pick(shared / "vocab" / "mistral-v1.tokenizer.json.xz")
    user.choose(user.setup.tokenizer, "From a file…")
    user.click("Use it")
    assert "not Mistral v1" in window.header.banner.text()


def test_the_browser_adds_tokens(user):
    user.start()
    dialog = user.command("browse")
    assert len(dialog.table.rows) == 128_256
    user.type("smirk", into=dialog.query)
    user.wait()
    user.click_row(0, dialog.table)
    user.click("Add selected")
    user.type("*", into=dialog.query)
    user.click("Add all")
    assert user.cells(Column.PHRASE) == ["␣smirk", "containing *"]
