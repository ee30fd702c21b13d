"""Why "my bias does nothing": five checks, each of which says "couldn't tell" before it guesses."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.result import Plan
from ltbias_gui.progress import Progress, quiet
from ltbias_gui.servers.checks import Diagnosis, Question
from ltbias_gui.servers.failure import ServerError, one_line
from ltbias_gui.servers.probes import Probe, Prober
from ltbias_gui.text.words import is_whole_text

if TYPE_CHECKING:
    from ltbias_gui.servers.server import Server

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


def diagnose(connect: Callable[[], Server], plan: Plan, progress: Progress = quiet) -> Diagnosis:
    """Whatever goes wrong with the server is a result here, not an exception."""
    assert plan.vocabulary, "ids can be tested only with a tokenizer"
    progress(0, "Contacting the server")
    label = model = ""
    try:
        server = connect()
        label, model = server.backend.label, server.model
        prober = Prober(server, plan.vocabulary)
    except LtbiasError as error:
        words = (error.verdict, error.advice) if isinstance(error, ServerError) else (str(error),)
        untested = "Couldn't tell: the server has to answer first."
        rest = (question.answer(None, untested) for question in list(Question)[1:])
        return Diagnosis(label, model, (Question.REACHABLE.answer(False, *words), *rest))

    running = f", with the model {model}" if model else ""
    found = {Question.REACHABLE: Question.REACHABLE.answer(True, f"{label} answers{running}.")}
    exam = _Exam(prober, plan)
    # Bias comes first: the next two use what it finds.
    steps = (
        (Question.BIAS, "Forcing one word and banning another", exam.bias),
        (Question.TOKENIZER, "Comparing token ids", exam.tokenizer),
        (Question.LONG_LIST, "Sending a long list", exam.long_list),
        (Question.STRING_BANS, "Banning a phrase", exam.string_bans),
    )
    without_ids = plan.abilities.rewinds and not server.backend.abilities.takes_ids
    unneeded = _Outcome(None, f"Not needed: the relay works on {label}'s text alone.")
    for question, step, run in steps:
        progress(len(found) / len(Question), step)
        try:
            found[question] = question.answer(*(unneeded if without_ids else run()))
        except ServerError as error:
            found[question] = question.answer(None, f"Couldn't tell: {error.verdict}", error.advice)
    return Diagnosis(label, model, tuple(found[question] for question in Question))


class _Outcome(NamedTuple):
    passed: bool | None
    verdict: str
    advice: str = ""


class _Exam:
    def __init__(self, prober: Prober, plan: Plan) -> None:
        self._prober = prober
        self._server = prober.server
        self._backend = prober.server.backend
        self._plan = plan
        self._vocabulary = prober.vocabulary
        self._probe: Probe | None = None
        self._forced: tuple[int, str] | None = None
        """An id that was forced, and the text that came back."""

    def bias(self) -> _Outcome:
        """Only a ban passes: some servers obey boosts and drop every negative bias."""
        try:
            self._force()
            return self._ban()
        except ServerError as error:
            # The same request went through without the bias. OpenRouter answers 404 when none of
            # the model's providers takes one.
            if not (error.bad_request or (error.no_such_route and self._backend.bias_fields)):
                raise
            verdict = f"The server refuses logit bias. {error.verdict}"
            return _Outcome(False, verdict, self._backend.if_ignored)

    def _force(self) -> None:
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
                return
            if reply.text.strip():
                unmoved += 1
            if unmoved == 2:
                return
        if failure:
            raise failure

    def _ban(self) -> _Outcome:
        encode: Callable[[str], list[int]] = self._vocabulary.encode
        if self._server.can_tokenize:
            encode = self._server.tokenize
        elif self._forced and self._forced[1] != self._vocabulary.piece(self._forced[0]).strip():
            verdict = "A boost works, but a ban can't be tried until the tokenizer is right."
            return _Outcome(None, verdict, _RIGHT_TOKENIZER)
        probe = self._prober.banning(encode)
        banned = self._prober.holds(probe) if probe else None
        if banned is None:
            boost = "A boost works, but a ban is unproved. " if self._forced else ""
            return _Outcome(None, boost + _NO_EVIDENCE, _THINKING_OFF)
        if not banned:
            self._probe = None
            verdict = (
                "The server obeys boosts and ignores bans: a forced word came, but so did a "
                "banned one."
                if self._forced
                else "The server accepts logit bias and ignores it: a forced word didn't come, "
                "and a banned one did."
            )
            return _Outcome(False, verdict, self._backend.if_ignored)
        if self._forced:
            return _Outcome(True, "A banned word stayed away, and a forced one came.")
        self._probe = probe  # it drops unlikely tokens before it adds the bias
        verdict = "A banned word stayed away. A rare word can't be forced here, so a positive "
        return _Outcome(True, verdict + "bias may do little.")

    def tokenizer(self) -> _Outcome:
        try:
            if self._server.can_tokenize and (compared := self._compare_ids()):
                return compared
        except ServerError:
            if not self._forced:
                raise
        return self._judge_forced()

    def _compare_ids(self) -> _Outcome | None:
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
            return _Outcome(True, verdict + f"({len(compared):,} compared).")
        examples = ", ".join(f"“{vocabulary.piece(token).strip()}”" for token in differ[:3])
        verdict = (
            f"The model doesn't use {vocabulary.label}, so your ids would hit other text: "
            f"{len(differ):,} of the {len(compared):,} compared, such as for {examples}."
        )
        return _Outcome(False, verdict, _RIGHT_TOKENIZER)

    def _judge_forced(self) -> _Outcome:
        if not self._forced:
            verdict = "Couldn't tell: the server shows no token ids, and no word could be forced."
            return _Outcome(None, verdict, "Check the model's name, or use its file.")
        token, written = self._forced
        piece = self._vocabulary.piece
        # Related tokenizers share their low ids, so the plan's highest is the one to try.
        highest = max(filter(self._prober.is_telling, self._plan.biases), default=0)
        if written == piece(token).strip() and highest > token:
            token = highest
            if not (again := self._prober.force(token)[0]):
                verdict = f"Couldn't tell: low ids agree, but forcing {token} had no effect."
                return _Outcome(None, verdict, "Check the model's name, or use its file.")
            written = again
        meant = piece(token).strip()
        if written == meant:
            return _Outcome(True, f"The id for “{meant}” made the model write just that.")
        verdict = (
            f"The model doesn't use {self._vocabulary.label}: the id for “{meant}” made it "
            f"write “{one_line(written)}”."
        )
        return _Outcome(False, verdict, _RIGHT_TOKENIZER)

    def long_list(self) -> _Outcome:
        if not (probe := self._probe):
            return _Outcome(None, "Couldn't tell: a short list has to work first.")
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
            return _Outcome(True, f"The last of {length:,} entries still counted.")
        cap = bisect_left(range(length), True, lo=len(probe.biases) + 1, key=lost) - 1
        if cap + 1 in refused:
            limit = f"The server refuses more than {cap:,} entries."
            if needed <= cap:  # it will say so itself when the list outgrows that
                return _Outcome(True, f"{limit} Your list of {needed:,} fits.")
        elif not lost(cap + 1) or lost(cap):
            verdict = "Couldn't tell: bias worked on some requests and not on others."
            return _Outcome(None, verdict, self._backend.if_ignored)
        else:
            limit = f"Only the first {cap:,} entries count, and the server doesn't say so."
        if needed <= cap:
            outcome = f"Your list of {needed:,} fits for now, but a longer one would lose its end."
        else:
            outcome = f"Your list has {needed:,}."
        advice = (
            _RIGHT_DESTINATION
            if cap == self._backend.abilities.max_ids
            else f"Keep the profile within {cap:,} ids, or update the server or its proxy."
        )
        return _Outcome(False, f"{limit} {outcome}", advice)

    def string_bans(self) -> _Outcome:
        needed = len(self._plan.strings)
        if not needed:
            return _Outcome(None, "Not needed: this profile sends no string bans.")
        if not self._backend.strings_field:
            verdict = (
                f"{self._backend.label} has no string bans, and your profile sends {needed:,}."
            )
            return _Outcome(False, verdict, _RIGHT_DESTINATION)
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
                return _Outcome(False, verdict, "Update the server, or ban less.")
        except ServerError as error:
            if not error.bad_request:
                raise
            verdict = f"The server refuses your string bans. {error.verdict}"
            return _Outcome(False, verdict, _RIGHT_DESTINATION)
        if banned is False:
            verdict = f"“{one_line(phrases[0])}” was banned, and the model still wrote it."
            return _Outcome(False, verdict, advice)
        if banned and gone([]) is False:
            return _Outcome(True, "The model's own words were banned, and stayed away.")
        return _Outcome(None, _NO_EVIDENCE, _THINKING_OFF)
