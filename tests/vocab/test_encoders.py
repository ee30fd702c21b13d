import pytest

from ltbias_gui.vocab import Vocabularies, encoders

TEXTS = [
    *(" élise", "Élan", " ÜBER", "Straße", " déjÀ", "a×b", "", "two\nlines", "\n"),
    *(" smirk", "Smirk", " SMIRKING", " McDonald", "aaaaaaaaaaaaa", " couldn't", " x" + "y" * 150),
    *(
        "—the",
        "  two  spaces\n\n",
        " flüsterte",
        "眼中闪过一丝",
        "прошептал",
        "12345",
        "🙂",
        "!!!!!!!",
    ),
]


@pytest.mark.parametrize("family", ["gpt2", "cl100k", "o200k", "llama3", "qwen2", "tekken"])
def test_a_short_list_gets_the_ids_that_tiktoken_gives(home, monkeypatch, family):
    quick = Vocabularies(home).read(family).encode_many(TEXTS)
    monkeypatch.setattr(encoders, "_BEFORE_TIKTOKEN", 0)
    assert quick == Vocabularies(home).read(family).encode_many(TEXTS)
    monkeypatch.setattr(encoders, "_ONE_PIECE", lambda text: None)
    assert quick == Vocabularies(home).read(family).encode_many(TEXTS)
