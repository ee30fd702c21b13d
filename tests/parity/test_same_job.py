"""One job through the window, the command line and Python gives one result."""

import json

import pytest
from PySide6.QtWidgets import QApplication

from ltbias_gui import api
from ltbias_gui.library.library import Library
from ltbias_gui.profile import BAN, Entry
from ltbias_gui.vocab.vocabularies import Vocabularies
from tests.gui.conftest import drop
from tests.servers.standin import StandIn

MODEL = "L3-8B-Stheno-v3.2"
LISTS = {
    "English": ["smirk", "tapestry", "dust motes", "barely above a whisper"],
    "Russian": ["ухмылка", "прошептала", "вдруг", "сердце", "взгляд"],
    "German": ["flüsterte", "ein Hauch von", "plötzlich", "Herz", "Blick"],
    "Chinese": ["仿佛", "不易察觉", "一丝"],
    "patterns": ["smirk(s)", "(glint|gleam)", "not *, but"],
}


def content(profile):
    return [(e.text, e.bias, e.mode, e.enabled, e.tags, e.source) for e in profile.entries]


def by_command(home, name="Twin"):
    return Library(home).profiles.named(name)


def add(user, text):
    user.type(text, into=user.window.entries.add_line)
    user.keys("Return")
    user.wait()


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_becomes_the_same_ids(user, cli, tmp_path, kind):
    (tmp_path / "mine.txt").write_text("\n".join(LISTS[kind]), "utf-8")
    user.start(model="qwen2", destination="logit-bias")
    drop(user, tmp_path / "mine.txt")
    user.click("Import")
    user.click("Export…")
    user.click("Copy")
    copied = json.loads(QApplication.clipboard().text())["logit_bias"]

    printed = cli("export mine.txt --model qwen2 --to logit-bias")["logit_bias"]
    called = {str(token): bias for token, bias in api.logit_bias(LISTS[kind], "qwen2").items()}
    assert copied
    assert list(copied.items()) == list(printed.items()) == list(called.items())


def test_a_document_is_imported_alike(user, cli, home, tmp_path):
    guide = "# Faces\n- smirk\n- (eye|eyes) glint\n# Air\n- ozone: -20\n- 100 percent\n"
    (tmp_path / "guide.md").write_text(guide)
    user.start(Entry("smirk", BAN))
    user.choose(drop(user, tmp_path / "guide.md").into, "add")
    user.click("Import")

    cli(f"new Twin --model {MODEL} --add smirk --bias -100")
    cli("import guide.md --into Twin")
    assert len(user.texts()) == 4
    assert content(user.stored()) == content(by_command(home))


def test_adding_a_listed_word_again_sets_its_bias(user, cli, home):
    user.start("smirk")
    user.type("smirk", into=user.window.entries.add_line)
    user.keys("Ctrl+B")
    user.type("ban")
    user.keys("Return")
    user.window.entries.add_line.setFocus()
    user.keys("Return")

    cli(f"new Twin --model {MODEL} --add smirk")
    cli("edit Twin --add smirk --bias -100")
    assert [(e.text, e.bias) for e in user.stored().entries] == [("smirk", BAN)]
    assert content(user.stored()) == content(by_command(home))


def test_statuses_and_marks_agree(user, cli, tmp_path):
    entries = [Entry(text, BAN) for text in ("won", "tapestry", "couldn't help but")]
    window = user.start(*entries, Entry("ozone", enabled=False), destination="llamacpp")
    text = "She won't say who won the tapestry, and couldn't help but tape it up."
    user.keys("Ctrl+2")
    user.type(text, into=window.trial.text)
    user.wait()
    (tmp_path / "reply.txt").write_text(text)

    shown = {row.text: row.status for row in user.session.overview.rows.values()}
    assert shown == {row["text"]: row["status"] for row in cli("check Noir --json")["entries"]}
    assert {"works", "no-effect", "off"} <= set(shown.values())
    marks = [(mark["start"], mark["end"]) for mark in cli("try Noir reply.txt --json")["marks"]]
    assert [(span.start, span.end) for span in window.trial.text.spans] == marks != []


def test_restoring_takes_back_the_edit_and_keeps_the_export(user, cli, home, tmp_path):
    user.start("smirk", destination="logit-bias")
    add(user, "ozone")
    user.click("Export…")
    user.will_pick(tmp_path / "window.json")
    user.click("Save as")
    user.click("Close")
    user.command("history")
    user.click("Restore this version")

    cli(f"new Twin --model {MODEL} --to logit-bias --add smirk")
    cli("edit Twin --add ozone")
    cli("export Twin -o command.json")
    cli("restore Twin --version 1")
    assert user.texts() == ["smirk"]
    assert content(user.stored()) == content(by_command(home))

    user.keys("F5")
    user.wait()
    cli("export Twin --again")
    written = [json.loads((tmp_path / n).read_bytes()) for n in ("window.json", "command.json")]
    assert written[0] == written[1] == {"logit_bias": {"86124": -5}}


def test_a_protected_word_makes_the_export_stale_for_both(user, cli, tmp_path):
    cli(f"new Noir --model {MODEL} --to logit-bias --add smirk --add tapestry")
    cli("export Noir -o out.json")
    before = (tmp_path / "out.json").read_bytes()
    cli("edit Noir --protect tape")
    assert "out of date" in user.open().status.exported.text()
    user.close()
    cli("export --all")
    assert (tmp_path / "out.json").read_bytes() != before
    assert "up to date" in user.open().status.exported.text()


@pytest.mark.parametrize(("kind", "passes"), [("koboldcpp", True), ("llamacpp", False)])
def test_the_server_test_gives_one_verdict(user, cli, home, kind, passes):
    phrase = Entry("barely above a whisper", BAN)
    user.start(phrase, model="smollm2", destination="sillytavern-text/koboldcpp")
    panel = user.command("server")
    with StandIn(Vocabularies(home).load("smollm2"), kind) as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Test my server")
        printed = cli(f"test Noir --json --server {server.url}", status=int(not passes))
    shown = "\n".join(each.text.text() for each in panel.diagnose.verdicts if each.isVisible())
    assert printed["string_bans_applied"] is passes
    assert printed["checks"]
    assert [check["verdict"] for check in printed["checks"] if check["verdict"] not in shown] == []
