from ltbias_gui.library.library import Library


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


def biases(cli, name):
    rows = cli("show --json", name)["entries"]
    return {row["text"]: row["bias"] if row["enabled"] else "off" for row in rows}


def stored_file(home, name="noir"):
    return next((home.data / "profiles").glob(f"{name}-????????.json"))


def test_adding_a_listed_word_changes_what_was_asked_and_no_more(cli):
    cli("new Noir --add smirk --inflect")
    cli("edit Noir --add smirk --bias -100")
    cli("edit Noir --add smirk --add ozone")
    assert biases(cli, "Noir") == {"smirk": -100, "ozone": -5}
    assert cli("show Noir --json")["entries"][0]["inflect"]


def test_add_reads_a_line_as_the_window_does(cli):
    cli("new Noir --add", "(eye|eyes) glint")
    cli("edit Noir --add", "up/down her spine")
    rows = cli("show Noir --json")["entries"]
    assert [(row["text"], row["mode"]) for row in rows] == [
        ("(eye|eyes) glint", "pattern"),
        ("(up|down) her spine", "pattern"),
    ]
    cli("edit Noir --mode pattern --add /.*/", status=1)
    cli("edit Noir --add", "not X, but Y")
    assert "Read as the pattern “not *, but”" in cli.said


def test_an_export_is_no_version_and_is_not_rolled_back(cli, home):
    cli("new Noir --model llama3 --add smirk")
    cli("history Noir --name Bare")
    cli("edit Noir --add smirk --bias -9")
    cli("export Noir --to openai -o out.json")
    assert [(row["name"], row["change"]) for row in cli("history Noir --json")["versions"]] == [
        ("", "Set “smirk” from −5 to −9"),
        ("Bare", "First version"),
    ]
    assert len(list((home.data / "history").rglob("*.json"))) == 2
    cli("restore Noir --version 1")
    assert biases(cli, "Noir") == {"smirk": -5}
    assert "out.json" in stored_file(home).read_text("utf-8")
    cli("edit Noir --add ozone")
    cli("restore Noir --named bare")
    assert biases(cli, "Noir") == {"smirk": -5}
    cli("restore Noir --version 9", status=1)
    assert "has 4 earlier versions" in cli.said


def test_a_hand_edit_can_be_got_back_after_a_restore(cli, home):
    cli("new Noir --add smirk")
    path = stored_file(home)
    row = '"entries": [{"text": "by hand", "bias": -1},'
    path.write_text(path.read_text("utf-8").replace('"entries": [', row), "utf-8-sig")
    cli("restore Noir --version 1")
    assert biases(cli, "Noir") == {"smirk": -5}
    assert "Added “by hand” (edited outside ltbias)" in cli("history Noir")
    cli("restore Noir --version 1")
    assert biases(cli, "Noir") == {"by hand": -1, "smirk": -5}


def test_the_last_deleted_of_one_name_comes_back(cli):
    for word in ("one", "two", "three", "four"):
        cli("new Noir --add", word)
        cli("delete Noir")
    cli("restore Noir")
    assert biases(cli, "Noir") == {"four": -5}


def test_a_deleted_include_is_named_and_can_be_removed(cli):
    cli("new Base --add ozone")
    cli("new Noir --include Base")
    cli("new Outer --include Noir")
    cli("delete Base")
    assert "“Noir” and “Outer”" in cli.said
    cli("show Noir")
    assert "“Base”, which is missing" in cli.said
    cli("edit Noir --remove Base")
    cli("show Noir")
    assert not cli.said


def test_a_conflicting_copy_is_told_and_merged(cli, home):
    cli("new Noir --add smirk")
    path = stored_file(home)
    copy = path.with_stem(f"{path.stem} (conflicted copy)")
    copy.write_bytes(path.read_bytes().replace(b"smirk", b"ozone"))
    assert len(cli("list --json")["profiles"]) == 1
    assert copy.name in cli.said
    cli("merge Noir")
    assert biases(cli, "Noir") == {"smirk": -5, "ozone": -5}
    cli("merge Noir", status=1)


def test_one_list_for_two_models(cli):
    cli("new Noir --model llama3 --add smirk --add [86124]")
    cli("copy Noir --name Qwen --model qwen2 --linked")
    cli("edit Qwen --add ozone --bias -9")
    cli("edit Noir --own --add glint")
    cli("edit Qwen --own --remove smirk")
    assert biases(cli, "Noir") == {"smirk": -5, "[86124]": -5, "ozone": -9, "glint": -5}
    assert biases(cli, "Qwen") == {"smirk": "off", " smirk": -5, "ozone": -9}
    assert [row["linked"] for row in cli("list --json")["profiles"]] == [["Qwen"], ["Noir"]]


def test_the_cast_and_the_caps_are_stored(cli, home):
    cli("new Noir --persona Ann --character Seraphina --character Tom --max-ids 50")
    cli("edit Noir --remove Tom")
    profile = Library(home).profiles.named("Noir")
    assert (profile.persona, profile.characters, profile.max_ids) == ("Ann", ("Seraphina",), 50)


def test_an_edit_says_which_entries_it_stopped_from_working(cli):
    cli("new Noir --model llama3 --to logit-bias --add smirk --add ozone")
    cli("edit Noir --max-ids 1")
    assert "“smirk” no longer works" in cli.said
