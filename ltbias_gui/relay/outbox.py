"""The frames on their way to the frontend. Until a rewind, they go out byte for byte."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from ltbias_gui.relay.upstream import Request
from ltbias_gui.relay.wires.documents import parsed
from ltbias_gui.relay.wires.parts import Frame, Json
from ltbias_gui.relay.wires.wire import compact


class Outlet(Protocol):
    """The connection to the frontend."""

    async def begin(self, status: int, headers: Mapping[str, str]) -> None: ...

    async def send(self, content: bytes) -> None: ...


class _Waiting(NamedTuple):
    frame: Frame
    start: int
    """Where it stands in the reply's text."""
    text: str = ""
    echo: str = ""
    """Text of the request that the frame repeats before its own."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Outbox:
    def __init__(self, asked: Request, outlet: Outlet) -> None:
        self.delivered = ""
        """The text that the frontend has."""
        self.length = 0
        """Of all text, waiting or not."""
        self._wire, self._streams, self._outlet = asked.wire, asked.streams, outlet
        self._headers: dict[str, str] | None = None
        self._whole: bytes | None = None
        self._waiting = deque[_Waiting]()
        self._sent: list[Json] = []
        self._owed: list[Frame] = []
        """The first parts of a frame that will go out with its last, if nothing changes."""
        self._mould: Json | None = None
        self._changed = self._was_cut = False

    async def open(self, headers: Mapping[str, str], whole: bytes | None) -> None:
        """With the first answer's headers, and with that answer if it is not a stream."""
        if self._headers is not None:
            return
        self._headers, self._whole = {name.lower(): v for name, v in headers.items()}, whole
        if self._streams == (whole is not None):
            self._changed = self._streams
            kind = self._wire.content_type if self._streams else "application/json"
            self._headers["content-type"] = kind
        if self._streams:
            await self._outlet.begin(200, self._headers)

    def add(self, frame: Frame) -> None:
        self._waiting.append(_Waiting(frame, self.length))

    def add_text(self, text: str, frame: Frame | None = None, echo: str = "") -> None:
        """Without a frame, it gets one like those of the first request."""
        if frame is None:
            frame = Frame(self._wire.with_text(self._wire.with_text(self._mould or {}, ""), text))
        elif not self._was_cut:
            self._mould = frame.data
        self._waiting.append(_Waiting(frame, self.length, text, echo))
        self.length += len(text)

    def cut(self, length: int) -> None:
        """Take back what follows that much text. The reply is no longer the server's own."""
        self._changed, self._was_cut, self.length = True, True, length
        while self._waiting and (last := self._waiting[-1]).end > length:
            self._waiting.pop()
            kept = last.text[: max(0, length - last.start)]
            if last.frame.data and (kept or last.echo):
                data = self._wire.with_text(last.frame.data, last.echo + kept)
                self._waiting.append(_Waiting(Frame(data, b"", last.frame.name), last.start, kept))
                break

    async def keep_alive(self, frame: Frame, *, has_own_form: bool) -> None:
        """It goes ahead of any text that is waiting. A comment fits every stream of events."""
        fits = has_own_form or (
            frame.raw.strip()[:1] in (b"", b":") and "event" in self._wire.content_type
        )
        if self._streams and frame.raw and fits:
            await self._outlet.send(frame.raw)

    async def release(self, length: int) -> None:
        """One write for each: SillyTavern stalls on two of Ollama's lines that come as one."""
        while self._streams and self._waiting and self._waiting[0].end <= length:
            waiting = self._waiting.popleft()
            self.delivered += waiting.text
            for content in self._encoded(waiting.frame):
                await self._outlet.send(content)

    async def flush(self) -> None:
        """Before an error: all that has come, though the reply is not complete."""
        await self.release(self.length)
        self._changed = self._changed or bool(self._owed)
        for content in self._encoded(Frame(None)):
            await self._outlet.send(content)

    async def close(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            self.add(frame)
        if self._streams:
            await self.release(self.length)
            return
        content = self._whole
        if content is None or self._changed:
            for waiting in self._waiting:
                self._note(waiting.frame)
            content = compact((parsed(content or b"") or {}) | self._wire.whole(self._sent))
        await self._outlet.begin(200, self._headers or {})
        await self._outlet.send(content)

    def _encoded(self, frame: Frame) -> list[bytes]:
        self._owed.append(frame)
        if not self._changed and not frame.raw:
            return []
        owed, self._owed = self._owed, []
        noted = [(each, self._note(each)) for each in owed]
        if not self._changed:
            return [frame.raw]
        return [self._wire.encode(data, each.name) if data else each.raw for each, data in noted]

    def _note(self, frame: Frame) -> Json | None:
        """The frame's JSON as the frontend gets it."""
        if (data := frame.data) is not None:
            if self._was_cut and self._mould:
                data = self._wire.spliced(data, self._mould, self._sent)
            self._sent.append(data)
        return data
