"""Time and peak memory to take in a 40 GB GGUF.

    python benchmarks/gguf_header.py [--baseline]

The files are sparse, with the largest bundled vocabularies in their headers. --baseline also
runs the gguf package's reader, which takes about a minute. Needs Linux.
"""

import argparse
import multiprocessing
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ltbias_gui.files import Home
from ltbias_gui.vocab import Vocabularies
from tests.vocab import builders

SIZE = 40 * 10**9
TIMED = """
import resource, sys, time
start = time.perf_counter()
{}
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
print(f"{{seconds:5.2f}} s ({{time.process_time():.2f}} s CPU) {{peak:5.0f}} MB  {{result}}")
"""
OURS = """
from pathlib import Path
from ltbias_gui.files import Home
from ltbias_gui.vocab import Vocabularies
result = Vocabularies(Home.at(Path(sys.argv[2]))).add_file(Path(sys.argv[1])).family
"""
BASELINE = "import gguf; result = len(gguf.GGUFReader(sys.argv[1]).fields)"


def write_models(folder):
    vocabularies = Vocabularies(Home.at(folder / "maker"))
    gemma = vocabularies.load("gemma2")
    first_byte = gemma.tokens.index(b"\0")
    pieces = [gemma.piece(token).replace(" ", "▁") for token in range(len(gemma))]
    kinds = [3 if token in gemma.special else 1 for token in range(len(gemma))]
    pieces[first_byte : first_byte + 256] = [f"<0x{byte:02X}>" for byte in range(256)]
    kinds[first_byte : first_byte + 256] = [6] * 256
    spm = {"model": "llama", "tokens": pieces, "token_type": kinds}

    tokens = vocabularies.load("llama4").tokens[:200_000]
    known = set(tokens)
    merges = [
        f"{builders.in_alphabet(token[:cut])} {builders.in_alphabet(token[cut:])}"
        for token in tokens
        for cut in range(1, len(token))
        if token[:cut] in known and token[cut:] in known
    ]
    headers = {
        "pieces": builders.gguf(spm),
        "pieces-unknown": builders.gguf(
            spm | {"tokens": [*pieces[:-99], "▁odd-one", *pieces[-98:]]}
        ),
        "bytes": builders.byte_gguf(tokens, pre="llama4", merges=merges),
    }
    for name, header in headers.items():
        with (folder / f"{name}.gguf").open("wb") as file:
            file.write(header)
            file.truncate(SIZE)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--baseline", action="store_true")
    runs = [("first time", OURS), ("again", OURS)]
    runs += [("gguf package", BASELINE)] if parser.parse_args().baseline else []
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, since a child inherits its parent's peak memory.
        writer = multiprocessing.Process(target=write_models, args=(Path(folder),))
        writer.start()
        writer.join()
        for model in sorted(Path(folder).glob("*.gguf")):
            for label, code in runs:
                command = [sys.executable, "-c", TIMED.format(code), model, Path(folder, "home")]
                print(
                    f"{model.stem:15}{label:13}",
                    subprocess.check_output(command, text=True),
                    end="",
                )


if __name__ == "__main__":
    main()
