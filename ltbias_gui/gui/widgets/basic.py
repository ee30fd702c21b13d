"""Small building blocks. They all show text as plain text, so a token like `<s>` stays itself."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShortcut,
    QStandardItemModel,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)

from ltbias_gui.gui.theme import Tone, colours
from ltbias_gui.gui.widgets.icons import Icon, Sign, icon

_W = TypeVar("_W", bound=QWidget)
_L = TypeVar("_L", bound=QBoxLayout)
Item = QWidget | QLayout | None
"""None stands for a stretch."""


def as_html(text: str) -> str:
    return f'<span style="white-space: pre-wrap">{html.escape(text, quote=False)}</span>'


def tip(text: str) -> str:
    return f"<p>{as_html(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For buttons and menus, where a lone ampersand marks a shortcut."""
    return text.replace("&", "&&")


def shortened(text: str, most: int) -> str:
    """Cut between words, unless that would lose over half."""
    space = text.rfind(" ", most // 2, most)
    return text if len(text) <= most else f"{text[: space if space > 0 else most - 1]}…"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] if text.startswith("the ") else text


def named(widget: _W, name: str, explanation: str = "") -> _W:
    widget.setAccessibleName(name)
    widget.setToolTip(tip(explanation))
    return widget


def label(text: str = "", tone: Tone = Tone.PLAIN, *, wrap: bool = False) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("tone", str(tone))
    made.setWordWrap(wrap)
    if wrap:  # a long path or a run of CJK text must not widen the window
        made.setMinimumWidth(60)
    return made


class ElidedLabel(QLabel):
    """One line, cut to the room that it gets. The tooltip has all of it."""

    def __init__(self, tone: Tone = Tone.PLAIN) -> None:
        super().__init__()
        self.full_text = ""
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        set_tone(self, tone)

    def show_text(self, text: str) -> None:
        self.full_text = text
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width()))
        self.setToolTip("" if self.text() == text else tip(text))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_text(self.full_text)
        super().resizeEvent(event)


def set_tone(widget: QWidget, tone: Tone) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", str(tone))
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)


def button(
    text: str, clicked: Callable[[], object], explanation: str = "", *, primary: bool = False
) -> QPushButton:
    made = QPushButton(literal(text))
    made.setProperty("primary", primary)
    made.setAutoDefault(False)
    made.setDefault(primary)
    made.setToolTip(tip(explanation))
    made.clicked.connect(lambda: clicked())
    return made


def pill(text: str, clicked: Callable[[], object], explanation: str = "") -> QPushButton:
    """A small round button, for one of several words or filters."""
    made = button(text, clicked, explanation)
    made.setProperty("look", "pill")
    return made


class QuietButton(QPushButton):
    """A button without a frame, for what is seldom needed."""

    def __init__(self, text: str, clicked: Callable[[], object], sign: Icon | None = None) -> None:
        super().__init__(literal(text))
        self.setProperty("look", "quiet")
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the cursor where it was
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: clicked())
        self.set_sign(sign)

    def set_sign(self, sign: Icon | None, tone: Tone = Tone.INFO) -> None:
        self._sign, self._tone = sign, tone
        self.setIcon(icon(sign, tone) if sign else QIcon())
        self.setIconSize(QSize(1, 1) * self.fontMetrics().height())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.set_sign(self._sign, self._tone)
        super().changeEvent(event)


class Line(QLineEdit):
    def __init__(self, name: str, placeholder: str = "", explanation: str = "") -> None:
        super().__init__()
        named(self, name, explanation)
        self.setPlaceholderText(placeholder)

    def offer_clearing(self) -> None:
        # Not at once: Qt loads its own icons for the button, which would slow the start.
        self.textChanged.connect(lambda: self.setClearButtonEnabled(True))
        on_key(self, "Escape", self.clear)

    def event(self, event: QEvent) -> bool:
        """Leave Ctrl+E and Ctrl+D to the window, and Undo too unless something is being typed."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            typing = self.text() and self.isModified()
            keys = (Qt.Key.Key_E, Qt.Key.Key_D, *(() if typing else (Qt.Key.Key_Z, Qt.Key.Key_Y)))
            if event.key() in keys and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                return False
        return super().event(event)


def text_box(name: str, placeholder: str = "", *, read_only: bool = False) -> QPlainTextEdit:
    made = named(QPlainTextEdit(), name)
    made.setPlaceholderText(placeholder)
    made.setReadOnly(read_only)
    made.setTabChangesFocus(True)
    return made


class Combo(QComboBox):
    """Choices by key. An item without a key is a heading."""

    def __init__(
        self, name: str, items: Iterable[tuple[str | None, str]] = (), explanation: str = ""
    ) -> None:
        super().__init__()
        named(self, name, explanation)
        self.setMaxVisibleItems(22)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the style sheet
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(10)
        self.fill(items)

    def fill(self, items: Iterable[tuple[str | None, str]]) -> None:
        self.clear()
        for key, text in items:
            self.addItem(text, key)
            if key is None and isinstance(model := self.model(), QStandardItemModel):
                model.item(self.count() - 1).setEnabled(False)

    @property
    def key(self) -> str:
        return str(self.currentData() or "")

    def select(self, key: str) -> None:
        self.setCurrentIndex(self.findData(key))

    def minimumSizeHint(self) -> QSize:
        """It may shrink where the room is short, since its list shows the whole text."""
        return super().minimumSizeHint().boundedTo(QSize(self.fontMetrics().height() * 6, 999))

    def showPopup(self) -> None:
        self.view().setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 32)
        super().showPopup()


def _filled(layout: _L, items: Iterable[Item], grow: Item, margin: int) -> _L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(8)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))
    return layout


def row(*items: Item, grow: Item = None, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, grow, margin)


def column(*items: Item, grow: Item = None, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, grow, margin)


def refill(layout: QLayout, widgets: Iterable[QWidget]) -> None:
    """The old widgets are deleted later, since one of them may be what brought us here."""
    while layout.count() and (item := layout.takeAt(0)):
        if old := item.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)
        widget.show()
    layout.invalidate()


def page(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def scrolling(name: str, content: QWidget) -> QScrollArea:
    area = named(QScrollArea(widgetResizable=True), name)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area


def on_key(widget: QWidget, keys: str, pressed: Callable[[], object]) -> None:
    """Shortcuts, separated by spaces, that work while the widget itself has the focus."""
    shortcut = QShortcut(widget)
    shortcut.setKeys([QKeySequence(key) for key in keys.split()])
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(lambda: pressed())


def next_turn(owner: QWidget, step: Callable[[], object]) -> None:
    """After the keys that are waiting. `QTimer.singleShot(0)` would go ahead of them."""
    timer = QTimer(owner, singleShot=True, interval=0)
    timer.timeout.connect(timer.deleteLater)
    timer.timeout.connect(step)
    timer.start()


class Box(QFrame):
    """A framed surface that sets its content apart from the window."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self.setLayout(layout)


class Disclosure(QWidget):
    """A title that folds its content away. It starts closed."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.content = content
        self.button = QuietButton(title, lambda: self.set_open(not self.is_open))
        layout = column(self.button, content)
        layout.setSpacing(4)
        self.setLayout(layout)
        self.set_open(False)

    @property
    def is_open(self) -> bool:
        return not self.content.isHidden()

    def set_open(self, on: bool) -> None:
        self.content.setVisible(on)
        self.button.set_sign(Icon.OPEN if on else Icon.CLOSED)

    def set_title(self, title: str) -> None:
        self.button.setText(literal(title))


class Banner(QFrame):
    """A message with a sign, and buttons that deal with it. Hidden while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self.tone = Tone.INFO
        self.buttons: list[QPushButton] = []
        self._sign = Sign()
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._actions = row()
        self._actions.setAlignment(Qt.AlignmentFlag.AlignRight)
        message = row(self._sign, self._text, grow=self._text)
        self._row = row(message, self._actions, grow=message)
        self._row.setContentsMargins(10, 6, 6, 6)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def text(self) -> str:
        return self._text.text()

    def say(self, tone: Tone, text: str, *actions: tuple[str, Callable[[], object]]) -> None:
        self.tone = tone
        self.update()
        self._sign.show_tone(tone)
        self._text.setText(sentence(text))
        self.buttons = [button(*action) for action in actions]
        for each in self.buttons:  # or the cursor would be lost when they go
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        refill(self._actions, self.buttons)
        self._arrange()
        self.setVisible(bool(text))

    def fail(self, text: str) -> None:
        self.say(Tone.ERROR, text)

    def clear(self) -> None:
        if self.text():
            self.say(Tone.INFO, "")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().soft(self.tone)))
            painter.drawRoundedRect(self.rect(), 6, 6)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        super().resizeEvent(event)

    def _arrange(self) -> None:
        """The buttons go below a text that they would squeeze."""
        room = self.width() - sum(each.sizeHint().width() for each in self.buttons)
        letters = max(32, min(len(self.text()) // 3, 80))
        squeezed = self.buttons and room < self.fontMetrics().averageCharWidth() * letters
        direction = QBoxLayout.Direction
        self._row.setDirection(direction.TopToBottom if squeezed else direction.LeftToRight)
