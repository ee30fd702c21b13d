from dataclasses import replace

from ltbias_gui import profile_json
from ltbias_gui.library.lists.import_updates import RowState, compare, without_repeats
from ltbias_gui.profile import Entry, ImportedList, Mode, Profile


def update(profile, source="list.txt", **biases):
    entries = [Entry(text, bias, source=source) for text, bias in biases.items()]
    return compare(profile, entries, ImportedList(source))


def imported(**biases):
    profile = update(Profile("P"), **biases).apply(Profile("P"))
    return profile_json.loads(profile_json.dumps(profile), "stored")


def edited(profile, text, /, **fields):
    return profile.updating(replace(e, **fields) for e in profile.entries if e.text == text)


def states(found):
    return {row.entry.text: row.state for row in found.rows}


def biases(profile):
    return {entry.text: entry.bias for entry in profile.entries}


def test_the_authors_changes_are_offered_and_the_users_stay():
    profile = imported(same=-1, moved=-1, tuned=-1, retyped=-1, removed=-1, dropped=-1, dear=-1)
    profile = edited(edited(profile, "tuned", bias=-50), "dear", bias=-50)
    profile = edited(profile, "retyped", text="mine")
    profile = profile.without(e.key for e in profile.entries if e.text == "removed")
    found = update(profile, same=-1, moved=-2, tuned=-2, retyped=-1, removed=-1, fresh=-3)
    assert states(found) == {
        "same": RowState.SAME,
        "moved": RowState.CHANGED,
        "tuned": RowState.YOURS,
        "retyped": RowState.YOURS,
        "removed": RowState.DECLINED,
        "fresh": RowState.NEW,
        "dropped": RowState.GONE,
    }
    kept = {"same": -1, "moved": -2, "tuned": -50, "mine": -1, "dear": -50, "fresh": -3}
    assert biases(found.apply(profile)) == kept | {"dropped": -1}
    everything = found.keys(RowState.NEW, RowState.CHANGED, RowState.GONE)
    assert biases(found.apply(profile, everything)) == kept


def test_a_switch_of_the_users_outlasts_a_new_strength():
    profile = edited(imported(smirk=-1), "smirk", enabled=False, note="mine")
    [entry] = update(profile, smirk=-2).apply(profile).entries
    assert (entry.bias, entry.enabled, entry.note) == (-2, False, "mine")


def test_what_was_declined_is_not_new_again_and_what_is_gone_stays_gone():
    profile = imported(a=-1, b=-1)
    profile = update(profile, a=-1, c=-1).apply(profile, ())
    assert update(profile, a=-1, c=-1).summary == "1 gone, 1 left out before, 1 listed already"


def test_an_entry_that_the_user_typed_is_never_the_lists():
    profile = Profile("P", entries=(Entry("smirk", -9),))
    first = update(profile, smirk=-1, purr=-1)
    assert states(first)["smirk"] is RowState.YOURS
    assert biases(first.apply(profile, first.keys(RowState.YOURS))) == {"smirk": -1}
    assert not update(first.apply(profile), purr=-1).has_news


def test_a_renamed_file_is_told_by_its_rows_and_another_list_is_not():
    rows = {f"word{letter}": -1 for letter in "abcdefghijkl"}
    profile = imported(old=-1, **rows)
    found = update(profile, "list (1).txt", **rows)
    assert states(found)["old"] is RowState.GONE
    assert [each.source for each in found.apply(profile).imports] == ["list (1).txt"]
    assert update(profile, "other.txt", worda=-1).earlier is None


def test_a_list_from_an_older_format_keeps_every_strength():
    entries = (Entry("smirk", -9, source="list.txt"), Entry("purr", source="list.txt"))
    found = update(Profile("P", entries=entries), smirk=-1)
    assert states(found) == {"smirk": RowState.YOURS, "purr": RowState.GONE}


def test_the_last_repeat_that_is_on_wins():
    first, last, off = Entry("like", -1), Entry("like", -2), Entry("like", -3, enabled=False)
    assert without_repeats([first, last, off]) == [last]


def test_different_aims_are_no_repeats():
    rows = [Entry(text, mode=Mode.EXACT) for text in ("hit", " hit")] + [Entry("hit")]
    rows += [Entry.of_ids([1, 2], -5, sequence=sequence) for sequence in (True, False)]
    assert without_repeats(rows) == rows


def test_keys_stay_unique():
    profile = Profile("P", entries=(Entry("smirk"),))
    found = compare(profile, [replace(profile.entries[0], text="purr")], ImportedList("shared"))
    assert len({entry.key for entry in found.apply(profile).entries}) == 2
