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
