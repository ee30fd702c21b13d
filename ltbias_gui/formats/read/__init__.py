"""Import: any list that people have, told by its content. Start at `reader`."""

from ltbias_gui.formats.read.reader import read_file, read_text
from ltbias_gui.formats.read.reading import Reading

__all__ = ["Reading", "read_file", "read_text"]
