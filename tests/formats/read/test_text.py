import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read import draft
from ltbias_gui.formats.read.reader import read_file, read_text
from ltbias_gui.formats.read.syntax import MAX_BYTES, MAX_DEPTH, parse_json
from ltbias_gui.profile import MAX_ENTRIES

SAMPLES = [
    "café\ncouldn’t help but\n",
    '"café"\n" b"\n',
    "word;bias\ncafé;-2,5\n",
    '[\n{"text": " café", "value": -5}\n]\n',
    "- phrase: café\n  bias: -1\n",
    "| Word |\n|---|\n| café noir |\n| smirk |\n",
    "café||$||b\n",
]


@pytest.mark.parametrize("text", SAMPLES)
@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [
        ("utf-8-sig", "\r"),
        ("utf-16", "\r"),
        ("utf-16-le", "\r\n"),
        ("utf-16-be", "\n"),
        ("cp1252", "\r\n"),
    ],
)
def test_how_a_file_is_saved_changes_nothing(tmp_path, text, encoding, line_end):
    path = tmp_path / "list.dat"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    saved, clean = read_file(path).entries, read_text(text).entries
    assert [(e.text, e.bias, e.mode) for e in saved] == [(e.text, e.bias, e.mode) for e in clean]
    assert "café" in saved[0].text


@pytest.mark.parametrize(
    ("text", "cause"), [("smirk\npurr\0\nozone", "line 2.*NUL"), ("{\\rtf1 smirk}", "rich text")]
)
def test_what_is_not_text_is_refused(text, cause):
    with pytest.raises(LtbiasError, match=cause):
        read_text(text)


def test_an_overlong_row_is_left_out_with_a_note():
    reading = read_text("smirk\npurr\n" + "a/" * 50_000)
    assert [entry.text for entry in reading.entries] == ["smirk", "purr"]
    assert "500 characters" in reading.notes[0]


def test_web_spaces_and_mac_accents_read_as_typed():
    assert read_text("cafe\u0301\xa0noir\npurr").entries[0].text == "café noir"


def test_garbled_text_is_pointed_out():
    assert "line 2" in read_text("purr\ncouldnâ€™t").notes[0]
    assert "row 2" in read_text(r'["\ud83d\ude0f", "half \ud83d"]').notes[0]


def test_json_errors_have_a_place():
    with pytest.raises(LtbiasError, match=r"x\.json.*line 2 column 3"):
        parse_json('{"a":\n  oops}', "x.json")


def test_the_depth_limit_is_exact():
    assert read_text('{"a":' * MAX_DEPTH + "1" + "}" * MAX_DEPTH).kind
    with pytest.raises(LtbiasError, match="nested deeper"):
        read_text('{"a":' * (MAX_DEPTH + 1) + "1" + "}" * (MAX_DEPTH + 1))


@pytest.mark.parametrize("text", ["[" * 100_000, "{a:" * 1000, "bad_words: " + "[" * 100])
def test_deep_nesting_is_refused(text):
    with pytest.raises(LtbiasError, match=f"limit of {MAX_DEPTH} levels"):
        read_text(text)


@pytest.mark.parametrize("row", ["a\n", "a, "])
def test_too_many_entries_are_refused(row):
    with pytest.raises(LtbiasError, match="limit of 100,000 entries"):
        read_text(row * (MAX_ENTRIES * 20 + 1))


@pytest.mark.parametrize("row", ["a\n", "a, ", '"a"\n', "a,-1\n", "1:-1,", "a||$||"])
def test_the_entry_limit_is_exact(row, monkeypatch):
    monkeypatch.setattr(draft, "MAX_ENTRIES", 50)
    assert len(read_text(row * 50).entries) == 50
    with pytest.raises(LtbiasError, match="entries"):
        read_text(row * 51)


def test_a_large_or_missing_file_is_refused(tmp_path):
    path = tmp_path / "big.txt"
    with pytest.raises(LtbiasError, match="Can't read"):
        read_file(path)
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(LtbiasError, match="50 MB"):
        read_file(path)
