"""Entries of every kind, and seeded texts that nearly hold them."""

import random

from ltbias_gui.profile import Entry, Mode, Origin
from ltbias_gui.text.cast import PERSONA_PACK, Cast


def worded(text, **fields):
    return Entry(text, inflect=True, **fields)


def pattern(text, **fields):
    return Entry(text, mode=Mode.PATTERN, **fields)


PHRASES = [
    *map(Entry, ("won", "Elara", "Voss", "whisper", "couldn't help", "一丝", "*smirks*", "a * b")),
    *map(Entry, ("{{user}} said", "{{char}}'s eyes", "'s go", "amour", "😏", "ışık", "<think>")),
    *map(worded, ("a shiver ran down her spine", "her mind raced", "the air was thick with")),
    *map(worded, ("she couldn't help but feel", "a testament to", "A beat.", "washed over her")),
    *map(worded, ("smirk", "深吸一口气", "{{char}} took a deep breath", "half-lidded eyes")),
    worded("his brow furrowed", spared=("her brows furrowed", "brow furrows")),
    Entry("Ann", source=PERSONA_PACK),
    Entry("mischie", origin=Origin.STRING_BAN),
    Entry(" Go", mode=Mode.EXACT),
    *map(
        pattern, ("not *, but", "* softly", "a mix of * and *", "knuckl(*) whit(*)", "不是*，而是")
    ),
    pattern("Not *.", inflect=True, narration_only=True),
    pattern("It wasn't *. It was", inflect=True),
    *(Entry(text, mode=Mode.CONTAINING) for text in ("*", "—", "lar", "`", "{{user}}:")),
]
EXPRESSIONS = [
    *map(
        pattern,
        (r"/\bozone\b/i", r"/\b(\w+) \1\b/", r"/(?i)not [^.!?]{3,60} but/", r"/\p{Han}{2}/"),
    ),
    *map(pattern, (r"/^She\s+\S+/m", r"/(?<![Tt]he )air(?= \w+ thick)/", r"/\*[^*\n]{1,9}\*/")),
    *map(pattern, (r"/caf[^\W\d_]\b/", r"/(?:cold|deep)(?:,? \w+?){1,2} (breath|shiver)s?/")),
    *map(
        pattern,
        (r"/{{char}},? (?:said|won)/", r"/(?<=\d+ )b\w++/", r"/[😀-😏]+.$/", r"/mind.*?\./s"),
    ),
]
PROTECTED = ["Arya Voss", "won go"]
CASTS = [Cast(), Cast("Elara Voss", "Ann"), Cast("Whisper", "Dr. 😏 (Ann)", ("一丝", "the Won"))]

_SENTENCES = """A cold shiver ran slowly down Mara's spine.|shivers running down my spine
Her mind was racing.|I don't mind racing|The air, already thick with smoke|the air grew thick with
I could not help but feel|She couldn’t help but feel|a true testament to|A beat.|Not anger.
"Not yet," she said.|‘Not so.’|It wasn't fear. It was awe.|She's not sad; she's tired|not cold, but
Relief washed over Ann|Elara Voss took a slow, deep breath|Elara Voss's eyes|Whisper said|Ann said
Ann: won go|Arya Voss|his brow furrows|her brows furrowed|Mind racing, he smirked|half lidded eyes
他深吸了一口气|不是愤怒，而是一丝|a mix of awe and dread|knuckles whitening|mischievous|l’amour|café
Dr. 😏 (Ann) said|the the Ozone|İİ ışık|a * b|so Go|12 birds|he said softly|snake_case_won|it's go
*smirks*|😀😏!"""
_MARKS = [
    *("*", "*", "**", "_", "~~", "<i>", "</i>", "`", "`", "```", "\n```\n", "\n~~~\n", "<", ">"),
    *('<b class="won">', "<div>", "<!--", "-->", "<think>", "https://a.b/", "www.", '"', "“", "”"),
    *("\n", "\n\n", ",", ".", "—", "-", "'", "😀", "very ", "her ", "the ", "and ", " "),
]


def texts(count, seed):
    chance = random.Random(seed)
    sentences = _SENTENCES.replace("\n", "|").split("|")
    for _ in range(count):
        words = " ".join(chance.choices(sentences, k=chance.randint(1, 6))).split(" ")
        for _ in range(chance.randint(0, 5)):
            index, mark = chance.randrange(len(words)), chance.choice(_MARKS)
            word = words[index]
            words[index] = chance.choice((mark + word, word + mark, mark + word + mark))
        yield " ".join(words)
