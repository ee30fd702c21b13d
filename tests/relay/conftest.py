import json
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

import pytest

from ltbias_gui.library.delivery import relay_service, relaying
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
from ltbias_gui.profile import BAN, Entry, Profile
from ltbias_gui.relay.events import Caught, Replied, Serving
from ltbias_gui.relay.options import Options
from tests.relay import frontend
from tests.relay.standin import CUE, StandIn, serving

QUESTION = "Go on."
SHIVER = "shiver down her spine"
CLICHE = "It sent a shiver down her spine, and she left the room."
PLAIN = "It sent a cold draught through the hall, and she left the room."


@dataclass
class Running:
    url: str
    library: Library
    profile: Profile
    events: list
    server: StandIn | None = None

    def ask(self, route=frontend.CHAT, more=None, headers=None, **settings):
        templated = "chat" in route or route in (frontend.MESSAGES, frontend.RESPONSES)
        templated = templated or (route == frontend.COMPLETIONS and self.server.kind == "ollama")
        prompt = QUESTION if templated else QUESTION + CUE
        body = frontend.request_for(route, prompt, **settings) | (more or {})
        return frontend.ask(self.url, route, body, headers)

    def edit(self, **values):
        self.profile = profiles.save(self.library, self.profile, replace(self.profile, **values))

    @property
    def bodies(self):
        """Of the requests for the user's own chat, as opposed to probes."""
        return [body for body in self.server.bodies if QUESTION in json.dumps(body)]

    @property
    def replied(self):
        """It is reported once the frontend has the reply."""
        wait_until(lambda: any(isinstance(event, Replied) for event in self.events))
        return [event for event in self.events if isinstance(event, Replied)][-1]

    @property
    def caught(self):
        return [event for event in self.events if isinstance(event, Caught)]

    @property
    def serving(self):
        return [event for event in self.events if isinstance(event, Serving)][-1]


def banned(*texts):
    return tuple(Entry(text, BAN) if isinstance(text, str) else text for text in texts)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def library(home):
    return Library(home)


@pytest.fixture
def vocabulary(library):
    return library.vocabularies.load("smollm2")


@pytest.fixture
def relay_to(library, stack):
    """Starts a relay in front of an address, for a stored profile."""

    def start(url, entries=(SHIVER,), protected=(), **options):
        new = Profile("Mine", entries=banned(*entries), protected=protected)
        profile, events = profiles.create(library, new), []
        read = partial(relaying.stored, library, profile.key)
        running = relay_service.running(library, Options(url, 0, **options), events.append, read)
        return Running(stack.enter_context(running)[0], library, profile, events)

    return start


@pytest.fixture
def relay(relay_to, vocabulary, stack):
    """Starts a stand-in, and a relay in front of it."""

    def start(kind="llamacpp", texts=(CLICHE, PLAIN), **options):
        server = StandIn(vocabulary, kind, texts)
        return replace(relay_to(stack.enter_context(serving(server)), **options), server=server)

    return start
