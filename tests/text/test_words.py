import pytest

from ltbias_gui.text.words import WORD, is_unspaced


@pytest.mark.parametrize("text", ["仿佛", "「まるで", "ー", "々", "ยิ้ม"])
def test_unspaced_scripts(text):
    assert is_unspaced(text)


@pytest.mark.parametrize("text", ["", "，", "smirk", "ухмылка", "미소", "OK了"])
def test_spaced_scripts(text):
    assert not is_unspaced(text)


def test_a_long_indic_word_is_told_from_a_phrase():
    word = "പറഞ്ഞുകൊണ്ടിരിക്കുകയായിരുന്നു" * 4
    assert WORD.fullmatch(word) and not WORD.fullmatch(f"{word} അവൾ")
    assert WORD.findall(f"{word}, l'e\u0301te\u0301") == [word, "l'e\u0301te\u0301"]
