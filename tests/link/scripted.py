"""A server that says what it is told to, as OpenAI's chat and text API would, or Claude's."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE_SECONDS = 90


class Line:
    """One answer. If it is `held`, it waits for `release`: in a stream, just before its end."""

    def __init__(self, text, *, held=False, status=200, thinking=""):
        self.text, self.status, self.thinking = text, status, thinking
        self.asked, self._released = threading.Event(), threading.Event()
        if not held:
            self.release()

    def release(self):
        self._released.set()

    def wait(self, seconds=PATIENCE_SECONDS):
        return self._released.wait(seconds)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"data": [{"id": self.server.model}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        if not self.path.endswith(("/completions", "/messages")):
            self._send(404, {})
            return
        self.server.requests.append(body)
        line = self.server.lines.pop(0) if self.server.lines else Line("", status=500)
        line.asked.set()
        with suppress(ConnectionError):  # Stop closes the connection
            if line.status != 200:
                line.wait()
                self._send(line.status, {"error": {"message": "Overloaded"}})
            elif body.get("stream"):
                self._stream(line)
            else:
                line.wait()
                self._send(200, self._whole(line))

    def _whole(self, line):
        if self.path.endswith("/messages"):
            thinking = [{"type": "thinking", "thinking": line.thinking}] if line.thinking else []
            return {"type": "message", "content": [*thinking, {"type": "text", "text": line.text}]}
        if self.path.endswith("/chat/completions"):
            return {"choices": [{"message": {"role": "assistant", "content": line.text}}]}
        return {"choices": [{"text": line.text}]}

    def _stream(self, line):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        parts = line.text[:9], line.text[9:], ""
        if self.path.endswith("/messages"):
            deltas = [{"type": "thinking_delta", "thinking": line.thinking}]
            deltas += ({"type": "text_delta", "text": part} for part in parts)
            frames = [{"type": "content_block_delta", "delta": delta} for delta in deltas]
            end = json.dumps({"type": "message_stop"})
        else:
            is_chat = self.path.endswith("/chat/completions")
            choices = (
                {"delta": {"content": part}} if is_chat else {"text": part} for part in parts
            )
            frames, end = [{"choices": [choice]} for choice in choices], "[DONE]"
        for frame in frames:
            self.wfile.write(f"data: {json.dumps(frame)}\n\n".encode())
        # SillyTavern shows text only when a frame comes a while after the last one.
        for _ in range(10 * PATIENCE_SECONDS):
            if line.wait(0.1):
                break
            self.wfile.write(f"data: {json.dumps(frames[-1])}\n\n".encode())
        self.wfile.write(f"data: {end}\n\n".encode())

    def _send(self, status, answer):
        content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model, self.lines, self.requests = model, [], []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def will_say(self, *lines):
        """In this order, whatever is asked. Earlier requests are forgotten."""
        self.lines = [line if isinstance(line, Line) else Line(line) for line in lines]
        self.requests = []


@contextmanager
def scripted(model):
    with ScriptedServer(model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
