"""The headline's decisions, from the page's reports and the relay's events."""

import json
import time

import pytest

from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.delivery.activity import Activity
from ltbias_gui.library.delivery.pulse import Pulse
from ltbias_gui.library.library import Library
from ltbias_gui.library.status.happened import NextStep, account
from ltbias_gui.library.status.views import Headline
from ltbias_gui.link import handover, repair
from ltbias_gui.plan.problem import TEST_SERVER, Severity
from ltbias_gui.profile import Profile, new_key
from ltbias_gui.relay.events import Listening, Replied, Serving, Unserved

SERVER = "http://127.0.0.1:8080"
ALL_WORK = Headline("All 121 entries work here.", None, None)


def report(folder, profile, **fields):
    """As the page does after a reply."""
    path = folder / handover.FOLDER / "ltbias-replies.json"
    reply = {"id": new_key(), "time": time.time(), "profile": profile, "outcome": "answered"}
    reply |= {"identity": "chat/claude"} | fields
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps([*(json.loads(path.read_bytes()) if path.exists() else []), reply]))


class Play:
    def __init__(self, home, folder):
        self.library, self.folder = Library(home), folder
        self.library.settings.add("links", {str(folder): {}})
        self.key = self.library.profiles.create(Profile("Noir")).key
        self.open_window()

    def open_window(self):
        self.activity = Activity(self.library)
        self.activity.hear(Listening("http://127.0.0.1:5151"))

    def direct(self, delivery, **fields):
        report(self.folder, self.key, delivery=delivery, **fields)
        return self.headline()

    def relayed(self, stopped=0, error="", *, heard=True, **fields):
        message = new_key()
        if heard:
            known = {"server": SERVER, "profile": self.key, "message": message}
            self.activity.hear(Replied(1, stopped, 0, stopped, error=error, **known))
        return self.direct("relay", id=message, identity="text/llamacpp 127.0.0.1:8080", **fields)

    def headline(self, outlook=ALL_WORK, profile=None):
        self.activity.look()
        return account(self.library, self.activity, profile or self.key, outlook, is_forecast=True)


@pytest.fixture
def play(home, tmp_path, monkeypatch):
    monkeypatch.setattr(Pulse, "take", lambda *_: None)  # no server of ours is at that address
    return Play(home, tmp_path / "user")


def test_before_any_message_it_is_a_forecast_and_not_green(play):
    text, severity, _ = play.headline()
    assert text.startswith("Forecast") and ALL_WORK.text in text and severity is Severity.INFO


def test_it_adds_up_the_last_replies_and_is_green_only_after_a_clean_one(play):
    assert play.relayed(30, through=["a", "b"]).severity is Severity.WARNING
    text, severity, steps = play.relayed(1)
    assert "through the relay with “Noir”: 1 stopped, 0 got through." in text
    assert "Last 2 replies: 31 stopped, 2 got through." in text
    assert severity is None and steps == (NextStep.SEE,) and "Forecast" not in text


def test_the_counts_outlast_the_window_but_the_green_does_not(play):
    play.relayed(4)
    play.open_window()
    text, severity, _ = play.headline()
    assert "4 stopped" in text and severity is Severity.INFO
    assert "at least 4 stopped" in play.relayed(heard=False).text


@pytest.mark.parametrize("delivery", ["plan", "prompt", "nothing", "no-profile", "off"])
def test_it_is_never_green_while_the_relay_is_bypassed(play, delivery):
    play.relayed(1)
    text, severity, _ = play.direct(delivery, bypass="Its address is not saved.")
    assert severity is not None and "went without" in text
    assert ("not saved" in text) is (delivery not in ("off", "no-profile"))


def test_a_server_that_is_down_or_a_failed_message_is_an_error(play):
    play.relayed(1)
    play.activity.hear(Serving("llamacpp", server=SERVER, down=True))
    assert play.headline().severity is Severity.ERROR and "is down" in play.headline().text
    play.activity.hear(Serving("llamacpp", server=SERVER))
    assert play.headline().severity is None
    text, severity, _ = play.relayed(error="It is busy.", outcome="failed")
    assert severity is Severity.ERROR and "It is busy." in text and "got through" not in text
    assert play.direct("prompt", outcome="failed").severity is Severity.ERROR


def test_a_route_that_the_relay_does_not_serve_is_named(play):
    play.relayed(1)
    play.activity.hear(Unserved("/infill", "", SERVER, play.key))
    text, severity, _ = play.headline()
    assert severity is Severity.WARNING and "/infill" in text and "unwatched" in text


def test_repair_is_offered_until_it_is_on_for_that_connection(play):
    assert NextStep.REPAIR in play.direct("prompt").steps
    repair.switch(play.folder, "chat/openai", on=True)
    assert NextStep.REPAIR in play.headline().steps
    repair.switch(play.folder, "chat/claude", on=True)
    text, severity, steps = play.direct("prompt", through=["a", "b"], repaired=2)
    assert "2 got through, 2 repaired" in text and "stopped" not in text
    assert severity is Severity.INFO and NextStep.REPAIR not in steps


def test_consent_is_offered_for_the_paid_server_that_was_used(play):
    play.activity.hear(Serving(server=f"{SERVER}/v1", paid="It is sent a key."))
    assert NextStep.CONSENT not in play.direct("plan", identity="chat/custom 127.0.0.1:9").steps
    assert NextStep.CONSENT in play.direct("plan", identity="chat/custom 127.0.0.1:8080").steps
    relaying.consent(play.library, SERVER, 2)
    assert NextStep.CONSENT not in play.headline().steps


def test_another_profile_or_a_serious_problem_keeps_its_forecast(play):
    play.relayed(1)
    other = play.library.profiles.create(Profile("Other"))
    text = play.headline(profile=other.key).text
    assert "with “Noir”" in text and f"Forecast for “Other”: {ALL_WORK.text}" in text
    text, severity, steps = play.headline(Headline("It hits “I”.", Severity.WARNING, TEST_SERVER))
    assert "It hits “I”." in text and "1 stopped" in text
    assert severity is Severity.WARNING and steps == (TEST_SERVER,)
