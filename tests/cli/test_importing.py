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


def test_headings_become_tags_and_advice_must_be_asked_for(cli, tmp_path):
    (tmp_path / "guide.md").write_text("## Banned\n- smirk\n## Rules\n- Read the list first")
    cli("import guide.md")
    assert "--list" in cli.said
    cli("import guide.md --into guide --list Rules --tag mine")
    assert [(row["text"], row["tags"]) for row in cli("show guide --json")["entries"]] == [
        ("smirk", ["Banned"]),
        ("Read the list first", ["Rules", "mine"]),
    ]


def test_a_split_at_commas_is_named_and_can_be_undone(cli, tmp_path):
    (tmp_path / "line.txt").write_text("mind, body, soul")
    assert len(cli("show line.txt --json")["entries"]) == 3
    assert "--commas keep" in cli.said
    assert len(cli("show line.txt --commas keep --json")["entries"]) == 1


def test_a_list_that_comes_again_shows_its_changes_and_keeps_the_users(cli, tmp_path):
    (tmp_path / "slop.txt").write_text("smirk\npurr: -2\nozone: -2\norbs\nmaw")
    cli("import slop.txt --bias ban --inflect")
    cli("edit slop --remove orbs --add", "ozone: -9")
    (tmp_path / "slop.txt").write_text("smirk\npurr: -3\nozone: -3\norbs\nthrum")
    cli("import slop.txt --into slop")
    assert "1 new, 1 changed, 1 gone, 1 kept as you have it, 1 left out before" in cli.said
    assert "gone: “maw”" in cli.said
    assert len(cli("show slop --json")["entries"]) == 5
    cli("import slop.txt --into slop --remove-gone")
    assert [(e["text"], e["bias"], e["inflect"]) for e in cli("show slop --json")["entries"]] == [
        ("smirk", -100, True),
        ("purr", -3, True),
        ("ozone", -9, True),
        ("thrum", -100, True),
    ]
    cli("import slop.txt")
    assert "--into" in cli.said


def test_everyday_language_is_warned_of(cli, tmp_path):
    (tmp_path / "slop.txt").write_text("smirk\nmore")
    cli("import slop.txt")
    assert "common-entry: “more” is everyday language" in cli.said
    cli("edit slop --add But")
    assert "common-entry: “But”" in cli.said
