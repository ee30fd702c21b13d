"""The relay at work: its server on a thread, with rules from the profile and the loaded model."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from itertools import count
from threading import Thread

from ltbias_gui.backends import BACKENDS
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.profile import Mode, Profile
from ltbias_gui.relay.events import Listening, Report
from ltbias_gui.relay.jobs import RelayJob
from ltbias_gui.relay.knowledge import GOOD_NEWS_SECONDS, Expiring
from ltbias_gui.relay.options import Options
from ltbias_gui.relay.rules import Rules
from ltbias_gui.relay.server import listening
from ltbias_gui.relay.writing import NEEDS_KEY, Writer
from ltbias_gui.servers.address import parse_address
from ltbias_gui.servers.client import Client
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.vocab import probe

_RETRY_SECONDS = 3
"""How often to look for a local server that is not up yet."""
_COLLECT_EVERY = 100
"""Messages. asyncio leaves each closed connection in a reference cycle, and beside a large plan
Python would put off collecting those for thousands of replies."""
_NO_TOKENIZER = (
    "The loaded model's tokenizer is unknown, so no ids are sent. The relay works on text alone, "
    "and boosts and entries of ids have no effect."
)


@contextmanager
def running(
    workspace: Workspace, read: Callable[[], Profile], options: Options, report: Report
) -> Iterator[tuple[str, Callable[[], None]]]:
    source = _Source(workspace, read)
    writer = Writer(source.rules, report)
    most = options.most_rewinds
    job = RelayJob(parse_address(options.server), read().key, free_rewinds=most, paid_rewinds=most)
    started: Future[str] = Future()
    loop = asyncio.new_event_loop()
    changed = asyncio.Event()

    async def serve() -> None:
        try:
            async with listening(options, job, writer) as address:
                report(Listening(address))
                started.set_result(address)
                while True:
                    waiting = not await writer.prepare(job) and not options.paid
                    with suppress(TimeoutError):
                        await asyncio.wait_for(changed.wait(), _RETRY_SECONDS if waiting else None)
                    changed.clear()
        except asyncio.CancelledError:
            await loop.shutdown_asyncgens()
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    def plan_ahead() -> None:
        loop.call_soon_threadsafe(changed.set)

    task = loop.create_task(serve())
    thread = Thread(target=loop.run_until_complete, args=(task,), daemon=True)
    thread.start()
    try:
        yield started.result(), plan_ahead
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        source.planning.shutdown()
        loop.close()


class _Source:
    def __init__(self, workspace: Workspace, read: Callable[[], Profile]) -> None:
        self.planning = ThreadPoolExecutor(1)
        """Planning would hold up the replies that are being streamed."""
        self._workspace, self._library, self._read = workspace, workspace.library, read
        self._profile = read()
        self._probed = Expiring[str]()
        self._messages = count(1)
        self._planned = lru_cache(4)(self._plan)

    async def rules(self, job: RelayJob, client: Client, rewinds: bool) -> Rules:
        if next(self._messages) % _COLLECT_EVERY == 0:
            gc.collect()
        proved = await self._proved_vocabulary(client) if client.backend.abilities.takes_ids else ""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self.planning, self._rules, client, proved, rewinds)

    async def _proved_vocabulary(self, client: Client) -> str | None:
        """None if the server can't tokenize. A name may stay while the model behind it changes."""
        try:
            if not await client.can_tokenize():
                return None
            sign = client.transport.address, client.model, *await client.tokenize(probe.TEXTS[0])
            if not (
                proved := self._probed.get(sign)
            ):  # the user may have added its tokenizer since
                ids = {text: await client.tokenize(text) for text in probe.TEXTS}
                found = self._library.vocabularies.identify_by_probe(ids.__getitem__)
                proved = self._probed.put(sign, found.vocabulary or "", GOOD_NEWS_SECONDS)
        except ServerError as error:
            if not error.status:
                raise
            return None if error.status in NEEDS_KEY else ""
        return proved

    def _rules(self, client: Client, proved: str | None, rewinds: bool) -> Rules:
        library, problems = self._library, []
        try:
            self._profile = self._read()
        except LtbiasError as error:
            problems.append(f"{error} The relay keeps to “{self._profile.name}” as it last was.")
        profile = self._profile
        problems += library.missing_includes(profile)
        whole = library.resolved(profile)
        try:
            rules = self._planned(
                self._for_loaded(whole, client, proved), client.backend.id, rewinds
            )
        except LtbiasError as error:  # such as a damaged tokenizer file
            problems.append(str(error))
            rules = self._planned(self._for_loaded(whole, client, ""), client.backend.id, rewinds)
        if client.backend.abilities.takes_ids and client.model and not rules.vocabulary:
            problems.append(_NO_TOKENIZER)
        return replace(rules, problems=(*problems, *rules.matcher.refused.values()))

    def _for_loaded(self, profile: Profile, client: Client, proved: str | None) -> Profile:
        """With the loaded model's vocabulary or with none, whatever the profile was made for."""
        library = self._library
        own = library.target(profile).vocabulary or ""
        if proved is None:
            by_profile = client.model and client.model == profile.model
            proved = own if by_profile else library.identify(client.model).vocabulary
        # Ids that name no tokenizer were meant for the profile's own model.
        unnamed = (e for e in profile.entries if e.mode is Mode.IDS and not e.vocabulary)
        return replace(
            profile.updating(replace(entry, vocabulary=own) for entry in unnamed),
            model="",
            tokenizer="",
            model_vocabulary=proved if proved and library.vocabularies.available(proved) else "",
            model_architecture=library.identify(client.model).architecture.value,
        )

    def _plan(self, profile: Profile, backend_id: str, rewinds: bool) -> Rules:
        backend = BACKENDS[backend_id]
        plan = self._workspace.plan(profile, backend.abilities.behind_relay())
        matcher = Matcher(plan.watched, profile.protected, plan.language)
        if not rewinds:
            plan = self._workspace.plan(profile, backend.abilities)
        return Rules(backend, matcher, plan.vocabulary, plan.biases, plan.strings, plan.regexes)
