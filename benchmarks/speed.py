"""Export times, each beside its baseline. Run it on a quiet machine.

python benchmarks/speed.py
"""

from __future__ import annotations

import compileall
import lzma
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ltbias_gui.files import DATA

SHARED = Path(__file__).resolve().parents[2] / "shared"
RUNS = 25
BARE_SCRIPT = """
import json, sys
from tokenizers import Tokenizer
tokenizer = Tokenizer.from_file(sys.argv[1])
words = open(sys.argv[2], encoding="utf-8").read().splitlines()
print(json.dumps([tokenizer.encode(" " + word, add_special_tokens=False).ids for word in words]))
"""


def cliches(count):
    """Words and phrases from the public lists, the 300-word list first."""
    names = ("lists/words.txt", "lists/known-cliches.txt")
    lines = [line for name in names for line in (SHARED / name).read_text("utf-8").splitlines()]
    unique = list({line.lower(): line for line in lines if line[:1].isalpha()}.values())
    return (unique + [f"{line} again" for line in unique])[:count]


def seconds(command, home, before=None):
    if before:
        before()
    start = time.perf_counter()
    environment = os.environ | {"LTBIAS_HOME": str(home)}
    with subprocess.Popen(
        [sys.executable, *map(str, command)],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        output = process.communicate()[0]
        taken = time.perf_counter() - start
    if process.returncode or not output:
        raise SystemExit(f"This failed: {command}")
    return taken


def main():
    compileall.compile_dir(DATA.parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home, cold_home = folder / "home", folder / "cold"
        tokenizer = folder / "tokenizer.json"
        tokenizer.write_bytes(
            lzma.decompress((SHARED / "vocab/llama3.tokenizer.json.xz").read_bytes())
        )
        for count in (300, 3000):
            (folder / f"{count}.txt").write_text("\n".join(cliches(count)), "utf-8")

        def export(count):
            flags = ("--to", "logit-bias", "--model", "llama3", "--bias", "-100")
            return ["-m", "ltbias_gui", "export", folder / f"{count}.txt", *flags]

        cases = {
            "bare script": (["-c", BARE_SCRIPT, tokenizer, folder / "300.txt"], home),
            "warm": (export(300), home),
            "cold": (export(300), cold_home, lambda: shutil.rmtree(cold_home, ignore_errors=True)),
            "tenfold": (export(3000), home),
        }
        rounds = [{name: seconds(*case) for name, case in cases.items()} for _ in range(RUNS + 1)]
    median = {name: statistics.median(each[name] for each in rounds[1:]) for name in cases}
    print("| What | Time | Baseline | Ratio |\n|---|---|---|---|")
    for title, ours, baseline in (
        ("Export 300 entries, warm", "warm", "bare script"),
        ("The same, empty caches", "cold", "bare script"),
        ("Export 3,000 entries", "tenfold", "warm"),
    ):
        a, b = median[ours], median[baseline]
        ratio = statistics.median(each[ours] / each[baseline] for each in rounds[1:])
        print(f"| {title} | {a:.2f} s | {baseline}, {b:.2f} s | {ratio:.2f} |")


if __name__ == "__main__":
    main()
