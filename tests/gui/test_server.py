import pytest

from ltbias_gui import servers
from ltbias_gui.gui.panels.entry_model import BIAS
from ltbias_gui.gui.panels.server.panel import ServerPanel
from ltbias_gui.profile import BAN, Entry
from ltbias_gui.vocab import Vocabularies
from tests.servers.standin import StandIn


@pytest.fixture
def vocabulary(home):
    return Vocabularies(home).load("smollm2")


@pytest.fixture
def panel(user):
    window = user.start(Entry("whisper", BAN), model="smollm2", destination="llamacpp")
    user.keys("Ctrl+3")
    return window.findChild(ServerPanel)


def test_a_server_that_ignores_bias_is_found_out(user, panel, vocabulary, home):
    with StandIn(vocabulary, ignores_bias=True, key="sk-secret") as server:
        user.type(server.url, into=panel.connection.url)
        user.type("sk-secret", into=panel.connection.key)
        user.wait()
        assert not server.requests
        user.click("Test my server")
    assert [banner.property("tone") for banner in panel.diagnose.banners[:3]] == [
        "ok",
        "ok",
        "error",
    ]
    user.close()
    stored = (path.read_bytes() for path in home.data.rglob("*") if path.is_file())
    assert not any(b"sk-secret" in content for content in stored)


def test_compare_marks_the_cliches(user, panel, vocabulary):
    panel.tabs.setCurrentWidget(panel.compare)
    with StandIn(vocabulary) as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Write and compare")
    before, after = panel.compare.texts
    assert {each.cursor.selectedText() for each in before.extraSelections()} == {"whisper"}
    assert "whisper" not in after.toPlainText()
    assert "murmur" in panel.compare.summary.text()


def test_a_slow_server_can_be_cancelled(user, panel, vocabulary):
    with StandIn(vocabulary, delay=60) as server:
        user.type(server.url, into=panel.connection.url)
        panel.diagnose.start.click()
        user.qtbot.waitUntil(lambda: bool(server.requests), timeout=30_000)
        user.click("Cancel")
        assert not panel.connection.job.worker.busy
        assert not any(banner.text() for banner in panel.diagnose.banners)


def test_a_paid_api_is_asked_about_first(user, panel, vocabulary, monkeypatch):
    monkeypatch.setattr(servers, "may_cost_money", lambda url: True)
    with StandIn(vocabulary) as server:
        user.type(server.url, into=panel.connection.url)
        user.click("Test my server")
        assert not server.requests
        user.click("Go ahead")
        assert server.requests


def test_the_dial_moves_on_the_example_and_sets_a_real_entry(user, panel, vocabulary):
    dial = panel.dial
    panel.tabs.setCurrentWidget(dial)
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
    assert user.cells(BIAS) == [offered]
    assert 0.009 < dial.chart.bars[0].value <= 0.01
