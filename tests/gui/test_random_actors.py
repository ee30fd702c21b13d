"""A user types in the window while a second actor moves, copies, edits and deletes the files."""

import random
from contextlib import suppress

import pytest
from PySide6.QtWidgets import QApplication

from ltbias_gui.errors import LtbiasError
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import editing, profiles
from ltbias_gui.profile import Entry, Profile

NAMES = ("alpha", "beta", "gamma")
TYPO = b"}oops"


class World:
    """Every text starts with the name of the profile that it was meant for."""

    def __init__(self, user, home, folder, seed):
        self.user, self.library, self.folder = user, Library(home), folder
        self.dice, self.step = random.Random(seed), 0
        self.keys = {
            name: profiles.create(self.library, Profile(name, entries=(Entry(name),))).key
            for name in NAMES
        }
        self.entered = {name: set() for name in NAMES}
        self.by_hand = {name: set() for name in NAMES}
        self.opened = NAMES[0]
        self.window = user.open()

    def word(self, name, into):
        self.step += 1
        into[name].add(text := f"{name}{self.step}")
        return text

    def path(self, name):
        return self.library.profiles.path(self.keys[name])

    def type_a_word(self):
        self.user.activate(self.window)
        self.user.keys("Ctrl+L Return")
        self.user.type(self.word(self.opened, self.entered))
        self.meddle()
        in_a_copy = self.user.session.current.key != self.keys[self.opened]
        if self.dice.random() < 0.7 or in_a_copy:
            self.user.keys("Return")

    def protect_a_word(self):
        self.window.commands["settings"].trigger()
        dialog = self.user.top
        self.meddle()
        if self.dice.random() < 0.7:
            dialog.protected.appendPlainText(self.word(self.opened, self.entered))
        self.user.click("OK")

    def switch(self):
        QApplication.processEvents()
        if self.user.open_profile(name := self.dice.choice(NAMES)):
            self.opened = name

    def meddle(self):
        name = self.dice.choice([self.opened, *NAMES])
        deeds = [self.move, self.move, self.slip, self.copy, self.edit_by_hand]
        deeds += [self.edit_by_command, self.delete, self.remove]
        with suppress(FileNotFoundError, LtbiasError):
            self.dice.choice(deeds)(name)
        if self.dice.random() < 0.7:  # as the watcher does, unless the user is quicker
            self.user.session.reload()

    def move(self, name):
        if (away := self.folder / name).exists():
            away.rename(self.path(name))
        else:
            self.path(name).rename(away)

    def slip(self, name):
        content = self.path(name).read_bytes()
        mended = content.removesuffix(TYPO)
        self.path(name).write_bytes(content + TYPO if mended == content else mended)

    def with_a_word(self, name):
        content = self.path(name).read_bytes().removesuffix(TYPO)
        row = f'"entries": [{{"text": "{self.word(name, self.by_hand)}", "bias": -5}},'
        return content.replace(b'"entries": [', row.encode())

    def copy(self, name):
        content = self.with_a_word(name)
        self.library.profiles.path(f"{self.keys[name]} (conflict {self.step})").write_bytes(content)

    def edit_by_hand(self, name):
        self.path(name).write_bytes(self.with_a_word(name))

    def edit_by_command(self, name):
        if before := self.library.profiles.get(self.keys[name]):
            after = editing.adding(before, [Entry(self.word(name, self.entered))])
            profiles.save(self.library, before, after)

    def delete(self, name):
        if profile := self.library.profiles.get(self.keys[name]):
            profiles.delete(self.library, profile)

    def remove(self, name):
        self.path(name).unlink()
        self.by_hand[name].clear()  # they may never have been in any other file

    def put_things_right(self):
        """With the window's own buttons, once the sync tool has brought back what it took."""
        user, alerts = self.user, self.window.alerts
        for name in NAMES:
            if (self.folder / name).exists():
                self.move(name)
        user.session.reload()
        user.wait()
        while alerts.unreadable.text():
            user.click("Restore from backup")
        while alerts.missing.text():
            user.click("Bring it back")
        while self.library.profiles.gone():
            user.tab(user.command("history").tabs, "Deleted profiles")
            user.click("Restore")
        while alerts.conflict.text():
            user.click("Compare and merge")
            user.click("Merge")


@pytest.mark.parametrize("seed", [0, 1, 2, 16])
def test_no_text_is_lost_or_turns_up_in_another_profile(user, home, tmp_path, seed):
    world = World(user, home, tmp_path, seed)
    for _ in range(30):
        world.dice.choice([world.type_a_word, world.protect_a_word, world.switch, world.meddle])()
        assert user.session.current.key.startswith(world.keys[world.opened])
    world.put_things_right()
    user.close()

    listing = Library(home).profiles.listing()
    assert [profile.name for profile in listing.profiles] == list(NAMES)
    set_aside = b"".join(path.read_bytes() for path in home.data.glob("damaged/*")).decode()
    for profile in listing.profiles:
        texts = [*(entry.text for entry in profile.entries), *profile.protected]
        assert all(text.startswith(profile.name) for text in texts)
        assert len(texts) == len(set(texts))
        assert world.entered[profile.name] <= set(texts)
        assert all(f'"{text}"' in set_aside for text in world.by_hand[profile.name] - set(texts))
