import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.audit import audit, chat_tokenizer
from ltbias_gui.plan.trial import MAX_CHARACTERS, try_on
from ltbias_gui.plan.views import Mark
from ltbias_gui.profile import BAN, Entry, Mode, Origin
from tests.plan.conftest import pattern


def marks(routing, text):
    return [(text[span.start : span.end], span.mark) for span in try_on(routing, text)]


def test_the_three_marks(route):
    text = "😏 The tape on the tapestry. He whispered, then a WHISPER, a whisper."
    assert marks(route("tapestry", "whisper"), text) == [
        ("tape", Mark.COLLATERAL),
        ("tapestry", Mark.MEANT),
        ("whispered", Mark.SLIPS),
        ("WHISPER", Mark.SLIPS),
        ("whisper", Mark.MEANT),
    ]


def test_a_mark_names_its_entry_and_token(route):
    (span,) = try_on(route("tapestry"), "some tape")
    assert "“tapestry”" in span.why
    assert "␣tape (17401)" in span.why


def test_a_mark_gives_the_bias_that_goes_out_not_a_borrowers(route):
    (span,) = try_on(route("smirk playing on", Entry("smirk", -3)), "a smirk")
    assert " at −3: token ␣smirk" in span.why


def test_a_weighted_string_is_not_marked_as_a_ban(route):
    (span,) = try_on(route(Entry("once a", -3), to="antislop"), "once a week")
    assert " at −3: " in span.why


def test_string_bans_are_marked_by_the_backends_rule(route):
    routing = route("once a", to="koboldcpp")
    assert marks(routing, "Once a week, and once again.") == [
        ("Once a", Mark.MEANT),
        ("once again", Mark.COLLATERAL),
    ]


def test_marks_stay_in_place_where_the_tokenizer_normalises(route):
    text = "Cafe\u0301 cafe\u0301 cafe\u0301 and the tape"
    assert marks(route("tapestry", on="qwen2"), text) == [("tape", Mark.COLLATERAL)]


def test_a_dash_is_the_target_and_the_word_after_it_is_not(route):
    routing = route(Entry("—", BAN, Mode.CONTAINING))
    assert {mark for _, mark in marks(routing, "Wait—the door—I saw it")} == {Mark.MEANT}
    assert routing.plan.collateral == 0


def test_a_string_that_vllm_misses_slips_through(route):
    text = 'She spoke barely above a whisper. "Barely above a whisper," he said.'
    found = marks(route("barely above a whisper", to="vllm"), text)
    assert [mark for _, mark in found] == [Mark.SLIPS, Mark.MEANT]


@pytest.mark.parametrize(
    ("to", "mark"), [("relay", Mark.MEANT), ("ollama", Mark.SLIPS), ("authors-note", Mark.SLIPS)]
)
def test_patterns_are_marked_with_no_tokenizer_and_no_bias(route, to, mark):
    routing = route(pattern("not *, but"), "aria", on=None, to=to)
    text = "It was not fear, but Maria's aria."
    assert marks(routing, text) == [("not fear, but", mark), ("aria", mark)]


def test_a_megabyte_is_tried(route):
    text = "He found the tapestry in the hall. " * (MAX_CHARACTERS // 35)
    assert len(try_on(route("tapestry"), text)) == MAX_CHARACTERS // 35 >= 28_000


def test_too_much_text_is_refused(route):
    with pytest.raises(LtbiasError, match="at most"):
        try_on(route("cat"), "x" * (MAX_CHARACTERS + 1))


def test_the_audit_shows_what_sillytavern_bans_along_the_way(route):
    found = audit(route(Entry(" a testament to", BAN, Mode.EXACT, origin=Origin.TEXT_BIAS)))
    (row,) = found.rows
    assert row.theirs.sends == "␣a  ␣testament  ␣to"
    assert set(row.theirs.collateral.split(", ")[:2]) == {"a", "to"}
    assert row.ours.sends == "␣testament"
    assert found.their_rate > 100 * found.our_rate


def test_the_audit_follows_sillytaverns_wrong_guess(route):
    assert chat_tokenizer("qwen3-32b") == chat_tokenizer("Meta-Llama-3-8B") == "cl100k"
    routing = route(Entry(" smirk", BAN, Mode.EXACT, origin=Origin.CHAT_BIAS), on="qwen2")
    assert audit(routing, route(on="cl100k").plan.vocabulary).rows[0].theirs.sends == "␣nef"
