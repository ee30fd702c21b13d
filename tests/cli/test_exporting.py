import json
import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

from ltbias_gui.library.library import Library
from ltbias_gui.profile import Entry
from tests.cli.conftest import SMIRK

PRESET = {"temp": 1.23, "top_k": 0, "top_p": 1, "rep_pen": 1}


def read(path):
    return json.loads(Path(path).read_bytes())


def written(cli):
    return Path(re.search(r"Wrote (.+?\.json)\.", cli.said)[1])


def test_a_mismatch_fails_check_and_needs_force(cli, tmp_path):
    wrong = "list.txt --model llama3 --tokenizer qwen2"
    problem = cli(f"check {wrong} --json", status=1)["problems"][0]
    assert (problem["code"], problem["severity"]) == ("tokenizer-mismatch", "error")
    cli(f"export {wrong} --to openai -o out.json", status=1)
    assert "pacientes" in cli.said
    assert not (tmp_path / "out.json").exists()
    assert "85024" in cli(f"export {wrong} --to openai --force")["logit_bias"]


def test_a_shared_profile_comes_back_whole(cli):
    cli("new Noir --model llama3 --aim careful --protect Tom --pack asterisks --add smirk")
    cli("export Noir --to ltbias -o noir.json")
    cli("import noir.json --name Copy")
    assert cli("diff Noir Copy --json") == {"differences": []}


def test_the_summary_is_short_and_the_details_are_whole(cli):
    phrases = [f"and then {word} said" for word in ("he", "she", "we", "they", "you", "it", "I")]
    Path("list.txt").write_text("\n".join(["smirk", *phrases]))
    cli("export list.txt --model llama3 --to llamacpp")
    assert "1 of 8 entries works here" in cli.said
    assert "and 4 more" in cli.said
    assert len(cli.said.splitlines()) <= 8
    cli("export list.txt --model llama3 --to llamacpp --details")
    assert all(f"“{phrase}”" in cli.said for phrase in phrases)


@pytest.mark.parametrize(
    ("to", "field"),
    [
        ("koboldcpp", "banned_tokens"),
        ("ik-llamacpp", "banned_strings"),
        ("tabby", "banned_strings"),
    ],
)
def test_string_bans_need_no_tokenizer(cli, to, field):
    Path("list.txt").write_text("barely above a whisper: -100\nozone: -5\n")
    body = cli(f"export list.txt --to {to} --model Kimi-K3")
    assert body[field] == ["barely above a whisper"]
    assert not body["logit_bias"]
    assert "Ids could add 1 entry: “ozone”" in cli.said


def test_ids_alone_need_a_tokenizer(cli):
    cli("export list.txt --to llamacpp", status=1)
    assert "model" in cli.said


def test_the_users_own_caps(cli):
    Path("list.txt").write_text("".join(f"and so {n} it went\n" for n in range(60)))
    assert (
        len(cli("export list.txt --to tabby --bias -100 --max-strings 48")["banned_strings"]) == 48
    )
    assert "limit of 48" in cli.said
    Path("list.txt").write_text("smirk\nwhisper\nozone\n")
    assert len(cli("export list.txt --to openai --model llama3 --max-ids 2")["logit_bias"]) == 2


@pytest.mark.parametrize(("to", "has_strings"), [("koboldcpp", False), ("tabby", True)])
def test_a_hybrid_model_gets_no_string_bans_where_they_are_ignored(cli, to, has_strings):
    body = cli(
        f"export list.txt --to {to} --bias -100 --model LFM2-8B-A1B --tokenizer llama3 --force"
    )
    assert ("barely above a whisper" in str(body)) == has_strings


def test_the_snippet_for_forced_labels_opens_its_file_and_asks_for_one_token(cli):
    Path("list.txt").write_text("positive\nnegative\nneutral\n")
    cli("export list.txt --model gpt-4o-mini --bias 100 --to openai -o labels.json")
    assert "Path('labels.json')" in cli.said
    assert "max_tokens=1," in cli.said


def test_text_that_looks_like_a_pattern_is_reported_and_not_sent(cli):
    cli("new Noir --model llama3 --to tabby --bias -100 --add", "not X, but Y")
    assert "not X" not in str(cli("export Noir"))
    assert "No effect" in cli.said


def test_the_relay_has_no_file(cli):
    cli("export list.txt --model llama3 --to relay", status=1)
    assert "ltbias relay" in cli.said


def test_export_by_tag(cli):
    Path("list.csv").write_text("text,bias,tags\nsmirk,-5,Faces\nozone,-5,smells\n")
    cli("import list.csv --name Noir --model llama3")
    assert cli("export Noir --to text --tag faces") == "smirk\n"
    cli("export Noir --to logit-bias --tag faces -o out.json")
    cli("edit Noir --add whisper")
    assert cli("export --all --json") == {"exports": []}
    cli("export Noir --to text --tag nope", status=1)
    assert "“Faces”" in cli.said


def test_a_missing_include_is_named(cli):
    cli("new Base --add ozone")
    cli("new Noir --model llama3 --add smirk --include Base")
    cli("delete Base")
    for to in ("openai", "text", "world-info"):
        cli(f"export Noir --to {to}")
        assert "includes “Base”, which is missing" in cli.said


class TestTheUsersFiles:
    @pytest.mark.parametrize("target", ["list.txt", "./list.txt", "alias.txt"])
    def test_the_source_is_never_written_over(self, cli, target):
        before = Path("list.txt").read_bytes()
        os.link("list.txt", "alias.txt")
        cli(f"export list.txt --model llama3 --to openai -o {target}", status=1)
        assert Path("list.txt").read_bytes() == before

    def test_nor_is_the_stored_profile_or_the_preset(self, cli, home):
        cli("new Noir --model llama3 --add smirk")
        store = Library(home).profiles
        cli("export Noir -o", store.path(store.named("Noir").key), status=1)
        Path("Mine.json").write_text(json.dumps(PRESET))
        cli("export Noir --merge Mine.json -o Mine.json", status=1)
        assert read("Mine.json") == PRESET

    def test_any_other_file_is_kept_first_but_our_own_is_not(self, cli):
        Path("out.json").write_text("mine")
        cli("new Noir --model llama3 --add smirk --to openai")
        cli("export Noir -o out.json")
        assert Path(re.search("kept as (.+)\\.\n", cli.said)[1]).read_text() == "mine"
        cli("edit Noir --add ozone")
        cli("export Noir --again")
        assert "kept as" not in cli.said
        Path("out.json").write_text("changed since")
        cli("export Noir --again")
        assert Path(re.search("kept as (.+)\\.\n", cli.said)[1]).read_text() == "changed since"

    def test_a_closing_slash_makes_a_folder(self, cli):
        cli("export list.txt --model llama3 --to koboldcpp -o new/deep/")
        assert [path.name for path in Path("new/deep").iterdir()] == [
            "list (llama3) koboldcpp.json"
        ]


class TestAgain:
    def test_sillytavern_gets_the_next_number(self, cli, tmp_path):
        cli("new Noir --model llama3 --add smirk --to sillytavern-chat")
        cli("export Noir -o .")
        cli("edit Noir --add ozone")
        cli("export Noir --again")
        first, second = sorted(tmp_path.glob("Noir (llama3) chat *.json"))
        assert second.name.endswith(" 2.json")
        assert len(second.read_bytes()) > len(first.read_bytes())

    def test_another_output_leaves_the_earlier_file(self, cli):
        cli("new Noir --model llama3 --add smirk --to openai")
        cli("export Noir -o one.json")
        cli("edit Noir --add ozone")
        cli("export Noir --again -o two.json")
        assert read("one.json") == {"logit_bias": {str(SMIRK): -5}} != read("two.json")

    def test_it_follows_a_change_of_the_profiles_destination(self, cli):
        cli("new Noir --model llama3 --add smirk --to sillytavern-text --backend llamacpp")
        cli("export Noir -o .")
        cli("edit Noir --to sillytavern-text --backend tabby")
        (update,) = cli("export --all --json")["exports"]
        assert Path(update["path"]).name == "Noir (llama3, tabby) 1.json"
        assert cli("export --all --json") == {"exports": []}

    def test_a_format_named_for_the_export_alone_is_repeated(self, cli):
        cli("new Noir --model llama3 --add smirk")
        cli("export Noir --to llamacpp -o out.json")
        cli("edit Noir --add ozone")
        cli("export Noir --again")
        assert len(read("out.json")["logit_bias"]) > 1

    @pytest.mark.parametrize("later", ["Mine.json", "Mine (1).json", "Mine + Noir (x) 1 (1).json"])
    def test_it_takes_the_users_latest_samplers(self, cli, later):
        Path("Mine.json").write_text(json.dumps(PRESET))
        os.utime("Mine.json", (1, 1))
        Path("Other.json").write_text(json.dumps(PRESET | {"temp": 9}))
        cli("new Noir --model llama3 --add smirk")
        cli("export Noir --merge Mine.json -o .")
        Path(later).write_text(json.dumps(PRESET | {"temp": 0.5}))
        for _ in range(2):
            cli("export Noir --again")
            assert read(written(cli))["temp"] == 0.5
            assert later in cli.said

    def test_once_linked_it_takes_the_samplers_that_sillytavern_has_now(self, cli, tmp_path):
        user = tmp_path / "SillyTavern" / "data" / "default-user"
        (user / "TextGen Settings").mkdir(parents=True)
        (user / "chats").mkdir()
        (user / "settings.json").write_text('{"oai_settings": {}}')
        Path("Mine.json").write_text(json.dumps(PRESET))
        os.utime("Mine.json", (1, 1))
        cli("new Noir --model llama3 --add smirk")
        cli("link SillyTavern")
        cli("export Noir --merge Mine.json -o .")
        first = written(cli)
        (user / "TextGen Settings" / first.name).write_text(json.dumps(read(first) | {"temp": 0.5}))
        cli("export Noir --again")
        second = read(written(cli))
        assert second == read(first) | {"temp": 0.5, "name": "Mine + Noir (llama3, koboldcpp) 2"}

    def test_it_makes_no_version(self, cli, home):
        cli("new Noir --model llama3 --add smirk")
        before = cli("history Noir --json")
        cli("export Noir -o .")
        assert cli("history Noir --json") == before

    @pytest.mark.parametrize("to", ["antislop", "logit-bias"])
    def test_a_protected_word_can_put_an_export_out_of_date(self, cli, to):
        cli(f"new Noir --model llama3 --add tapestry --bias -100 --to {to}")
        cli("export Noir -o out.json")
        cli("edit Noir --protect lighthouse")
        assert "No export is out of date" in cli("export --all")
        cli("edit Noir --protect tapestry-maker --protect tape")
        assert "Wrote" in cli("export --all")

    def test_one_failure_holds_up_no_other_profile(self, cli):
        for name in "AB":
            cli(f"new {name} --model llama3 --add smirk --to openai")
            cli(f"export {name} -o {name}.json")
            cli(f"edit {name} --add ozone")
        cli("edit A --tokenizer qwen2")
        first, second = cli("export --all --json", status=1)["exports"]
        assert (first["path"], "Wrong tokenizer" in first["message"]) == (None, True)
        assert len(read(second["path"])["logit_bias"]) > len(read("A.json")["logit_bias"])


def test_a_release_is_the_single_exports_and_a_table(cli):
    cli("new A|B --model gpt-4o --bias -100 --add smirk --add", "and then he said")
    wanted = "--model llama3 --model tekken --to koboldcpp --to sillytavern-chat --to text"
    release = cli(f"release A|B {wanted} -o out --json")
    assert [file["works"] for file in release["files"]] == [2, 1, 2, 1, 2]
    assert read(release["files"][2]["path"]) == cli("export A|B --model tekken --to koboldcpp")
    table = Path(release["table"]).read_text("utf-8")
    assert table.startswith("# A\\|B\n")
    assert "| Llama 3 | KoboldCpp | 2 of 2 |" in table
    assert cli(f"release A|B {wanted} -o out --json") == release
    assert len(list(Path("out").iterdir())) == 6


def test_a_release_with_a_missing_tokenizer_writes_nothing(cli):
    cli("release list.txt --model llama3 --model glm4 --to koboldcpp -o out", status=1)
    assert not Path("out").exists()


def test_a_release_takes_nothing_of_the_curators_own_model_to_others(cli, home):
    cli("new Noir --model llama3 --bias -100 --add", "and then he said")
    store = Library(home).profiles
    noir = store.named("Noir")
    entries = (*noir.entries, Entry.of_ids([SMIRK], -5))
    store.save(noir, replace(noir, entries=entries, model_architecture="recurrent"))
    files = cli("release Noir --model llama3 --model qwen2 --to koboldcpp -o out --json")["files"]
    assert [read(file["path"]) for file in files] == [
        {"logit_bias": ids, "banned_tokens": ["and then he said"]} for ids in ({str(SMIRK): -5}, {})
    ]


def test_nobody_is_sent_for_a_tokenizer_without_hearing_that_the_api_takes_no_bias(cli):
    cli("export list.txt --model deepseek-v4-flash --to sillytavern-chat", status=1)
    assert "prompt text" in cli.said
