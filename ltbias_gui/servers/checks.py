"""What a diagnosis found."""

from __future__ import annotations

from dataclasses import dataclass

TITLES = {
    "reachable": "The server answers",
    "tokenizer": "Its tokenizer agrees with your ids",
    "bias": "Bias is applied",
    "long-list": "The end of a long list counts",
    "string-bans": "String bans are applied",
}


@dataclass(frozen=True, slots=True)
class Check:
    id: str
    title: str
    passed: bool | None
    """None for "couldn't tell", and for a check that this profile doesn't need."""
    verdict: str
    advice: str = ""


def check(id: str, passed: bool | None, verdict: str, advice: str = "") -> Check:
    return Check(id, TITLES[id], passed, verdict, advice)


@dataclass(frozen=True, slots=True)
class Diagnosis:
    server: str
    """Such as "KoboldCpp"; empty if nothing answered."""
    model: str
    checks: tuple[Check, ...]
    """Always one for each of `TITLES`, in that order."""

    def _passed(self, id: str) -> bool | None:
        return next((check.passed for check in self.checks if check.id == id), None)

    @property
    def reachable(self) -> bool | None:
        return self._passed("reachable")

    @property
    def tokenizer_matches(self) -> bool | None:
        return self._passed("tokenizer")

    @property
    def bias_applied(self) -> bool | None:
        return self._passed("bias")

    @property
    def long_list_applied(self) -> bool | None:
        return self._passed("long-list")

    @property
    def string_bans_applied(self) -> bool | None:
        return self._passed("string-bans")

    @property
    def failed(self) -> bool:
        return any(check.passed is False for check in self.checks)
