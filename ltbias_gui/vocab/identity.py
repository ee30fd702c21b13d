"""What ltbias knows about a model, and how sure it is."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Confidence(StrEnum):
    EXACT = "exact"
    LIKELY = "likely"
    UNKNOWN = "unknown"


class Architecture(StrEnum):
    """As far as it decides whether a server can take back what the model wrote."""

    ORDINARY = "ordinary"
    RECURRENT = "recurrent"
    """Wholly or, like Qwen 3.5 and other hybrids, in part."""
    DEEPSEEK_4 = "deepseek-4"


@dataclass(frozen=True)
class Identity:
    family: str | None = None
    vocabulary: str | None = None
    """The key to load. A family that is not bundled may still have to be downloaded."""
    confidence: Confidence = Confidence.UNKNOWN
    reason: str = ""
    name: str = ""
    """The model's name, if the source gives one."""
    verified: bool = False
    """The tokens themselves were seen to be those of `family`."""
    warning: str = ""
    """Why ids or biases won't work on this model, and what does."""
    takes_bias: bool = True
    assumed: bool = False
    """The model is of a newer generation than any whose tokenizer ltbias knows."""
    repo: str = ""
    """A Hugging Face repository that has its tokenizer, if that isn't bundled."""
    tokenizer_only: bool = False
    """It is from a bare tokenizer file, so `name` is only that of the file or its folder."""
    architecture: Architecture = Architecture.ORDINARY
