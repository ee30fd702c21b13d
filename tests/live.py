"""A real llama-server and a real Ollama. Import a fixture into a test module or a conftest."""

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
OLLAMA = "LTBIAS_TEST_OLLAMA"
OLLAMA_MODEL = "smollm2"
START_SECONDS = 120


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_ready(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(url, timeout=5).close()
    except OSError:  # refused while it starts, 503 while it loads the model
        return False
    return True


@contextmanager
def _running(command, ready_url, log, environment=None):
    with log.open("wb") as output:
        arguments = list(map(str, command))
        process = subprocess.Popen(arguments, stdout=output, stderr=output, env=environment)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready(ready_url):
            if process.poll() is not None or time.monotonic() > deadline:
                said = log.read_text(encoding="utf-8", errors="replace")[-2000:]
                raise RuntimeError(f"{command[0]} did not start:\n{said}")
            time.sleep(0.1)
        yield
    finally:
        process.terminate()  # lets Ollama end the process that runs its model
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def running_llama_server(program, model, log, *options):
    """Yield the URL of a server on a free loopback port, and end the server afterwards."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    loaded = ("--model", model) if model else ()  # without one, it is a router
    command = [program, *loaded, "--host", "127.0.0.1", "--port", port, *options]
    with _running(command, f"{url}/health", log):
        yield url


@contextmanager
def running_ollama(program, model, folder, parallel=1, threads=1):
    """The same for Ollama, which keeps all its files in `folder`."""
    url = f"http://127.0.0.1:{free_port()}"
    environment = os.environ | {
        "HOME": str(folder),
        "USERPROFILE": str(folder),
        "OLLAMA_HOST": url,
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NUM_PARALLEL": str(parallel),
        "OLLAMA_CONTEXT_LENGTH": "2048",
    }
    recipe = folder / "Modelfile"
    recipe.write_text(f'FROM "{Path(model).absolute()}"\nPARAMETER num_thread {threads}\n', "utf-8")
    with _running([program, "serve"], url, folder / "ollama.log", environment):
        create = [program, "create", OLLAMA_MODEL, "--file", recipe]
        subprocess.run(create, env=environment, check=True, capture_output=True)
        yield url


def _needed(variable, what):
    if not Path(os.environ.get(variable, "")).is_file():
        pytest.skip(f"needs {what}: set {variable} to its path")
    return os.environ[variable]


@pytest.fixture(scope="session")
def llama_server(tmp_path_factory):
    """The URL of llama-server with SmolLM2-135M-Instruct."""
    program, model = _needed(PROGRAM, "the llama-server program"), _needed(MODEL, "a SmolLM2 GGUF")
    log = tmp_path_factory.mktemp("llama") / "server.log"
    # One thread: several spin-wait for each other, which crawls on a busy machine.
    options = "--ctx-size", 2048, "--threads", 1, "--parallel", 1
    with running_llama_server(program, model, log, *options) as url:
        yield url


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    """The URL of Ollama with the same model, as `OLLAMA_MODEL`."""
    program, model = _needed(OLLAMA, "the ollama program"), _needed(MODEL, "a SmolLM2 GGUF")
    with running_ollama(program, model, tmp_path_factory.mktemp("ollama")) as url:
        yield url
