import json
import subprocess
import sys

import pytest

from ltbias_gui.cli.main import run
from ltbias_gui.library.delivery import relaying
from ltbias_gui.library.profiles import profiles
from ltbias_gui.profile import Profile
from tests.relay.conftest import CLICHE, PLAIN, SHIVER, banned, wait_until
from tests.relay.frontend import CHAT, ask, relay_process, request_for
from tests.relay.standin import StandIn, serving


@pytest.fixture
def server(vocabulary, stack):
    return stack.enter_context(serving(StandIn(vocabulary, "ollama", [CLICHE, PLAIN])))


def reply(url):
    return ask(url, CHAT, request_for(CHAT, "My secret."), {"Authorization": "Bearer sk-1"}).text


def test_it_follows_a_stored_profile_and_prints_no_chat_text(library, home, server, tmp_path):
    profiles.create(library, Profile("Mine", entries=banned("tapestry")))
    log = tmp_path / "log"
    with log.open("wb") as file, relay_process(home.data, "Mine", server, log=file) as (url, _):
        assert reply(url) == CLICHE
        assert run(["edit", "Mine", "--add", SHIVER, "--bias", "ban"]) == 0
        assert reply(url) == PLAIN
        wait_until(lambda: relaying.addresses(library) == [url])
    said = log.read_text("utf-8").splitlines()
    assert said[0] == "Relaying to Ollama with some-model."
    assert said[1:] == [f"“{SHIVER}”: stopped"]


def test_it_follows_a_file_and_keeps_to_it_while_that_is_away(home, server, tmp_path):
    listed = tmp_path / "list.txt"
    listed.write_text("tapestry\n")
    with relay_process(home.data, listed, server, "--bias", "ban") as (url, _):
        assert reply(url) == CLICHE
        listed.write_text(f"{SHIVER}\n")
        assert reply(url) == PLAIN
        listed.unlink()
        assert reply(url) == PLAIN


def test_json_has_one_event_a_line_without_chat_text(library, home, server):
    profiles.create(library, Profile("Mine", entries=banned(SHIVER)))
    command = [sys.executable, "-m", "ltbias_gui", "relay", "Mine", "--server", server]
    with subprocess.Popen([*command, "--port=0", "--json"], stdout=subprocess.PIPE) as process:
        try:
            assert reply(json.loads(process.stdout.readline())["address"]) == PLAIN
        finally:
            process.terminate()
        events = {event["event"]: event for event in map(json.loads, process.stdout)}
    assert events["caught"].keys().isdisjoint({"before", "written", "instead"})
    assert (events["caught"]["entry"], events["caught"]["outcome"]) == (SHIVER, "stopped")
    assert (events["serving"]["backend"], events["replied"]["rewinds"]) == ("ollama", 1)


def test_a_damaged_profile_is_named(library, server, capsys):
    profiles.create(library, Profile("Mine"))
    [path] = library.profiles.folder.glob("*.json")
    path.write_text("{")
    assert run(["relay", "Mine", "--server", server]) == 1
    assert path.name in capsys.readouterr().err


def test_accepting_the_cost_needs_a_cap(server, capsys):
    with pytest.raises(SystemExit):
        run(["relay", "Mine", "--server", server, "--accept-cost"])
    assert "--max-rewinds" in capsys.readouterr().err
