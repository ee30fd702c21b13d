"""Why "my bias does nothing": five checks, each of which says "couldn't tell" before it guesses."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.result import Plan
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.servers.checks import TITLES, Check, Diagnosis, check
from ltbias_gui.servers.failure import ServerError, one_line
from ltbias_gui.servers.probes import Probe, Prober
from ltbias_gui.servers.server import connect
from ltbias_gui.text.words import is_whole_text

LONG_LIST = 500
"""Every server that takes bias today is documented to take this many entries."""
_IDS_COMPARED = 2000
_PHRASES_BANNED = 4
_RIGHT_TOKENIZER = "Take the model from this server or from its file, then export again."
_RIGHT_DESTINATION = "Choose this server as the profile's destination, then export again."
_NO_EVIDENCE = (
    "Couldn't tell: the model's replies were empty or kept changing, as a reasoning model's do."
)
_THINKING_OFF = "Turn reasoning off, or try another model on this server."


def diagnose(
    url: str, plan: Plan, *, key: str = "", model: str = "", progress: Progress = quiet
) -> Diagnosis:
    """Whatever goes wrong with the server is a result here, not an exception."""
    progress(0, "Contacting the server")
    label = ""
    try:
        server = connect(url, key, model, likely_model=plan.profile.model)
        label, model = server.label, server.model
        prober = Prober(server, plan.vocabulary)
    except LtbiasError as error:
        words = (error.verdict, error.advice) if isinstance(error, ServerError) else (str(error),)
        untested = "Couldn't tell: the server has to answer first."
        rest = (check(id, None, untested) for id in TITLES if id != "reachable")
        return Diagnosis(label, model, (check("reachable", False, *words), *rest))

    running = f", with the model {model}" if model else ""
    found = {"reachable": check("reachable", True, f"{label} answers{running}.")}
    exam = _Exam(prober, plan)
    # Bias comes first: the next two use what it finds.
    steps: tuple[tuple[str, str, Callable[[], Check]], ...] = (
        ("bias", "Forcing a word", exam.bias),
        ("tokenizer", "Comparing token ids", exam.tokenizer),
        ("long-list", "Sending a long list", exam.long_list),
        ("string-bans", "Banning a phrase", exam.string_bans),
    )
    for id, step, run in steps:
        progress(len(found) / len(TITLES), step)
        try:
            found[id] = run()
        except ServerError as error:
            found[id] = check(id, None, f"Couldn't tell: {error.verdict}", error.advice)
    return Diagnosis(label, model, tuple(found[id] for id in TITLES))


class _Exam:
    def __init__(self, prober: Prober, plan: Plan) -> None:
        self._prober = prober
        self._server = prober.server
        self._plan = plan
        self._vocabulary = plan.vocabulary
        self._probe: Probe | None = None
        self._forced: tuple[int, str] | None = None
        """An id that was forced, and the text that came back."""

    def bias(self) -> Check:
        try:
            return self._force() or self._ban()
        except ServerError as error:
            if not error.bad_request:  # the same request went through without the bias
                raise
            verdict = f"The server refuses logit bias. {error.verdict}"
            return check("bias", False, verdict, self._server.row.if_ignored)

    def _force(self) -> Check | None:
        """None if the model wrote as usual."""
        unmoved = 0
        failure = None
        # With the wrong tokenizer an id may be blank, or half a character that trips the server.
        for token in self._prober.rare_words:
            try:
                written, reply = self._prober.force(token)
            except ServerError as error:
                if error.status != 500:
                    raise
                failure = error
                continue
            if written:
                self._forced = token, written
                self._probe = self._prober.forcing(token, written)
                verdict = f"A token was forced, and the model wrote “{one_line(written)}”."
                return check("bias", True, verdict)
            unmoved += bool(reply.text.strip())
            if unmoved == 2:
                return None
        if failure:
            raise failure
        return check("bias", None, _NO_EVIDENCE, _THINKING_OFF) if self._prober.rare_words else None

    def _ban(self) -> Check:
        """A server that drops unlikely tokens before it adds the bias can ban but not force."""
        encode = self._server.tokenize if self._server.can_tokenize else self._vocabulary.encode
        ask = self._prober.ask
        if probe := self._prober.banning(encode):
            banned = probe.shows(ask(probe.biases))
            # Twice each, or a model that starts differently each time could pass by chance.
            steady = banned and all(probe.shows(ask()) is False for _ in range(2))
            if steady:
                banned = probe.shows(ask(probe.biases))
            if banned is False:
                verdict = "The server accepts logit bias and ignores it: a forced word didn't "
                verdict += "come, and a banned one did."
                return check("bias", False, verdict, self._server.row.if_ignored)
            if banned and steady:
                self._probe = probe
                verdict = "A banned word stayed away. A rare word can't be forced here, so a "
                return check("bias", True, verdict + "positive bias may do little.")
        return check("bias", None, _NO_EVIDENCE, _THINKING_OFF)

    def tokenizer(self) -> Check:
        try:
            if self._server.can_tokenize and (compared := self._compare_ids()):
                return compared
        except ServerError:
            if not self._forced:
                raise
        return self._judge_forced()

    def _compare_ids(self) -> Check | None:
        """Have the server tokenize the text of the plan's own ids: only those need to agree."""
        vocabulary = self._vocabulary
        own = [
            token
            for token in self._plan.biases
            if token not in vocabulary.special
            and vocabulary.piece(token).strip()
            and is_whole_text(vocabulary.tokens[token])
        ][:_IDS_COMPARED]
        for tokens in own, self._prober.rare_words:
            text = "\n".join(map(vocabulary.piece, tokens))
            ours = vocabulary.encode(text)
            reached = set(ours)
            if compared := [token for token in tokens if token in reached]:
                break
        else:
            return None
        theirs = self._server.tokenize(text)
        used = set(theirs)
        differ = [token for token in compared if token not in used]
        # Another way to split the text is no mismatch, as long as the ids spell the same.
        if not differ or vocabulary.decode(theirs) == vocabulary.decode(ours):
            verdict = f"The ids from {vocabulary.label} mean the same on the server "
            return check("tokenizer", True, verdict + f"({len(compared):,} compared).")
        examples = ", ".join(f"“{vocabulary.piece(token).strip()}”" for token in differ[:3])
        verdict = (
            f"The model doesn't use {vocabulary.label}, so your ids would hit other text: "
            f"{len(differ):,} of the {len(compared):,} compared, such as for {examples}."
        )
        return check("tokenizer", False, verdict, _RIGHT_TOKENIZER)

    def _judge_forced(self) -> Check:
        if not self._forced:
            verdict = "Couldn't tell: the server shows no token ids, and no word could be forced."
            return check("tokenizer", None, verdict, "Check the model's name, or use its file.")
        token, written = self._forced
        piece = self._vocabulary.piece
        # Related tokenizers share their low ids, so the plan's highest is the one to try.
        highest = max(filter(self._prober.is_telling, self._plan.biases), default=0)
        if written == piece(token).strip() and highest > token:
            token = highest
            if not (again := self._prober.force(token)[0]):
                verdict = f"Couldn't tell: low ids agree, but forcing {token} had no effect."
                return check("tokenizer", None, verdict, "Check the model's name, or use its file.")
            written = again
        meant = piece(token).strip()
        if written == meant:
            return check("tokenizer", True, f"The id for “{meant}” made the model write just that.")
        verdict = (
            f"The model doesn't use {self._vocabulary.label}: the id for “{meant}” made it "
            f"write “{one_line(written)}”."
        )
        return check("tokenizer", False, verdict, _RIGHT_TOKENIZER)

    def long_list(self) -> Check:
        if not (probe := self._probe):
            return check("long-list", None, "Couldn't tell: a short list has to work first.")
        needed = len(self._plan.biases)
        usual = min(LONG_LIST, self._plan.abilities.max_ids or LONG_LIST)
        length = len(self._prober.padded(probe, max(needed, usual)))
        refused = set()

        def lost(size: int) -> bool:
            try:
                shown = probe.shows(self._prober.ask(self._prober.padded(probe, size)))
            except ServerError as error:
                if not error.bad_request:
                    raise
                refused.add(size)
                return True
            if shown is None:
                raise ServerError("the model's reply was empty.", _THINKING_OFF)
            return not shown

        if not lost(length):
            return check("long-list", True, f"The last of {length:,} entries still counted.")
        cap = bisect_left(range(length), True, lo=len(probe.biases) + 1, key=lost) - 1
        if cap + 1 in refused:
            limit = f"The server refuses more than {cap:,} entries."
            if needed <= cap:  # it will say so itself when the list outgrows that
                return check("long-list", True, f"{limit} Your list of {needed:,} fits.")
        elif not lost(cap + 1) or lost(cap):
            verdict = "Couldn't tell: bias worked on some requests and not on others."
            return check("long-list", None, verdict, self._server.row.if_ignored)
        else:
            limit = f"Only the first {cap:,} entries count, and the server doesn't say so."
        if needed <= cap:
            outcome = f"Your list of {needed:,} fits for now, but a longer one would lose its end."
        else:
            outcome = f"Your list has {needed:,}."
        advice = (
            _RIGHT_DESTINATION
            if cap == self._server.abilities.max_ids
            else f"Keep the profile within {cap:,} ids, or update the server or its proxy."
        )
        return check("long-list", False, f"{limit} {outcome}", advice)

    def string_bans(self) -> Check:
        needed = len(self._plan.strings)
        if not needed:
            return check("string-bans", None, "Not needed: this profile sends no string bans.")
        if not self._server.row.strings_field:
            verdict = f"{self._server.label} has no string bans, and your profile sends {needed:,}."
            return check("string-bans", False, verdict, _RIGHT_DESTINATION)
        plain = self._prober.plain.text
        pairs = map(" ".join, pairwise(plain.split()))
        # Several, since vLLM misses a phrase whose tokens change with the space before it.
        phrases = [pair for pair in pairs if pair in plain][:_PHRASES_BANNED]

        def gone(strings: list[str]) -> bool | None:
            text = self._prober.ask(strings=strings).text
            return not all(phrase in text for phrase in phrases) if text.strip() else None

        padding = [f"qz {number}" for number in range(needed - len(phrases))]
        advice = "Update the server, or choose a destination without string bans."
        try:
            banned = gone(padding + phrases) if phrases else None
            if banned is False and padding and gone(phrases) and gone([]) is False:
                verdict = f"String bans work, but not at the end of a list of {needed:,}."
                return check("string-bans", False, verdict, "Update the server, or ban less.")
        except ServerError as error:
            if not error.bad_request:
                raise
            verdict = f"The server refuses your string bans. {error.verdict}"
            return check("string-bans", False, verdict, _RIGHT_DESTINATION)
        if banned is False:
            verdict = f"“{one_line(phrases[0])}” was banned, and the model still wrote it."
            return check("string-bans", False, verdict, advice)
        if banned and gone([]) is False:
            return check("string-bans", True, "The model's own words were banned, and stayed away.")
        return check("string-bans", None, _NO_EVIDENCE, _THINKING_OFF)
