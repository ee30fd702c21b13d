"""Having the same prompts answered with the same seeds, without a profile and with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.result import Plan
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.servers.comparison import Comparison, Pair, summarise
from ltbias_gui.servers.failure import ServerError
from ltbias_gui.servers.marking import Marker, Text
from ltbias_gui.servers.prompts import PROMPTS, REPLY_TOKENS
from ltbias_gui.servers.server import connect

MAX_PAIRS = 1000
TEMPERATURE = 0.9


def compare(
    url: str,
    plan: Plan,
    *,
    relay_url: str = "",
    prompts: Sequence[str] = PROMPTS,
    rounds: int = 1,
    max_tokens: int = REPLY_TOKENS,
    key: str = "",
    model: str = "",
    progress: Progress = quiet,
) -> Iterator[Text | Comparison]:
    """Each reply as it comes, by turns without the profile and with it, and then the result.

    With `relay_url`, the relay there applies the profile. If the server fails part of the way,
    the pairs so far are kept and the verdict says so.
    """
    asked = [prompt for prompt in prompts if prompt.strip()]
    if not asked or rounds < 1 or max_tokens < 1:
        raise LtbiasError("A comparison needs at least one prompt, one round and one token.")
    if (total := len(asked) * rounds) > MAX_PAIRS:
        raise LtbiasError(f"A comparison can have at most {MAX_PAIRS:,} pairs, not {total:,}.")
    if not (plan.entries if relay_url else plan.biases or plan.strings or plan.regexes):
        raise LtbiasError("This profile sends nothing to the server, so there is no comparison.")
    progress(0, "Contacting the server")
    server = connect(url, key, model, likely_model=plan.profile.model)
    notes = []
    if relay_url:
        biased = partial(connect(relay_url, key, server.model).write)
        notes.append("The profile was applied by the relay.")
    else:
        biased = partial(
            server.write, biases=plan.biases, strings=plan.strings, regexes=plan.regexes
        )
        if plan.strings and not server.backend.strings_field:
            notes.append(f"{server.backend.label} has no string bans, so those were left out.")
    marker = Marker(plan)
    pairs: list[Pair] = []
    try:
        for seed, prompt in enumerate(asked * rounds, 1):
            texts: list[Text] = []
            for write in server.write, biased:
                done = 2 * len(pairs) + len(texts)
                progress(done / (2 * total), f"Writing reply {done + 1} of {2 * total}")
                reply = write(prompt, max_tokens, chat=True, temperature=TEMPERATURE, seed=seed)
                texts.append(marker.mark(reply.text.strip(), prompt))
                yield texts[-1]
            pairs.append(Pair(prompt, seed, *texts))
    except ServerError as error:
        if not pairs:
            raise
        notes.append(f"It stopped after {len(pairs)} of {total} pairs. {error}")
    label = server.backend.label
    yield summarise(label, server.model, pairs, notes, spell_checked=marker.checks_spelling)
