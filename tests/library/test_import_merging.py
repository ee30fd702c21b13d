from dataclasses import replace

from ltbias_gui.library.lists.import_merging import Conflict, merge
from ltbias_gui.profile import Entry, Mode


def test_existing_entries_win():
    old, same, rival, new = Entry("smirk"), Entry("Smirk"), Entry("smirk", -9), Entry("purr")
    result = merge([old], [same, rival, new])
    assert (result.entries, result.added, result.duplicates) == ((old, new), (new,), (same,))
    assert result.conflicts == (Conflict(old, rival),)


def test_replacing_keeps_what_the_user_added():
    old = Entry("smirk", note="mine", inflect=True)
    result = merge([old], [Entry("smirk", -9)], replace=True)
    assert result.entries == (replace(old, bias=-9),)
    assert (result.added, result.conflicts) == ((), (Conflict(result.entries[0], old),))


def test_the_last_incoming_row_that_is_on_wins():
    first, last, off = Entry("like", -1), Entry("like", -2), Entry("like", -3, enabled=False)
    result = merge([], [first, last, off])
    assert result.entries == result.added == (last,)
    assert result.conflicts == (Conflict(last, first), Conflict(last, off))


def test_different_aims_are_all_added():
    rows = [Entry(text, mode=Mode.EXACT) for text in ("hit", " hit")] + [Entry("hit")]
    rows += [Entry.of_ids([1, 2], -5, sequence=sequence) for sequence in (True, False)]
    assert merge([], rows).added == tuple(rows)


def test_keys_stay_unique():
    old = Entry("smirk")
    assert len({entry.key for entry in merge([old], [replace(old, text="purr")]).entries}) == 2
