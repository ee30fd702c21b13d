"""The exports change what a real llama-server writes."""

import json
import os
import subprocess
import urllib.request
from pathlib import Path

import pytest

from ltbias_gui.profile import BAN, Entry
from tests.live import MODEL, PROGRAM, running_llama_server

PROMPT = "The capital of France is"
ENTRIES = [Entry("Paris", BAN), Entry("ozone", -2.5), Entry("rain", 1)]


def complete(url, **fields):
    body = {"prompt": PROMPT, "n_predict": 3, "temperature": 0} | fields
    request = urllib.request.Request(f"{url}/completion", json.dumps(body).encode())
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def applied(reply):
    return {row["token"]: row["bias"] for row in reply["generation_settings"]["logit_bias"]}


@pytest.mark.parametrize("format", ["llamacpp", "logit-bias"])
def test_the_request_fields(llama_server, export, format):
    result, plan = export(format, ENTRIES, "smollm2")
    assert "Paris" in complete(llama_server)["content"]
    reply = complete(llama_server, **json.loads(result.text))
    assert "Paris" not in reply["content"]
    assert applied(reply) == plan.biases


def test_the_flags_steer_llama_completion(llama_server, export):
    result, _ = export("llamacpp-flags", ENTRIES, "smollm2")
    program = Path(os.environ[PROGRAM])
    command = [program.with_stem("llama-completion"), "--model", os.environ[MODEL], "-p", PROMPT]
    command += ["-n", "3", "--temp", "0", "--threads", "1", "--ctx-size", "512", "-no-cnv"]

    def written(*flags):
        return subprocess.run([*command, *flags], input=b"", capture_output=True, check=True).stdout

    assert b"Paris" in written()
    assert b"Paris" not in written(*result.text.split())


def test_the_server_obeys_the_flags_or_the_export_warns(llama_server, export, tmp_path):
    result, plan = export("llamacpp-flags", ENTRIES, "smollm2")
    options = "--threads", 1, "--ctx-size", 512, *result.text.split()
    program, model = os.environ[PROGRAM], os.environ[MODEL]
    with running_llama_server(program, model, tmp_path / "log", *options) as url:
        reply = complete(url)
    if "Paris" in reply["content"]:
        assert "accept these flags and ignore them" in result.notes[-1]
    else:
        assert applied(reply) == plan.biases
