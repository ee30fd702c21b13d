import math
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltbias_gui.profile import BAN, Entry, Mode
from ltbias_gui.relay.events import Outcome
from ltbias_gui.relay.rewinding import END, MOST_AT_ONE_PLACE, Rewinder, Token
from ltbias_gui.text.matcher import Matcher

PHRASES = ("aria", "a shiver", "shiver down her spine", "her eyes", "down")
WORDS = ("aria", "Maria", "arias", "a", "shiver", "down", "downy", "her", "spine", "eyes", "é")
LISTED = re.compile(rf"\b({'|'.join(PHRASES)})\b", re.IGNORECASE)
MATCHER = Matcher([Entry(text, BAN) for text in PHRASES])

texts = st.lists(st.sampled_from([*WORDS, "spine.", "a,"]), max_size=25).map(" ".join)


def rewinder(*entries, most=100, protected=(), **settings):
    listed = [Entry(entry, BAN) if isinstance(entry, str) else entry for entry in entries]
    return Rewinder(Matcher(listed, protected), most, **settings)


def feed(follower, *pieces, final=False):
    """The text that went out, and the last step."""
    earlier = follower.sent
    for piece in pieces:
        step = follower.feed([Token(piece)])
    if final and not step.rewind:
        step = follower.feed([], final=True)
    return follower.text[earlier : follower.sent], step


def chunks(text, rng):
    while text:
        size = rng.randint(1, 9)
        yield text[:size]
        text = text[size:]


def write(follower, first, rng):
    """Play a model that writes `first`, and other words after each rewind."""
    sent, rest = "", first
    while True:
        for chunk in [*chunks(rest, rng), None]:
            step = follower.feed([Token(chunk)] if chunk else [], final=not chunk, ran_out=True)
            assert follower.text.startswith(sent), "nothing that went out is taken back"
            sent = follower.text[: follower.sent]
            if step.rewind:
                break
        else:
            return sent
        rest = "".join(f" {rng.choice(WORDS)}" for _ in range(rng.randint(1, 4)))


@given(texts, st.randoms(use_true_random=False))
def test_a_listed_phrase_goes_out_only_if_that_is_noted(text, rng):
    follower = Rewinder(MATCHER, 1000)
    sent = write(follower, text, rng)
    noted = {c.start for c in follower.take_catches(final=True) if c.outcome is not Outcome.STOPPED}
    assert sent == follower.text
    assert {match.start() for match in LISTED.finditer(sent)} <= noted


@given(texts, st.randoms(use_true_random=False))
def test_the_first_rewind_is_to_the_first_match_however_the_text_is_cut(text, rng):
    follower, start = Rewinder(MATCHER, 1), 0
    starts = []
    for chunk in [*chunks(text, rng), None]:
        step = follower.feed([Token(chunk)] if chunk else [], final=not chunk)
        starts.append(start)
        start += len(chunk or "")
        if step.rewind:
            break
    if match := LISTED.search(text):
        assert follower.text == text[: max(place for place in starts if place <= match.start())]
        assert follower.count == starts.index(len(follower.text))
    else:
        assert (follower.text, follower.rewinds) == (text, 0)


@given(texts, st.integers(0, 3), st.randoms(use_true_random=False))
def test_the_cap_holds_and_the_reply_still_comes(text, most, rng):
    follower = Rewinder(MATCHER, most)
    assert write(follower, text, rng) == follower.text
    assert follower.rewinds <= most


@given(
    texts, texts, st.sampled_from(["<think>", " <think>\n", ""]), st.randoms(use_true_random=False)
)
def test_reasoning_is_left_alone(thought, answer, opening, rng):
    follower = Rewinder(MATCHER, 1, thinking=not opening)
    reasoning = f"{opening}{thought}</think>"
    for chunk in [*chunks(reasoning, rng), *chunks(f" {answer}.", rng), None]:
        if follower.feed([Token(chunk)] if chunk else [], final=not chunk).rewind:
            break
    assert follower.text.startswith(reasoning)
    assert follower.rewinds == bool(LISTED.search(answer))


def test_only_what_could_become_a_match_is_held():
    follower = rewinder("shiver down")
    assert feed(follower, "She", " felt", " a", " sh", "iver")[0] == "She felt a"
    assert feed(follower, " of")[0] == " shiver of"


def test_refusals_add_up_at_one_place_and_hold_nowhere_else():
    follower = rewinder("shiver")
    assert feed(follower, "A", " shiver", ".")[1].rewind.refused == (" shiver",)
    assert feed(follower, " sh", "iver", ".")[1].rewind.refused == (" shiver", " sh")
    assert feed(follower, " cold", " Shiver", ".")[1].rewind.refused == (" Shiver",)


def test_a_match_that_begins_in_sent_text_is_stopped_at_its_rest():
    follower = rewinder("a testament", "tapestry")
    assert feed(follower, "It", " is", " a", " tapestry", ".")[0] == "It is a"
    assert feed(follower, " testament", ".")[1].rewind.refused == (" tapestry", " testament")


def test_a_model_that_insists_is_let_through():
    follower = rewinder("shiver")
    for _ in range(MOST_AT_ONE_PLACE):
        assert feed(follower, " shiver", ".")[1].rewind
    assert feed(follower, " shiver", ".")[0] == " shiver."
    assert [catch.outcome for catch in follower.take_catches(final=True)] == [Outcome.GAVE_UP]


@pytest.mark.parametrize("text", ["Maria sang.", "The arias rang.", "Aria Stark came."])
def test_other_words_and_protected_ones_are_spared(text):
    assert feed(rewinder("aria", protected=["Aria Stark"]), *text, final=True)[0] == text


def test_a_pattern_with_a_gap_is_rewound_to_its_start():
    follower = rewinder(Entry("not *, but", BAN, Mode.PATTERN))
    sent, step = feed(follower, "It", " was", " not", " fear", ",", " but", " hope", ".")
    assert (sent, step.rewind.refused) == ("It was", (" not",))


@pytest.mark.parametrize(("bias", "applied"), [(-1, 0), (-3, 0), (-3, -2), (-3, -3)])
def test_a_mild_entry_passes_with_its_odds_and_only_once(bias, applied):
    matcher, chance = Matcher([Entry("smirk", bias)]), random.Random(0).random
    passed = sum(
        not Rewinder(matcher, 9, chance=chance)
        .feed([Token(" smirk", bias=applied)], final=True)
        .rewind
        for _ in range(5000)
    )
    assert passed / 5000 == pytest.approx(math.exp(bias - applied), rel=0.2)


def test_a_mild_entry_is_not_judged_again_after_a_rewind():
    rolls = iter([0.0])
    follower = rewinder(Entry("smirk", -5), "grew", chance=lambda: next(rolls))
    feed(follower, " smirk", " grew", ".")
    feed(follower, " faded", ".", final=True)
    assert follower.text == " smirk faded."


def test_a_stop_string_that_spans_two_requests_ends_the_reply():
    follower = rewinder("shiver", stops=["\nYou:"])
    feed(follower, "Go.", " shiver", ".")
    sent, step = feed(follower, "\n", "You", ": hi")
    assert (sent, step.stop, follower.text) == ("", "\nYou:", "Go.")


def test_a_catch_tells_what_was_written_instead():
    follower = rewinder("shiver")
    feed(follower, "A", " shiver", ".")
    feed(follower, " chill", ".", final=True)
    [catch] = follower.take_catches(final=True)
    assert (catch.before, catch.written, catch.instead) == ("A ", "shiver", "chill")


def test_a_cliche_is_rewound_to_where_it_began_and_its_stand_in_is_named():
    follower = rewinder(Entry("a shiver ran down her spine", BAN, inflect=True))
    pieces = "Mara", " froze", ".", " A", " cold", " shiver", " ran", " down", " his", " spine", "."
    sent, _ = feed(follower, *pieces)
    assert (sent, follower.text) == ("Mara froze.", "Mara froze.")
    feed(follower, " The", " lamp", " went", " out", ",", " and", " she", " ran", ".", final=True)
    [catch] = follower.take_catches(final=True)
    assert (catch.written, catch.instead) == (
        "A cold shiver ran down his spine",
        "The lamp went out",
    )


def test_the_text_that_is_being_continued_counts():
    assert feed(rewinder("a testament to", before="It was a testament"), " to", " her")[1].rewind
    assert feed(rewinder("aria", before="Then M"), "aria", " sang.", final=True)[0] == "aria sang."
    assert feed(rewinder("aria", before="Her aria"), " rang.", final=True)[0] == " rang."
    assert feed(rewinder("aria", before="```\nsong ="), " aria", "\n```", final=True)[0]


def test_a_fence_that_a_thought_left_open_does_not_hide_the_answer():
    assert feed(rewinder("aria"), "<think>", "```\n", "</think>", " aria", ".")[1].rewind


def test_a_reply_may_not_end_at_a_rewind_in_mid_sentence():
    follower = rewinder("shiver")
    feed(follower, "A", " shiver", " ran")
    assert follower.feed([], final=True).rewind.refused == (" shiver", END)
    sent, step = feed(follower, " cold", final=True)
    assert (sent, step.rewind.refused) == ("", (" shiver", END, " cold"))
    assert feed(follower, " chill", " came", ".", final=True)[0] == " chill came."


def test_where_nothing_else_goes_on_the_servers_own_text_comes_back():
    follower = rewinder("shiver", most=2)
    feed(follower, "A", " shiver", " ran")
    assert follower.feed([], final=True).rewind.refused
    restored = follower.feed([], final=True).rewind.restored
    assert not follower.feed(restored).rewind and follower.text == "A shiver ran"
    assert [catch.outcome for catch in follower.take_catches(final=True)] == [Outcome.GAVE_UP]
