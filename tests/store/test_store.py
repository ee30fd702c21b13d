import errno
import os
import random
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from ltbias_gui import profile_json
from ltbias_gui.errors import LtbiasError
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.store.history import History
from ltbias_gui.store.profiles import DamagedError, ProfileStore
from ltbias_gui.store.settings import Settings
from ltbias_gui.store.user_files import UserFiles

WRITER = """
import sys
from dataclasses import replace
from pathlib import Path
from ltbias_gui.profile import Entry
from ltbias_gui.store.profiles import ProfileStore
store = ProfileStore(Path(sys.argv[1]))
profile = store.get(sys.argv[2])
"""
ADDS = (
    WRITER
    + """
for number in range(40):
    added = Entry(f"{sys.argv[3]}{number}")
    profile = store.save(profile, profile.with_entries((*profile.entries, added)))
"""
)
COUNTS_UP = (
    WRITER
    + """
while True:
    count = str(int(profile.model) + 1)
    entries = tuple(replace(entry, note=count) for entry in profile.entries)
    profile = store.save(profile, replace(profile, model=count, entries=entries))
    print(count, flush=True)
"""
)


@pytest.fixture
def store(home):
    return ProfileStore(home.data)


@pytest.fixture
def stored(store):
    return store.create(Profile("Noir", entries=(Entry("smirk"), Entry("ozone"))))


def adding(profile, text, **fields):
    return profile.with_entries((*profile.entries, Entry(text, **fields)))


def texts(profile):
    return [entry.text for entry in profile.entries]


def path_of(store, profile):
    return store.folder / f"{profile.key}.json"


@pytest.mark.parametrize("name", ["../x", "CON", "a/b\\c:*?", "夜", ".", "x" * 200])
def test_any_name_stays_inside_the_folder(store, home, name):
    profile = store.create(Profile(name))
    assert ProfileStore(home.data).named(name) == profile
    assert list(home.data.parent.rglob("*.json")).count(path_of(store, profile)) == 1
    assert profile.key.replace("-", "").isalnum()
    assert profile.key.isascii()


def test_a_taken_name_gets_a_number(store, stored):
    other = store.create(Profile("noir"))
    assert other.name == "noir 2"
    assert store.save(other, replace(other, name="NOIR")).name != "NOIR"
    assert store.get(stored.key) == stored


def test_a_deleted_profile_comes_back(store, stored):
    store.delete(stored.key)
    assert not store.listing().profiles
    assert list(store.deleted()) == [stored]
    assert store.bring_back(stored.key) == stored
    assert not list(store.deleted())


def test_two_writers_keep_each_others_edits(store, stored, home):
    smirk, ozone = stored.entries
    theirs = adding(stored.updating([replace(smirk, note="theirs"), replace(ozone, bias=-9)]), "a")
    ProfileStore(home.data).save(stored, replace(theirs, protected=("Tom",)))
    ours = adding(stored.updating([replace(smirk, bias=-1)]).without([ozone.key]), "b")
    merged = store.save(stored, replace(ours, protected=("Ann",)))
    assert {(e.text, e.bias, e.note) for e in merged.entries} == {
        ("smirk", -1, "theirs"),
        ("ozone", -9, ""),
        ("a", -5, ""),
        ("b", -5, ""),
    }
    assert merged.protected == ("Tom", "Ann")


def test_processes_writing_at_once_lose_nothing(store, stored, home):
    command = [sys.executable, "-c", ADDS, home.data, stored.key]
    writers = [subprocess.Popen([*command, letter]) for letter in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(store.get(stored.key).entries) == 2 + 3 * 40


def test_a_kill_at_any_point_leaves_the_old_state_or_the_new(store, home):
    entries = tuple(Entry(f"word{number}", note="0") for number in range(200))
    key = store.create(Profile("Killed", "0", entries=entries)).key
    delays = random.Random(1)
    for _ in range(60):
        with subprocess.Popen(
            [sys.executable, "-c", COUNTS_UP, home.data, key], stdout=subprocess.PIPE
        ) as writer:
            first = writer.stdout.readline()
            time.sleep(delays.uniform(0, 0.015))
            writer.kill()
            confirmed = int((first + writer.stdout.read()).split()[-1])
        (profile,) = ProfileStore(home.data).listing().profiles
        assert int(profile.model) in (confirmed, confirmed + 1)
        assert [entry.note for entry in profile.entries] == [profile.model] * 200


def test_a_full_disk_leaves_the_old_file(store, stored, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(LtbiasError, match=r"noir-.*no space left"):
        store.save(stored, replace(stored, model="new"))
    assert store.listing().profiles == (stored,)
    assert list(store.folder.iterdir()) == [path_of(store, stored)]


def test_an_unusable_folder_is_refused_in_words(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LtbiasError, match="Can't write to"):
        ProfileStore(tmp_path / "file" / "data").create(Profile("x"))


def test_a_damaged_profile_is_set_aside_and_restored(store, stored):
    latest = store.save(stored, replace(stored, model="latest"))
    path_of(store, stored).write_bytes(b'{"format": "ltb')
    (bad,) = store.listing().unreadable
    assert bad.damaged
    assert "line 1" in bad.message
    aside = store.recover(bad.key, restore=True)
    assert aside.read_bytes() == b'{"format": "ltb'
    assert latest == store.get(stored.key)


def test_a_file_from_a_newer_version_is_never_rewritten(store, stored):
    path = path_of(store, stored)
    newer = path.read_bytes().replace(b'"version": 3', b'"version": 22')
    path.write_bytes(newer)
    assert not store.listing().unreadable[0].damaged
    with pytest.raises(LtbiasError, match="newer ltbias"):
        store.save(stored, replace(stored, model="x"))
    assert path.read_bytes() == newer


def test_history_thins_with_age(tmp_path):
    history, start, hour = History(tmp_path), 1_700_000_000, 3600
    times = [start + number * 3 * hour for number in range(8 * 60)]
    for moment in times:
        history.record("key", b"{}", moment)
    kept = [version.time for version in history.versions("key")]
    assert kept[:20] == times[:-21:-1]
    assert 40 < len(kept) < 60
    assert kept[-1] < start + 8 * 24 * hour


def test_named_versions_and_hand_edits_are_never_thinned(tmp_path):
    history = History(tmp_path)
    history.keep("key", b"by hand")
    history.record("key", b"named")
    history.latest("key").rename("Good")
    for _ in range(40):
        history.record("key", b"{}")
    versions = history.versions("key")
    assert len(versions) < 25
    assert [version.path.read_bytes() for version in versions[-2:]] == [b"named", b"by hand"]


def test_a_word_that_two_writers_add_is_listed_once(store, stored):
    store.save(stored, adding(stored, "glint", note="theirs"))
    merged = store.save(stored, adding(stored, "Glint", bias=-9))
    assert [(e.text, e.bias, e.note) for e in merged.entries[2:]] == [("Glint", -9, "theirs")]


def test_a_hand_edit_is_kept_to_the_byte_before_it_is_replaced(store, stored):
    path = path_of(store, stored)
    by_hand = path.read_bytes().replace(b'"entries": [', b'"todo": "more names", "entries": [')
    path.write_bytes(by_hand)
    store.save(stored, adding(stored, "glint"))
    assert store.history.versions(stored.key)[1].holds(by_hand)


def test_saving_replaces_neither_a_damaged_file_nor_a_missing_one(store, stored):
    path = path_of(store, stored)
    path.write_text("{typo")
    with pytest.raises(DamagedError, match="line 1"):
        store.save(stored, adding(stored, "glint"))
    assert path.read_text() == "{typo"
    path.unlink()
    with pytest.raises(LtbiasError, match="“Noir” is gone"):
        store.save(stored, adding(stored, "glint"))
    assert store.vanished() == [stored]
    assert store.bring_back(stored.key) == stored


@pytest.mark.skipif(os.name == "nt", reason="making links needs a privilege on Windows")
def test_a_symlinked_profile_stays_a_link(store, stored, tmp_path):
    path, real = path_of(store, stored), tmp_path / "synced.json"
    path.rename(real)
    path.symlink_to(real)
    store.save(stored, adding(stored, "glint"))
    store.delete(stored.key)
    store.bring_back(stored.key)
    real.write_text("{")
    store.recover(stored.key, restore=True)
    assert path.is_symlink()
    assert "glint" in real.read_text()


def test_names_are_one_line_and_unique_in_any_unicode_form(store):
    assert store.create(Profile(" Caf\u00e9\r\nnoir\n")).name == "Caf\u00e9 noir"
    assert store.create(Profile("Cafe\u0301 noir")).name == "Cafe\u0301 noir 2"
    assert store.named("CAFE\u0301 NOIR").name == "Caf\u00e9 noir"


@pytest.mark.parametrize(
    "pattern",
    [
        "{} (conflicted copy)",
        "{} (Ann's conflicted copy 2026-12-25)",
        "{}.sync-conflict-20261225-120000-ABCDEFG",
        "{}-LAPTOP",
        "{} 2",
        "Copy of {}",
    ],
)
def test_a_sync_copy_is_a_conflict_and_merges_without_loss(store, stored, pattern):
    copy = store.path(pattern.format(stored.key))
    theirs = path_of(store, stored).read_bytes().replace(b'"ozone"', b'"theirs"')
    copy.write_bytes(theirs)
    store.save(stored, adding(store.named("Noir"), "ours"))
    assert copy.read_bytes() == theirs
    (conflict,) = store.listing().conflicts
    assert [profile.key for profile in store.listing().profiles] == [stored.key]
    merged, kept = store.take_in(conflict, merge=True)
    assert sorted(texts(merged)) == ["ours", "ozone", "smirk", "theirs"]
    assert len({entry.key for entry in merged.entries}) == 4
    assert kept.read_bytes() == theirs
    assert store.listing() == ((merged,), (), ())


def test_a_file_copied_and_renamed_by_hand_is_a_profile_of_its_own(store, stored):
    content = path_of(store, stored).read_bytes()
    store.path(f"{stored.key} - Copy").write_bytes(content.replace(b'"Noir"', b'"Mine"'))
    store.path("other").write_bytes(content.replace(stored.key.encode(), b"other"))
    assert [profile.name for profile in store.listing().profiles] == ["Mine", "Noir", "Noir 2"]


@pytest.mark.parametrize(
    ("file", "is_conflict"),
    [
        ("war-conflict-scenes", False),
        ("war (conflict scenes)", False),
        ("war-conflict", False),
        ("war (conflicted copy 2026-12-25 120000)", True),
        ("war.sync-conflict-20261225-120000-ABCDEFG", True),
        ("war_LAPTOP_Dec-25-120000-2026_Conflict", True),
        ("war [Conflict]", True),
    ],
)
def test_under_another_name_only_a_sync_tools_mark_makes_a_conflict(store, file, is_conflict):
    store.folder.mkdir(parents=True)
    for key, name in ("war", "War"), (file, "Battles"):
        store.path(key).write_text(profile_json.dumps(Profile(name, key="war")), "utf-8")
    listing = store.listing()
    assert (len(listing.profiles), len(listing.conflicts)) == ((1, 1) if is_conflict else (2, 0))


def test_settings_survive_damage_and_other_writers(home):
    said = []
    settings = Settings(home.data, said.append)
    Settings(home.data, said.append).add("taught", {"a": "llama3"})
    settings.add("taught", {"b": "qwen2"})
    assert settings.get("taught", dict) == {"a": "llama3", "b": "qwen2"}
    for damage in ("{oops", "[]"):
        (home.data / "settings.json").write_text(damage)
        assert "settings.json" in settings.problem()
        settings.set(theme="dark")
    assert settings.get("theme", str) == "dark"
    assert (home.data / "settings.damaged.json").read_text() == "{oops"
    assert "settings.damaged 2.json" in said[1]


def test_a_setting_of_the_wrong_type_is_passed_over_and_kept(home):
    home.data.mkdir()
    text = '{"taught": {"a": 5, "b": "qwen2"}, "chats": [1, "x"], "theme": [], "port": true}'
    (home.data / "settings.json").write_text(text, "utf-16")
    settings = Settings(home.data, print)
    assert settings.get("taught", dict[str, str]) == {} and settings.get("chats", list[str]) == []
    assert (settings.get("theme", str, "system"), settings.get("port", int, 80)) == ("system", 80)
    settings.add("taught", {"a": "llama3"})
    assert settings.get("taught", dict[str, str]) == {"a": "llama3", "b": "qwen2"}


def test_a_copy_is_kept_only_of_what_ltbias_did_not_write(home, tmp_path):
    files, path = UserFiles(home.data), tmp_path / "preset.json"
    path.write_bytes(b"mine")
    first = files.write(path, b"one")
    assert files.write(path, b"two") is None
    path.write_bytes(b"two, changed")
    second = files.write(path, b"three")
    assert (first.read_bytes(), second.read_bytes()) == (b"mine", b"two, changed")
    with pytest.raises(LtbiasError, match="made from"):
        files.write(path, b"four", [None, tmp_path / "home" / ".." / "preset.json"])
    assert path.read_bytes() == b"three"


def test_a_lost_file_comes_back_as_whoever_had_it_last(store, stored, home):
    path = store.path(stored.key)
    path.write_bytes(path.read_bytes().replace(b'"protected": []', b'"protected": ["Ann"]'))
    store.listing()
    path.unlink()
    by_hand = store.bring_back(stored.key)
    assert by_hand.protected == ("Ann",)
    ProfileStore(home.data).save(by_hand, replace(by_hand, persona="Tom"))
    path.unlink()
    assert store.bring_back(stored.key) == replace(by_hand, persona="Tom")


def test_an_old_deletion_does_not_hide_later_edits(store, stored, home):
    content = store.path(stored.key).read_bytes()
    store.delete(stored.key)
    os.utime(home.data / "deleted" / f"{stored.key}.json", (1, 1))
    store.path(stored.key).write_bytes(content)
    edited = store.save(stored, replace(stored, persona="Tom"))
    store.path(stored.key).unlink()
    assert store.bring_back(stored.key) == edited
