"""What is particular to one format."""

import ast
import csv
import io
import json
import math
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ltbias_gui import profile_json
from ltbias_gui.formats.destinations import find_destination
from ltbias_gui.formats.read.reader import read_text
from ltbias_gui.profile import BAN, Entry, LastExport, Mode, Origin, Override, Profile
from tests.formats.write.programs import reasons, received

AWKWARD = st.text("ab é=+-@'\",;#*[]{}|$\\n:1.<>\t\n\r—", min_size=1)


def test_logit_bias_is_the_bare_map_with_whole_values_as_integers(export):
    result, _ = export("logit-bias", [Entry.of_ids([7], -5.0), Entry.of_ids([8], -2.5)])
    assert json.loads(result.text, parse_float=str) == {"logit_bias": {"7": -5, "8": "-2.5"}}


def test_openrouter_is_told_not_to_ignore_the_bias(export):
    result, _ = export("openrouter", [Entry("ozone")])
    assert json.loads(result.text)["provider"] == {"require_parameters": True}


@pytest.mark.parametrize("format", ["openai", "transformers"])
def test_the_users_words_stay_text_in_a_snippet(export, format):
    model = "x'\"\n); import os #"
    result, _ = export(format, Profile("it's {model}", model, entries=(Entry("ozone"),)))
    nodes = ast.walk(ast.parse(result.extras[0].text))
    assert {model, result.file_name} <= {n.value for n in nodes if isinstance(n, ast.Constant)}


@pytest.mark.parametrize("to", ["sillytavern-text/tabby", "kobold-lite", "tabby"])
@settings(max_examples=20)
@given(st.lists(st.lists(AWKWARD | st.just("||$||"), min_size=1).map("".join), max_size=4))
def test_a_string_ban_arrives_whole_or_is_not_planned(export, to, texts):
    entries = [Entry(text[:60], BAN, Mode.EXACT, origin=Origin.STRING_BAN) for text in texts]
    result, plan = export(to, entries)
    assert received(find_destination(to), result)[1] == list(plan.strings)


def test_only_name_macros_reach_sillytavern(export):
    texts = ["{{char}} purrs", "so {{setvar::a::b}} on", "then <USER> nods"]
    result, plan = export("sillytavern-text/koboldcpp", [Entry(text, BAN) for text in texts])
    assert plan.strings == ("{{char}} purrs",)
    assert "setvar" not in result.prompt


def test_vllm_never_gets_more_banned_tokens_than_it_accepts(export):
    entries = [Entry(f"{n} " + "and on " * 20 + "it went", BAN) for n in range(30)]
    result, plan = export("vllm", entries)
    sent = json.loads(result.text)["bad_words"]
    assert (
        900 < sum(len(plan.vocabulary.encode(lead + s)) for s in sent for lead in ("", " ")) <= 1024
    )
    assert all(entry.text in sent or entry.text in reasons(result) for entry in entries)


def test_mikupad_reports_what_its_scale_cannot_hold(export):
    result, _ = export("mikupad", [Entry(" rain", 15, Mode.EXACT), Entry(" fog", -12, Mode.EXACT)])
    assert sorted(received(find_destination("mikupad"), result)[0].values()) == [-100, 10]
    assert any("bans “ fog” outright" in note for note in result.notes)
    assert any("+10" in note and "“ rain”" in note for note in result.notes)


def test_antislop_takes_multipliers_and_spares_protected_words(export):
    entries = (Entry("ozone", -2), Entry("a whisper", BAN), Entry("aria"), Entry("rain", 2))
    result, _ = export("antislop", Profile("Noir", entries=entries, protected=("Maria",)))
    assert dict(json.loads(result.text)) == pytest.approx(
        {"ozone": math.exp(-2), "a whisper": 0}, rel=1e-5
    )
    assert set(reasons(result)) == {"rain", "aria"}


def test_ik_llamacpp_gets_patterns_as_regular_expressions(export):
    texts = ["not *, but", r"/\bOzone\b/", "(down|up) her spine"]
    result, _ = export("ik-llamacpp", [Entry(text, BAN, Mode.PATTERN) for text in texts])
    body = json.loads(result.text)
    (gapped,) = (each for each in body["banned_regex_case_insensitive"] if "but" in each)
    assert re.search(gapped, "It was not anger, but grief.")
    assert not re.search(gapped, "It was not. He left, but slowly.")
    assert body["banned_regex"] == [r"\bOzone\b"]
    assert not result.outcome.losses


@pytest.mark.parametrize("to", ["text", "csv", "ltbias"])
def test_the_sharing_formats_keep_patterns(export, to):
    texts = ["not *, but", r"/\bozone\b/i", "(down|up) [his/her] spine", "smirk(s)"]
    result, _ = export(to, [Entry(text, BAN, Mode.PATTERN) for text in texts])
    assert [(e.text, e.mode) for e in read_text(result.text).entries] == [
        (text, Mode.PATTERN) for text in texts
    ]
    assert not result.outcome.losses


def test_a_shared_profile_loses_nothing_but_the_local_paths(export):
    entry = Entry("smirk", -2.5, tags=("a",), note="n", overrides=(Override(5, "&", False),))
    profile = Profile("Noir", "Cydonia", entries=(entry,), protected=("Maria",))
    last = LastExport("csv", "/home/me/Noir.csv", "", "abc", "")
    result, _ = export("ltbias", replace(profile, last_export=last))
    assert profile_json.loads(result.content, "it") == profile


CELLS = AWKWARD.filter(lambda text: "\r\n" not in text)  # every reader takes CRLF for LF
ROWS = st.builds(
    Entry,
    text=CELLS.filter(str.strip),
    bias=st.floats(-100, 100),
    mode=st.sampled_from([Mode.WORD, Mode.EXACT, Mode.CONTAINING]),
    enabled=st.booleans(),
    inflect=st.booleans(),
    tags=st.lists(st.sampled_from(["=1+1", "slop", "@é"]), unique=True).map(tuple),
    note=st.just("") | CELLS,
) | st.builds(
    Entry.of_ids,
    st.lists(st.integers(0, 99999), min_size=1),
    st.just(-5),
    st.sampled_from(["", "llama3"]),
    sequence=st.booleans(),
)


@given(st.lists(ROWS, min_size=1, max_size=5))
def test_csv_reads_back_the_same_and_holds_no_formula(export, entries):
    result, _ = export("csv", entries)
    assert result.content.startswith(b"\xef\xbb\xbftext,bias,mode,enabled,inflect,tags,note,")
    for text, _bias, *rest in csv.reader(io.StringIO(result.text, newline="")):
        assert not any(cell.lstrip(" ").startswith(tuple("=+-@\t\r\n")) for cell in (text, *rest))
    again = read_text(result.content.decode()).entries
    assert [replace(e, key="") for e in again] == [replace(e, key="") for e in entries]


WORDS = st.sampled_from(["text", "Banned words", "ozone", "a b", "and so on " * 6 + "it went"])


@given(st.lists(AWKWARD.filter(str.strip) | WORDS, max_size=4))
def test_plain_text_reads_back_or_reports_the_line(export, texts):
    result, _ = export("text", map(Entry, [*texts, "smirk"]))
    kept = [text for text in texts if "\n" not in text and "\r" not in text]
    whole = [text for text in [*kept, "smirk"] if text not in reasons(result)]
    assert all("not a line" in reasons(result)[text] for text in texts if text not in kept)
    if whole:
        groups = read_text(result.text).groups
        assert set(whole) <= {row.entry.text for group in groups for row in group.rows}
    if not set('"[{*|\\') & set("".join(kept)):
        assert whole == [*kept, "smirk"]


def test_each_export_gets_a_name_that_was_never_used(export, tmp_path):
    def name(folder, **fields):
        profile = Profile("Noir", entries=(Entry("ozone"),), **fields)
        return export("sillytavern-chat", profile, folder=folder)[0].file_name

    assert name(tmp_path / "missing") == "Noir (llama3) chat 1.json"
    (tmp_path / "noir (llama3) chat 4.JSON").touch()
    assert name(tmp_path) == "Noir (llama3) chat 5.json"
    last = LastExport("sillytavern-chat", r"C:\gone\Noir (llama3) chat 8.json", "", "", "")
    assert name(tmp_path, last_export=last) == "Noir (llama3) chat 9.json"


def test_a_long_name_keeps_its_family_backend_and_number(export):
    result, _ = export("sillytavern-text/tabby", Profile("猫" * 200))
    assert result.file_name.endswith("猫 (llama3, tabby) 1.json")
    assert len(result.file_name.encode()) < 255
