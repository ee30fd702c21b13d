"""The real SillyTavern for tests. Import the fixture into a test module."""

import json
import os
import subprocess
import sys

import pytest


@pytest.fixture
def round_trip(shared):
    """Import a file, send a message, and return what the backend received."""
    install = os.environ.get("LTBIAS_TEST_SILLYTAVERN")
    if not install:
        pytest.skip("needs SillyTavern: set LTBIAS_TEST_SILLYTAVERN to its folder")

    def run(path, mode, *options):
        tool = [sys.executable, shared / "tools/st_roundtrip.py", "--sillytavern", install]
        done = subprocess.run([*tool, mode, path, *options], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def biases(seen):
    return {int(id): bias for id, bias in dict(seen["fields"]["logit_bias"]).items()}
