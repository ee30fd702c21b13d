"""Whatever comes in, the answer is a reading or a refusal, and sound lists read back."""

import csv
import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reader import read_text
from ltbias_gui.formats.read.reading import Choices, Numbers
from ltbias_gui.text.decoding import decode

PIECES = [
    *'\n\n\n\t\r ,,;|:=""\'“”[]{}()#*-—\\`.\0\ud800²٣',
    *("smirk", "a b", "word", "bias", "text,bias,mode\n", "-5", "0.5", "12", "1e999", "9" * 30),
    *("- ", "1. ", "```\n", "|---|\n", "||$||", "-l 1", "- phrase: ", "logit_bias", "false"),
]
KEYS = (
    "text value bias phrase count logit_bias bias_presets banned_tokens banned_strings temp 12 ² "
    "bad_words_ids phraseBiasGroups bannedSequenceGroups phrases sequences sequence type power "
    "nai_settings tokenbans slop_phrases custom_include_body entries name model enabled tags"
)
scraps = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | scraps,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
    max_leaves=10,
)
words = st.sampled_from(["smirk", "café", "it's", "half-lidded", "Elara", "深吸", "no", "her"])
phrases = st.lists(words, min_size=1, max_size=4).map(" ".join)
weighted = st.lists(st.tuples(phrases, st.integers(-400, -1).map(lambda n: n / 4)), min_size=1)


def read_or_refuse(text, numbers=None):
    try:
        reading = read_text(text, "fuzz", choices=Choices(numbers=numbers))
    except LtbiasError as error:
        assert str(error).encode().startswith(b"fuzz")
    else:
        assert reading.groups or "has no entries" in reading.notes[0]
        assert "".join((reading.kind, *reading.notes)).encode()


@settings(max_examples=400)
@given(scraps, st.none() | st.sampled_from(Numbers))
def test_any_text(text, numbers):
    read_or_refuse(text, numbers)


@settings(max_examples=200)
@given(documents)
def test_any_document(document):
    read_or_refuse(json.dumps(document))


@given(st.binary())
def test_any_bytes(content):
    try:
        text = decode(content, "fuzz").text
    except LtbiasError as error:
        assert str(error).startswith("fuzz")
    else:
        read_or_refuse(text)


@given(weighted, st.sampled_from([",", ";", "\t"]), st.booleans(), st.sampled_from([0, 1]))
def test_a_table_reads_back(pairs, mark, has_header, quoting):
    table = io.StringIO()
    header = [("phrase", "bias")] if has_header else []
    csv.writer(table, delimiter=mark, quoting=quoting).writerows(header + pairs)
    assert [(entry.text, entry.bias) for entry in read_text(table.getvalue()).entries] == pairs


@given(weighted, st.data())
def test_a_preset_cut_short_is_never_read_in_part(pairs, data):
    whole = json.dumps([{"text": text, "value": bias} for text, bias in pairs], indent=2)
    try:
        reading = read_text(whole[: data.draw(st.integers(5, len(whole) - 1))])
    except LtbiasError:
        return
    raise AssertionError(reading)
