"""Talking to the user's own server. `docs/server-test.md` explains the checks."""


def connect(*arguments):  # type: ignore[no-untyped-def]
    from ltbias_gui.servers import server  # noqa: PLC0415

    return server.connect(*arguments)
