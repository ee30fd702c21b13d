"""What the SillyTavern extension adds to a send, and how long it takes to match a reply.

It needs what the tests of the real SillyTavern need, and the folder of reference material:

    python -m benchmarks.link ../shared
"""

import os
import re
import statistics
import sys
import tempfile
from pathlib import Path

from ltbias_gui.files import Home
from ltbias_gui.library.delivery import link_inbox, linking
from ltbias_gui.library.library import Library
from ltbias_gui.library.profiles import profiles
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.link.installation import DATA_FILE
from ltbias_gui.profile import BAN, Entry, Profile
from tests import live
from tests.link.test_journey import connect, relay
from tests.sillytavern import INSTALL, running_sillytavern

SENDS = 15
ENTRIES = 5000
REPLY_WORDS = 1000
# The extension's two steps of a send, each timed from just before it to just after it.
TIMERS = """
const { eventSource, eventTypes: types } = context;
const first = globalThis.ltbiasBeforePrompt;
globalThis.ltbiasBeforePrompt = async (...given) => {
    const start = performance.now();
    await first(...given);
    globalThis.spent = performance.now() - start;
};
const { TEXT_COMPLETION_SETTINGS_READY: text, CHAT_COMPLETION_SETTINGS_READY: chat } = types;
for (const type of [text, chat, types.GENERATE_AFTER_DATA]) {
    const timed = (listener) => async (...given) => {
        const start = performance.now();
        await listener(...given);
        globalThis.spent += performance.now() - start;
    };
    eventSource.events[type] = eventSource.events[type].map(timed);
}"""
MATCHING = """
const { finderFor } = await import('/scripts/extensions/third-party/ltbias-link/replies.js');
const { find } = await finderFor(0);
return argument.map((text) => {
    const start = performance.now();
    return [find(text).length, performance.now() - start];
});"""


def long_list(shared):
    lines = (shared / "lists/known-cliches.txt").read_text("utf-8").splitlines()
    words = re.findall("[a-z']+", prose(shared / "prose/llm-train").lower())
    lines += (" ".join(words[at : at + 4]) for at in range(0, 20 * ENTRIES, 10))
    texts = list(dict.fromkeys(filter(str.strip, lines)))[:ENTRIES]
    return tuple(Entry(text, BAN, inflect=True) for text in texts)


def prose(folder):
    return " ".join(path.read_text("utf-8") for path in sorted(folder.glob("*.txt"))[:3])


def time_sends(tavern, library, server, way):
    for api in ("text", "chat"):
        connect(tavern, api, server, tokens=1)
        tavern.new_chat()
        times = []
        for _ in range(SENDS + 1):
            tavern.run("await context.generate('regenerate')")
            times.append(tavern.run("return spent"))
            tavern.page.wait_for_timeout(400)  # SillyTavern saves the chat meanwhile
        first, *later = times
        assert link_inbox.replies(library)[-1].delivery == way
        median = statistics.median(later)
        print(f"| {api} | {way} | {first:.0f} | {median:.0f} | {max(later):.0f} |")


def main(shared):
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        os.environ["LTBIAS_HOME"] = str(root / "home")
        workspace = Workspace(library := Library(Home.default()))
        profiles.create(library, Profile("Long", tokenizer="smollm2", entries=long_list(shared)))
        model = os.environ[live.PROGRAM], os.environ[live.MODEL], root / "llama.log"
        with (
            live.running_llama_server(*model, "--threads", 1) as server,
            running_sillytavern(Path(os.environ[INSTALL]), root) as tavern,
        ):
            linking.link(workspace, tavern.folder)
            size = (tavern.folder / DATA_FILE).stat().st_size
            print(f"{ENTRIES:,} entries; the link's file has {size / 1e6:.1f} MB.\n")
            tavern.add_character("Mira")
            tavern.run(TIMERS)
            print(
                "| API | Way | First send, ms | Median, ms | Slowest, ms |\n|---|---|---|---|---|"
            )
            time_sends(tavern, library, server, "plan")
            with relay(library, tavern.folder):
                time_sends(tavern, library, server, "relay")
            words = prose(shared / "prose/llm-score").split(" ")
            starts = range(0, SENDS * REPLY_WORDS, REPLY_WORDS)
            replies = [" ".join(words[at : at + REPLY_WORDS]) for at in starts]
            marks, times = zip(*tavern.run(MATCHING, replies), strict=True)
            print(
                f"\nMatching {REPLY_WORDS:,} words: median {statistics.median(times):.0f} ms, "
                f"slowest {max(times):.0f} ms, with {statistics.mean(marks):.0f} marks on average."
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
