import pytest

from ltbias_gui.profile import Entry, Mode
from ltbias_gui.text.common_wordings import commonest
from ltbias_gui.text.matcher import Matcher
from ltbias_gui.text.widening import widened
from ltbias_gui.text.wordings import family_key, has_wordings
from tests.text.samples import pattern, worded


def marked(entry, text, language="en"):
    for start, end, _ in reversed(Matcher([entry], (), language).find(text)):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text


def check(entry, sentences, language="en"):
    """Each sentence is written with what must be marked in square brackets."""
    expected = sentences.split(" | ")
    plain = [each.replace("[", "").replace("]", "") for each in expected]
    assert [marked(entry, each, language) for each in plain] == expected


@pytest.mark.parametrize(
    ("typed", "sentences"),
    [
        (
            "A shiver ran down her spine.",
            "[A cold shiver running slowly down my spine] | Then [shivers run down Mara's spine] | "
            "[An icy shiver of fear ran up and down the old man's spine]! | "
            "He ran a finger down her spine. | A shiver ran through them. Down her spine, too.",
        ),
        (
            "the air was thick with",
            "[The air, already thick with] | Warm, [air thick with] | [The air hung thick with] | "
            "[the air in the room is thick with] | The air filter was thick with dust",
        ),
        (
            "she couldn't help but feel",
            "I *[can't* help but feel] | Mara [could not help but feel] | She could help but feel",
        ),
        (
            "her mind raced",
            "[his mind is racing] | Mara's [mind raced] | [Mind racing], he left | "
            "didn't mind the race | I don't mind racing | her mind never raced | Her mind. Racing",
        ),
        (
            "she took a deep breath",
            "He [takes in a slow, deep breath] | [taking a few deep breaths] | "
            "She took a deep drink, breath steaming",
        ),
        (
            "sent shivers down her spine",
            "It [sends a shiver down my spine] | [sent cold shivers racing down his spine]",
        ),
        ("hung in the air", "It [hangs heavy in the still air] | He hung a kite in the air"),
        ("she bit her lip", "[biting his lower lip] | The dog bit the lip of the bowl"),
        ("the silence stretched", "[The silence between them stretches] | In silence, stretch"),
        (
            "the tension was palpable",
            "[tension in the room is palpable] | tension was not palpable",
        ),
        ("the room fell silent", "[The room, once loud, falls silent] | In the room, fall silent"),
        ("raised an eyebrow", "[raises her eyebrows] | raised a hand to his eyebrow"),
        ("playing with fire", "[plays with fire] | playing with the fire truck"),
        ("her face fell", "[his bony face falls] | the rock face fell"),
        ("I can't believe it", "She [couldn't believe it] | I can't believe him"),
        ("steeled herself", "I [steel myself] | The steel itself was sound"),
        ("a testament to", "[a living testament to] | is [testament to] | the Testament, to us"),
        ("the kind of", "[the kinds of] | a kind of | the right kind of | kind of nice"),
        ("she smiled", "I [smiled] | Mara is [smiling] | her smile | a smile"),
        ("washed over her", "It [washes over Mara] | It washed over the deck"),
        ("slow, deliberate", "[slow and deliberate] | [a slow deliberate] step"),
        ("half-lidded eyes", "[her half lidded eyes]"),
        ("Elara's heart hammered", "[my heart hammers]"),
        ("Elara Voss swallowed hard", "He [swallows hard] | He swallowed the hard bread"),
        ("a woman named Elara", "[a young woman named Elara] | a woman named Sue"),
        ("Adam's apple bobbed", "[his Adam's apple bobs] | his apple bobbed"),
        ("*couldn't* help but", "[couldn't help but]"),
        ("as she", "[As she] left | as he left"),
        ("A beat.", "He waits. [A beat.] Then | *[A beat.]* | It skipped a beat. | A beat later"),
        ("eyes (blue) *wide*", "[eyes (blue) wide]"),
    ],
)
def test_a_phrase_covers_its_wordings_from_where_they_begin(typed, sentences):
    check(worded(typed), sentences)


@pytest.mark.parametrize(
    ("typed", "sentences"),
    [
        (
            "Not *.",
            "He ran. [Not from fear, or from any thing that he could name.] | I do not know. | "
            '"Not yet," she said. | "Wait. Not here." [Not now.]',
        ),
        (
            "It wasn't *. It was",
            "[It wasn't anger. It was] fear. | [She is not sad—she's] tired | "
            "[That's not a plan.\n\nIt's] a wish | It wasn't late. She was early.",
        ),
        ("the kind of * that", "[the kind of cold that] bites | a kind of cold that bites"),
        ("(shiver|chill) ran down her spine", "[A chill runs down his spine]"),
    ],
)
def test_sentence_shapes_in_narration(typed, sentences):
    check(pattern(typed, inflect=True, narration_only=True), sentences)


@pytest.mark.parametrize(
    "speech",
    ['"A smirk"', "“Oh. A smirk”", "„A smirk“", "«A smirk»", "'It's a smirk,'", '"A smirk\n'],
)
def test_narration_only_leaves_speech_alone(speech):
    check(Entry("smirk", narration_only=True), f"He's 6'2\" of [smirk]. {speech} and a [smirk].")


def test_without_inflect_a_phrase_is_only_what_was_typed():
    check(Entry("her mind raced"), "[Her mind raced] | his mind raced | her mind races")
    check(pattern("Not *."), "I do [not know.]")
    check(pattern("knuckl(*) whit(*)"), "[knuckles whitening] | knuckles went white")
    assert has_wordings(worded("her mind raced"))
    assert not any(map(has_wordings, (Entry("her mind raced"), worded("smirk"), worded("as she"))))


def test_a_spared_wording_is_left_alone():
    entry = worded("her mind raced", spared=("My mind *races*", "minds racing"))
    check(entry, "my  mind races | [his mind races] | their minds racing | [my mind raced]")
    assert "mind races" not in [wording.text for wording in commonest(entry)]


@pytest.mark.parametrize(
    ("language", "typed", "sentences"),
    [
        ("fr", "haussa les épaules.", "en [haussant légèrement les épaules] | haussa. Les épaules"),
        ("fr", "son cœur battait", "[mon cœur bat]"),
        ("fr", "her mind raced", "[his mind races]"),
        ("zh", "深吸一口气", "他[深吸了一口气] | 深吸，一口气"),
        ("ja", "息を呑む", "[息を呑]んだ"),
    ],
)
def test_other_languages(language, typed, sentences):
    check(worded(typed), sentences, language)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("she took a deep breath", {"took a deep breath", "takes a deep breath"}),
        ("the air was thick with", {"air was thick with", "air is thick with", "air thick with"}),
        ("ran a hand through his hair", {"running a hand through my hair"}),
        ("she couldn't help but feel", {"couldn't help but feel", "can't help but feel"}),
        ("a breath she didn't know she was holding", {"breath I didn't know I was holding"}),
        ("her jaw tightened", {"jaw tightens", "jaw tightening"}),
        ("the kind of", {"the kind of"}),
    ],
)
def test_the_commonest_wordings_are_strings_that_the_entry_covers(typed, expected):
    entry = worded(typed)
    texts, shares = zip(*commonest(entry), strict=True)
    assert expected <= set(texts)
    assert all(Matcher([entry], (), "en").find(text) for text in texts)
    assert list(shares) == sorted(shares, reverse=True) and 0.5 < sum(shares) < 1.001


@pytest.mark.parametrize(
    ("entry", "instead", "expected"),
    [
        (
            worded("barely above a whisper"),
            "hardly above a whisper, so",
            "(barely|hardly) above a whisper",
        ),
        (
            pattern("(barely|hardly) above a whisper"),
            " scarcely above a whisper",
            "(barely|hardly|scarcely) above a whisper",
        ),
        (
            worded("a shiver ran down her spine"),
            "A cold chill runs down his spine",
            "a (shiver|chill) ran down her spine",
        ),
        (worded("her mind raced"), "her mind whirled", "her mind (raced|whirled)"),
        (worded("her mind raced"), "her horse raced", None),
        (worded("barely above a whisper"), "so quiet that nobody heard", None),
        (worded("barely above a whisper"), "barely above a whisper", None),
        (worded("smirk"), "grin", None),
    ],
)
def test_one_changed_word_widens_an_entry(entry, instead, expected):
    wider = widened(entry, instead)
    assert (wider and wider.text) == expected
    assert not wider or (wider.key, wider.mode) == (entry.key, Mode.PATTERN)


def test_wordings_of_one_cliche_have_one_key():
    families = [
        ("a shiver ran down her spine", "shivers running down my spine"),
        ("his mind is racing", "mind raced"),
        ("couldn't help but", "can not help but"),
        ("a chill ran down her spine",),
    ]
    keys = [{family_key(text) for text in family} for family in families]
    assert all(len(each) == 1 for each in keys) and len(set.union(*keys)) == len(families)
