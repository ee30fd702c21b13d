import pytest

from ltbias_gui.text.words import is_unspaced


@pytest.mark.parametrize("text", ["仿佛", "「まるで", "ー", "々", "ยิ้ม"])
def test_unspaced_scripts(text):
    assert is_unspaced(text)


@pytest.mark.parametrize("text", ["", "，", "smirk", "ухмылка", "미소", "OK了"])
def test_spaced_scripts(text):
    assert not is_unspaced(text)
