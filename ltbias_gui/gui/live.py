"""All that connects the window with a chat in progress: the link, the relay, and their reports."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from ltbias_gui.gui.dialogs import link, relay_setup
from ltbias_gui.gui.link_keeper import LinkKeeper
from ltbias_gui.gui.panels import replies
from ltbias_gui.gui.panels.headline import Offer
from ltbias_gui.gui.relay_process import RelayProcess
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.tray import Tray
from ltbias_gui.library.delivery import link_inbox, linking
from ltbias_gui.library.delivery.activity import Activity
from ltbias_gui.library.delivery.remedies import Remedy
from ltbias_gui.library.library import destination_of
from ltbias_gui.library.status import happened
from ltbias_gui.library.status.expected_path import relay_destination
from ltbias_gui.library.status.happened import NextStep
from ltbias_gui.library.status.views import Headline
from ltbias_gui.link.handover import LinkedReply
from ltbias_gui.plan.problem import Action, Fix

_LOOK_MS = 300
"""SillyTavern's folder may be a share or a container's, which tells nobody of its changes."""


class Live(QObject):
    changed = Signal()
    wants_panel = Signal()

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._planned_as = ""
        self.activity = Activity(session.library)
        self.keeper = LinkKeeper(session, self)
        self.relay = RelayProcess(session.library, self.activity, self)
        self.tray = Tray(window, session, self.relay, self.close)
        self.link = link.LinkBadge(session, self.keeper)
        self.caught = replies.RepliesPanel(session, self.activity, self.set_up)
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self._look)
        self._timer.start()
        for signal in (self.keeper.changed, self.relay.changed, session.edited):
            signal.connect(self._update)
        self.relay.began_listening.connect(self.keeper.refresh)  # the link's file names its port
        session.listed.connect(self.relay.plan_ahead)
        self.relay.follow()

    @property
    def last(self) -> LinkedReply | None:
        """What the linked SillyTavern last reported."""
        return next(reversed(link_inbox.replies(self._session.library)), None)

    def headline(self, outlook: Headline, *, is_forecast: bool) -> tuple[Tone, str, list[Offer]]:
        session = self._session
        text, severity, steps = happened.account(
            session.library, self.activity, session.current.key, outlook, is_forecast=is_forecast
        )
        offers: list[Offer] = [(happened.label(step), partial(self._take, step)) for step in steps]
        return Tone(severity) if severity else Tone.OK, text, offers

    def offer_relay(self) -> None:
        """SillyTavern gets the relay by being linked, and any other frontend by its address."""
        session = self._session
        if destination_of(session.current).in_sillytavern and not self.link.carries_profile:
            link.show(self._window, session)
        else:
            self.set_up(for_frontend=not destination_of(session.current).in_sillytavern)

    def offer_repair(self) -> None:
        self._offer_repair(self._session.current.key)

    def set_up(self, *, for_frontend: bool = False) -> None:
        dialog = relay_setup.RelaySetup(self._window, self._session, self.activity, for_frontend)
        dialog.accepted.connect(self._settings_changed)
        dialog.accepted.connect(self.wants_panel)

    def close(self) -> None:
        self._timer.stop()
        self.relay.stop()
        self.keeper.close()

    def _take(self, step: NextStep | Fix | Remedy) -> None:
        last = self.activity.last
        match step:
            case Fix(action=Action.REPAIR):
                self.offer_repair()
            case Fix():
                self._session.fix(step)
            case Remedy():
                replies.apply(self._session, step)
            case NextStep.WRITE_LINK:
                link.show(self._window, self._session)
            case NextStep.START_RELAY:
                self.relay.restart()
            case NextStep.CONSENT if serving := self.activity.serving(last):
                dialog = relay_setup.RewindConsent(self._window, self._session, serving)
                dialog.accepted.connect(self._settings_changed)
            case NextStep.REPAIR if last:
                self._offer_repair(last.profile)
            case NextStep.SEE:
                self.wants_panel.emit()

    def _offer_repair(self, profile_key: str) -> None:
        if linking.links(self._session.library):
            relay_setup.offer_repair(self._window, self._session, profile_key)
        else:
            link.show(self._window, self._session)

    def _settings_changed(self) -> None:
        self.relay.follow()
        self.relay.plan_ahead()
        self.keeper.refresh()

    def _look(self) -> None:
        self.keeper.look()
        self.relay.follow()
        repairs = self.activity.repairs
        if self.activity.look():
            self._update()
        if repairs != self.activity.repairs:
            self._session.replan()

    def _update(self) -> None:
        session, destination = self._session, ""
        self.activity.link_failure = self.keeper.failure
        if session.profile and self.relay.process:
            destination = relay_destination(session.library, self.activity, session.profile)
        if destination != self._planned_as:
            self._planned_as = destination
            session.plan_as(destination)
        self.caught.refresh()
        self.changed.emit()
