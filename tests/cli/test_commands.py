"""The command-line contract."""

import os
import subprocess
import sys

import pytest

from ltbias_gui import api
from ltbias_gui.cli import main
from tests.cli.conftest import SMIRK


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


def test_the_table_of_modules_names_every_command():
    found = {module: [each.name for each in main.commands_in(module)] for module in main.MODULES}
    assert found == {module: names.split() for module, names in main.MODULES.items()}


def test_a_second_export_loads_neither_the_matcher_nor_what_indexes_a_vocabulary(tmp_path):
    (tmp_path / "list.txt").write_text("smirk\ntapestry\n")
    code = "import sys, ltbias_gui.__main__ as m; m.main(); print(*sys.modules)"
    flags = ("--to", "logit-bias", "--model", "gpt2")
    command = [sys.executable, "-c", code, "export", tmp_path / "list.txt", *flags]
    for _ in range(2):
        loaded = subprocess.run(command, capture_output=True, check=True).stdout.decode().split()
    assert "ltbias_gui.plan.planner" in loaded
    assert not {"ltbias_gui.text.matcher", "numpy", "regex", "tiktoken", "wordfreq"} & {*loaded}
