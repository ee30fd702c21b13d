"""What ltbias knows about a model, and how sure it is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Identity:
    family: str | None = None
    vocabulary: str | None = None
    """The key to load. A family that is not bundled may still have to be downloaded."""
    confidence: Literal["exact", "likely", "unknown"] = "unknown"
    reason: str = ""
    name: str = ""
    """The model's name, if the source gives one."""
    verified: bool = False
    """The tokens themselves were seen to be those of `family`."""
    warning: str = ""
    """Why ids or biases won't work on this model, and what does."""
    takes_bias: bool = True
