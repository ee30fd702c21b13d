import random

import pytest

from ltbias_gui.mining.constructions import over_used
from ltbias_gui.mining.values import Message
from ltbias_gui.mining.wordings import entry_for
from ltbias_gui.profile import BAN
from ltbias_gui.text.matcher import Matcher

WORDS = "anger salt smoke iron velvet dread honey winter glass ash relief thunder moss rust"


def using(template, fillers=WORDS):
    """Each reply fills the template with other words."""
    chance = random.Random(0)
    return [Message(template.format(*chance.sample(fillers.split(), 6)), str(n)) for n in range(24)]


@pytest.mark.parametrize(
    ("template", "shape"),
    [
        ("{} fell, not {}, but {}. {} {}.", "not *, but"),
        ("{} {}, half {}, half {}. {} {}.", "half *, half"),
        ("{} {} neither {} nor {}. {} {}.", "neither * nor"),
        ("{} {} equal parts {} and {}. {} {}.", "equal parts * and"),
        ("{} {}. Not {} {}. {} {}.", "Not *."),
        ("{} {}. A beat. {} {}, {} {}.", "A beat."),
    ],
)
def test_a_shape_that_no_list_holds_is_found_whole(template, shape):
    best = over_used(using(template), "en")[0]
    assert (best.text, best.count, best.chats) == (shape, 24, 24)
    assert BAN < entry_for(best).bias < 0


def test_a_fragment_is_a_fault_only_in_narration():
    best = over_used(using("{} {}. Not {} {}. {} {}."), "en")[0]
    matcher = Matcher([entry_for(best)])
    assert [len(matcher.find(text)) for text in ("Not salt.", "“Not salt.”")] == [1, 0]


@pytest.mark.parametrize(
    ("template", "fillers", "language", "shape"),
    [
        (
            "{}{}，不是{}，而是{}。{}{}。",
            "风 雨 山 河 恐惧 期待 愤怒 月光 尘土 铁锈",
            "zh",
            "不是*，而是",
        ),
        ("{} {}, nicht {}, sondern {}. {} {}.", WORDS, "de", "nicht *, sondern"),
    ],
)
def test_other_languages(template, fillers, language, shape):
    assert over_used(using(template, fillers=fillers), language)[0].text == shape


def test_a_fixed_phrase_and_a_name_are_no_shapes():
    assert not over_used(using("{} {}, not fear, but {}. Grum {} {}. Grum {}."), "en")


def test_people_have_few_shapes(shared):
    novel = (shared / "prose/human/f-scott-fitzgerald_the-great-gatsby.txt").read_text("utf-8")
    assert len(over_used([Message(novel)], "en")) <= 5
