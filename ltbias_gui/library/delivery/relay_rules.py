"""The relay's rules for a request: its job's profile, planned for the model that is loaded."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count

from ltbias_gui.backends import BACKENDS, Backend
from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import Library
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.plan.result import EntryPlan, Plan
from ltbias_gui.profile import Mode, Profile
from ltbias_gui.relay.jobs import RelayJob
from ltbias_gui.relay.knowledge import GOOD_NEWS_SECONDS, Expiring
from ltbias_gui.relay.rules import Rules, Sent
from ltbias_gui.relay.writing import NEEDS_KEY
from ltbias_gui.servers.client import Client
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.text.cast import PERSONA_PACK
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.vocab import probe

_PLANS_KEPT = 16
"""Enough for a group whose members each have a profile."""
_COLLECT_EVERY = 100
"""Messages. asyncio leaves each closed connection in a reference cycle, and beside a large plan
Python would put off collecting those for thousands of replies."""
_NO_TOKENIZER = (
    "The loaded model's tokenizer is unknown, so no ids are sent. The relay works on text alone, "
    "and boosts and entries of ids have no effect."
)


class RulePlanner:
    def __init__(self, library: Library, read: Callable[[str], Profile]) -> None:
        """`read` gives the profile with a job's key, as it is now."""
        self.planning = ThreadPoolExecutor(1)
        """Planning would hold up the replies that are being streamed."""
        self._workspace, self._library, self._read = Workspace(library), library, read
        self.last_read: dict[str, Profile] = {}
        self._latest: Callable[[], Rules] | None = None
        self._probed = Expiring[str]()
        self._messages = count(1)
        self._planned = lru_cache(_PLANS_KEPT)(self._plan)

    async def rules(self, job: RelayJob, client: Client, rewinds: bool) -> Rules:
        if next(self._messages) % _COLLECT_EVERY == 0:
            gc.collect()
        proved = await self._proved_vocabulary(client) if client.backend.abilities.takes_ids else ""
        self._latest = partial(self._rules, job, client.backend, client.model, proved, rewinds)
        return await asyncio.get_running_loop().run_in_executor(self.planning, self._latest)

    async def plan_again(self) -> None:
        """After an edit, so that the next message like the last need not wait for that."""
        if self._latest:
            with suppress(LtbiasError):
                await asyncio.get_running_loop().run_in_executor(self.planning, self._latest)

    async def _proved_vocabulary(self, client: Client) -> str | None:
        """None if the server can't tokenize. A name may stay while the model behind it changes."""
        if client.may_swap:
            return ""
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

    def _rules(
        self, job: RelayJob, backend: Backend, model: str, proved: str | None, rewinds: bool
    ) -> Rules:
        library, problems = self._library, []
        try:
            profile = self.last_read[job.profile] = self._read(job.profile)
        except LtbiasError as error:
            if last := self.last_read.get(job.profile) or library.profiles.last_good(job.profile):
                profile = last
                problems.append(f"{error} The relay keeps to “{last.name}” as it last was.")
            else:
                profile = Profile("None")
                problems.append(f"{error} Nothing is stopped until you pick another profile.")
        problems += library.missing_includes(profile)
        whole = library.resolved(profile)
        try:
            rules = self._planned(self._for_loaded(whole, model, proved), backend.id, rewinds)
        except LtbiasError as error:  # such as a damaged tokenizer file
            problems.append(str(error))
            rules = self._planned(self._for_loaded(whole, model, ""), backend.id, rewinds)
        if backend.abilities.takes_ids and model and not rules.vocabulary:
            problems.append(_NO_TOKENIZER)
        rules = rules.with_cast(job.cast)
        return replace(rules, problems=(*problems, *rules.matcher.refused.values()))

    def _for_loaded(self, profile: Profile, model: str, proved: str | None) -> Profile:
        """With the loaded model's vocabulary or with none, whatever the profile was made for."""
        library = self._library
        own = library.target(profile).vocabulary or ""
        if proved is None:
            by_profile = model and model == profile.model
            proved = own if by_profile else library.identify(model).vocabulary
        # Ids that name no tokenizer were meant for the profile's own model.
        unnamed = (e for e in profile.entries if e.mode is Mode.IDS and not e.vocabulary)
        return replace(
            profile.updating(replace(entry, vocabulary=own) for entry in unnamed),
            model="",
            tokenizer="",
            model_vocabulary=proved if proved and library.vocabularies.available(proved) else "",
            model_architecture=library.identify(model).architecture.value,
        )

    def _plan(self, profile: Profile, backend_id: str, rewinds: bool) -> Rules:
        backend = BACKENDS[backend_id]
        plan = self._workspace.plan(profile, backend.abilities.behind_relay())
        matcher = Matcher(plan.watched, profile.protected, plan.language)
        watches = bool(plan.watched)
        if not rewinds:
            plan = self._workspace.plan(profile, backend.abilities)
        return Rules(
            backend,
            matcher,
            plan.vocabulary,
            plan.biases,
            plan.strings,
            plan.regexes,
            watches,
            doubled=_sent_only_for(plan, lambda planned: planned.watched),
            for_persona=_sent_only_for(plan, lambda planned: planned.entry.source == PERSONA_PACK),
        )


def _sent_only_for(plan: Plan, wanted: Callable[[EntryPlan], bool]) -> Sent:
    own, others = set[int | str](), set[int | str]()
    for planned in plan.entries:
        sent: list[int | str] = [*planned.tokens, *planned.strings, planned.regex or ""]
        (own if wanted(planned) else others).update(sent)
    return frozenset(own - others)
