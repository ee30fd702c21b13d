"""What 2,000 protected words add to an export, and how long `try` takes on 1 MB of text.

    python -m benchmarks.protected [--rounds N]

Times are the processor's, for a whole command in a fresh process with warm caches.
"""

from __future__ import annotations

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.aim import SHARED, read_prose
from ltbias_gui.plan.trial import MAX_CHARACTERS
from ltbias_gui.text.languages import word_list


def seconds(home, *arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "ltbias_gui", *map(str, arguments)]
    subprocess.run(command, env=os.environ | {"LTBIAS_HOME": home}, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    words = [word for word in islice(word_list("en"), 3000, 20_000, 8) if word.isalpha()][:2000]
    protect = [f"--protect={word}" for word in words]
    with tempfile.TemporaryDirectory() as home:
        text = Path(home, "text.txt")
        prose = read_prose(SHARED / "prose" / "llm-score").encode()[:MAX_CHARACTERS]
        text.write_text(prose.decode(errors="ignore"), "utf-8")
        for name, flags in (("none", []), ("protected", protect)):
            source = SHARED / "lists" / "words.txt"
            seconds(home, "import", source, "--name", name, "--model", "llama3", "--bias", "-100")
            seconds(home, "edit", name, "--to", "koboldcpp", *flags)
        cases = {
            "Export 300 entries": ("export", "none"),
            f"The same with {len(words):,} protected words": ("export", "protected"),
            "Try them on 1 MB of text": ("try", "none", text),
        }
        times = [[seconds(home, *case) for case in cases.values()] for _ in range(rounds + 1)]
    medians = [median(column) for column in zip(*times[1:], strict=True)]
    print("| What | Time | Ratio |\n|---|---|---|")
    for title, time in zip(cases, medians, strict=True):
        print(f"| {title} | {time:.2f} s | {time / medians[0]:.2f} |")


if __name__ == "__main__":
    main()
