import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reader import read_text
from ltbias_gui.profile import Mode

ROWS = [("smirk", -5), ("maybe, just maybe", -2.5), ("café", 3)]
OWN = "text,bias,mode,enabled,inflect,tags,note,vocabulary,sequence\n"


@pytest.mark.parametrize(
    "text",
    [
        'phrase,bias\nsmirk,-5\n"maybe, just maybe",-2.5\ncafé,3',
        'smirk,-5\n"maybe, just maybe",-2.5\ncafé,+3',
        "phrase,bias\nsmirk,-5\nmaybe, just maybe,-2.5\ncafé,3",
        'phrase,bias\nsmirk,-5\n"maybe, just maybe",-2,5\ncafé,3',
        'phrase, bias\nsmirk, -5\n"maybe, just maybe", "-2,5"\ncafé, +3',
        "Bias;Word\n-5;smirk\n-2,5;maybe, just maybe\n3;café",
        "sep=;\nword;bias\nsmirk;-5\nmaybe, just maybe;-2,5\ncafé;3",
        "smirk;-5\nmaybe, just maybe;-2,5\ncafé;+3",
        "Ding;Stärke\nsmirk;-5\nmaybe, just maybe;-2,5\ncafé;+3",
        "My word list;;\nExported 2025-01-02;;\n;;\nword;bias;\nsmirk;-5;\n;;\n"
        "maybe, just maybe;-2,5;\ncafé;3;\nTotal;-4,5;",
        "Things I hate\n\nsmirk\t-5\nmaybe, just maybe\t-2.5\ncafé\t+3",
        "#\tcount\tlogit bias\tbanned phrase\n1\t900\t-5\tsmirk\n"
        "2\t80\t-2.5\tmaybe, just maybe\n3\t7\t3\tcafé",
        "1;verb;smirk;-5\n2;verb;maybe, just maybe;-2.5\n3;noun;café;+3",
        "id;replacement;word;value\n7;smile;smirk;-5\n"
        "8;perhaps;maybe, just maybe;-2.5\n9;bar;café;+3",
        "word;bias\nsmirk;-5\nword;bias\n# comment\nmaybe, just maybe;-2.5\ncafé;3",
        "| Phrase | Bias |\n|:--|--:|\n| `smirk` | −5 |\n"
        "| **maybe, just maybe** | -2.5 |\n| café | 3 |",
        "Word | Bias\n--- | ---\nsmirk | -5\nmaybe, just maybe | -2.5\ncafé | 3",
        "| smirk | -5 |\n| maybe, just maybe | -2.5 |\n| café | +3 |",
    ],
)
def test_ways_to_save_a_table(rows, text):
    assert rows(text) == ROWS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("word,instead\ndelve,dig\nmyriad,many", ["delve", "myriad"]),
        ("delve\tdig into\nmyriad\tmany", ["delve", "myriad"]),
        ("category,phrase\nverb,delve\nnoun,myriad", ["delve", "myriad"]),
        ("word,count\ndelve,50\nmyriad,3", ["delve", "myriad"]),
        ("word,bias\ndelve,\nmyriad,ban", ["delve", ("myriad", -100)]),
        ("token_id,bias\n12,-5\n13,2", [("[12]", -5), ("[13]", 2)]),
        ("12,-5\n13,2", [("[12]", -5), ("[13]", 2)]),
        ('word,bias\n" murm",-5\n smirk ,-2', [(" murm", -5), ("smirk", -2)]),
        ("token,bias\n murm,-5\nSorry,-2", [(" murm", -5), ("Sorry", -2)]),
        ("word,bias\n1984,-5\nsmirk,-2", [("1984", -5), ("smirk", -2)]),
        ("word,bias\nword,-5\ntext,-2", [("word", -5), ("text", -2)]),
        ("word,-5\ntext,-2", [("word", -5), ("text", -2)]),
        ('word,bias,note\nsmirk,-5,"two\nlines"\npurr,-1,', [("smirk", -5), ("purr", -1)]),
        ("word,bias\nsmirk,-5,too common\npurr,-1", [("smirk", -5), ("purr", -1)]),
        ("word,bias\n", []),
        ("smirk,ban\npurr,ban", [("smirk", -100), ("purr", -100)]),
        (
            "My list,\nsmirk,(5)\n,\npurr,2-\nrasp,-1\nTotal,-8",
            [("smirk", -5), ("purr", -2), ("rasp", -1)],
        ),
        ("ozone\nsmirk,-5\npurr,-2", ["ozone", ("smirk", -5), ("purr", -2)]),
    ],
)
def test_columns(rows, text, expected):
    assert rows(text) == expected


def test_notes_tags_and_switches_come_along():
    [entry] = read_text("Phrase,Category,Comment,Enabled\nsmirk,verb;face,why,no").entries
    assert (entry.tags, entry.note, entry.enabled) == (("verb", "face"), "why", False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("word,bias\nsmirk,-5\npurr,lots\nrasp,-1", "line 3: “lots” stands where a number"),
        ('word,bias\nsmirk,-5\n"purr,-2\nrasp,-1\n', "line 3: a quotation mark"),
        ('word,bias\n"smirk,-5\npurr,-2\n"rasp",-1\n', "line 2: a quotation mark"),
        (OWN + "smirk,-5,fuzzy", "line 2: “fuzzy” is not a mode"),
        (OWN + "smirk,-5,ids", "line 2: “smirk” is not a token id"),
        (OWN + "smirk,-5,word,perhaps", "line 2: “perhaps”"),
    ],
)
def test_a_bad_row_is_named(text, cause):
    with pytest.raises(LtbiasError, match=cause):
        read_text(text)


@pytest.mark.parametrize(
    "text",
    [
        OWN + "'=1+1,-2.5,exact,no,yes,a;b,'-note,,no\n murm,-5,exact,yes,no,,,,no\n"
        "''tis,-100,word,yes,no,,,,no\n\"[1, 2]\",3,ids,yes,no,,,llama3,yes\n",
        OWN.replace(",", ";") + "'=1+1;'-2,5;exact;FALSCH;WAHR;\"a;b\";-note;;no\n murm;-5;exact\n"
        "'tis;-100,00;Word;TRUE;FALSE;;;;\n[1, 2];3;ids;yes;no;;;llama3;yes\n;;;;;;;;\n",
    ],
)
def test_own_csv_as_written_and_as_a_spreadsheet_saves_it(text):
    entries = read_text(text).entries
    assert [(e.text, e.bias, e.mode, e.enabled, e.inflect, e.tags, e.note) for e in entries] == [
        ("=1+1", -2.5, Mode.EXACT, False, True, ("a", "b"), "-note"),
        (" murm", -5, Mode.EXACT, True, False, (), ""),
        ("'tis", -100, Mode.WORD, True, False, (), ""),
        ("[1, 2]", 3, Mode.IDS, True, False, (), ""),
    ]
    assert (entries[3].ids, entries[3].vocabulary, entries[3].sequence) == ((1, 2), "llama3", True)


def test_a_guide_gives_its_phrases_and_not_its_advice(rows):
    guide = """# Style
| Slop word | Write instead |
|---|---|
| harness (verb) | use |
| glint / gleam | shine |
| "Needless to say, ..." | (Delete.) |
| "Not X, but Y" | (Rewrite.) |

| Do | Don't |
|---|---|
| Be brief | Ramble |
"""
    assert rows(guide) == ["harness", "glint", "gleam", "Needless to say", "Not *, but"]


@pytest.mark.parametrize("text", ["a||$||b", "-l 1-5", "x\n```\ny", "x\n[", "x\ry", "x\n|---|"])
def test_own_cells_that_look_like_another_format(text):
    assert [entry.text for entry in read_text(f'{OWN}"{text}",-5,exact\n').entries] == [text]


@pytest.mark.parametrize(
    ("text", "texts"),
    [("yes,-5\nno,-5", ["yes", "no"]), ("12,-5,yes\n13,-5,no", ["[12]", "[13]"])],
)
def test_yes_and_no_are_phrases_only_where_they_lead(text, texts):
    assert [(entry.text, entry.bias) for entry in read_text(text).entries] == [
        (each, -5) for each in texts
    ]
