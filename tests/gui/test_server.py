import pytest

from ltbias_gui.gui.panels.entry_model import Column
from ltbias_gui.profile import BAN, Entry
from ltbias_gui.servers import cost
from ltbias_gui.vocab import Vocabularies
from tests.servers.standin import StandIn


@pytest.fixture
def vocabulary(home):
    return Vocabularies(home).load("smollm2")


@pytest.fixture
def panel(user):
    user.start(Entry("whisper", BAN), model="smollm2", destination="llamacpp")
    return user.command("server")


def verdicts(panel):
    return [each.text.text() for each in panel.diagnose.verdicts if each.isVisible()]


def test_a_server_that_ignores_bias_is_found_out(user, panel, vocabulary, home):
    with StandIn(vocabulary, ignores_bias=True, key="sk-secret") as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Key and model")
        user.type("sk-secret", into=panel.connection.key)
        user.wait()
        assert not server.requests
        user.click("Test my server")
    assert "accepts logit bias and ignores it" in verdicts(panel)[0]
    user.close()
    stored = (path.read_bytes() for path in home.data.rglob("*") if path.is_file())
    assert not any(b"sk-secret" in content for content in stored)


def test_compare_marks_the_cliches(user, panel, vocabulary):
    panel.tabs.setCurrentIndex(1)
    with StandIn(vocabulary) as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Write and compare")
    before, after = panel.compare.texts
    assert {each.cursor.selectedText() for each in before.extraSelections()} == {"whisper"}
    assert "whisper" not in after.toPlainText()
    assert "murmur" in panel.compare.summary.text()


def test_compare_shows_replies_as_they_come_and_keeps_them_on_cancel(user, panel, vocabulary):
    class Stalling(StandIn):
        def _complete(self, body, *, chat):
            self.delay = 60
            return super()._complete(body, chat=chat)

    panel.tabs.setCurrentIndex(1)
    before, after = panel.compare.texts
    with Stalling(vocabulary) as server:
        user.type(server.url, into=panel.connection.url)
        panel.compare.start.click()
        user.qtbot.waitUntil(lambda: bool(before.toPlainText()), timeout=30_000)
        assert panel.connection.job.worker.busy
        user.click("Cancel")
    assert ("whisper" in before.toPlainText(), after.toPlainText()) == (True, "")


def test_another_tokenizer_is_reported_with_the_fix_that_ends_it(user, panel, home):
    problems = []
    panel.contradicted.connect(problems.append)
    with StandIn(Vocabularies(home).load("gpt2")) as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Test my server")
    assert "stand-in-7b, which uses GPT-2" in problems[-1].message
    user.session.fix(problems[-1].fix)
    assert (user.stored().model_vocabulary, problems[-1], verdicts(panel)) == ("gpt2", None, [])


def test_a_profile_for_another_server_is_mended_with_a_click(user, panel, vocabulary):
    phrase = Entry("barely above a whisper", BAN)
    user.session.set_profile("Destination", destination="sillytavern-text/koboldcpp")
    user.session.edit("Add", lambda profile: profile.with_entries([phrase]))
    with StandIn(vocabulary, "llamacpp") as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Test my server")
    assert "has no string bans" in verdicts(panel)[0]
    user.click("Plan for llama.cpp")
    assert user.stored().destination == "sillytavern-text/llamacpp"


def test_a_slow_server_can_be_cancelled(user, panel, vocabulary):
    with StandIn(vocabulary, delay=60) as server:
        user.type(server.url, into=panel.connection.url)
        panel.diagnose.start.click()
        user.qtbot.waitUntil(lambda: bool(server.requests), timeout=30_000)
        user.click("Cancel")
        assert not panel.connection.job.worker.busy
        assert not verdicts(panel)


def test_a_paid_api_is_asked_about_first(user, panel, vocabulary, monkeypatch):
    monkeypatch.setattr(cost, "may_cost_money", lambda url: True)
    with StandIn(vocabulary) as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Test my server")
        assert not server.requests
        user.click("Go ahead")
        assert server.requests


def test_the_dial_moves_on_the_example_and_sets_a_real_entry(user, panel, vocabulary):
    dial = panel.dial
    panel.tabs.setCurrentIndex(2)
    assert "made-up example" in dial.caption.text()
    user.choose(dial.token, "1")
    user.type("2", into=dial.bias.box)
    user.keys("Return")
    cat, dog = dial.chart.bars[:2]
    assert dog.name.endswith("5.4")
    assert dog.value > cat.value
    dial.heat.setFocus()
    user.keys("End")
    assert dial.chart.bars[1].value < dog.value

    with StandIn(vocabulary, story="whisper|murmur|whistle") as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Ask the model")
    offered = dial.use.text().removeprefix("Use ")
    user.click("Use ")
    assert user.cells(Column.STRENGTH)[0].endswith(offered)
    assert 0.009 < dial.chart.bars[0].value <= 0.01
    assert panel.connection.job.banner.text() == f"Set “whisper” to {offered}."
    user.choose(dial.token, "1")
    user.click("Use ")
    assert user.texts() == ["whisper", "breath"]
    assert panel.connection.job.banner.text().startswith("Added “breath” to your list")


def test_the_dial_leaves_a_phrase_that_borrows_the_token_alone(user, panel, vocabulary):
    phrase = Entry("barely above a whisper", BAN)
    user.session.edit("Add", lambda profile: profile.with_entries([*profile.entries, phrase]))
    panel.tabs.setCurrentIndex(2)
    with StandIn(vocabulary) as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Ask the model")
    user.click("Use ")
    word, phrase = user.stored().entries
    assert BAN == phrase.bias < word.bias < 0
