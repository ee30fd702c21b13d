import io
import json
import lzma
import random
import shutil
import struct
from dataclasses import replace
from pathlib import Path

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.vocab import Architecture, Vocabularies, adding, compare
from tests.vocab import builders
from tests.vocab.builders import SMIRK, byte_gguf, gguf

PROSE = ["She gave a smirk, then a smile.", "He said that the night was dark and the sea smooth."]
REFERENCE_GGUFS = {
    "command-r": "command-r",
    "gemma-4": "gemma3",
    "gpt-2": "gpt2",
    "llama-bpe": "llama3",
    "llama-spm": "llama2",
    "phi-3": "llama2",
    "qwen2": "qwen2",
}
REFERENCE_FILES = ["deepseek-v3", "gemma3", "llama2", "llama3", "mistral-v1", "o200k", "qwen2"]


@pytest.mark.parametrize(("name", "family"), REFERENCE_GGUFS.items())
def test_gguf_ids_equal_llama_cpp(vocabularies, shared, name, family):
    path = shared / "vocab" / f"ggml-vocab-{name}.gguf.xz"
    identity = vocabularies.add_file(path)
    assert (identity.family, identity.confidence, identity.verified) == (family, "exact", True)
    assert vocabularies.available(family)
    texts = path.with_suffix(".inp").read_bytes().decode().split("\n__ggml_vocab_test__\n")
    lines = path.with_suffix(".out").read_text().splitlines()
    dummy = " " if family == "llama2" else ""
    ids = vocabularies.load(identity.vocabulary).encode_many([t and dummy + t for t in texts])
    assert len(lines) == 46
    assert ids[:46] == [list(map(int, line.split())) for line in lines]


@pytest.mark.parametrize("family", REFERENCE_FILES)
def test_tokenizer_files_give_the_reference_ids(vocabularies, shared, vectors, family):
    (path,) = (shared / "vocab").glob(f"{family}.tokenizer.*")
    identity = vocabularies.add_file(path)
    assert identity.family == family
    for key in {identity.vocabulary, family}:
        ids = vocabularies.load(key).encode_many(list(vectors[family]))
        assert ids == list(vectors[family].values())


@pytest.mark.parametrize("pack", [bytes, lzma.compress])
@pytest.mark.parametrize("build", [byte_gguf, builders.tiktoken, builders.tokenizer_json])
def test_an_unknown_family_outlives_its_file(add, home, tmp_path, build, pack):
    identity = add(pack(build()))
    (tmp_path / "picked").unlink()
    assert (identity.family, identity.confidence, identity.verified) == (None, "exact", False)
    later = Vocabularies(home)
    assert later.load(identity.vocabulary).encode(" smirk") == SMIRK
    assert later.load(identity.vocabulary).encode("smirk") == [256, 259]
    assert later.choices()[-1].label == "picked (own tokenizer)"


def test_tekken_keeps_only_the_tokens_in_use(add, vocabularies):
    assert vocabularies.load(add(builders.tekken()).vocabulary).encode(" smirk") == [267, 268, 117]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it(add, encoding):
    content = builders.tokenizer_json()
    assert add(content.decode().encode(encoding), "b").vocabulary == add(content).vocabulary


def test_merges_outrank_ids(add, vocabularies):
    merges = ["m i", *builders.TOY_MERGES]
    files = [
        builders.tokenizer_json(merges, [b"mi"]),
        byte_gguf([*builders.TOY, b"mi"], merges=merges),
    ]
    for content in files:
        vocabulary = vocabularies.load(add(content).vocabulary)
        assert vocabulary.encode("smirk") == [115, 260, 114, 107]
        assert vocabulary.encode("<|end|>") == list(b"<|end|>")


@pytest.mark.parametrize("kind", ["Unigram", "WordPiece"])
def test_other_kinds_of_tokenizer_json(add, vocabularies, kind):
    from tokenizers import Tokenizer, models, pre_tokenizers

    if kind == "Unigram":
        pieces = ["<unk>", "▁sm", "irk", "sm", "▁"]
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 0))
        steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    else:
        tokenizer = Tokenizer(models.WordPiece({"[UNK]": 0, "sm": 1, "##irk": 2}))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    vocabulary = vocabularies.load(add(tokenizer.to_str().encode()).vocabulary)
    assert vocabulary.encode(" smirk") == [1, 2]
    assert vocabulary.decode([1, 2]) == " smirk"
    assert vocabulary.encode("😏") == []
    assert vocabulary.encode("smirk") == ([3, 2] if kind == "Unigram" else [1, 2])


@pytest.mark.parametrize(("kind", "in_gguf"), [("bpe", "llama"), ("unigram", "t5")])
def test_an_unknown_sentencepiece_model_and_its_gguf(add, vocabularies, kind, in_gguf):
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(PROSE),
        model_writer=model,
        model_type=kind,
        vocab_size=300,
        hard_vocab_limit=False,
        byte_fallback=True,
        minloglevel=3,
    )
    reference = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    ids = range(len(reference))
    keys = {
        "model": in_gguf,
        "tokens": [reference.id_to_piece(i) for i in ids],
        "scores": [reference.get_score(i) for i in ids],
        "token_type": [3 if i < 3 else 6 if reference.is_byte(i) else 1 for i in ids],
    }
    for content in (model.getvalue(), gguf(keys)):
        vocabulary = vocabularies.load(add(content).vocabulary)
        assert vocabulary.encode(" the smirk 😏") == reference.encode("the smirk 😏")
        assert vocabulary.decode(vocabulary.encode("smirk  <s>")) == "smirk  <s>"


def test_a_finetune_has_its_base_family_and_its_own_tokens(add, vocabularies):
    base = vocabularies.load("gpt2")
    identity = add(byte_gguf(base.tokens[:-1], ["<|endoftext|>", "<|im_end|>"], pre="strange"))
    finetune = vocabularies.load(identity.vocabulary)
    assert (identity.family, finetune.family, finetune.fingerprint) == (
        "gpt2",
        "gpt2",
        base.fingerprint,
    )
    assert "strange" not in identity.reason
    assert finetune.piece(50257) == "<|im_end|>"
    assert finetune.encode("<|im_end|>") == base.encode("<|im_end|>")
    assert compare(range(len(base)), base, finetune) == []


def test_one_changed_or_many_added_tokens_make_another_family(add, vocabularies):
    tokens = vocabularies.load("gpt2").tokens[:-1]
    assert add(builders.tiktoken(tokens)).vocabulary == "gpt2"
    assert add(builders.tiktoken([*tokens[:-1], b"changed!"])).family is None
    assert add(builders.tiktoken(tokens + [b"word%d" % n for n in range(400)])).family is None


def test_a_family_without_a_fingerprint_is_unverified(add, vocabularies):
    filler = [b"w%d" % n for n in range(151331 - len(builders.TOY))]
    identity = add(byte_gguf(builders.TOY + filler, ["[gMASK]"], pre="glm4"))
    assert (identity.family, identity.verified) == ("glm4", False)
    assert vocabularies.load("glm4").encode(" smirk") == SMIRK


def test_a_gguf_tells_whether_the_model_is_recurrent(add):
    hybrid = byte_gguf(**{"general.architecture": "new", "new.ssm.state_size": 128})
    assert add(hybrid, "a").architecture is Architecture.RECURRENT
    assert add(byte_gguf(), "b").architecture is Architecture.ORDINARY


@pytest.mark.parametrize("build", [byte_gguf, lambda: piece_gguf()])
def test_a_vocabulary_added_with_the_first_release_loads_and_keeps_its_key(add, home, build):
    shutil.copytree(Path(__file__).with_name("first-release"), home.data / "vocabularies")
    vocabularies = Vocabularies(home)
    before = {header.key: vocabularies.load(header.key) for header in vocabularies.storage.added()}
    vocabulary = before[add(build()).vocabulary]
    assert vocabulary.encode(" smirk") in (SMIRK, [5, 111, 120, 113])


def test_a_guess_is_owned_up_to(add):
    assert "(strange)" in add(byte_gguf(pre="strange")).reason


def test_an_unchanged_file_is_not_read_again(add, vocabularies, tmp_path, monkeypatch):
    identity = add(byte_gguf())
    monkeypatch.setattr(adding, "read_file", None)
    assert vocabularies.add_file(tmp_path / "picked") == identity


def test_adding_the_file_again_mends_a_damaged_copy(add, vocabularies, tmp_path):
    key = add(byte_gguf()).vocabulary
    (kept,) = vocabularies.storage.folder.iterdir()
    kept.write_bytes(kept.read_bytes()[:-20])
    with pytest.raises(LtbiasError, match="damaged"):
        vocabularies.load(key)
    vocabularies.add_file(tmp_path / "picked")
    assert vocabularies.load(key).encode(" smirk") == SMIRK


def test_folders(add, vocabularies, tmp_path):
    identity = add(builders.tokenizer_json(), "Toy-7B/tokenizer.json")
    assert (identity.name, identity.tokenizer_only) == ("Toy-7B", True)
    assert vocabularies.add_file(tmp_path / "Toy-7B") == replace(identity, tokenizer_only=False)
    (tmp_path / "Toy-7B/config.json").write_text("{}")
    assert not vocabularies.add_file(tmp_path / "Toy-7B/tokenizer.json").tokenizer_only
    add(byte_gguf(), "ggufs/a-Q8_0.gguf")
    add(byte_gguf(), "ggufs/a-Q4_K_M.gguf")
    assert vocabularies.add_file(tmp_path / "ggufs").name == "a-Q4_K_M"
    add(byte_gguf(), "ggufs/b.gguf")
    with pytest.raises(LtbiasError, match="more than one model"):
        vocabularies.add_file(tmp_path / "ggufs")
    with pytest.raises(LtbiasError, match="no tokenizer in"):
        vocabularies.add_file(tmp_path)
    with pytest.raises(LtbiasError, match="Can't read"):
        vocabularies.add_file(tmp_path / "gone")


def test_any_part_of_a_split_model(add):
    later = gguf({"split.no": 1})
    with pytest.raises(LtbiasError, match="-00001-of-"):
        add(later, "m-00002-of-00002.gguf")
    first = add(byte_gguf(), "m-00001-of-00002.gguf")
    assert add(later, "m-00002-of-00002.gguf") == first


def test_ollama(add):
    def manifest(digest):
        layer = {"mediaType": "application/vnd.ollama.image.model", "digest": digest}
        return json.dumps({"layers": [layer]}).encode()

    tag = "manifests/registry/library/toy/7b"
    with pytest.raises(LtbiasError, match="is not there"):
        add(manifest("sha256:" + "a" * 64), tag)
    blob = add(byte_gguf(), "blobs/sha256-" + "a" * 64)
    tagged = add(manifest("sha256:" + "a" * 64), tag)
    assert (blob.name, tagged.name, tagged.vocabulary) == ("Toy Model", "toy:7b", blob.vocabulary)
    with pytest.raises(LtbiasError, match="names no model file"):
        add(manifest("../../picked"), tag)


ONE_KEY = b"GGUF" + struct.pack("<IQQQ", 3, 0, 1, 1) + b"k"
REFUSALS = [
    (b"", "is empty"),
    (b"smirk\nsmile\n", "not a tokenizer"),
    (b'{"temperature": 1}', "not a whole tokenizer"),
    (b'{"a":' * 100_000, "damaged"),
    (b'{"model": {"vocab": {"a": 99999999999}}}', "ids outside"),
    (b'{"model": {"type": "New", "vocab": {"a": 0}}}', "doesn't run"),
    (b"version https://git-lfs.github.com/spec/v1\n", "pointer"),
    (byte_gguf()[:900], "cut short"),
    (lzma.compress(byte_gguf())[:300], "cut short"),
    (builders.tiktoken()[:-3], "cut short"),
    (b"GGUF" + struct.pack("<IQQ", 9, 0, 0), "version"),
    (b"GGUF" + struct.pack("<IQQ", 3, 0, 2**60), "claims sizes"),
    (ONE_KEY + struct.pack("<IQ", 8, 2**60), "claims sizes"),
    (ONE_KEY + struct.pack("<IIQ", 9, 8, 2**40), "claims sizes"),
    (ONE_KEY + struct.pack("<I", 9) + struct.pack("<IQ", 9, 1) * 5000, "claims sizes"),
    (gguf({"general.name": "projector"}), "holds no tokenizer"),
    (byte_gguf(model="rwkv"), "rwkv"),
]


@pytest.mark.parametrize(("content", "words"), REFUSALS, ids=range(len(REFUSALS)))
def test_refusals_name_the_file_and_keep_nothing(add, vocabularies, content, words):
    with pytest.raises(LtbiasError, match=f"picked.*{words}"):
        add(content)
    assert vocabularies.storage.added() == []


def piece_gguf():
    tokens = ["<unk>", "▁", "s", "m", "sm", "▁sm", *(f"<0x{byte:02X}>" for byte in range(256))]
    return gguf({"model": "llama", "token_type": [2] + [1] * 5 + [6] * 256, "tokens": tokens})


@pytest.mark.parametrize("build", [byte_gguf, piece_gguf, builders.tokenizer_json, builders.tekken])
def test_a_mangled_file_works_or_is_refused(add, vocabularies, build):
    sound, chance, outcomes = build(), random.Random(1), set()
    for case in range(120):
        content = bytearray(sound)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(chance.choice([250, len(content)]))
            content[at] = chance.choice([0, 1, 9, 49, 255, chance.randrange(256)])
        try:
            identity = add(content[: None if case % 8 else chance.randrange(len(content))])
        except LtbiasError:
            outcomes.add("refused")
        else:
            vocabulary = vocabularies.load(identity.vocabulary)
            assert all(map(vocabulary.bytes_of, vocabulary.encode(" smirk, 12 😏")))
            outcomes.add("works")
    assert outcomes == {"works", "refused"}
