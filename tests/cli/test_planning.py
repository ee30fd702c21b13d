def test_tokenize_adds_nothing(cli):
    tokens = cli("tokenize --model mistral-v1 --json smirk")["tokens"]
    assert tokens == [{"id": 2762, "text": "sm"}, {"id": 7316, "text": "irk"}]


def test_preview_and_export_agree(cli):
    entries = cli("preview smirk tapestry --model llama3 --json")["entries"]
    assert [hit["word"] for hit in entries[1]["forms"][0]["collateral"]][:1] == ["tape"]
    shown = {str(token) for entry in entries for form in entry["forms"] for token in form["biased"]}
    assert shown == set(cli("export list.txt --to logit-bias --model llama3")["logit_bias"])


def test_protect_and_aim(cli):
    export = "export list.txt --to logit-bias --model llama3"
    assert "17401" in cli(export)["logit_bias"]
    assert "17401" not in cli(f"{export} --protect tape")["logit_bias"]
    assert "17401" not in cli(f"{export} --aim careful")["logit_bias"]


def test_check_gives_each_entry_a_status(cli, tmp_path):
    (tmp_path / "mixed.txt").write_text("tapestry\ncouldn't help but\n")
    found = cli("check mixed.txt --model llama3 --json")
    assert [entry["status"] for entry in found["entries"]] == ["works", "no-effect"]
    assert 0.1 < found["collateral"] < 1
    assert {p["code"] for p in found["problems"]} == {"skipped", "collateral"}
    found = cli("check mixed.txt --model llama3 --to relay --json")
    assert ({entry["status"] for entry in found["entries"]}, found["collateral"]) == ({"works"}, 0)
    assert cli("check mixed.txt --model llama3 --language other --json")["collateral"] is None


def test_try_and_audit(cli, tmp_path):
    (tmp_path / "reply.txt").write_text("A smirk, and some tape.")
    marks = cli("try list.txt reply.txt --model llama3 --json")["marks"]
    assert [(mark["text"], mark["mark"]) for mark in marks] == [
        ("smirk", "hit as meant"),
        ("tape", "collateral"),
    ]
    totals = cli("audit list.txt --model llama3 --json")
    assert totals["sillytavern"]["collateral"] > 100 * totals["ltbias"]["collateral"]
