import pytest

from ltbias_gui.gui.widgets.basic import shortened


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("the back of her neck", "the back of…"),
        ("the back of it", "the back of it"),
        ("a https://example.org/long", "a https://exa…"),
        ("她深吸一口气然后慢慢地转过身来看着他", "她深吸一口气然后慢慢地转过…"),
    ],
)
def test_text_is_cut_between_words_where_it_has_them(text, shown):
    assert shortened(text, 14) == shown
