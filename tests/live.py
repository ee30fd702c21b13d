"""A real llama-server for tests. Import the fixture into a test module or a conftest."""

import os
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

PROGRAM = "LTBIAS_TEST_LLAMA_SERVER"
MODEL = "LTBIAS_TEST_GGUF"
START_SECONDS = 120


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_ready(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(f"{url}/health", timeout=5).close()
    except OSError:  # refused while it starts, 503 while it loads the model
        return False
    return True


@contextmanager
def running_llama_server(program, model, log, *options):
    """Yield the URL of a server on a free loopback port, and end the server afterwards."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [program, "--model", model, "--host", "127.0.0.1", "--port", port, *options]
    with log.open("wb") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready(url):
            if process.poll() is not None or time.monotonic() > deadline:
                said = log.read_text(encoding="utf-8", errors="replace")[-2000:]
                raise RuntimeError(f"llama-server did not start:\n{said}")
            time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def llama_server(tmp_path_factory):
    """The URL of llama-server with SmolLM2-135M-Instruct."""
    for variable, what in (PROGRAM, "the llama-server program"), (MODEL, "a SmolLM2 GGUF"):
        if not Path(os.environ.get(variable, "")).is_file():
            pytest.skip(f"needs {what}: set {variable} to its path")
    log = tmp_path_factory.mktemp("llama") / "server.log"
    # One thread: several spin-wait for each other, which crawls on a busy machine.
    options = "--ctx-size", 2048, "--threads", 1, "--parallel", 1
    with running_llama_server(os.environ[PROGRAM], os.environ[MODEL], log, *options) as url:
        yield url
