from ltbias_gui.library.first_use import note_use as note_use  # noqa: PLC0414
