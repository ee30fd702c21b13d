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


def test_a_legacy_encoding_is_named_and_can_be_overruled(cli, tmp_path):
    (tmp_path / "pl.txt").write_bytes("szepnęła\ndreszcz przebiegł po plecach".encode("cp1250"))
    assert cli("show pl.txt --json")["entries"][0]["text"] == "szepnęła"
    assert "Windows-1250" in cli.said
    assert "--encoding" in cli.said
    assert cli("show pl.txt --encoding cp1252 --json")["entries"][0]["text"] == "szepnê³a"


def test_headings_and_the_source_become_tags_and_advice_must_be_asked_for(cli, tmp_path):
    (tmp_path / "guide.md").write_text("## Verbs\n- smirk\n## Rules\n- Read the list first")
    cli("import guide.md")
    assert "--list" in cli.said
    cli("import guide.md --into guide --list Rules --tag mine")
    assert [(row["text"], row["tags"]) for row in cli("show guide --json")["entries"]] == [
        ("smirk", ["Verbs", "guide"]),
        ("Read the list first", ["Rules", "guide", "mine"]),
    ]


def test_a_split_at_commas_is_named_and_can_be_undone(cli, tmp_path):
    (tmp_path / "line.txt").write_text("mind, body, and soul")
    assert len(cli("show line.txt --json")["entries"]) == 3
    assert "--commas keep" in cli.said
    assert len(cli("show line.txt --commas keep --json")["entries"]) == 1
