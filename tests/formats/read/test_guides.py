"""Documents of no named format: every part is a group, and only plain lists are ticked."""

import pytest

from ltbias_gui.errors import LtbiasError
from ltbias_gui.formats.read.reader import read_text

GUIDE = """---
title: House style
---
# Words to avoid

**Version:** 3

Models repeat themselves, and after a while, it shows in every reply.

## Body
* jaw sets / locks
* a flicker of \\[emotion\\]
* *orbs*
* **Be specific**: name what the character does instead

## Names
Elara, Kael, Lyra

## Openers
| Phrase | Why | Hits |
|---|---|---|
| "Needless to say, ..." | Filler | 12 |

## Broken
| Word | Bias |
|---|---|
| purr | lots |

## Write this instead
- she frowned

## Checklist
1. Search the draft for each word
2. Read it aloud
"""


def test_a_guide_gives_its_lists_and_names_the_rest():
    reading = read_text(GUIDE)
    assert [(entry.text, *entry.tags) for entry in reading.entries] == [
        ("jaw (sets|locks)", "Body"),
        ("a flicker of", "Body"),
        ("orbs", "Body"),
        ("Elara", "Names"),
        ("Kael", "Names"),
        ("Lyra", "Names"),
        ("Needless to say", "Openers"),
    ]
    doubtful = {group.name for group in reading.groups if group.doubt}
    assert doubtful == {"Words to avoid", "Write this instead", "Checklist"}
    assert any("“lots”" in note for note in reading.notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "export const SLOP = [\n  // verbs\n  'purr',\n  'it\\'s',\n];\nrun(1);",
            ["purr", "it's"],
        ),
        ('import re\nWORDS: list[str] = ["purr"]\nOTHER = ["a"]', ["purr"]),
        ('[lint]\nwords = ["purr", "rasp"]\n[settings]\ntemp = 1', ["purr", "rasp"]),
        (
            '# Slop\n## Verbs\n```\npurr\n```\n## More\n```json\n{"a": [\n```\n- rasp',
            ["purr", "rasp"],
        ),
        (
            "Never use these: purr, rasp, orbs.\nAlways write in the past tense.",
            ["purr", "rasp", "orbs"],
        ),
        ("## Swaps\n| Instead of | Use |\n|--|--|\n| orbs | eyes |", ["orbs"]),
        ("orbs,eyes\ndelve,dig into", ["orbs", "delve"]),
        ('{"replacements": {"orbs": "eyes"}}', ["orbs"]),
        ('{"verbs": {"severity": "high", "items": ["purr"]}}', ["purr"]),
        (
            '[{"name": "Verbs", "words": ["purr"]}, {"name": "Names", "words": ["Al"]}]',
            ["purr", "Al"],
        ),
        (
            '{"bans": {"patterns": ["* danced", "trembl*"]}}',
            [("danced", -100), ("trembl(*)", -100)],
        ),
        ('{"words": ["purr", "rasp", "Utilize → Use"]}', ["purr", "rasp", "Utilize"]),
        ("level: warning\ntokens:\n  - purr", ["purr"]),
        ("Boost:\nrain: 3\nfog", [("rain", 3), ("fog", 2)]),
        ("| Ban | Fix |\n|--|--|\n| orbs | eyes |\n\nThat is all.", ["orbs"]),
        ("## Swaps\nSwap them.\n\n| Replace | With |\n|--|--|\n| orbs | eyes |", ["orbs"]),
        ('# Openers to avoid\n- "Moreover," / "Notably,"', ["Moreover", "Notably"]),
        ("# Mine\n## Phrases\n- Shivers down her spine", ["Shivers down her spine"]),
        ("# Avoid\n- Long sentences\n- Passive voice\n- Repetition", []),
        ("# Slop\n## Verbs\n- purr\n## Scenes\n### Required\n- rain\n### Mood\n- calm", ["purr"]),
        (
            "## Banned words\n- orbs\n  - say eyes\n- gaze (softens, hardens)\n- purr",
            ["orbs", "purr"],
        ),
        ("Avoid:\norbs\nUse instead:\neyes\nFor anger:\nglare", ["orbs"]),
        ('{"avoid": ["Narrator explains the theme"], "words": ["Elara"]}', ["Elara"]),
        ("## Avoid\n- ending on a question\n- repeating what was said", []),
        (
            "# Slop\nIt removes the worst of the words from all your stories.\n## Features\n- fast",
            [],
        ),
        ("# Mine\n## Body\n- Jaw clenched\n- 100 percent", ["Jaw clenched", "100 percent"]),
        ("**banned**\n`purr` `orbs`\n**dont ban these**\n`the` `and`", ["purr", "orbs"]),
        ("old,new\norbs,eyes", ["orbs"]),
        ('SLOP_PHRASES = [\n  "orbs",  # why\n]\nALLOWED = ["rain"]', ["orbs"]),
        ('[["orbs", "eyes"], ["maw", "mouth"]]', ["orbs", "maw"]),
        ("## Slop\nModels love them.\n- orbs\n- purr\n- **Why:** dull", ["orbs", "purr"]),
        (
            '# 禁用词\n- "不是...而是..."（偶尔可以，别多）\n- 他/她终于明白',
            ["不是*而是", "(他|她)终于明白"],
        ),
        ("仿佛，不易察觉", ["仿佛", "不易察觉"]),
        ("well, well, well", ["well, well, well"]),
        ('{"first_mes": "Hi {{banned \\"orbs\\"}}"}', [("orbs", -100)]),
    ],
)
def test_what_is_ticked(rows, text, expected):
    assert rows(text) == expected


def test_beside_a_ban_list_other_lists_are_not_ticked(rows):
    assert rows("## Tone\n- ironic\n- friendly\n\n## Words to avoid\n- orbs\n") == ["orbs"]


def test_replacements_are_never_banned_with_their_neighbours(rows):
    assert rows('{"tag_bans": {"patterns": ["softly"], "replacements": ["said"]}}') == [
        ("softly", -100)
    ]


def test_a_script_that_lays_a_chat_out_is_no_ban():
    script = '{"scriptName": "Box", "findRegex": "/status:(.*)/", "replaceString": "<div >$1"}'
    reading = read_text(script)
    assert reading.groups
    assert not reading.entries


def test_a_list_that_is_cut_short_is_refused_even_in_a_fence():
    with pytest.raises(LtbiasError, match="ends too soon"):
        read_text('```json\n["purr", "rasp",\n```')
