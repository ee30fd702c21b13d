def test_mine_and_tune(cli, tmp_path):
    stories = [f"Story {n}. Her voice was barely above a whisper that day." for n in range(30)]
    (tmp_path / "stories.txt").write_text("\n\n---\n\n".join(stories))
    cli("new Noir --model smollm2 --add whisper")
    (best,) = cli("mine stories.txt --top 1 --tune Noir --json")["candidates"]
    assert "barely above a whisper" in best["text"]
    assert best["count"] == 30
    assert cli("export Noir --to ltbias")["chat_counts"]
