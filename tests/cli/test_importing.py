import json

from tests.cli.conftest import SMIRK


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
