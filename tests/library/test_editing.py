from ltbias_gui.library.profiles import editing
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.text import typed


def test_a_typed_number_changes_a_listed_entry_and_the_default_does_not():
    profile = Profile("P", entries=(Entry("damn", -9, enabled=False), Entry("smirk", -9)))
    for text in ("Damn: +3", "smirk", "purr"):
        line = typed.read_line(text, Entry("…"))
        profile = editing.listing(profile, line.entries, line.weighted)
    assert [(entry.text, entry.bias, entry.enabled) for entry in profile.entries] == [
        ("damn", 3, True),
        ("smirk", -9, True),
        ("purr", -5, True),
    ]
