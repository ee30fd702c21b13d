"""The command-line contract."""

import json
import os
import subprocess
import sys

import pytest

from ltbias_gui import api
from ltbias_gui.cli.main import run
from ltbias_gui.files import Home
from ltbias_gui.vocab import Vocabularies
from tests.live import llama_server  # noqa: F401
from tests.servers.standin import StandIn

SMIRK = 86124  # in Llama 3


@pytest.fixture(autouse=True)
def in_home(home, monkeypatch, tmp_path):
    monkeypatch.setattr(Home, "default", lambda: home)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.txt").write_text("smirk\ntapestry\nbarely above a whisper\n")


@pytest.fixture
def cli(capsysbinary):
    """Returns what was printed, as JSON if it is that; `cli.said` has standard error."""

    def call(line, *more, status=0):
        try:
            ended = run([*line.split(), *map(str, more)])
        except SystemExit as stop:
            ended = stop.code
        out, call.said = (stream.decode() for stream in capsysbinary.readouterr())
        assert ended == status, call.said
        return json.loads(out) if out.startswith(("{", "[")) else out

    return call


def test_import_list_show_and_export(cli):
    cli("import list.txt --name Noir --model L3-8B-Stheno-v3.2 --bias -7")
    (listed,) = cli("list --json")["profiles"]
    assert (listed["name"], listed["model"]) == ("Noir", "L3-8B-Stheno-v3.2")
    rows = [(row["text"], row["bias"]) for row in cli("show Noir --json")["entries"]]
    assert rows == [("smirk", -7), ("tapestry", -7), ("barely above a whisper", -7)]
    exported = cli("export Noir --to logit-bias")
    assert list(exported) == ["logit_bias"]
    assert exported["logit_bias"][str(SMIRK)] == -7
    assert "barely above a whisper" in cli.said


def test_show_prints_every_row_of_a_file(cli, tmp_path):
    rows = [{"text": " a", "value": -1}, {"text": " a", "value": 0}]
    (tmp_path / "bias.json").write_text(json.dumps(rows))
    assert [row["bias"] for row in cli("show bias.json --json")["entries"]] == [-1, 0]


def test_an_ambiguous_number_suppresses_and_says_so(cli, tmp_path):
    (tmp_path / "scores.txt").write_text("smirk: 5\nchuckle: 3\n")
    assert all(row["bias"] < 0 for row in cli("show scores.txt --json")["entries"])
    assert "--numbers" in cli.said
    assert cli("show scores.txt --numbers bias --json")["entries"][0]["bias"] == 5


def test_tokenize_adds_nothing(cli):
    tokens = cli("tokenize --model mistral-v1 --json smirk")["tokens"]
    assert tokens == [{"id": 2762, "text": "sm"}, {"id": 7316, "text": "irk"}]


def test_preview_and_export_agree(cli):
    entries = cli("preview smirk tapestry --model llama3 --json")["entries"]
    assert [hit["word"] for hit in entries[1]["forms"][0]["collateral"]][:1] == ["tape"]
    shown = {str(token) for entry in entries for form in entry["forms"] for token in form["biased"]}
    assert shown == set(cli("export list.txt --to logit-bias --model llama3")["logit_bias"])


def test_a_mismatch_fails_check_and_needs_force(cli, tmp_path):
    wrong = "list.txt --model llama3 --tokenizer qwen2"
    problem = cli(f"check {wrong} --json", status=1)["problems"][0]
    assert (problem["code"], problem["severity"]) == ("tokenizer-mismatch", "error")
    cli(f"export {wrong} --to openai -o out.json", status=1)
    assert "pacientes" in cli.said
    assert not (tmp_path / "out.json").exists()
    assert "85024" in cli(f"export {wrong} --to openai --force")["logit_bias"]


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


def test_protect_and_aim(cli):
    export = "export list.txt --to logit-bias --model llama3"
    assert "17401" in cli(export)["logit_bias"]
    assert "17401" not in cli(f"{export} --protect tape")["logit_bias"]
    assert len(cli(f"{export} --aim strong")["logit_bias"]) > len(cli(export)["logit_bias"])


def test_an_export_is_repeated_under_the_next_number(cli, tmp_path):
    cli("new Noir --model llama3 --add smirk --to sillytavern-chat")
    cli("export Noir -o .")
    cli("edit Noir --add ozone")
    cli("export Noir --again")
    first, second = sorted(tmp_path.glob("Noir (llama3) chat *.json"))
    assert second.name.endswith(" 2.json")
    assert len(second.read_bytes()) > len(first.read_bytes())


def test_a_shared_profile_comes_back_whole(cli):
    cli("new Noir --model llama3 --aim careful --protect Tom --pack formatting --add smirk")
    cli("export Noir --to ltbias -o noir.json")
    cli("import noir.json --name Copy")
    assert cli("diff Noir Copy --json") == {"differences": []}


def test_copy_delete_and_restore(cli):
    cli("new Noir --model llama3 --add smirk")
    cli("copy Noir --name Moved --model mistral-v1")
    assert "lost ␣smirk" in cli.said
    cli("edit Noir --remove smirk")
    cli("restore Noir --version 1")
    cli("delete Noir")
    assert [row["name"] for row in cli("list --json")["profiles"]] == ["Moved"]
    cli("restore Noir")
    assert cli("show Noir --json")["entries"][0]["text"] == "smirk"


def test_a_damaged_profile_is_reported_and_restored(cli, home):
    cli("new Noir --add smirk")
    (path,) = (home.data / "profiles").iterdir()
    path.write_text("{")
    assert cli("list --json") == {"profiles": []}
    assert f"ltbias restore {path.stem}" in cli.said
    cli(f"restore {path.stem}")
    assert cli("show Noir --json")["entries"][0]["text"] == "smirk"


def test_try_and_audit(cli, tmp_path):
    (tmp_path / "reply.txt").write_text("A smirk, and some tape.")
    marks = cli("try list.txt reply.txt --model llama3 --json")["marks"]
    assert [(mark["text"], mark["mark"]) for mark in marks] == [
        ("smirk", "hit as meant"),
        ("tape", "collateral"),
    ]
    totals = cli("audit list.txt --model llama3 --json")
    assert totals["sillytavern"]["collateral"] > 100 * totals["ltbias"]["collateral"]


def test_mine_and_tune(cli, tmp_path):
    stories = [f"Story {n}. Her voice was barely above a whisper that day." for n in range(30)]
    (tmp_path / "stories.txt").write_text("\n\n---\n\n".join(stories))
    cli("new Noir --model smollm2 --add whisper")
    (best,) = cli("mine stories.txt --top 1 --tune Noir --json")["candidates"]
    assert "barely above a whisper" in best["text"]
    assert best["count"] == 30
    assert cli("export Noir --to ltbias")["chat_counts"]


@pytest.mark.parametrize(("options", "applied"), [({}, True), ({"ignores_bias": True}, False)])
def test_the_live_test(cli, home, options, applied):
    with StandIn(Vocabularies(home).load("smollm2"), **options) as server:
        result = cli(
            f"test list.txt --model smollm2 --json --server {server.url}", status=int(not applied)
        )
        assert cli(f"identify {server.url} --json")["family"] == "smollm2"
    assert (result["tokenizer_matches"], result["bias_applied"]) == (True, applied)


def test_the_live_test_on_a_real_server(cli, llama_server):  # noqa: F811
    test = f"test list.txt --bias -100 --json --server {llama_server} --model"
    right, wrong = cli(test, "smollm2"), cli(test, "llama3", status=1)
    assert (right["tokenizer_matches"], right["bias_applied"]) == (True, True)
    assert wrong["tokenizer_matches"] is False
    found = cli(f"identify {llama_server} --json")
    assert (found["family"], found["confidence"]) == ("smollm2", "exact")


@pytest.mark.parametrize(
    ("line", "status", "says"),
    [
        ("export list.txt --to openai --model llama3 --bias 500", 2, "−100 to 100"),
        ("export list.txt --to openai --model llama3 --bias nan", 2, "−100 to 100"),
        ("export list.txt --to nowhere", 2, "invalid choice"),
        ("export list.txt --to sillytavern-text --backend x", 2, "koboldcpp"),
        ("export list.txt --model llama3", 2, "--to"),
        ("tokenize smirk", 2, "--model"),
        ("export list.txt --to openai", 1, "model"),
        ("export list.txt --to ollama --model llama3", 1, "ignores logit bias"),
        ("export list.txt --to openai --model llama3 -o list.txt/out.json", 1, "Can't write"),
        ("export list.txt --to openai --model tokenizer.json", 1, "no such file"),
        ("identify list.txt", 1, "list.txt"),
        ("show nothing", 1, "no profile or file"),
        ("import nothing.txt", 1, "no such file"),
    ],
)
def test_bad_input_is_refused_in_words(cli, line, status, says):
    assert cli(line, status=status) == ""
    assert says in cli.said


def test_an_empty_phrase_is_refused(cli):
    cli("preview --model llama3", "  ", status=1)
    assert "needs a word" in cli.said


def test_a_real_process_prints_utf8_and_loads_no_qt():
    code = "import sys, ltbias_gui.__main__ as m; m.main(); assert 'PySide6' not in sys.modules"
    command = [sys.executable, "-c", code, "tokenize", " a", "--model", "gpt2"]
    done = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert done.stdout.decode().split() == ["257", "␣a"]


def test_the_public_python_names():
    assert api.__all__ == ["LtbiasError", "identify", "logit_bias", "tokenize"]
    assert api.identify("Cydonia-24B-v4") == "tekken"
    assert api.tokenize(" smirk", "llama3") == [SMIRK]
    assert api.logit_bias(["smirk", "tapestry"], "llama3", bias=-9, protect=["tape"]) == {SMIRK: -9}
    with pytest.raises(api.LtbiasError):
        api.logit_bias(["smirk"], "my-own-merge")
