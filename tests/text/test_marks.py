"""The extension's marks.js, under Node, against the matcher."""

import json
import shutil
import subprocess
from dataclasses import asdict
from itertools import cycle
from pathlib import Path

import pytest

from ltbias_gui.profile import Entry
from ltbias_gui.text.cast import Cast
from ltbias_gui.text.matcher import Matcher
from tests.text.samples import CASTS, EXPRESSIONS, PHRASES, PROTECTED, pattern, texts

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")


def in_the_page(matcher, cases):
    job = {"table": matcher.table(), "cases": [[text, asdict(cast)] for text, cast in cases]}
    command = ["node", Path(__file__).with_name("marks_runner.mjs")]
    answer = subprocess.check_output(command, input=json.dumps([job]).encode(), timeout=120)
    return json.loads(answer)[0]


def in_utf16(text, place):
    return len(text[:place].encode("utf-16-le")) // 2


def test_the_page_marks_what_the_matcher_does():
    entries = PHRASES + EXPRESSIONS
    matcher = Matcher(entries, PROTECTED, "en")
    cases = list(zip(texts(1500, seed=1), cycle(CASTS)))
    page = in_the_page(matcher, cases)
    assert page["skipped"] == []
    by_cast = {cast: matcher.with_cast(cast) for cast in CASTS}
    for (text, cast), marks in zip(cases, page["marks"], strict=True):
        expected = [
            [in_utf16(text, start), in_utf16(text, end), entry.key]
            for start, end, entry in by_cast[cast].find(text)
        ]
        assert sorted(marks) == sorted(expected), (text, cast)
        assert [mark[:2] for mark in marks] == [mark[:2] for mark in expected]
    marked = {key for marks in page["marks"] for _, _, key in marks}
    assert [entry.text for entry in entries if entry.key not in marked] == []


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (r"/(a(?1)?b)c/", "uses “(?1”"),
        (r"/(?:ozone){e<=1}/", "uses “{e<=1}”"),
        (r"/oz\Kone/", r"uses “\K”"),
        (r"/\p{InBasicLatin}zz/", "this browser can't run"),
        ("/(/", "not a valid regular expression"),
        (r"/x.*y.*y.*y.*y.*y.*z/", "too slow"),
    ],
)
def test_what_the_page_cannot_run_is_named_and_the_rest_is_marked(text, why):
    bad, good = pattern(text), Entry("smirk")
    page = in_the_page(Matcher([bad, good], (), "en"), [("smirk x" + " y" * 3000, Cast())])
    assert page["marks"] == [[[0, 5, good.key]]]
    (skipped,) = page["skipped"]
    assert (skipped["key"], skipped["text"]) == (bad.key, text) and why in skipped["why"]
