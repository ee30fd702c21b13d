import pytest
import wordfreq

from benchmarks import languages as benchmark
from ltbias_gui.backends import Abilities
from ltbias_gui.plan.planner import Planner
from ltbias_gui.plan.result import Skip
from ltbias_gui.profile import BAN, Entry, Profile
from ltbias_gui.text import spellings
from ltbias_gui.text.languages import LANGUAGES, detect, word_list
from ltbias_gui.vocab import Vocabularies
from tests.plan.conftest import pieces


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("smirk|Elara|Okonkwo|a testament to|zzyzx", "en"),
        ("flüsterte|ein Schauer lief|Sehnsucht", "de"),
        ("soudain|à voix basse|silence|palpable|lueur|un mélange de", "fr"),
        ("susurró|de repente|en voz baja", "es"),
        ("sussurrò|brivido|all'improvviso", "it"),
        ("szepnęła|nagle", "pl"),
        ("širdis|šypsena|sušnibždėjo", "lt"),
        ("thì thầm|một nụ cười", "vi"),
        ("Sehnsucht|Einsamkeit|Herzschlag", "de"),
        ("Marcus|Elias|Silas|Blackwood", "en"),
        ("словно|прошептал", "ru"),
        ("прошепотів|раптом", "uk"),
        ("همست|فجأة|ابتسامة خفيفة", "ar"),
        ("سرگوشی کی|اچانک|ہلکی سی مسکراہٹ", "ur"),
        ("仿佛|一丝", "zh"),
        ("運命|静かに", "ja"),
        ("shivers down her spine|仿佛|en voz baja", "en es zh"),
        ("sosistas|äkitselt|südametunnistus|vaikselt|naeratas", ""),
        ("—|*", "en"),
    ],
)
def test_the_languages_are_told_from_the_entries(texts, expected):
    assert set(detect(texts.split("|"))) == set(expected.split())


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("flüsterte|plötzlich|sanft|geheimnisvoll|funkelten|ein Schauer lief", "en de"),
        ("flüsterte", "en"),
        ("Kira|Giovanni|Sana|Mika|Amara|Ileana", "en"),
        ("café|fiancée|déjà vu", "en"),
        (" nud| mut| ru|vi| re| murm|抱|申|申し|歉", "en"),
    ],
)
def test_a_few_odd_rows_add_no_language_to_a_long_list(added, expected):
    assert detect(["a shiver down her spine"] * 150 + added.split("|")) == tuple(expected.split())


def test_an_odd_row_in_another_script_is_still_priced(make_plan):
    plan = make_plan(*(f"smirk number {n}" for n in range(20)), "仿佛", on="qwen2")
    assert (plan.languages, plan.entries[-1].status) == (("en",), "works")
    assert plan.collateral is not None


def test_a_word_that_no_list_knows_gets_no_short_piece(make_plan):
    plan = make_plan("smirk", "einlullend", on="qwen2")
    assert plan.entries[1].reason is Skip.UNKNOWN_WORD
    assert not plan.entries[1].tokens


def test_a_profile_that_says_english_spares_german_words(make_plan):
    plan = make_plan("ein Schauer lief", "einsam", "Einsamkeit", on="qwen2", language="en")
    assert plan.languages == ("en", "de")
    assert not {" ein", " Ein", " lief"} & pieces(plan)


def test_a_german_noun_is_an_everyday_word_only_with_its_capital(make_plan):
    plan = make_plan("plötzlich", "flüsterte", on="qwen2")
    assert " pl" in pieces(plan)
    assert plan.biases.keys().isdisjoint(plan.vocabulary.encode(" Platz Pläne fliegen"))


def test_a_chosen_language_does_not_hide_the_others(make_plan):
    plan = make_plan("shivers down her spine", "would never be", "仿佛", on="qwen2", language="zh")
    assert set(plan.languages) == {"zh", "en"}
    assert all("仿佛" in piece for piece in pieces(plan))


def test_chinese_gets_no_token_that_only_spans_a_word(make_plan):
    plan = make_plan("一丝", "叹了一口气", "深吸一口气", on="qwen2")
    assert "一丝" in pieces(plan)
    assert not {"了一", "深", "叹"} & pieces(plan)
    assert make_plan("深吸一口气", on="qwen2", to="koboldcpp").strings == ("深吸一口气",)


def test_every_form_includes_the_tokens_that_hold_the_word(shared, home):
    vocabularies = Vocabularies(home)
    vocabularies.add_file(shared / "vocab" / "deepseek-v3.tokenizer.json.xz")
    profile = Profile("x", entries=(Entry("一丝", BAN),))
    plan = Planner(vocabularies.load("deepseek-v3"), home).plan(profile, Abilities())
    assert pieces(plan) == {"一丝", "了一丝", "闪过一丝"}


def test_a_piece_that_no_table_knows_is_not_free(make_plan):
    plan = make_plan("顫抖著", on="qwen2")
    assert not plan.biases


def test_other_languages_are_inflected():
    entry = Entry("flüsterte", BAN, inflect=True)
    assert {"flüstern", "flüstert"} <= set(
        spellings.stems(entry, spellings.language_of([entry], "auto"))
    )
    assert "whispered" in spellings.stems(Entry("whisper", inflect=True), "de")


@pytest.mark.parametrize("code", ["de", "zh"])
def test_the_figures_hold_on_text_that_the_tables_did_not_come_from(shared, make_plan, code):
    for score in benchmark.measure(make_plan(on="qwen2").vocabulary, code):
        assert score["collateral"] <= 15
        assert abs(score["shown"] - score["collateral"]) <= 2 or (
            1 / 3 <= score["shown"] / score["collateral"] <= 3
        )


@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {"de", "el"}))
def test_word_lists_are_read_as_wordfreq_reads_them(language):
    bands = wordfreq.read_cBpack(wordfreq.available_languages("small")[language])
    theirs = {word: 1e4 * 10 ** (-n / 100) for n, band in enumerate(bands) for word in band}
    assert word_list(language, small=True) == theirs
    assert list(word_list(language, 100)) == list(theirs)[:100]


def test_word_lists_have_the_letters_that_case_folding_rewrites():
    assert {"straße", "dass"} <= word_list("de", 3000).keys()
    assert "της" in word_list("el", 100)
