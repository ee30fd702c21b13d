import json
import lzma

from PySide6.QtWidgets import QApplication

from ltbias_gui.library.delivery.exporting_ways import Way
from ltbias_gui.profile import BAN, Entry

PHRASE = Entry("and then he said", BAN)


def test_export_asks_on_a_mismatch(user):
    user.start("smirk", tokenizer="qwen2", destination="logit-bias")
    user.keys("Ctrl+E")
    user.wait()
    QApplication.clipboard().clear()
    user.click("Copy")
    assert not QApplication.clipboard().text()
    user.click("Export anyway")
    assert "85024" in QApplication.clipboard().text()
    user.click("Copy")
    user.click("Use Llama 3")
    user.click("Copy")
    assert json.loads(QApplication.clipboard().text()) == {"logit_bias": {"86124": -5}}


def test_it_leads_with_the_ways_and_what_each_achieves(user):
    user.start("smirk", PHRASE, destination="sillytavern-text/llamacpp")
    user.click("Export…")
    dialog = user.top
    assert (dialog.ways.way, dialog.main.text()) == (Way.LINK, "Set up the link…")
    counts = [dialog.ways.counts[way].text() for way in (Way.LINK, Way.FILE)]
    assert counts == ["2 of 2 work", "1 of 2 work"]
    assert not dialog.details.left_out.rows
    user.click("File")
    assert user.cells(0, dialog.details.left_out) == [PHRASE.text]
    user.choose(dialog.destination.server, "sillytavern-text/tabby")
    assert dialog.ways.counts[Way.FILE].text() == "2 of 2 work"
    user.click("Set up the link")
    assert user.top.windowTitle() == "Link to SillyTavern"
    assert user.stored().destination == "sillytavern-text/tabby"


def test_the_picker_keeps_the_server_when_the_frontend_changes(user):
    user.start("smirk", destination="sillytavern-text/llamacpp")
    picker = user.setup.destination
    user.choose(picker.frontend, "SILLYTAVERN_CHAT")
    assert user.stored().destination == "sillytavern-chat/llamacpp"
    user.choose(picker.frontend, "KOBOLD_LITE")
    assert (user.stored().destination, picker.server.isEnabled()) == ("kobold-lite", False)


def test_a_merged_export_goes_out_of_date_and_one_key_repeats_it(user, tmp_path):
    window = user.start("smirk")
    preset = tmp_path / "Mine.json"
    preset.write_text(json.dumps({"temp": 1.23, "top_k": 0, "top_p": 1, "rep_pen": 1}))
    user.click("Export…")
    user.click("File")
    user.will_pick(preset)
    user.click("Merge into")
    user.click("Save as")
    assert "another name" in user.top.job.banner.text()
    user.will_pick(tmp_path)
    user.click("Save as")
    user.click("Close")
    assert "up to date" in window.status.exported.text()
    user.choose(user.setup.destination.server, "sillytavern-text/tabby")
    assert "out of date" in window.status.exported.text()
    user.keys("F5")
    user.wait()
    assert "up to date" in window.status.exported.text()
    assert user.stored().destination == "sillytavern-text/tabby"
    second = tmp_path / "Mine + Noir (llama3, tabby) 1.json"
    assert json.loads(second.read_bytes())["temp"] == 1.23


def test_one_action_brings_stale_exports_up_to_date(user, tmp_path):
    window = user.start("smirk", destination="openai")
    user.click("Export…")
    user.will_pick(tmp_path / "labels.json")
    user.click("Save as")
    assert "labels.json" in user.top.prepared.export.extras[0].text
    user.click("Close")
    user.type("ozone", into=window.entries.add_line)
    user.keys("Return")
    user.wait()
    user.click("Export…")
    user.click("Update all exports")
    assert "import the new files" in user.top.job.banner.text()
    user.click("Close")
    assert len(json.loads((tmp_path / "labels.json").read_bytes())["logit_bias"]) > 1
    assert "up to date" in window.status.exported.text()


def test_plain_json_is_one_click_away_and_leaves_the_destination(user):
    user.start("smirk", destination="sillytavern-text/llamacpp")
    user.tab(user.command("export").kinds, "Plain JSON")
    user.click("Copy")
    assert json.loads(QApplication.clipboard().text()) == {"logit_bias": {"86124": -5}}
    assert user.stored().destination == "sillytavern-text/llamacpp"


def test_export_by_tag(user):
    user.start(Entry("smirk", tags=("faces",)), "ozone", destination="logit-bias")
    user.click("Export…")
    user.choose(user.top.tag, "faces")
    user.click("Copy")
    assert json.loads(QApplication.clipboard().text()) == {"logit_bias": {"86124": -5}}


def test_ollama_leads_with_the_link_and_also_offers_prompt_text(user):
    user.start("smirk", destination="sillytavern-text/ollama")
    user.click("Export…")
    assert user.top.main.text() == "Set up the link…"
    user.click("Prompt text")
    user.click("Copy")
    assert "smirk" in QApplication.clipboard().text()
    assert user.stored().destination == "sillytavern-text/ollama"


def test_a_missing_tokenizer_is_fixed_in_the_dialog(user, shared, tmp_path):
    user.start("smirk", model="Unheard-of-9B", destination="logit-bias")
    user.click("Export…")
    assert not user.top.main.isEnabled()
    packed = (shared / "vocab" / "ggml-vocab-llama-bpe.gguf.xz").read_bytes()
    (tmp_path / "model.gguf").write_bytes(lzma.decompress(packed))
    user.will_pick(tmp_path / "model.gguf")
    user.click("Pick its file")
    user.click("Copy")
    assert json.loads(QApplication.clipboard().text()) == {"logit_bias": {"86124": -5}}


def test_a_release_goes_to_a_folder_with_its_table(user, tmp_path):
    user.start("smirk", PHRASE)
    user.session.remember(release_tokenizers=["llama3"])
    user.tab(user.command("export").kinds, "A release")
    user.will_pick(tmp_path / "release")
    user.click("Write to a folder")
    assert sorted(user.cells(2, user.top.release.files)) == ["1 of 2", "1 of 2", "2 of 2"]
    assert len(list((tmp_path / "release").iterdir())) == 4
