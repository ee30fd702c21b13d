"""Talking to the user's own server. `docs/server-test.md` explains the checks."""
