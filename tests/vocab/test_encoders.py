import pytest

from ltbias_gui.files import Home
from ltbias_gui.vocab import Vocabularies, encoders
from ltbias_gui.vocab.vocabulary import END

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
    monkeypatch.setattr(encoders, "_ONE_PIECE", lambda text: None)
    assert quick == Vocabularies(home).read(family).encode_many(TEXTS)


@pytest.mark.parametrize("family", ["gpt2", "o200k", "llama3", "qwen2", "tekken", "gemma2"])
def test_a_word_list_gets_the_ids_that_each_word_gets(home, family):
    vocabulary = Vocabularies(home).read(family)
    words = [text for text in TEXTS if "\n" not in text] + ["e\u0301", "half\ud83d"]
    expected = [token for ids in vocabulary.encode_many(words) for token in (*ids, END)]
    together = vocabulary.encode_words(words)
    assert [token for token in together if token < len(vocabulary) or token == END] == expected
    assert not len(vocabulary.encode_words([]))


def test_the_stored_index_finds_tokens_and_is_made_again_if_damaged(tmp_path):
    home = Home.at(tmp_path)
    first = Vocabularies(home).read("gpt2")
    words = {token.decode(): n for n, token in enumerate(first.tokens) if token.isalpha()}
    sample = sorted(words)[::3]
    expected = [[words[word]] for word in sample]
    assert first.encode_many(sample) == expected
    (index,) = home.cache.glob("vocabularies/*.ranks")
    content = index.read_bytes()
    assert Vocabularies(home).read("gpt2").encode_many(sample) == expected
    index.write_bytes(content[:1000])
    assert Vocabularies(home).read("gpt2").encode_many(sample) == expected
    assert index.read_bytes() == content
