"""The window. Nothing else in the package imports Qt."""

from ltbias_gui.gui import lazy

lazy.defer()
