import random

import pytest

from benchmarks.mining import PLANTED_IN, held_out_ranks
from ltbias_gui.mining.choose import mine
from ltbias_gui.mining.language import caveat, language_of
from ltbias_gui.mining.values import Kind, Message

LETTERS = "山水风云花草树木天地日月人手口心走看听说大小红白东西南北门窗桌椅"


def chinese(*phrases):
    """Clauses that never repeat, with each phrase inside one in every fourth story."""
    chance = random.Random(0)

    def clause(inside=""):
        return "".join([*chance.sample(LETTERS, 4), inside, *chance.sample(LETTERS, 4)])

    return [
        Message(
            "，".join([clause(), *map(clause, phrases if n % 4 == 0 else ()), clause()]), str(n)
        )
        for n in range(40)
    ]


def test_a_phrase_is_found_whole_inside_chinese_clauses():
    best = mine(chinese("眼中闪过一丝"))[0]
    assert (best.text, best.kind, best.count) == ("眼中闪过一丝", Kind.PHRASE, 10)
    assert best.examples[0].match == best.text


def test_the_cast_and_what_is_ignored_stay_out_of_chinese():
    messages = chinese("林婉儿", "嘴角勾起一抹")
    assert {"林婉儿", "嘴角勾起一抹"} <= {found.text for found in mine(messages)}
    left = mine(messages, cast=["林婉儿"], ignored=["嘴角勾起一抹"])
    assert set("婉嘴勾抹").isdisjoint("".join(found.text for found in left))


def test_a_name_that_nobody_listed_does_not_fill_the_list_with_its_verbs():
    lead = ["陆景琛点头", "陆景琛冷笑", "陆景琛沉默", "眼中闪过一丝"]
    found = [(each.text, each.kind) for each in mine(chinese(*lead))]
    assert found[0] == ("眼中闪过一丝", Kind.PHRASE)
    assert [each for each in found if "琛" in each[0]] == [("陆景琛", Kind.NAME)]


def test_an_unusual_phrase_outranks_a_commoner_one_of_everyday_words():
    messages = chinese("我们已经知道")
    messages[1:12:2] = (Message(f"{m.text}，月光碎成银屑", m.chat) for m in messages[1:12:2])
    assert mine(messages)[0].text == "月光碎成银屑"


@pytest.mark.parametrize("language", PLANTED_IN)
def test_a_planted_phrase_in_text_that_the_baseline_has_not_seen(shared, tmp_path, language):
    ranks = held_out_ranks(shared, language, PLANTED_IN[language][:1], tmp_path)
    assert [bool(rank) for _, rank in ranks] == [True, True]


@pytest.mark.parametrize(
    ("text", "language", "warned"),
    [
        ("A shiver ran down her spine, and she did not know why it had.", "en", False),
        ("Ein Schauer lief ihr über den Rücken, und sie wusste nicht warum.", "de", False),
        ("Un brivido le corse lungo la schiena, e lei non sapeva perché.", "it", True),
        ("彼女は静かに微笑み、窓の外を見つめていた。", "ja", True),
    ],
)
def test_the_language_is_told_and_a_weak_baseline_is_admitted(text, language, warned):
    assert language_of([Message("OK"), *[Message(text)] * 3]) == language
    assert bool(caveat(language)) == warned
