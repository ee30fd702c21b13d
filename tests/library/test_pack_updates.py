from dataclasses import replace

import pytest

from ltbias_gui.library.lists.pack_updates import offers, with_pack
from ltbias_gui.mining.packs import earlier_versions, pack_entries
from ltbias_gui.profile import Entry, Profile

PACK = "roleplay-cliches"


def released(id=PACK, version=-1):
    return Profile("Noir", entries=earlier_versions(id)[version])


def row(profile, start):
    return next(entry for entry in profile.entries if entry.text.startswith(start))


def texts(entries):
    return {entry.text for entry in entries}


def updated(profile):
    [offer] = offers(profile)
    assert offer.code == "pack-update"
    after = offer.fix.apply(profile)
    assert not list(offers(after))
    return after


@pytest.mark.parametrize("version", [0, -1])
@pytest.mark.parametrize("id", [PACK, "stock-names", "assistant-speak", "chinese-cliches"])
def test_an_untouched_pack_of_either_release_becomes_todays(id, version):
    def rows(entries):
        return sorted((e.text, e.bias, e.inflect, e.narration_only) for e in entries)

    assert rows(updated(released(id, version)).entries) == rows(pack_entries(id))


def test_the_users_edits_stay_and_keep_out_the_rows_that_replace_them():
    old = released()
    off = replace(row(old, "jaw (tightens"), enabled=False)
    milder = replace(row(old, "mind (racing"), bias=-2)
    same_text = replace(row(old, "ozone"), bias=-100)
    typed = Entry("for a long moment", -100)
    old = old.updating([off, milder, same_text])
    old = old.without([row(old, "breath (hitches").key, row(old, "glint").key])
    after = updated(old.with_entries([*old.entries, typed]))
    assert {off, milder, same_text, typed} <= set(after.entries)
    assert texts(pack_entries(PACK)) - texts(after.entries) == {
        *("her jaw tightened", "her jaw clenched", "her mind raced", "her mind reeled"),
        *("her breath hitched", "her breath caught", "glint"),
    }
    assert sum(entry.text == typed.text for entry in after.entries) == 1


def test_nothing_is_offered_for_todays_pack_whatever_is_deleted_from_it():
    added = with_pack(Profile("Noir"), PACK)
    pruned = added.without([row(added, "hum").key])
    for profile in Profile("Empty"), added, pruned, replace(pruned, imports=()):
        assert not list(offers(profile))
    assert with_pack(pruned, PACK).entries == pruned.entries


def test_a_pack_that_was_deleted_whole_can_be_added_again():
    emptied = with_pack(Profile("Noir"), "stock-names").with_entries([])
    assert not list(offers(emptied))
    assert texts(with_pack(emptied, "stock-names").entries) == texts(pack_entries("stock-names"))
