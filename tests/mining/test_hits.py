import pytest

from ltbias_gui.mining.hits import EntryUses, Tally, count_hits
from ltbias_gui.mining.values import Message
from ltbias_gui.profile import Entry, Mode


def usage(messages, *entries):
    return count_hits(messages, entries)


@pytest.mark.parametrize(
    ("entry", "text", "hits"),
    [
        (Entry(" smirk"), "Smirk, *SMIRK* _smirk_ smirked asmirk", 3),
        (Entry("Smirk", inflect=True), "smirk smirks Smirked smirking", 4),
        (Entry("couldn't help"), "Couldn’t help, couldn't help", 2),
        (Entry("Elara"), "İ Elara's 'Elara' 她叫Elara吗", 3),
        (Entry("won"), "won't, won", 1),
        (Entry("一丝"), "闪过一丝笑意，一丝", 2),
        (Entry("a (b"), "a (b", 1),
        (Entry("take a deep breath", inflect=True), "She took a deep breath.", 1),
        (Entry("not *, but", mode=Mode.PATTERN), "Not fear, but awe. Not so. Well, but no.", 1),
        (Entry("(his|her) spine", mode=Mode.PATTERN), "his spine, her spine, my spine", 2),
        (Entry(r"/oz\w+/i", mode=Mode.PATTERN), "Ozone and oz.", 1),
        (Entry("...", mode=Mode.CONTAINING), "so...... no..", 2),
        (Entry("*", mode=Mode.CONTAINING, enabled=False), "*nods*", 2),
    ],
)
def test_matching(entry, text, hits):
    assert usage([Message(text)], entry).hits == {entry.key: hits}


def test_overlaps_count_for_each_entry_but_once_in_the_rate():
    entries = [Entry(text) for text in ("a shiver down", "a shiver", "down her spine", "shiver")]
    not_rated = [Entry("then", 5), Entry("went", enabled=False)]
    text = "Then a shiver down her spine went, one more shiver."
    counted = usage([Message(text)], *entries, *not_rated, Entry.of_ids([1], -5))
    assert list(counted.hits.values()) == [1, 1, 1, 2, 1, 1]
    assert counted.replies == (Tally("", None, 2, 10),)


def test_protected_names_are_not_counted():
    entry = Entry("stark")
    assert count_hits([Message("Arya Stark, stark.")], [entry], ["Arya Stark"]).hits[entry.key] == 1


def test_nothing_to_count():
    assert usage([]) == EntryUses({}, ())
