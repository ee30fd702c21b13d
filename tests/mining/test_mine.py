import pickle
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.mining import planted_rank, quality
from ltbias_gui.formats.chats.reading import read_chats
from ltbias_gui.mining.choose import mine
from ltbias_gui.mining.corpus import LONGEST, Corpus
from ltbias_gui.mining.hits import count_hits
from ltbias_gui.mining.repeats import repeats
from ltbias_gui.mining.values import Message
from ltbias_gui.mining.wordings import entry_for
from ltbias_gui.mining.words import NEVER_FIRST, TOKEN, spell, term_of, word_counts
from ltbias_gui.profile import CHATS
from ltbias_gui.text.words import fold

FILLER = (
    "good old long little great other last such much many well time man day house room door "
    "hand face way thing came went said looked knew made took saw thought then now here there"
)


def story(number, *sentences):
    """Everyday words in an order that doesn't repeat, around some sentences."""
    chance = random.Random(number)
    filler = [" ".join(chance.sample(FILLER.split(), 2)) + "." for _ in range(20)]
    for sentence in sentences:
        filler.insert(chance.randrange(len(filler)), sentence)
    return " ".join(filler)


def stories(*sentences, times=12, of=40):
    return [
        Message(story(n, *([sentences[n % len(sentences)]] if n < times else [])), str(n))
        for n in range(of)
    ]


def found(messages, word, **options):
    return [finding for finding in mine(messages, **options) if word in finding.text]


@pytest.fixture(scope="module")
def scoring(shared):
    messages = read_chats([shared / "prose" / "llm-score"]).messages
    return messages, mine(messages)


def test_quality_on_models_that_the_method_was_not_made_on(scoring, shared):
    texts = [finding.text for finding in scoring[1]]
    phrases, listed, fragments = quality(texts, shared / "lists" / "known-cliches.txt")
    assert len(texts) == 100
    assert phrases >= 30
    assert listed >= 60
    assert fragments <= 5
    assert [text for text in texts if "above a" in text] == ["voice barely above a whisper"]
    assert {finding.text: finding.kind for finding in scoring[1]}["Elara"] == "name"


def test_texts_are_literal_and_counts_are_those_of_the_entries(scoring):
    messages, findings = scoring
    whole = "\n".join(message.text for message in messages)
    entries = list(map(entry_for, findings))
    hits = count_hits(messages, entries).hits
    assert [finding.count for finding in findings] == [hits[entry.key] for entry in entries]
    for finding in findings:
        assert all(variant in whole for variant in finding.variants)
        assert {fold(each.match) for each in finding.examples} <= set(map(fold, finding.variants))


def test_wordings_are_one_finding():
    wordings = ["Her jaw tightened.", "His jaw tightens.", "Her jaw visibly tightened."]
    [finding] = found(stories(*wordings * 2, "Then, jaw tightening, go.", times=21), "jaw")
    assert (finding.text, finding.count) == ("jaw tightened", 21)
    assert {"His jaw tightens", "Her jaw visibly tightened"} < set(finding.variants)
    assert (entry_for(finding).inflect, entry_for(finding).source) == (True, CHATS)


@pytest.mark.parametrize("phrase", ["the velvet arithmetic of regret", "Zorblat hummed a tune"])
def test_a_phrase_planted_in_one_story_of_ten(scoring, phrase):
    assert planted_rank(scoring[0], phrase)


def test_a_phrase_is_shown_once_and_whole_with_its_variants():
    sentences = [f"*A shiver ran down {whose} spine.*" for whose in ("her", "his", "her", "my")]
    [finding] = found(stories(*sentences), "spine")
    assert finding.variants == tuple(sentences[n].strip("*.") for n in (0, 1, 3))
    assert (finding.text, finding.kind) == ("A shiver ran down her spine", "phrase")
    assert (finding.count, finding.chats) == (12, 12)
    assert finding.ratio > 1000
    assert finding.examples[0].before.endswith("*")
    assert finding.examples[0].after.startswith(".*")
    assert not found(stories(*sentences), "ran down h", ignored=["shiver ran down his spine"])
    assert pickle.loads(pickle.dumps(finding)) == finding


def test_ignoring_a_phrase_lets_none_of_its_fragments_in():
    messages = stories("Her voice was barely above a whisper.")
    [finding] = found(messages, "whisper")
    others = [other for other in mine(messages) if other != finding]
    assert mine(messages, ignored=[finding.text.upper()]) == others
    assert found(messages, "whisper", ignored=["voice"])


def test_a_repeated_template_is_one_finding():
    template = "Status: copper kettle singing, lantern guttering low. Mood: wistful yet hopeful."
    words = re.findall(r"\w+", template)
    shown = [finding.text for finding in mine(stories(template))]
    assert sum(any(word in text for word in words) for text in shown) == 1


def test_markup_and_links_are_not_prose():
    messages = stories('<div style="border-radius: thick">{{user}}</div> https://a.example/gleam')
    assert not re.search("div|radius|user|gleam", " ".join(c.text for c in mine(messages)))


def roleplay(chats, subject=range(10)):
    """A fixed cast on every page, a subject in the first chat, and one habit throughout."""
    return [
        Message(
            story(
                chat * 100 + turn,
                "*Then Veyra nods to Tam.*",
                *["*The wyvern waits.*"] * (chat == 0 and turn in subject),
                *["*Her breath hitches.*"] * (turn % 6 == 0),
            ),
            str(chat),
        )
        for chat in range(chats)
        for turn in range(60)
    ]


@pytest.mark.parametrize("chats", [1, 4])
def test_roleplay_shows_the_habit_and_not_the_cast(chats):
    shown = [finding.text for finding in mine(roleplay(chats))]
    assert "breath hitches" in shown[:3]
    assert not re.search("Veyra|Tam", " ".join(shown))


def test_the_subject_of_one_chat_or_scene_is_not_a_habit():
    assert not found(roleplay(4, range(60)), "wyvern")
    assert not found(roleplay(1, range(10)), "wyvern")
    assert found(roleplay(1, range(0, 60, 6)), "wyvern")


def test_invented_names_are_their_own_kind_unless_they_are_cast():
    messages = stories("Then Elara came.", "He saw Elara’s hand.", "So said Elara.")
    assert [(c.text, c.kind, c.count) for c in found(messages, "Elara")] == [("Elara", "name", 12)]
    assert not found(messages, "Elara", cast=["Lady Elara"])
    assert not found([*messages, Message("Yes.", character="Elara")], "Elara")


def test_a_cast_name_does_not_hide_the_ordinary_word():
    assert found(stories("A shadow coiled tighter."), "shadow", cast=["The Shadow"])


@pytest.mark.parametrize(
    "text", ["", "…", "Hi.", "a" * 50_000, "她笑了。" * 500, "no " * 3000], ids=len
)
def test_odd_input_gives_few_findings(text):
    assert len(mine([Message(text)])) <= 1


def test_top_and_progress():
    shares = []
    messages = stories("Her breath hitches.", "It shimmered.", times=20)
    assert mine(messages, top=1, progress=lambda done, _: shares.append(done)) == mine(messages)[:1]
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)
    assert mine(messages, top=0) == mine([]) == []


PIECES = [
    "ab",
    "Cd",
    "her",
    "é",
    " ",
    " ",
    " ",
    ", ",
    ",",
    "'s",
    "’",
    "-",
    ".",
    "\n",
    "2",
    "_",
    "<",
    "她",
    "ー",
    "，",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=80).map("".join)


@given(TEXTS)
def test_tokens_without_a_break_spell_their_text(text):
    run = []
    for token in TOKEN.finditer(text):
        run = [*run, token] if term_of(token[0]) else []
        if run and token[0] != ", ":
            assert spell([found[0] for found in run]) == text[run[0].start() : token.end()]


@given(st.lists(TEXTS, max_size=4))
def test_counts_agree_with_counting_one_by_one(texts):
    corpus = Corpus([Message(text) for text in texts * 2])
    tokens = corpus.tokens.tolist()
    counted = {
        tuple(terms): count
        for runs in repeats(corpus, 3)
        for terms, count in zip(runs.terms.tolist(), runs.counts.tolist(), strict=True)
    }
    every = [
        tuple(tokens[at : at + n])
        for n in range(1, LONGEST + 1)
        for at in range(len(tokens) - LONGEST)
    ]
    every = [run for run in every if 0 not in run and corpus.terms[run[0]] not in NEVER_FIRST]
    assert counted == {run: every.count(run) for run in every if every.count(run) >= 3}


def test_word_counts_keep_space_and_case():
    counts = word_counts([Message("Smirk, smirk *smirk* don’t 2nd"), Message("a smirk")])
    assert counts == {"Smirk": 1, " smirk": 2, "smirk": 1, " don’t": 1, "nd": 1, "a": 1}


@pytest.mark.parametrize("named", [True, False])
def test_chats_with_the_same_people_share_their_subject(named):
    """Six scenes, played four times each, and never twice in a row."""
    casts = ["Ravi Osk", "Tull Brin", "Yeva Dorr", "Pell Aust", "Imre Solt", "Kesh Nuri"]
    messages = []
    for chat in range(24):
        lead, other = casts[chat % 6].split()
        extras = [f"Then {lead} nods to {other}.", "Her breath hitches."]
        extras += ["The wyvern waits."] * (chat % 6 == 0)
        messages += (
            Message(story(chat * 10 + turn, *extras), str(chat), character=lead * named)
            for turn in range(5)
        )
    shown = " ".join(finding.text for finding in mine(messages))
    assert "breath hitches" in shown
    assert "wyvern" not in shown


@pytest.mark.parametrize("name", ["Thief", "HVAC"])
def test_a_word_or_an_abbreviation_is_no_stock_name(name):
    assert not found(stories(f"Then {name} came.", f"He saw {name}.", f"So did {name}."), name)
