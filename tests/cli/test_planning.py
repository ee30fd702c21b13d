import json

from ltbias_gui.library.library import Library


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


def test_audit_takes_a_patterns_phrases_and_not_its_brackets(cli, tmp_path):
    (tmp_path / "pattern.txt").write_text("(his|her) eyes\nnot *, but\n")
    sent = " ".join(
        r["sillytavern"]["sends"] for r in cli("audit pattern.txt --model llama3 --json")["entries"]
    )
    assert set(sent.split()) == {"␣his", "␣her", "␣eyes", "␣not", ",", "␣but"}


def test_check_gives_each_entrys_evidence(cli, tmp_path, home):
    (tmp_path / "mixed.txt").write_text("smirk\nmore\nnot *, but\n")
    found = cli("check mixed.txt --model llama3 --json")
    assert [entry["chats"] for entry in found["entries"]] == [None] * 3
    assert "common-entry" in [problem["code"] for problem in found["problems"]]
    smirk, more, shape = (entry["human"] for entry in found["entries"])
    assert (smirk < 0.1, more > 10, shape) == (True, True, None)
    mine = {"name": "Tam", "is_user": True, "mes": "I smirk."}
    reply = {"name": "Mara", "is_user": False, "mes": "She gave a smirk, then one more smirk."}
    (tmp_path / "chat.jsonl").write_text(f"{json.dumps(mine)}\n{json.dumps(reply)}\n")
    Library(home).settings.set(chats=[str(tmp_path / "chat.jsonl")])
    found = cli("check mixed.txt --model llama3 --json")
    assert ([entry["chats"] for entry in found["entries"]], found["chat_words"]) == ([2, 1, 0], 8)


def test_check_never_says_works_for_a_model_without_bias(cli):
    found = cli("check list.txt --model claude-sonnet-4-5 --to koboldcpp --json")
    assert {entry["status"] for entry in found["entries"]} == {"partly"}
    assert [problem["code"] for problem in found["problems"]] == ["model-ignores-bias"]
    assert cli("check list.txt --model claude-sonnet-4-5").startswith("Forecast: ")


def test_preview_shows_a_word_on_all_models(cli):
    cli("preview smirk --all-models", status=1)
    cli("new One --model llama3")
    cli("new Two --model mistral-v1")
    (entry,) = cli("preview smirk --all-models --json")["entries"]
    assert [each["pieces"] for each in entry["models"]] == [["␣smirk"], ["␣sm", "irk"]]
    assert "[␣smirk]" in cli("preview smirk --all-models")
