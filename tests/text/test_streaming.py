"""A growing text is matched as the whole one is, and little of it is held back."""

import random
from itertools import cycle

import pytest

from ltbias_gui.profile import Entry
from ltbias_gui.text.matcher import MOST_HELD, Matcher
from tests.text.samples import CASTS, PHRASES, PROTECTED, pattern, texts, worded


def streamed(matcher, text, sizes=(3,)):
    """Each match, with how much had gone out when it was found."""
    found, settled, end = [], 0, 0
    steps = cycle(sizes)
    while end < len(text):
        end += next(steps)
        scan = matcher.scan(text[:end], settled, final=end >= len(text))
        assert settled <= scan.settled <= min(end, len(text))
        found += ((match, settled) for match in scan.matches)
        settled = scan.settled
    assert settled == len(text)
    return found


def test_any_chunking_finds_the_same_before_any_of_it_goes_out():
    chance = random.Random(2)
    plain = Matcher(PHRASES, PROTECTED, "en")
    matchers = [plain.with_cast(cast) for cast in CASTS]
    for text, matcher in zip(texts(500, seed=2), cycle(matchers)):
        found = streamed(matcher, text, [chance.randint(1, 6) for _ in range(5)])
        assert {match for match, _ in found} == set(matcher.find(text)), text
        assert len(found) == len(matcher.find(text)), text
        assert all(match.start >= gone for match, gone in found), text


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("She felt a cold shiver running ", "a cold shiver running "),
        ("She felt a cold wind ", ""),
        ("She felt a shiver. ", ""),
        ("It was a ", "a "),
        ("Mara's mind was ", "mind was "),
        ("I *couldn't* ", "couldn't* "),
        ("I <i>couldn't</", "couldn't</"),
        ("A tick ` is left open, and 1 <2 or x <y go on ", ""),
        ("It is `her mind raced ", "her mind raced "),
        ("```\nher mind raced ", ""),
        ('"Not that I know ', ""),
        ("Not that I know ", "Not that I know "),
        ("It is not that I know ", ""),
    ],
)
def test_what_is_held(text, held):
    phrases = ("a shiver ran down her spine", "her mind raced", "she couldn't help but feel")
    entries = [*map(worded, phrases), pattern("Not *.", inflect=True, narration_only=True)]
    matches, settled = Matcher(entries, (), "en").scan(text, 0)
    assert (matches, text[settled:]) == ([], held)


@pytest.mark.parametrize("mark", ["`", "<", "<b ", "~~~\n", '<a href="'])
def test_a_mark_that_is_never_closed_holds_a_match_only_for_a_while(mark):
    text = f"{mark}she gave a smirk, " + "and so on " * 110
    matches, settled = Matcher([Entry("smirk")]).scan(text, 0)
    assert (len(matches), settled) == (1, len(text))


def test_a_match_may_begin_in_text_that_is_being_continued():
    matcher = Matcher([worded("a testament to"), Entry("aria"), Entry("smirk")], (), "en")

    def continued(before, more):
        scan = matcher.scan(before + more, len(before), final=True)
        return [(before + more)[start:end] for start, end, _ in scan.matches]

    assert continued("It was a testament", " to love") == ["a testament to"]
    assert continued("Then M", "aria left") == []
    assert continued("A smirk", ", no more") == []
    assert continued("```\n" + "code\n" * 200, "smirk\n```\nsmirk") == ["smirk"]


def test_an_expression_that_matches_more_than_is_held_is_still_found():
    text = "So. Once " + "word " * 400 + "forever. The end."
    ((match, gone),) = streamed(Matcher([pattern("/Once.*forever/")]), text)
    assert text[match.start : match.end] == text[4 : -len(". The end.")]
    assert match.end - gone == pytest.approx(MOST_HELD, abs=10)


def test_only_the_beginning_of_the_text_is_its_beginning():
    assert streamed(Matcher([pattern("/^[^!]*smirk/")]), "Oh! " + "so on " * 60 + "smirk") == []
