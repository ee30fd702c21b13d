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
    assert len(cli(f"{export} --aim strong")["logit_bias"]) > len(cli(export)["logit_bias"])


def test_try_and_audit(cli, tmp_path):
    (tmp_path / "reply.txt").write_text("A smirk, and some tape.")
    marks = cli("try list.txt reply.txt --model llama3 --json")["marks"]
    assert [(mark["text"], mark["mark"]) for mark in marks] == [
        ("smirk", "hit as meant"),
        ("tape", "collateral"),
    ]
    totals = cli("audit list.txt --model llama3 --json")
    assert totals["sillytavern"]["collateral"] > 100 * totals["ltbias"]["collateral"]
