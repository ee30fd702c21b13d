import pickle

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import Numbers, merge, read_file, read_text
from ltbias_gui.profile import Entry


def test_every_count(shared):
    folder = shared / "files"
    for line in (folder / "counts.tsv").read_text(encoding="utf-8").splitlines():
        name, _, count, text = line.split("\t")
        if name == "antislop-regexes.txt":
            with pytest.raises(LtbiasError, match="only regular expressions"):
                read_file(folder / name)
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
    assert not any(entry.enabled for entry in reading.entries if entry.text.startswith("re:"))


def test_settings_give_every_list(shared):
    reading = read_file(shared / "files" / "sillytavern" / "settings-trimmed.json")
    assert [len(found.entries) for found in reading.lists] == [3, 3, 4, 1, 3, 3]
    assert reading.model == "gpt-4o"


def test_settings_without_row_ids_import_and_take_a_fifth_entry(shared):
    entries = read_file(shared / "files" / "st-settings-default.json").entries
    assert len({entry.key for entry in merge(entries, [Entry("ozone")]).entries}) == 5


def test_a_novel_is_no_list(shared):
    for path in sorted((shared / "prose" / "human").iterdir())[:4]:
        with pytest.raises(LtbiasError, match="prose"):
            read_file(path)


def test_an_id_of_unknown_origin_is_kept_for_the_planner_to_flag():
    [entry] = read_text('{"191222": -100}').entries
    assert (entry.ids, entry.bias, entry.vocabulary) == ((191222,), -100, "")


def test_a_repeated_flag_merges_into_one_entry():
    entries = read_text("-l 10877-inf -l 5-inf -l 10877-inf").entries
    assert (len(entries), len(merge([], entries).entries)) == (3, 2)
