"""Draw `icon.svg` as the window's icon and as Windows' and macOS's icon files."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

ROOT = Path(__file__).resolve().parents[1]
TARGETS = {"ltbias_gui/data/icon.png": 256, "packaging/icon.ico": 256, "packaging/icon.icns": 512}

for name, size in TARGETS.items():
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icon.svg")).render(painter)
    if not image.save(str(ROOT / name)):
        raise SystemExit(f"Can't write {name}.")
