"""The one kind of failure that users are meant to see."""

from __future__ import annotations


class LtbiasError(Exception):
    """A refusal. Its text is a plain sentence that names the file, place and cause."""


def cause(error: OSError) -> str:
    """The operating system's own words, without the error number and the path."""
    return (error.strerror or str(error)).rstrip(".").lower()
