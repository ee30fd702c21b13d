def test_a_mismatch_fails_check_and_needs_force(cli, tmp_path):
    wrong = "list.txt --model llama3 --tokenizer qwen2"
    problem = cli(f"check {wrong} --json", status=1)["problems"][0]
    assert (problem["code"], problem["severity"]) == ("tokenizer-mismatch", "error")
    cli(f"export {wrong} --to openai -o out.json", status=1)
    assert "pacientes" in cli.said
    assert not (tmp_path / "out.json").exists()
    assert "85024" in cli(f"export {wrong} --to openai --force")["logit_bias"]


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
