import pytest


def test_mine_and_tune(cli, tmp_path):
    stories = [f"Story {n}. Her voice was barely above a whisper that day." for n in range(30)]
    (tmp_path / "stories.txt").write_text("\n\n---\n\n".join(stories))
    cli("new Noir --model smollm2 --add whisper")
    (best,) = cli("mine stories.txt --top 1 --tune Noir --json")["candidates"]
    assert "barely above a whisper" in best["text"]
    assert best["count"] == 30
    assert cli("export Noir --to ltbias")["chat_counts"]


def test_asking_about_a_profile_changes_nothing(cli, tmp_path, home):
    whose = ["her", "his", "her"] * 10
    stories = [
        f"{n}. A chill down {w} spine. Not a{'h' * n}, but o{'h' * n}." for n, w in enumerate(whose)
    ]
    (tmp_path / "stories.txt").write_text("\n---\n".join(stories))
    cli("new Noir --model smollm2 --to llamacpp --add whisper")
    found = cli("mine stories.txt --profile Noir --json")
    assert found["candidates"][0]["variants"] == [
        "A chill down her spine",
        "A chill down his spine",
    ]
    assert found["candidates"][0]["status"] == "no-effect"
    assert [(each["text"], each["count"]) for each in found["constructions"]] == [
        ("not *, but", 30)
    ]
    assert found["helps"] is None
    assert not cli("export Noir --to ltbias").get("chat_counts")
    assert not (home.data / "chat-counts").exists()


@pytest.mark.parametrize(
    ("entry", "listed"), [("darkly --bias -100", True), ("darkly", False), ("glint", False)]
)
def test_what_the_profile_already_catches_is_marked(cli, tmp_path, entry, listed):
    stories = [f"{n}. She chuckled darkly." for n in range(30)]
    (tmp_path / "stories.txt").write_text("\n---\n".join(stories))
    cli(f"new Noir --model smollm2 --add {entry}")
    best = cli("mine stories.txt --profile Noir --json")["candidates"][0]
    assert (best["text"], best["listed"]) == ("chuckled darkly", listed)


def test_packs_show_what_they_hold(cli):
    listed = {pack["id"]: pack for pack in cli("packs --json")["packs"]}
    assert "Elara" in listed["stock-names"]["entries"]
    assert "    not *, but\n" in cli("packs --entries")
