import json

from PySide6.QtWidgets import (
    QApplication,
)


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


def test_a_merged_export_goes_out_of_date_and_one_key_repeats_it(user, tmp_path):
    window = user.start("smirk")
    preset = tmp_path / "Mine.json"
    preset.write_text(json.dumps({"temp": 1.23, "top_k": 0, "top_p": 1, "rep_pen": 1}))
    user.click("Export…")
    user.will_pick(preset)
    user.click("Merge into")
    user.click("Save as")
    assert "your own preset" in user.top.job.banner.text()
    user.will_pick(tmp_path)
    user.click("Save as")
    user.click("Close")
    assert "up to date" in window.status.exported.text()
    user.type("ozone", into=window.entries.add_line)
    user.keys("Return")
    user.wait()
    assert "out of date" in window.status.exported.text()
    user.keys("F5")
    user.wait()
    assert "up to date" in window.status.exported.text()
    _, second = sorted(tmp_path.glob("Mine + *.json"))
    assert json.loads(second.read_bytes())["temp"] == 1.23


def test_a_destination_without_bias_offers_prompt_text(user):
    user.start("smirk", destination="ollama")
    user.click("Export…")
    assert not user.top.save.isEnabled()
    user.click("Get prompt text")
    user.click("Copy")
    assert '"smirk"' in QApplication.clipboard().text()
