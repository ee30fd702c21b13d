import pickle

import pytest

from ltbias_gui.formats.read.reader import read_file, read_text
from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.library.lists.import_updates import without_repeats
from ltbias_gui.profile import Entry, Mode


def test_every_count(shared):
    folder = shared / "files"
    for line in (folder / "counts.tsv").read_text(encoding="utf-8").splitlines():
        name, _, count, text = line.split("\t")
        if name in ("antislop-regexes.txt", "autonovel-anti-slop.md"):
            continue
        reading = read_file(folder / name)
        texts = [entry.text for entry in reading.entries]
        assert len(texts) == int(count), name
        assert text in texts if texts else "has no entries" in reading.notes[0], name
        assert pickle.loads(pickle.dumps(reading)) == reading


@pytest.mark.parametrize("name", ["words.txt", "phrases.txt", "known-cliches.txt"])
def test_plain_lists_read_line_for_line(shared, name):
    path = shared / "lists" / name
    lines = [line.strip() for line in path.read_text(encoding="utf-8").splitlines()]
    assert [entry.text for entry in read_file(path).entries] == lines


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("antislop-prob-adjustments.json", Numbers.MULTIPLIER),
        ("antislop-phrases-2025-04-07.json", Numbers.COUNT),
        ("slop-detector-penalty.yml", Numbers.COUNT),
    ],
)
def test_slop_is_never_boosted(shared, name, meaning):
    reading = read_file(shared / "files" / name)
    assert reading.numbers is meaning
    assert all(entry.bias < -2 for entry in reading.entries)


def test_regular_expressions_are_patterns(shared):
    entries = read_file(shared / "files" / "antislop-regexes.txt").entries
    assert [entry.mode for entry in entries] == [Mode.PATTERN] * 3


def test_a_guide_gives_its_tables_of_phrases(shared):
    texts = {entry.text for entry in read_file(shared / "files" / "autonovel-anti-slop.md").entries}
    assert {"delve", "leverage", "catalyst", "Moreover", "Not just *, but"} <= texts
    assert not {"dig into", "use", "may", "Low perplexity", "Tokenizes input text"} & texts


def test_settings_give_every_list(shared):
    reading = read_file(shared / "files" / "sillytavern" / "settings-trimmed.json")
    assert [len(found.rows) for found in reading.groups] == [3, 3, 4, 1, 3, 3]
    assert reading.model == "gpt-4o"


def test_settings_without_row_ids_import_and_take_a_fifth_entry(shared):
    entries = read_file(shared / "files" / "st-settings-default.json").entries
    assert len({entry.key for entry in (*entries, Entry("ozone"))}) == 5


def test_a_novel_is_no_list(shared):
    for path in sorted((shared / "prose" / "human").iterdir())[:4]:
        assert not read_file(path).entries


def test_an_id_of_unknown_origin_is_kept_for_the_planner_to_flag():
    [entry] = read_text('{"191222": -100}').entries
    assert (entry.ids, entry.bias, entry.vocabulary) == ((191222,), -100, "")


def test_a_repeated_flag_merges_into_one_entry():
    entries = read_text("-l 10877-inf -l 5-inf -l 10877-inf").entries
    assert (len(entries), len(without_repeats(entries))) == (3, 2)
