"""How an entry fares, and by which route. The window shows these before the planner has loaded."""

from enum import StrEnum


class Status(StrEnum):
    """Best first."""

    WORKS = "works"
    PARTLY = "partly"
    NO_EFFECT = "no-effect"
    OFF = "off"

    @property
    def label(self) -> str:
        return self.replace("-", " ")


class Route(StrEnum):
    WHOLE = "whole token"
    FIRST = "first piece"
    KEY = "key word"
    STRING = "string ban"
    REGEX = "regular expression"
    RELAY = "relay"
    PROMPT = "prompt text"
    REPAIR = "repair"
    SKIPPED = "skipped"
