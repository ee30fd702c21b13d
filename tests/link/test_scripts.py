"""The extension's decisions, in Node and without a browser."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = sorted(Path(__file__).with_name("js").glob("*.test.mjs"))


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_in_node(script):
    done = subprocess.run(["node", "--test", script], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
