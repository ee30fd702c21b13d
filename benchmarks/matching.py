"""How fast entries with their wordings are matched, and how much of a stream is held back.

python benchmarks/matching.py
"""

from __future__ import annotations

import json
import lzma
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from threading import Thread

from playwright.sync_api import sync_playwright
from speed import BARE_SCRIPT, SHARED, cliches
from tokenizers import Tokenizer

from ltbias_gui.files import DATA
from ltbias_gui.mining import packs
from ltbias_gui.profile import BAN, Entry
from ltbias_gui.text.cast import Cast
from ltbias_gui.text.matcher import Matcher

EXTENSION = DATA.parent / "link" / "extension"
REPLY = 2000
"""Characters."""
LOAD = """async ([table, replies]) => {
    Object.assign(window, await import("./marks.js"), { table: JSON.parse(table), replies });
}"""


def entries(count):
    """Half words and half phrases, as far as the public lists have them."""
    every = cliches(10**6)
    phrases = [text for text in every if " " in text and not text.endswith(" again")]
    chosen = dict.fromkeys([*phrases[: count // 2], *every])
    return [Entry(text, BAN, inflect=True) for text in list(chosen)[:count]]


def replies(characters):
    paths = sorted((SHARED / "prose").glob("llm-*/*.txt"))
    prose = "\n".join(path.read_text("utf-8") for path in paths)
    pieces = cycle(prose[start : start + REPLY] for start in range(0, len(prose), REPLY))
    return [next(pieces) for _ in range(characters // REPLY)]


def clock():
    """Processor time, with that of finished child processes: other work doesn't change it."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def timed(work):
    start = clock()
    result = work()
    return clock() - start, result


def bare_script(tokenizer):
    with tempfile.TemporaryDirectory() as name:
        files = Path(name, "tokenizer.json"), Path(name, "words.txt")
        files[0].write_text(tokenizer, "utf-8")
        files[1].write_text("\n".join(cliches(300)), "utf-8")
        run = partial(subprocess.check_output, [sys.executable, "-c", BARE_SCRIPT, *files])
        return statistics.median(timed(run)[0] for _ in range(5))


def in_chats(count, characters, baseline):
    listed, texts = entries(count), replies(characters)
    build, matcher = timed(lambda: Matcher(listed, (), "en"))
    cast, _ = timed(lambda: matcher.with_cast(Cast("Mara Voss", "Ann")))
    search, matches = timed(lambda: sum(len(matcher.find(text)) for text in texts))
    print(
        f"{count:,} entries on {characters / 1e6:.0f} MB: {build:.2f} s to build, {search:.2f} s "
        f"to find {matches:,} matches, {(build + search) / baseline:.1f} times the bare script. "
        f"A cast takes {cast * 1e3:.1f} ms."
    )
    return matcher


def in_a_stream(title, matcher, tokenizer):
    """For how many more tokens each token waits."""
    waits, seconds = [], 0.0
    for text in replies(7_000_000)[::100]:
        ends = [end for _, end in tokenizer.encode(text, add_special_tokens=False).offsets]
        settled = sent = 0
        for number, end in enumerate(ends):
            taken, scan = timed(partial(matcher.scan, text[:end], settled))
            seconds, settled = seconds + taken, scan.settled
            while sent <= number and ends[sent] <= settled:
                waits.append(number - sent)
                sent += 1
    shares = statistics.quantiles(waits, n=100)
    print(
        f"{title}, streamed: a token waits for {statistics.mean(waits):.1f} more on average, "
        f"{shares[94]:.0f} at the 95th percentile and {max(waits)} at most. "
        f"A scan takes {seconds / len(waits) * 1e3:.2f} ms."
    )


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def thread_time(tools):
    metrics = tools.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def in_the_page(matcher):
    table = json.dumps(matcher.table(), ensure_ascii=False, separators=(",", ":"))
    words = " ".join(replies(200_000)).split(" ")
    texts = [" ".join(words[start : start + 1000]) for start in range(0, 30_000, 1000)]
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=EXTENSION))
    Thread(target=server.serve_forever, daemon=True).start()
    with server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        page.evaluate(LOAD, [table, texts])
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def milliseconds(script):
            before = thread_time(tools)
            tools.send("Runtime.evaluate", {"expression": f"void ({script})"})
            return (thread_time(tools) - before) * 1e3

        build = milliseconds("window.marker = new Marker(table)")
        times = [milliseconds(f"marker.find(replies[{n}], {{ char: 'Mara' }})") for n in range(30)]
        assert page.evaluate("marker.find(replies[0]).length") == len(matcher.find(texts[0]))
        server.shutdown()
    print(
        f"In Chromium, 1,000 words: {times[0]:.0f} ms at first, {statistics.median(times):.0f} ms "
        f"at the median, {max(times):.0f} ms at most. The table has {len(table) / 1e3:.0f} kB, "
        f"and is read in {build:.0f} ms."
    )


def main():
    tokenizer = lzma.decompress((SHARED / "vocab/llama3.tokenizer.json.xz").read_bytes()).decode()
    baseline = bare_script(tokenizer)
    print(f"The bare script: {baseline:.2f} s")
    in_chats(300, 1_000_000, baseline)
    large = in_chats(5000, 10_000_000, baseline)
    in_the_page(large)
    ids = ("roleplay-cliches", "stock-names", "assistant-speak")
    starter = Matcher([entry for id in ids for entry in packs.pack_entries(id)], (), "en")
    for title, matcher in (("The starter packs", starter), ("5,000 entries", large)):
        in_a_stream(title, matcher, Tokenizer.from_str(tokenizer))


if __name__ == "__main__":
    main()
