def test_tidy_shows_first_and_changes_only_when_asked(cli):
    cli("new Noir --add tapestry --add", "rich tapestry", "--add", "her gaze", "--add", "his gaze")
    assert cli("tidy Noir --json")["suggestions"] == [
        {"code": "redundant", "entries": ["rich tapestry"], "instead": "tapestry"},
        {"code": "variants", "entries": ["her gaze", "his gaze"], "instead": "(her|his) gaze"},
    ]
    assert len(cli("show Noir --json")["entries"]) == 4
    cli("tidy Noir --apply --only variants")
    texts = [row["text"] for row in cli("show Noir --json")["entries"]]
    assert texts == ["tapestry", "rich tapestry", "(her|his) gaze"]
