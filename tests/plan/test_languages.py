import pytest

from benchmarks import languages as benchmark
from ltbias_gui.profile import BAN, Entry
from ltbias_gui.text import spellings
from ltbias_gui.text.languages import detect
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
        ("словно|прошептал", "ru"),
        ("прошепотів|раптом", "uk"),
        ("仿佛|一丝", "zh"),
        ("運命|静かに", "ja"),
        ("shivers down her spine|仿佛|en voz baja", "en es zh"),
        ("sosistas|äkitselt|südametunnistus|vaikselt|naeratas", ""),
        ("—|*", "en"),
    ],
)
def test_the_languages_are_told_from_the_entries(texts, expected):
    assert set(detect(texts.split("|"))) == set(expected.split())


def test_a_damaged_look_up_cache_changes_nothing(tmp_path):
    assert detect(["словно"], cache=tmp_path / "words") == ("ru",)
    (cached,) = tmp_path.iterdir()
    cached.write_bytes(b"nonsense")
    assert detect(["словно"], cache=tmp_path / "words") == ("ru",)


def test_a_chosen_language_does_not_hide_the_others(make_plan):
    plan = make_plan("shivers down her spine", "would never be", "仿佛", on="qwen2", language="zh")
    assert set(plan.languages) == {"zh", "en"}
    assert all("仿佛" in piece for piece in pieces(plan))


def test_chinese_has_the_tokens_that_hold_a_word_and_none_that_only_spans_it(make_plan):
    plan = make_plan("一丝", "叹了一口气", "深吸一口气", on="qwen2")
    assert {"一丝", "了一丝"} <= pieces(plan)
    assert not {"了一", "深", "叹"} & pieces(plan)
    assert make_plan("深吸一口气", on="qwen2", to="koboldcpp").strings == ("深吸一口气",)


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
