from dataclasses import replace

import pytest

from ltbias_gui.backends import Abilities
from ltbias_gui.files import Home
from ltbias_gui.plan.explain import Explainer
from ltbias_gui.plan.frequencies import ChatCounts
from ltbias_gui.plan.planner import Planner
from ltbias_gui.plan.result import Skip
from ltbias_gui.plan.statuses import Route
from ltbias_gui.profile import BAN, Aim, Entry, Mode, Origin, Override, Profile
from ltbias_gui.vocab import FAMILIES
from tests.plan.conftest import pieces

BUNDLED = [family.id for family in FAMILIES.values() if family.bundled]


def first_form(routing):
    return Explainer(routing).entry(routing.plan.entries[0]).forms[0]


def words(form):
    return [hit.word for hit in form.collateral]


def test_collateral_follows_tokens_not_spelling(route):
    form = first_form(route("smirk", on="mistral-v1"))
    assert [chip.piece for chip in form.chips] == [" sm", "irk"]
    assert "smug" in words(form)
    assert "smile" not in words(form)
    assert "smile" in form.safe
    rates = [hit.rate for hit in form.collateral]
    assert rates == sorted(rates, reverse=True)


@pytest.mark.parametrize("family", BUNDLED)
@pytest.mark.parametrize("aim", Aim)
def test_a_phrase_never_biases_its_small_words(make_plan, family, aim):
    plan = make_plan("a testament to", "shivers down her spine", on=family, aim=aim)
    assert not {piece.strip().lower() for piece in pieces(plan)} & {"a", "to", "down", "her", ""}


def test_a_phrase_goes_by_its_telling_word(make_plan):
    plan = make_plan("a testament to")
    assert pieces(plan) == {" testament"}
    assert {form.route for form in plan.entries[0].forms} == {Route.KEY}


def test_many_phrases_do_not_add_up_to_a_common_key_word(make_plan):
    plan = make_plan(*(f"and so x{n} by y{n} it went" for n in range(1500)))
    assert " went" not in pieces(plan)


def test_forms_cover_space_case_and_ticked_inflections(make_plan):
    plain, inflected = make_plan("cat"), make_plan(Entry("cat", BAN, inflect=True))
    assert {" cat", " Cat", "Cat", " CAT", "-cat"} <= pieces(plain)
    assert " cats" not in pieces(plain)
    assert {" cats", " Cats"} <= pieces(inflected)


def test_both_apostrophes_are_planned(make_plan):
    plan = make_plan("couldn't help but", to="tabby")
    assert plan.strings == ("couldn't help but", "couldn’t help but")


def test_a_phrase_is_inflected_only_as_models_write_it(make_plan):
    plan = make_plan(Entry("took a deep breath", BAN, inflect=True), to="tabby")
    assert "taking a deep breath" in plan.strings
    assert not any("deepest" in string for string in plan.strings)


def test_a_stronger_aim_takes_more(make_plan):
    texts = ["tapestry", "delving", "furrowed", "whisper", "labyrinthine", "resonated"]
    careful, balanced, strong = (make_plan(*texts, aim=aim) for aim in Aim)
    assert set(careful.biases) < set(balanced.biases) < set(strong.biases)
    assert careful.collateral < balanced.collateral < strong.collateral


def test_an_exact_token_goes_out_as_typed_however_costly(make_plan):
    assert pieces(make_plan(Entry(" sm", BAN, Mode.EXACT), on="mistral-v1")) == {" sm"}


def test_a_longer_exact_entry_is_planned_and_not_widened(make_plan):
    plan = make_plan(Entry(" tapestry", BAN, Mode.EXACT))
    assert [form.text for form in plan.entries[0].forms] == [" tapestry"]
    assert pieces(plan) == {" tape"}


def test_containing_leaves_parts_of_other_characters_alone(make_plan):
    plan = make_plan(Entry("—", BAN, Mode.CONTAINING))
    assert {"—", " —", "—the"} <= pieces(plan)
    assert all("—" in plan.vocabulary.tokens[token].decode() for token in plan.biases)
    emoji = make_plan(Entry("🦑", BAN, Mode.CONTAINING), "🦑", on="mistral-v1")
    assert not emoji.biases
    assert emoji.entries[0].forms[0].reason is Skip.SHARED_BYTES


def test_dots_hit_only_dots(make_plan):
    found = pieces(make_plan("...", on="tekken"))
    assert {"...", " ...", '..."'} <= found
    assert all("..." in piece for piece in found)


@pytest.mark.parametrize(
    ("family", "name"),
    [("llama3", "<|eot_id|>"), ("gemma2", "<end_of_turn>"), ("qwen2", "<think>")],
)
def test_a_special_token_typed_by_name_is_that_token(make_plan, family, name):
    plan = make_plan(name, on=family, to="tabby")
    assert (pieces(plan), plan.strings) == ({name}, ())


def test_special_tokens_are_never_hit_by_accident_nor_sent_where_refused(make_plan):
    end = 128009
    by_text = make_plan(Entry("eot_id", BAN, Mode.CONTAINING), "<|im_end|>")
    assert not by_text.biases
    assert make_plan(Entry.of_ids([end], BAN)).biases == {end: BAN}
    assert not make_plan(Entry.of_ids([end], BAN), "<|eot_id|>", to="openai").biases


@pytest.mark.parametrize(
    ("family", "labels", "expected"),
    [
        (
            "o200k",
            ["positive", "negative", "neutral"],
            "positive Positive negative Negative neutral Neutral",
        ),
        ("llama3", ["yes", "unassuming"], "yes un"),
    ],
)
def test_forced_labels_start_a_reply_equally_often(make_plan, family, labels, expected):
    plan = make_plan(*(Entry(label, 100) for label in labels), on=family, to="openai")
    assert pieces(plan) == set(expected.split())
    assert plan.labels == tuple(labels)


def test_an_id_sequence_is_not_flattened(make_plan):
    ids = make_plan().vocabulary.encode(" a testament to")
    assert pieces(make_plan(Entry.of_ids(ids, BAN, sequence=True))) == {" testament"}


def test_a_protected_word_is_spared_unless_an_entry_names_it(make_plan, route):
    assert " El" in pieces(make_plan("Elara"))
    spared = route("Elara", protected=("Elowen",))
    assert " El" not in pieces(spared.plan)
    assert "Elowen" in first_form(spared).reason
    assert " El" in pieces(make_plan("Elara", protected=("elara",)))


def test_a_string_ban_spares_protected_words(make_plan):
    plan = make_plan(Entry("aria", BAN, origin=Origin.STRING_BAN), to="tabby", protected=("Maria",))
    assert "aria" not in plan.strings


def test_whole_numbers_never_round_to_nothing(make_plan):
    assert set(make_plan(Entry("cat", -0.3), to="openai").biases.values()) == {-1}


def test_a_cap_keeps_the_commonest_and_lists_the_rest(make_plan):
    plan = make_plan("gossamer", "whispered", "orchestra", abilities=Abilities(max_ids=1))
    assert pieces(plan) == {" whispered"}
    assert plan.entries[2].reason is Skip.OVER_CAP


def test_a_cap_on_strings_keeps_those_that_no_token_replaces(make_plan):
    one = replace(make_plan(to="tabby").abilities, max_strings=1)
    plan = make_plan("ozone", "barely above a whisper", abilities=one)
    assert plan.strings == ("barely above a whisper",)


def test_chats_decide_what_a_cap_keeps(make_plan):
    texts = ("took a deep breath", "zzyzx and so forth")
    one = replace(make_plan(to="tabby").abilities, max_strings=1)
    chats = ChatCounts("c", {" the": 900}, {texts[0]: 0, texts[1]: 90}, 50_000)
    assert make_plan(*texts, abilities=one).strings == texts[:1]
    assert make_plan(*texts, abilities=one, chats=chats).strings == texts[1:]


def test_chats_raise_the_cost_of_the_users_own_words(make_plan):
    chats = ChatCounts("tape", {" tape": 400}, {}, 50_000)
    assert " tape" not in pieces(make_plan("tapestry", chats=chats))


def test_only_strong_entries_become_string_bans(make_plan):
    plan = make_plan(Entry("eyes never leaving", -20), Entry("body and soul", -19), to="koboldcpp")
    assert plan.strings == ("eyes never leaving",)


def test_a_word_that_hides_in_others_is_banned_only_after_a_space(route):
    routing = route("aria", to="tabby")
    assert routing.plan.strings == (" aria",)
    assert "Maria" in [hit.word for hit in Explainer(routing).string_hits("aria")]


def test_koboldcpps_short_entry_trap_is_avoided(route):
    routing = route("aria", to="koboldcpp")
    assert not routing.plan.strings
    assert "variable" in Explainer(routing).entry(routing.plan.entries[0]).forms[-1].reason


def test_a_phrases_string_has_collateral_too(route):
    assert "once again" in words(first_form(route("once a", to="koboldcpp")))


def test_a_boost_stays_off_shared_pieces_and_out_of_words(make_plan):
    assert pieces(make_plan(Entry("cat", 3))) <= {" cat", " Cat", "Cat", " CAT", "CAT"}
    assert not make_plan(Entry("smirk", 3), on="mistral-v1").biases
    assert not make_plan(Entry("a testament to", 3)).biases


def test_overrides_overrule_the_plan_only_in_their_own_vocabulary(make_plan):
    start, rest = make_plan(on="mistral-v1").vocabulary.encode(" smirk")
    overrides = (Override(start, " sm", True), Override(rest, "irk", True))
    entry = Entry("smirk", BAN, overrides=overrides)
    assert pieces(make_plan(entry, on="mistral-v1")) == {" sm", "irk"}
    assert pieces(make_plan(entry)) == pieces(make_plan("smirk"))
    whole = make_plan().vocabulary.encode(" smirk")[0]
    assert " smirk" not in pieces(
        make_plan(Entry("smirk", overrides=(Override(whole, " smirk", False),)))
    )


def test_without_a_word_list_tokens_are_listed_instead_of_none(route):
    routing = route("дом", language="other", on="gemma2")
    plan, form = routing.plan, first_form(routing)
    assert plan.collateral is None
    assert form.rate is None
    assert any(word.startswith(" дом") for word in words(form))
    assert Explainer(routing).row(plan.entries[0]).collateral == "unknown"


def test_a_preview_agrees_with_the_plan_that_follows(make_plan, route):
    listed = ["tape", "whisper", "Elara"]
    for text in ("tapestry", "smirk", "a testament to", "ministrations", "Eluned"):
        entry = Entry(text, BAN, inflect=True)
        before = route(*listed)
        sent = dict(before.plan.biases)
        (preview,) = before.with_entry(entry).plan.entries
        assert before.plan.biases == sent
        assert preview.tokens == make_plan(*listed, entry).entries[-1].tokens


def test_a_damaged_cache_rebuilds_itself(planner_for, tmp_path):
    home, profile = Home.at(tmp_path), Profile("x", entries=(Entry("whisper"),))
    vocabulary = planner_for("mistral-v1").vocabulary
    expected = Planner(vocabulary, home).plan(profile, Abilities()).biases
    (cached,) = (home.cache / "lexicons").iterdir()
    sound = cached.read_bytes()
    cached.write_bytes(sound[:5000] + bytes(5000) + sound[10_000:])
    assert Planner(vocabulary, home).plan(profile, Abilities()).biases == expected
    assert len(cached.read_bytes()) == len(sound)
    assert cached.read_bytes()[5000:10_000] != bytes(5000)
