"""What a diagnosis found."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Question(StrEnum):
    REACHABLE = "reachable"
    TOKENIZER = "tokenizer"
    BIAS = "bias"
    LONG_LIST = "long-list"
    STRING_BANS = "string-bans"

    def answer(self, passed: bool | None, verdict: str, advice: str = "") -> Check:
        return Check(self, _TITLES[self], passed, verdict, advice)


_TITLES = {
    Question.REACHABLE: "The server answers",
    Question.TOKENIZER: "Its tokenizer agrees with your ids",
    Question.BIAS: "Bias is applied",
    Question.LONG_LIST: "The end of a long list counts",
    Question.STRING_BANS: "String bans are applied",
}


@dataclass(frozen=True, slots=True)
class Check:
    id: Question
    title: str
    passed: bool | None
    """None for "couldn't tell", and for a check that this profile doesn't need."""
    verdict: str
    advice: str = ""


@dataclass(frozen=True, slots=True)
class Diagnosis:
    server: str
    """Such as "KoboldCpp"; empty if nothing answered."""
    model: str
    checks: tuple[Check, ...]
    """Always one for each `Question`, in that order."""

    def passed(self, question: Question) -> bool | None:
        return next(check.passed for check in self.checks if check.id is question)

    @property
    def failed(self) -> bool:
        return any(check.passed is False for check in self.checks)
