"""Quality, speed and memory of mining, beside a plain Counter of 1- to 5-grams.

    python -m benchmarks.mining ../shared [--sizes 10 100]

Each timing runs in a fresh process, and includes imports and reading the file.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np

from ltbias_gui.files import Home
from ltbias_gui.formats.chats.reading import read_chats
from ltbias_gui.library.library import Library
from ltbias_gui.library.lists.evidence import evidence, examples
from ltbias_gui.library.workspace import Workspace
from ltbias_gui.mining import baseline, constructions
from ltbias_gui.mining.choose import mine
from ltbias_gui.mining.language import language_of
from ltbias_gui.mining.packs import pack_entries, packs
from ltbias_gui.profile import Entry, Profile
from ltbias_gui.text.words import is_unspaced
from resources.make_baseline import in_parts, write_table

PLANTED = "the velvet arithmetic of regret"
STORY_WORDS = 1000
JUMP_CHANCE = 0.3
NEW_WORD_CHANCE = 0.005
COUNTER_MB = 10
PLANTED_IN = {  # model-written
    "zh": ("月光碎成银屑", "喉咙微微发紧", "心底某处塌陷", "时间仿佛静止", "眼眶微微泛红"),
    "ja": ("月光が砕け散る", "胸の奥が疼いた", "琥珀色の瞳", "唇を噛みしめ", "静寂が支配する"),
    "ru": ("воздух сгустился", "сердце пропустило удар", "голос дрогнул", "словно раненый зверь"),
    "de": ("die Luft knisterte", "ihr Atem stockte", "ein Hauch von Wehmut", "wie flüssiges Gold"),
    "fr": ("son souffle se coupa", "une lueur malicieuse", "comme de l'or liquide", "un rire amer"),
    "es": ("un brillo travieso", "apenas un susurro", "como oro líquido", "apretó la mandíbula"),
}
STORIES = 50
PHRASES_LISTED = 12
TOP = 50


def padded(text):
    return f" {text.lower().replace('’', chr(39))} "


def quality(texts, known_file):
    """Phrases, texts on the public lists, and fragments of another text."""
    known = {padded(line) for line in known_file.read_text("utf-8").splitlines()}
    known_phrases = [text for text in known if text.count(" ") > 2]
    texts = [padded(text) for text in texts]
    phrases = [text for text in texts if text.count(" ") > 2]
    listed = known.intersection(texts) | {
        text for text in phrases if any(text in other or other in text for other in known_phrases)
    }
    fragments = sum(
        any(text.strip() in other for other in texts if other != text) for text in texts
    )
    return len(phrases), len(listed), fragments


def planted_rank(messages, phrase=PLANTED):
    """Its place from 1 up when one story in ten has it, or None."""
    planted = list(messages)
    for index in range(0, len(planted), 10):
        text = planted[index].text
        middle = text.find(" ", len(text) // 2)
        planted[index] = replace(planted[index], text=f"{text[:middle]} {phrase}{text[middle:]}")
    texts = [found.text for found in mine(planted)]
    return texts.index(phrase) + 1 if phrase in texts else None


def plant(stories, phrase):
    """The phrase in one story of ten, in the middle of a clause."""
    chance = random.Random(phrase)
    space = "" if is_unspaced(phrase) else " "
    planted = list(stories)
    for index in range(chance.randrange(10), len(planted), 10):
        text = planted[index].text
        at = chance.choice([place.start() for place in re.finditer(rf"(?<=\w)(?={space}\w)", text)])
        planted[index] = replace(planted[index], text=text[:at] + space + phrase + text[at:])
    return planted


def held_out_ranks(shared, language, phrases, scratch):
    """Each phrase with its place when it is planted in half of the prose, or None.

    The baseline is made afresh from the other half, and then the halves swap.
    """
    halves = in_parts((shared / f"prose/languages/{language}.txt").read_text("utf-8"), 2)
    table = scratch / f"{language}.npz"
    for known, unseen in halves, halves[::-1]:
        write_table(in_parts(known.text), language, table)
        stories = in_parts(unseen.text, STORIES)
        told = language_of(stories)
        for phrase in phrases:
            with patch.object(baseline, "prose_table", lambda _: table):
                found = mine(plant(stories, phrase), top=TOP, language=told)
            places = (n for n, each in enumerate(found, 1) if phrase.lower() in each.text.lower())
            yield phrase, next(places, None)


def print_languages(shared):
    print(f"Language  phrases   planted  in the top {TOP}  worst place  missed")
    with tempfile.TemporaryDirectory() as scratch:
        for language, invented in PLANTED_IN.items():
            listed = (shared / f"lists/languages/{language}.txt").read_text("utf-8").splitlines()
            for name, phrases in ("invented", invented), ("listed", listed[-PHRASES_LISTED:]):
                ranks = list(held_out_ranks(shared, language, phrases, Path(scratch)))
                places = [rank for _, rank in ranks if rank]
                missed = "; ".join(dict.fromkeys(phrase for phrase, rank in ranks if not rank))
                figures = f"{len(ranks):7} {len(places):14} {max(places, default=0):12}"
                print(f"{language:9} {name:9} {figures}  {missed}")


def write_stories(sources, path, megabytes):
    """New text: walks through the sources that keep jumping to another use of the same word.

    Some words get a random ending, so that the vocabulary keeps growing as a real one does.
    """
    text = " ".join(message.text for message in read_chats(sources).messages)
    words, tokens = np.unique(np.array(re.findall(r"\S+\s*", text), object), return_inverse=True)
    uses, counts = np.argsort(tokens, kind="stable"), np.bincount(tokens)
    first_use = np.cumsum(counts) - counts
    dice = np.random.default_rng(0)
    with path.open("wb") as file:
        while True:
            steps = [dice.integers(len(tokens), size=500)]
            for _ in range(STORY_WORDS):
                at = (steps[-1] + 1) % len(tokens)
                other = uses[first_use[tokens[at]] + dice.integers(counts[tokens[at]])]
                steps.append(np.where(dice.random(len(at)) < JUMP_CHANCE, other, at))
            for story in words[tokens[np.array(steps).T]]:
                for index in np.flatnonzero(dice.random(len(story)) < NEW_WORD_CHANCE):
                    ending = "".join(dice.choice(list("aeioulmnrst"), 3))
                    story[index] = f"{story[index].strip()}{ending} "
                file.write(f"{''.join(story)}\n\n---\n\n".encode())
                if file.tell() >= megabytes * 1_000_000:
                    return


def count_grams(path):
    words = re.findall(r"[\w']+", path.read_text("utf-8").lower())
    counts = Counter()
    for length in range(1, 6):
        counts.update(zip(*(words[skip:] for skip in range(length)), strict=False))


def run_mine(path):
    messages = read_chats([path]).messages
    mine(messages)
    constructions.over_used(messages, "en")


def measured(job, *arguments):
    started = time.perf_counter()
    job(*arguments)
    seconds = time.perf_counter() - started
    if sys.platform != "linux":
        return seconds, "not measured"
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text("utf-8"))
    return seconds, f"{int(peak[1]) * 1024 / 1e6:,.0f} MB"


def in_fresh_process(job, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, job, *arguments).result()


def print_quality(shared):
    print("Top 100 of               phrases  listed  fragments  planted at")
    folder = shared / "prose" / "llm-score"
    for source in (folder, *sorted(folder.glob("*.txt"))):
        messages = read_chats([source]).messages
        texts = [found.text for found in mine(messages)]
        phrases, listed, fragments = quality(texts, shared / "lists" / "known-cliches.txt")
        print(f"{source.stem:24} {phrases:7} {listed:7} {fragments:10}  {planted_rank(messages)}")


def print_speed(shared, sizes):
    jobs = [("Counter", count_grams, COUNTER_MB), *(("mine", run_mine, size) for size in sizes)]
    counter_seconds = None
    with tempfile.TemporaryDirectory() as scratch:
        for name, job, size in jobs:
            path = Path(scratch, f"{size}.txt")
            if not path.exists():
                write_stories(sorted(shared.glob("prose/llm-*")), path, size)
            seconds, peak = in_fresh_process(job, path)
            counter_seconds = counter_seconds or seconds
            times = seconds / counter_seconds
            print(f"{name:22} {size:4} MB {seconds:6.1f} s  {times:5.2f} × Counter  peak {peak}")


def print_evidence(shared):
    """The default packs in 10 MB of replies, in 100 chats."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_stories(sorted(shared.glob("prose/llm-*")), root / "all.txt", 10)
        replies = [
            json.dumps({"role": "assistant", "content": message.text}) + "\n"
            for message in read_chats([root / "all.txt"]).messages
        ]
        (root / "chats").mkdir()
        for chat in range(100):
            (root / "chats" / f"{chat}.jsonl").write_text("".join(replies[chat + 1 :: 100]))
        workspace = Workspace(Library(Home.at(root / "home")))
        workspace.library.settings.set(chats=[str(root / "chats")])
        entries = [entry for pack in packs() if pack.recommended for entry in pack_entries(pack.id)]
        profile = Profile("Default", entries=tuple(entries))

        def report(name, job, *arguments):
            print(f"{name:26} {measured(job, workspace, *arguments)[0]:6.2f} s")

        report("The first count", evidence, profile)
        report("Nothing has changed", evidence, profile)
        with (root / "chats" / "0.jsonl").open("a") as chat:
            chat.write(replies[0])
        report("After a new reply", evidence, profile)
        added = Entry("her smile faltered", inflect=True)
        report("After a new entry", evidence, profile.with_entries([*entries, added]))
        report("A row's examples", examples, profile, entries[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder that holds prose/ and lists/")
    parser.add_argument("--sizes", type=int, nargs="*", default=[10, 100], metavar="MB")
    arguments = parser.parse_args()
    print_quality(arguments.shared)
    print_languages(arguments.shared)
    if arguments.sizes:
        print_speed(arguments.shared, arguments.sizes)
        print_evidence(arguments.shared)


if __name__ == "__main__":
    main()
