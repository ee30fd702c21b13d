"""Keeping the link current while ltbias runs without a window."""

from __future__ import annotations

import time

from ltbias_gui.library.delivery import link_inbox, linking
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.store.profiles import Listing

_RETRY_SECONDS = 5


class LinkUpkeep:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._written: Listing | None = None
        self._failure = ""
        self._tried = 0.0

    def look(self) -> list[str]:
        """Store waiting bans, and follow any edit. It is quick if there are none: call it often.

        Returns what to tell the user. A failure is told once, and tried again until it is mended.
        """
        library = self._workspace.library
        said = link_inbox.take_bans(library)
        listing = library.profiles.listing()
        is_due = self._failure and time.monotonic() - self._tried > _RETRY_SECONDS
        if said or is_due or listing is not self._written:
            reports = linking.refresh(self._workspace)
            failure = " ".join(report.failure for report in reports if report.failure)
            if failure != self._failure:
                said.append(failure or "SillyTavern's link is up to date again.")
            self._written, self._failure, self._tried = listing, failure, time.monotonic()
        return said
