"""How a request to a server went wrong."""

from __future__ import annotations

from ltbias_gui.errors import LtbiasError


class ServerError(LtbiasError):
    """What happened, and what to do about it. Neither holds the key."""

    def __init__(self, verdict: str, advice: str, status: int = 0, said: str = "") -> None:
        super().__init__(verdict, advice)
        self.verdict = verdict
        self.advice = advice
        self.status = status
        """The HTTP status; 0 if no complete answer came."""
        self.said = said
        """The server's own explanation."""

    def __str__(self) -> str:
        return f"{self.verdict} {self.advice}"

    @property
    def no_such_route(self) -> bool:
        return self.status in (404, 405, 501)

    @property
    def bad_request(self) -> bool:
        return self.status in (400, 413, 422)


def one_line(text: str) -> str:
    """Control characters from a server must not reach the user's terminal."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
