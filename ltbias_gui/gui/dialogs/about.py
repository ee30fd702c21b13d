"""Help that works offline: a primer, and the credits."""

from __future__ import annotations

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QTextBrowser, QWidget

from ltbias_gui import __version__
from ltbias_gui.gui.dialogs.base import Dialog
from ltbias_gui.gui.session import Session
from ltbias_gui.gui.theme import Tone
from ltbias_gui.gui.widgets.basic import button, label, named
from ltbias_gui.vocab import credits

_PRIMER = """
<h3>Models write tokens, not words</h3>
<p>A <b>token</b> is a numbered piece of text: a common word, or part of a rarer one. The space
before a word belongs to its token, and ltbias shows it as ␣. So ␣smirk, Smirk and ␣smirked are
all different, and every family of models numbers them differently.</p>
<h3>A bias moves one token's odds</h3>
<p>−1 makes it about 3 times rarer, −5 about 150 times, and −100 bans it. Above 0 makes it
commoner, and soon makes the model repeat itself.</p>
<h3>Collateral</h3>
<p>If “tapestry” starts with the token ␣tape, a bias on it also takes the word “tape”. ltbias
weighs what each token gains against what it costs, and skips those that cost too much. The
<b>aim</b> sets how much it accepts, a tick overrules it, and <b>protected words</b> are never
hit.</p>
<h3>Phrases and patterns</h3>
<p>A bias can't see a phrase. Some servers, such as KoboldCpp, can <b>ban strings</b>: they watch
the text and rewrite when one appears. The <b>relay</b> does the same in front of other servers,
and for patterns too, with no collateral. Without either, a phrase works only if it has a word that
is hardly used for anything else. Each entry's <b>status</b> says how it fares.</p>
<h3>What a bias can't do</h3>
<p>It stops words, not ideas, so a synonym may take over. And many servers ignore it without
saying so. <b>Test on my server</b> shows you both.</p>
"""


def primer(window: QWidget, session: Session) -> None:
    dialog = Dialog(window, session, "How bias works")
    text = named(QTextBrowser(), "How bias works")
    text.document().setDocumentMargin(12)
    text.setHtml(_PRIMER)
    dialog.present(text, grow=text, buttons=(None, dialog.closer()), size=(660, 560))


def about(window: QWidget, session: Session) -> None:
    dialog = Dialog(window, session, "About ltbias")
    terms = (
        "Free software under the MIT licence. It uses Qt through PySide6 (LGPL 3), and word "
        "frequencies from Robyn Speer's wordfreq (CC BY-SA 4.0)."
    )
    folder = f"Your profiles are in {session.library.profiles.folder}"
    texts = (label(text, wrap=True) for text in (terms, credits(), folder))
    address = QUrl.fromLocalFile(session.library.home.data)
    reveal = button("Open the data folder", lambda: QDesktopServices.openUrl(address))
    dialog.present(
        label(f"ltbias {__version__}", Tone.TITLE), *texts, buttons=(reveal, None, dialog.closer())
    )
