import json

from ltbias_gui.vocab import Vocabularies
from tests.cli.conftest import SMIRK


def test_an_unknown_model_is_a_result_and_never_a_match(cli):
    found = cli("identify my-own-merge --json")
    assert (found["family"], found["confidence"]) == (None, "unknown")
    problems = cli("check list.txt --model my-own-merge --tokenizer llama3 --json")["problems"]
    assert problems[0]["code"] == "tokenizer-unverified"
    cli("export list.txt --to openai --model my-own-merge --tokenizer llama3")
    assert "Can't verify" in cli.said
    cli("identify my-own-merge --teach tekken")
    assert cli("identify my-own-merge.Q4_K_M.gguf --json")["family"] == "tekken"


def test_a_tokenizer_file_is_exact_and_is_kept(cli, shared):
    cli("export list.txt --to openai --model llama2", status=1)
    found = cli("identify --json", shared / "vocab" / "llama2.tokenizer.model.xz")
    assert (found["family"], found["confidence"]) == ("llama2", "exact")
    assert cli("tokenize smirk --model llama2 --json")["tokens"][0]["id"] == 3844


def test_identify_searches_and_ranks(cli, tmp_path, home):
    assert cli("identify llama3 --search smirk --json")["tokens"] == [
        {"id": SMIRK, "text": " smirk"}
    ]
    ids = Vocabularies(home).load("qwen2").encode(" tapestry ministrations labyrinthine whisper")
    (tmp_path / "ids.json").write_text(json.dumps(dict.fromkeys(ids, -100)))
    assert cli("identify ids.json --json")["guesses"][0]["family"] == "qwen2"
    cli("import ids.json --ids-from qwen2")
    assert " whisper" in [row["text"] for row in cli("show ids --json")["entries"]]
