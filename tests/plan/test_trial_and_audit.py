import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.plan.audit import audit, chat_tokenizer
from ltbias_gui.plan.trial import MAX_CHARACTERS, try_on
from ltbias_gui.plan.views import Mark
from ltbias_gui.profile import BAN, Entry, Mode


def marks(plan, text):
    return [(text[span.start : span.end], span.mark) for span in try_on(plan, text)]


def test_the_three_marks(make_plan):
    text = "😏 The tape on the tapestry. He whispered, then a WHISPER, a whisper."
    assert marks(make_plan("tapestry", "whisper"), text) == [
        ("tape", Mark.COLLATERAL),
        ("tapestry", Mark.MEANT),
        ("whispered", Mark.SLIPS),
        ("WHISPER", Mark.SLIPS),
        ("whisper", Mark.MEANT),
    ]


def test_a_mark_names_its_entry_and_token(make_plan):
    (span,) = try_on(make_plan("tapestry"), "some tape")
    assert "“tapestry”" in span.why
    assert "␣tape (17401)" in span.why


def test_string_bans_are_marked_by_the_backends_rule(make_plan):
    plan = make_plan("once a", to="koboldcpp")
    assert marks(plan, "Once a week, and once again.") == [
        ("Once a", Mark.MEANT),
        ("once again", Mark.COLLATERAL),
    ]


def test_marks_stay_in_place_where_the_tokenizer_normalises(make_plan):
    text = "Cafe\u0301 cafe\u0301 cafe\u0301 and the tape"
    assert marks(make_plan("tapestry", on="qwen2"), text) == [("tape", Mark.COLLATERAL)]


def test_too_much_text_is_refused(make_plan):
    with pytest.raises(LtbiasError, match="at most"):
        try_on(make_plan("cat"), "x" * (MAX_CHARACTERS + 1))


def test_the_audit_shows_what_sillytavern_bans_along_the_way(make_plan):
    found = audit(make_plan(Entry(" a testament to", BAN, Mode.EXACT, origin="st-text")))
    (row,) = found.rows
    assert row.theirs.sends == "␣a  ␣testament  ␣to"
    assert set(row.theirs.collateral.split(", ")[:2]) == {"a", "to"}
    assert row.ours.sends == "␣testament"
    assert found.their_rate > 100 * found.our_rate


def test_the_audit_follows_sillytaverns_wrong_guess(make_plan):
    assert chat_tokenizer("qwen3-32b") == chat_tokenizer("Meta-Llama-3-8B") == "cl100k"
    plan = make_plan(Entry(" smirk", BAN, Mode.EXACT, origin="st-chat"), on="qwen2")
    assert audit(plan, make_plan(on="cl100k").vocabulary).rows[0].theirs.sends == "␣nef"
