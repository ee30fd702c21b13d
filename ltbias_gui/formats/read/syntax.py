"""Text to JSON."""

from ltbias_gui.formats.read.text import MAX_BYTES, parse_json

__all__ = ["MAX_BYTES", "parse_json"]
