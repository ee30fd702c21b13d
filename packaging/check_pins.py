"""Check that the pins resolve to wheels, for each supported Python on each system. Needs uv."""

from __future__ import annotations

import os
import subprocess
import sys

from bootstrap import CONSTRAINTS, INTEL_MAC_VERSIONS, ROOT, VERSIONS

SYSTEMS = {
    "x86_64-pc-windows-msvc": VERSIONS,
    "aarch64-apple-darwin": VERSIONS,
    "x86_64-apple-darwin": INTEL_MAC_VERSIONS,
    "x86_64-manylinux_2_34": VERSIONS,
    "aarch64-manylinux_2_39": VERSIONS,
}
OLDEST_MACOS = "14.0"


def faults(system: str, version: str) -> list[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", ROOT / "pyproject.toml"]
    command += [
        "--extra=test",
        "--only-binary=:all:",
        "--no-annotate",
        "--no-header",
        "--system-certs",
    ]
    command += ["-c", CONSTRAINTS, "--python-version", version, "--python-platform", system]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    if done.returncode:
        return [done.stderr.strip()]
    pins = CONSTRAINTS.read_text("utf-8").split()
    return [f"{package} is not pinned" for package in done.stdout.split() if package not in pins]


def main() -> int:
    status = 0
    for system, versions in SYSTEMS.items():
        for version in versions:
            found = faults(system, version)
            print(f"Python {version} on {system}:", "; ".join(found) or "all wheels")
            status |= bool(found)
    return status


if __name__ == "__main__":
    sys.exit(main())
