"""Draw the app's icon files from `icon.svg`, and the style sheet's ticks and arrows."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from ltbias_gui.gui.theme import DARK, LIGHT, glyph

ROOT = Path(__file__).resolve().parents[1]
ICONS = {"ltbias_gui/data/icon.png": 256, "packaging/icon.ico": 256, "packaging/icon.icns": 512}
STROKES = {"tick": "M2.5 6.3 5 8.8 9.5 3.4", "down": "M2 4 6 8 10 4", "up": "M2 8 6 4 10 8"}


def draw(svg, size, path):
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(svg).render(painter)
    path.parent.mkdir(exist_ok=True)
    if not image.save(str(path)):
        raise SystemExit(f"Can't write {path}.")


for name, size in ICONS.items():
    draw((ROOT / "resources" / "icon.svg").read_bytes(), size, ROOT / name)
for colours in (LIGHT, DARK):
    for name, stroke in STROKES.items():
        colour = colours.on_accent if name == "tick" else colours.muted
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 12 12"><path d="{stroke}" '
            f'fill="none" stroke="{colour}" stroke-width="1.8" stroke-linecap="round"/></svg>'
        )
        draw(svg.encode(), 24, glyph(name, colours))
