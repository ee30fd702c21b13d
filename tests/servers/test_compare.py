import pickle

import pytest

from ltbias_gui.backends import Abilities, StringRule
from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import BAN, Entry, Mode
from ltbias_gui.servers import comparison
from ltbias_gui.servers.cost import comparison_tokens
from ltbias_gui.servers.marking import Marker, find_misspelt
from ltbias_gui.servers.prompts import PROMPTS, REPLY_TOKENS
from ltbias_gui.servers.server import connect
from tests.servers.asking import compare
from tests.servers.standin import StandIn


@pytest.fixture
def firm(make_plan, vocabulary):
    """Bans each of the stand-in's four clichés, whatever the collateral."""
    words = (" whisper", " smirk", " tapestry", " shiver")
    firsts = Entry.of_ids((vocabulary.encode(word)[0] for word in words), BAN, "smollm2")
    return make_plan(*(Entry(word, BAN) for word in words), firsts)


def test_both_sides_are_marked_and_counted(vocabulary, firm):
    with StandIn(vocabulary) as server:
        result = compare(server.url, firm)
    text = result.pairs[0].before
    marked = [text.text[start:end] for start, end in text.cliches]
    assert marked == ["whisper", "tapestry", "smirk", "shiver"] * 2
    assert (result.before.cliches, result.before.words, result.after.cliches) == (64, 432, 0)
    assert result.before.rate == pytest.approx(1e4 * 64 / 432)
    assert dict(result.before.counts)["smirk"] == 16
    swaps = {(swap.cliche, swap.instead) for swap in result.replacements}
    assert {("whisper", "murmur"), ("smirk", "grin")} <= swaps
    assert result.new_misspellings == ("tapstry",)
    assert result.conclusive
    assert "by 100%" in result.verdict
    assert pickle.loads(pickle.dumps(result)) == result


def test_each_reply_is_given_before_the_next_is_asked_for(vocabulary, firm):
    with StandIn(vocabulary) as server:
        parts = comparison.compare(connect(server.url), firm)
        assert (len(next(parts).cliches), server.replies) == (8, 1)
        assert (len(next(parts).cliches), server.replies) == (0, 2)


def test_a_pair_differs_only_in_the_profile_and_stays_within_the_estimate(vocabulary, make_plan):
    plan = make_plan("above a whisper", "smirk", abilities=Abilities(strings=StringRule.KOBOLD))
    with StandIn(vocabulary, "koboldcpp") as server:
        compare(server.url, plan, rounds=2)
    bodies = [body for _, body, _ in server.requests if body]
    for before, after in zip(bodies[::2], bodies[1::2], strict=True):
        assert after.pop("banned_tokens") == list(plan.strings)
        assert after.pop("logit_bias", {}) == {str(token): BAN for token in plan.biases}
        assert before == after
    assert len({body["seed"] for body in bodies}) == 2 * len(PROMPTS)
    used = sum(
        len(vocabulary.encode(body["messages"][0]["content"])) + REPLY_TOKENS for body in bodies
    )
    assert used < comparison_tokens(PROMPTS, 2) < 2 * used


@pytest.mark.parametrize(
    ("faults", "options", "words"),
    [
        ({}, {"prompts": ["Hello", " "]}, "too small to tell"),
        ({"story": "Nothing to see here."}, {}, "too small to tell"),
        ({"ignores_bias": True}, {}, "Every reply was the same"),
        ({"ignores_bias": True, "wanders": True}, {}, "No clear difference"),
        ({"reasoning": "tags", "story": "Hmm well"}, {}, "no words to compare"),
        ({"fails_after": 5}, {}, "stopped after 2 of 8 pairs"),
    ],
)
def test_the_verdict_claims_no_more_than_the_sample_shows(vocabulary, firm, faults, options, words):
    with StandIn(vocabulary, **faults) as server:
        result = compare(server.url, firm, **options)
    assert words in result.verdict
    assert not result.conclusive


def test_refusals(vocabulary, plan, make_plan):
    with StandIn(vocabulary, refuses=("logit_bias",)) as server:
        for options in {"prompts": []}, {"rounds": 0}, {"rounds": 10**9}:
            with pytest.raises(LtbiasError, match="A comparison"):
                compare(server.url, plan, **options)
        with pytest.raises(LtbiasError, match="sends nothing"):
            compare(server.url, make_plan(Entry("smirk", 0)))
        assert not server.replies
        with pytest.raises(LtbiasError, match="Unsupported parameter: 'logit_bias'"):
            compare(server.url, plan)


@pytest.mark.parametrize(
    ("entry", "text", "marked"),
    [
        (Entry("aria"), "😏 Maria, _Aria_ and aria's arias", ["Aria", "aria"]),
        (Entry("weave", inflect=True), "She wove, weaving", ["wove", "weaving"]),
        (Entry("can't help"), "İ Can’t\nhelp it", ["Can’t\nhelp"]),
        (Entry(" Oh", mode=Mode.EXACT), "oh, Oh, Ohio", ["Oh"]),
        (Entry("*", mode=Mode.CONTAINING), "*nods*", ["*", "*"]),
        (Entry("一丝"), "闪过一丝笑意", ["一丝"]),
        (Entry("smirk", 5), "a smirk", []),
    ],
)
def test_cliches_are_found_as_their_mode_says(make_plan, entry, text, marked):
    spans = Marker(make_plan(entry)).mark(text).cliches
    assert [text[start:end] for start, end in spans] == marked


@pytest.mark.parametrize(
    ("text", "language", "marked"),
    [
        ("Kaelithar's kaleoscopic zorblat didn’t glow, and the kaleido", "en", ["kaleoscopic"]),
        ("Er ließ es flüsterlte sein.", "de", ["flüsterlte"]),
        ("闪过一丝笑意 kaleoscopic.", "zh", []),
    ],
)
def test_misspellings_leave_out_names_prompt_words_and_a_cut_off_end(text, language, marked):
    spans = find_misspelt(text, language, prompt="A Zorblat appears")
    assert [text[start:end] for start, end in spans] == marked
