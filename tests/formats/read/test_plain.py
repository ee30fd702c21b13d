import subprocess
import sys

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reader import read_text
from ltbias_gui.formats.read.reading import Numbers
from ltbias_gui.profile import Mode

THREE = ["smirk", "barely above a whisper", "Elara"]
WEIGHTED = [("smirk", -5), ("barely above a whisper", -2.5), ("Elara", 3)]


@pytest.mark.parametrize(
    "template",
    [
        "A\nB\nC",
        "  A  \n\n\tB\n\nC\n\n",
        "A\rB\rC",
        "A, B, C",
        "A,B,C,",
        "A; B; C",
        "A | B | C",
        "A / B / C",
        "[\nA,\nB,\nC\n]",
        "words: [A, B, C]",
        "name: mine\nversion: 2\nwords:\n  - A\n  - B\n  - C",
        "Things I hate\n\nA\nB\nC",
        "Sure, here you go:\n\n1. A\n2. B\n3. C\n\nHope that helps!",
        "A\tB\tC",
        "[A, B, C]",
        "A,\nB,\nC",
        "A;\nB;\nC;",
        '"A", "B", "C"',
        '"A" "B" "C"',
        '"A",\n"B",\n"C"',
        '"A", "B",\n"C"',
        "'A', 'B', 'C'",
        "'A'\n'B'\n'C'",
        "“A”, “B”, “C”",
        "`A`\n`B`\n`C`",
        'A\n"B"\nC',
        "- A\n- B\n- C",
        "-A\n-B\n-C",
        "* A\n* B\n * C",
        "- Verbs\n  - A\n- names\n  - B\n  - C",
        "• A\n•\tB\n•C",
        '- "A"\n- **B**\n- `C`',
        "- [ ] A\n- [x] B\n- [ ] C",
        "> A\n> B\n> C",
        "1. A\n2. B\n10. C",
        "1) A\n2) B\n3) C",
        "1.A\n2.B\n3.C",
        "1 - A\n2 - B\n3 - C",
        "1\tA\n2\tB\n3\tC",
        "# Verbs\nA\n\n## Others\nB\n// names\nC",
        "Verbs:\n- A\nOthers:\n- B\n- C",
        "Verbs\n- A\n\nOthers\n- B\n- C",
        "**Verbs**\nA\n\n**Others:**\nB\nC",
        "[Verbs]\nA\n\n[Others]\nB\nC",
        "Verbs\n=====\nA\nB\n-----\nC",
        "=== Verbs ===\nA\nB\nC",
        "My slop list\n\nA\nB\nC",
        "Banned words\nA\nB\nC",
        "phrase\nA\nB\nC",
        "Banned words: A, B, C",
        "Here is my list:\nA, B, C",
        "```\nA\nB\nC\n```",
        "Try these, they work for me\n```text\nA\nB\nC\n```\nGood luck!",
        "These are the ones that I have come to hate the most.\n\n- A\n- B\n- C",
        "A (verb)\nB # everywhere\nC",
        "A - overused\nB - every reply has it\nC - a name",
        "A -> smile\nB → quietly\nC => Anna",
        '- "A" - overused\n- "B"\n- **C**: a name',
        "---\nwords:\n  - A\n  - B\n  - C",
    ],
)
def test_ways_to_write_a_list(rows, template):
    text = template.translate(str.maketrans("ABC", "\1\2\3")).replace("\2anned", "Banned")
    assert rows(text.translate(dict(enumerate(THREE, 1)))) == THREE


@pytest.mark.parametrize(
    "line",
    [
        "{}: {}",
        "{}:{}",
        "{} = {}",
        "{}={}",
        "{} {}",
        "{}, {}",
        "{},{}",
        "{};{}",
        "{}\t{}",
        "{} | {}",
        "{} ({})",
        "{} (bias: {})",
        "{} -> {}",
        "{}: {},",
        "{}: {}  # why",
        "- {}: {}",
        "1. {} {}",
        '"{}" {}',
        '"{}": {}',
        '"{}": {},',
        '"{}", {}',
        '"{}","{}"',
        "“{}”: {}",
        "'{}': {},",
        "{1} {0}",
        "{1}\t{0}",
        "{1},{0}",
    ],
)
@pytest.mark.parametrize("minus", ["-", "−"])
def test_ways_to_write_a_bias(rows, line, minus):
    lines = [line.format(text, f"{bias:+}".replace("-", minus)) for text, bias in WEIGHTED]
    assert rows("\n".join(lines)) == WEIGHTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("smirk: -5, ozone: -2.5", [("smirk", -5), ("ozone", -2.5)]),
        ("smirk -5; ozone -2,5", [("smirk", -5), ("ozone", -2.5)]),
        ("smirk, -5, ozone, -3", [("smirk", -5), ("ozone", -3)]),
        ("smirk: -2,5\nozone: -1,25", [("smirk", -2.5), ("ozone", -1.25)]),
        ("smirk: ban\nozone\npurr -3", [("smirk", -100), "ozone", ("purr", -3)]),
        ("Strong (-50):\nsmirk\n\n-2: purr, rasp", [("smirk", -50), ("purr", -2), ("rasp", -2)]),
        ("My list\n\n12:-5, 13:2", [("[12]", -5), ("[13]", 2)]),
        ("smirk, eyes glinted, ozone", ["smirk", "eyes glinted", "ozone"]),
        ("sighed, running a hand", ["sighed, running a hand"]),
        (
            "low, soft,-5\npurr,-1\nsaid, smiling,-2",
            [("low, soft", -5), ("purr", -1), ("said, smiling", -2)],
        ),
        ('phrase\n"well,"" he said"\npurr\nrasp', ['well," he said', "purr", "rasp"]),
        ("12 -5\n13 -2", [("[12]", -5), ("[13]", -2)]),
        ("[Banned words: smirk, purr]", ["smirk", "purr"]),
        ("<banned_words>\nsmirk, purr\n</banned_words>", ["smirk", "purr"]),
        ("[list]\n[*]smirk\n[*]purr\n[/list]", ["smirk", "purr"]),
        ("delve / delve into\nw/o", ["delve", "delve into", "w/o"]),
        ("More of:\nrain\nLess of:\nfog", [("rain", 2), "fog"]),
        ("smirk -5", [("smirk", -5)]),
        ("maybe, just maybe, -5\nozone, -3", [("maybe, just maybe", -5), ("ozone", -3)]),
        ("maybe, just maybe: -5\nozone: -3", [("maybe, just maybe", -5), ("ozone", -3)]),
        ("1234: -100\n567: 2", [("[1234]", -100), ("[567]", 2)]),
        ("smirk 120\nozone 30\npurr 7", ["smirk", "ozone", "purr"]),
        ("    120 smirk\n     30 deep breath", ["smirk", "deep breath"]),
        ("deep breath: 28,671\nozone: 1,200", ["deep breath", "ozone"]),
        (
            "smirk, purr, growl\nozone, musk, tang,\nElara, Kael",
            ["smirk", "purr", "growl", "ozone", "musk", "tang", "Elara", "Kael"],
        ),
        ("Verbs: smirk, purr\nNames: Elara, Kael", ["smirk", "purr", "Elara", "Kael"]),
        ("smirk, ozone", ["smirk", "ozone"]),
        ("smirk, purr, growl, and rasp.", ["smirk", "purr", "growl", "rasp"]),
        ('"maybe, just maybe", smirk, purr', ["maybe, just maybe", "smirk", "purr"]),
        ("深吸一口气、命运的齿轮、不易察觉", ["深吸一口气", "命运的齿轮", "不易察觉"]),
        ('"say \\"hi\\"",\n"caf\\u00e9",', ['say "hi"', "café"]),
    ],
)
def test_numbers_and_several_items(rows, text, expected):
    assert rows(text) == expected


@pytest.mark.parametrize(
    "line",
    [
        "maybe, just maybe",
        "mind, body, and soul",
        "for now, that was enough",
        "no, no, no",
        "*",
        "—",
        "-",
        "#",
        "...",
        "…",
        ",",
        '"',
        "[",
        "**",
        "***",
        "*smirks*",
        "(laughs)",
        "[sic]",
        "catch 22",
        "GPT-4",
        "3:10",
        "100% sure",
        "1984",
        "half-lidded eyes",
        "'tis",
        "i don't bite... unless you want me to",
        "I want this. I need this.",
        "her words",
        "words hung in the air",
        "no",
        "null",
        "C++",
        "{{char}} purrs",
        "😏",
    ],
)
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_line_is_one_entry(rows, line, place):
    lines = [*THREE[:place], line, *THREE[place:]]
    assert rows("\n".join(lines)) == lines


@pytest.mark.parametrize(
    "text",
    [
        "*\n[\n]",
        "*\n[\n{\n(",
        "false",
        "maybe, just maybe",
        "*",
        "word",
        "maybe, just maybe\nperhaps, just perhaps",
        "catch 22",
    ],
)
def test_short_pastes_stay_whole(rows, text):
    assert rows(text) == text.split("\n")


def test_words_are_widened_and_tokens_are_not():
    entries = read_text('smirk\npurr\n{Elara}\n[558]\n" murm"').entries
    assert [(entry.text, entry.mode, entry.inflect, entry.bias) for entry in entries] == [
        ("smirk", Mode.WORD, False, -5),
        ("purr", Mode.WORD, False, -5),
        ("Elara", Mode.EXACT, False, -5),
        ("[558]", Mode.IDS, False, -5),
        (" murm", Mode.EXACT, False, -5),
    ]


def test_headings_name_the_groups_and_become_tags():
    reading = read_text("# Verbs\nsmirk\npurr\n\nNames:\nElara")
    assert [(found.name, len(found.rows)) for found in reading.groups] == [
        ("Verbs", 2),
        ("Names", 1),
    ]
    assert [entry.tags for entry in reading.entries] == [("Verbs",), ("Verbs",), ("Names",)]


@pytest.mark.parametrize(
    ("written", "pattern"),
    [
        (r"(?i)not [^.]{3,60} but", r"/not [^.]{3,60} but/i"),
        (r"\bsmirk\b", r"/\bsmirk\b/i"),
        ("re:smirks?", "/smirks?/i"),
        ("/smirk/gi", "/smirk/gi"),
        ("eyes (glint|gleam)", "eyes (glint|gleam)"),
        ("smirk(s)", "smirk(s)"),
        ("not X, but Y", "not *, but"),
        ("his/her eyes", "(his|her) eyes"),
        ("jaw sets / locks / works", "jaw (sets|locks|works)"),
        ("something shifts / breaks / gives in her", "something (shifts|breaks|gives) in her"),
    ],
)
def test_shorthand_becomes_a_pattern_and_shows_what_was_written(written, pattern):
    [group] = read_text(f"ozone\n{written}\npurr").groups
    row = group.rows[1]
    assert (row.entry.text, row.entry.mode, row.doubt) == (pattern, Mode.PATTERN, "")
    assert row.written == ("" if written == pattern else written)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("/(a+)+b/", "too slow"),
        ("/.+/", "nearly everything"),
        ("/[a-/", "not a valid"),
        ("rasp: -5x", "can't be told"),
        ("see https://example.org", "not plainly"),
    ],
)
def test_a_bad_row_is_named_and_costs_only_itself(line, why):
    reading = read_text(f"ozone\n{line}\npurr")
    assert [entry.text for entry in reading.entries] == ["ozone", "purr"]
    assert any(why in note and "line 2" in note for note in reading.notes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "She crossed the room, and looked out at the rain, for a while.\n" * 8,
            "not part of a list",
        ),
        ("import os\ndef main():\n    print(os.name)\nmain()", "not plainly"),
        ("top_p: 0.9\nrep_pen: 1.1\nmax_tokens: 300", "not plainly"),
        ('{"name": "x", "version": "1", "main": "a.js", "files": ["dist"]}', "no heading"),
        ('[\\"smirk\\", \\"purr\\"]', "not plainly"),
        ("- Avoid flowery words\n- Keep replies short and plain.", "not plainly"),
    ],
)
def test_other_text_is_shown_but_not_ticked(text, cause):
    reading = read_text(text)
    assert not reading.entries
    assert all(cause in group.doubt for group in reading.groups)
    assert reading.groups


def test_a_web_page_is_refused():
    with pytest.raises(LtbiasError, match="web page"):
        read_text("<!DOCTYPE html>\n<p>smirk</p>")


def test_a_number_without_a_sign_is_no_boost_until_the_user_says_so(rows):
    text = "smirk: -5\nrain: 3\nfog: +2"
    assert rows(text) == [("smirk", -5), ("fog", 2)]
    assert read_text(text).question
    assert rows(text, numbers=Numbers.BIAS) == [("smirk", -5), ("rain", 3), ("fog", 2)]


def test_the_user_says_whether_commas_separate(rows):
    assert read_text("mind, body, soul").commas is True
    assert rows("mind, body, soul", commas=False) == ["mind, body, soul"]
    assert read_text("ozone\nlow, soft\nrasp").commas is False
    assert rows("ozone\nlow, soft\nrasp", commas=True) == ["ozone", "low", "soft", "rasp"]
    assert read_text("ozone\nrasp").commas is None


def test_a_plain_list_loads_no_other_parser():
    code = (
        "import sys; from ltbias_gui.formats.read.reader import read_text;"
        "read_text('Verbs:\\n- a: -5');"
        "assert not {'yaml', 'json5'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "text",
    ["Avoid:\ndelve\n\nUse instead:\ndig", '{"words": ["delve"], "whitelist": ["dig"]}'],
)
def test_words_to_keep_are_not_suppressed(text):
    groups = read_text(text).groups
    assert [(g.rows[0].entry.text, bool(g.doubt)) for g in groups] == [
        ("delve", False),
        ("dig", True),
    ]
