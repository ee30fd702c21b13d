"""Repair's decisions, in Node, with a model that says what it is told."""

import json
import random
import shutil
import subprocess

import pytest

from ltbias_gui.link import installation

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")

PHRASES = (
    "barely above a whisper|a shiver ran down her spine|couldn't\\*? help but|tapestry"
    "|it wasn't fear\\. it was|不禁|Kael"
)
SCRIPT = """
import { createInterface } from "readline";
import { isLetThrough, repair } from "./repair-loop.js";

for await (const line of createInterface({ input: process.stdin })) {
    const { text, answers, phrases, bias } = JSON.parse(line);
    const entry = { text: phrases };
    const find = (each) => [...each.matchAll(new RegExp(phrases, "gi"))]
        .map(({ index, 0: { length } }) => ({ start: index, end: index + length, entry }));
    const asked = [];
    async function ask({ user }) {
        const answer = answers[asked.push(user) - 1] ?? answers.at(-1);
        if (answer === null) throw new Error("It failed.");
        return answer;
    }
    const result = await repair(text, find(text), { ask, find, cast: ["Mara Voss", "Tom"] });
    const rolls = Array.from({ length: 1000 }, (_, n) => isLetThrough({ bias }, () => n / 1000));
    console.log(JSON.stringify({ ...result, asked, letThrough: rolls.filter(Boolean).length }));
}
"""
WHISPER = '"Come here," Mara said, her voice barely above a whisper.'
SHIVER = "A shiver ran down her spine."


@pytest.fixture(scope="module")
def repair():
    folder = installation.SCRIPTS
    command, pipe = ["node", "--input-type=module", "-e", SCRIPT], subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, encoding="utf-8") as node:

        def run(text, *answers, bias=-100):
            job = {"text": text, "answers": answers, "phrases": PHRASES, "bias": bias}
            print(json.dumps(job), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield run


@pytest.mark.parametrize(
    ("before", "sentence", "after"),
    [
        ("He came in. ", WHISPER, " He did."),
        ("*He came in. ", SHIVER, " He sat.*"),
        ('"Go." *', SHIVER, '* "Now."'),
        ('"Go home. ', "I couldn't help but worry,", '" she said.'),
        ('"Go home. I mean it," ', "she said, barely above a whisper.", ""),
        ("“Go home. ", "The tapestry is torn.", "” She left."),
        ("‘Go home. ", "The boys’ tapestry", "’"),
        ("'Go home. ", "It's Tom's tapestry.", "' She left."),
        ("", '"Really?" she asked, barely above a whisper.', " Tom nodded."),
        ("It rained. ", "Dr. Voss met Mr. J. Tom by the tapestry.", " It rained on."),
        ("It rained. ", "It wasn't fear. It was hope.", " It rained on."),
        ("It rained. ", "She *couldn't* help but smile.", ""),
        ("Mara: ", SHIVER, "\nTom: Hm."),
        ("> - **Mood:** ", "a tapestry of doubt", "\n\nMore."),
        ("| Room | ", "an old tapestry", " |"),
        ('<div class="a. B"><i>', SHIVER, "</i></div>"),
        (
            "😀 It rained. ",
            "She ran `a. B` past the tapestry, {{getvar::x. Y}} in hand.",
            "\r\nOk.",
        ),
        ("下雨了。「", "她不禁笑了。", "」他走了。"),
    ],
)
def test_only_the_sentence_is_asked_for_inside_its_own_marks(repair, before, sentence, after):
    result = repair(before + sentence + after, "No.")
    assert [each["old"] for each in result["refused"]] == [sentence]
    assert f"\n1: {sentence}\n" in result["asked"][0]


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        (WHISPER, '1: "Come here," Mara said softly.', '"Come here," Mara said softly.'),
        (WHISPER, "1. “Come here,” Mara said softly.", '"Come here," Mara said softly.'),
        (f"*Rain fell. {SHIVER}*", "**1:** *She went cold.*", "*Rain fell. She went cold.*"),
        (SHIVER, 'Sure!\n\n1) "She went cold."\nAnything else?', "She went cold."),
        (SHIVER, "<think>\n1: Hm.\n</think>1: She went cold.", "She went cold."),
        (SHIVER, f"1: {SHIVER}\n1: She went cold.", "She went cold."),
        (SHIVER, "1: It cost her $& and $1.", "It cost her $& and $1."),
        ("She *couldn't* help but smile.", "1: She smiled.", "She smiled."),
        ("Mara's voice was barely above a whisper.", "1: Mara lowered her voice.", None),
        ("{{char}} saw the tapestry.", "1: {{char}} saw the rug.", None),
        ('"Go," Kael said.', '1: "Go," Dunn said.', None),
        ("她不禁笑了。", "1：她笑了。", "她笑了。"),
        (
            '"Go. Now," she said, barely above a whisper.',
            '1: Now," She said softly.',
            '"Go. Now," she said softly.',
        ),
        (
            '"Go. I couldn\'t help but worry," she said.',
            "1: I worried.",
            '"Go. I worried," she said.',
        ),
        (f"Rain fell. {SHIVER} Tom left.", "1: DELETE", "Rain fell. Tom left."),
        (f"*{SHIVER} Tom left.*", "1: [delete]", "*Tom left.*"),
        (
            f"{SHIVER}  Rain fell.\n\n{SHIVER}",
            "2: Her skin prickled.\n1: She went cold.",
            "She went cold.  Rain fell.\n\nHer skin prickled.",
        ),
    ],
)
def test_a_good_answer_goes_in_with_one_request(repair, text, answer, expected):
    result = repair(text, answer)
    assert result["text"] == (expected or answer.removeprefix("1: "))
    assert len(result["asked"]) == 1 and not result["refused"] and not result["failure"]


@pytest.mark.parametrize(
    ("text", "fresh", "reason"),
    [
        (SHIVER, "She touched the tapestry.", "listed"),
        (SHIVER, SHIVER, "listed"),
        (f"It wasn't fear. {SHIVER}", "It was cold.", "listed"),
        (SHIVER, "She went cold" + ", and colder" * 8 + ".", "longer"),
        (SHIVER, "She went", "cut off"),
        (f"The door of the hall swung open. {SHIVER}", "The door of the hall shook.", "copied"),
        (f"{SHIVER} Rain fell.", "She froze. Rain fell.", "copied"),
        (WHISPER, '"Come here," Tom said softly.', "speaks"),
        (WHISPER, '"Come here," Elara said softly.', "speaks"),
        (WHISPER, '"Come here," he said softly.', "speaks"),
        (WHISPER, "Mara told him to come.", "speaks"),
        (WHISPER, '"Come here, Mara said softly.', "speaks"),
        (SHIVER, '"So cold," she said.', "speaks"),
        (SHIVER, "He went cold.", "speaks"),
        (SHIVER, "You go cold.", "speaks"),
        (SHIVER, "Tom went cold.", "speaks"),
        (SHIVER, "Narrator: She went cold.", "speaks"),
        (SHIVER, "She went *cold.", "formatting"),
        (f"*{SHIVER}*", "She went *cold* inside.", "formatting"),
        (SHIVER, "She went <b>cold</b>.", "formatting"),
        (SHIVER, "She went cold. <img src=x onerror=alert(1)>", "formatting"),
        (SHIVER, "She went {{setvar::a::1}} cold.", "formatting"),
        ("{{char}} saw the tapestry.", "She saw the rug.", "formatting"),
        ("She typed `ls` by the tapestry.", "She typed `rm` by the rug.", "formatting"),
        ('*She eyed the tapestry,* "Hm."', 'She eyed the rug, "Hm."', "formatting"),
        (SHIVER, "I'm sorry, but I can't help with that.", "no rewrite"),
        (SHIVER, "???", "no rewrite"),
        (
            "Seven weary riders carried their torn tapestry across the frozen river.",
            "Bananas are yellow.",
            "no rewrite",
        ),
        (f"*{SHIVER}*", "DELETE", "needed"),
        (f"Rain fell. {WHISPER}", "DELETE", "needed"),
        ("Rain fell. She hid the stolen key to the vault behind the tapestry.", "DELETE", "needed"),
    ],
)
def test_a_bad_answer_is_refused_and_asked_for_once_more(repair, text, fresh, reason):
    result = repair(text, f"1: {fresh}")
    assert result["text"] == text and not result["changes"] and not result["repaired"]
    assert reason in result["refused"][0]["refusal"]
    assert len(result["asked"]) == 2 and reason in result["asked"][1]


@pytest.mark.parametrize(
    "answer", [None, "", "I won't do that.", "She went cold.", "1:", "7: Hm.", "<think>\n1: Hm."]
)
def test_an_error_a_refusal_or_nonsense_costs_one_request(repair, answer):
    result = repair(SHIVER, answer)
    assert result["text"] == SHIVER and result["failure"] and len(result["asked"]) == 1


def test_the_second_request_is_for_what_is_left_and_its_failure_keeps_the_rest(repair):
    text, first = f"{SHIVER} Rain fell.\n{WHISPER}", "1: She went cold.\n2: Hush."
    result = repair(text, first, '1: "Come here," Mara breathed.')
    assert result["text"] == 'She went cold. Rain fell.\n"Come here," Mara breathed.'
    assert f"1: {WHISPER}" in result["asked"][1] and "\n2: " not in result["asked"][1]
    assert result["repaired"] == 2
    assert repair(text, first, None)["text"] == f"She went cold. Rain fell.\n{WHISPER}"


def test_a_listed_name_changes_everywhere_or_nowhere(repair):
    text = "Kael came in. Rain fell on Kael."
    assert repair(text, "1: Dunn came in.\n2: Rain fell on Kael.")["text"] == text
    result = repair(text, "1: Dunn came in.", "1: Ivo came in.\n2: Rain fell on Ivo.")
    assert result["text"] == "Ivo came in. Rain fell on Ivo."


def test_two_deletions_leave_no_empty_emphasis(repair):
    assert repair(f"*{SHIVER} {SHIVER}*", "1: DELETE\n2: DELETE")["text"] == f"*{SHIVER}*"


def test_a_clean_reply_costs_nothing_and_far_text_is_not_sent(repair):
    assert repair("Rain fell.", "1: Hm.")["asked"] == []
    asked = repair(f"A secret. {'Rain fell. ' * 40}{SHIVER} Tom left.", "")["asked"][0]
    assert "secret" not in asked and f"Rain fell. {SHIVER} Tom left." in asked


@pytest.mark.parametrize(("bias", "in_1000"), [(0, 1000), (-1, 368), (-5, 7), (-20, 0), (-100, 0)])
def test_a_mild_entry_is_let_through_at_its_odds(repair, bias, in_1000):
    assert repair("", bias=bias)["letThrough"] == in_1000


def test_whatever_the_reply_and_the_answer_all_other_characters_stay(repair):
    parts = ["Rain fell", "the tapestry", "she said", "😀", ". ", ", ", " ", "\n", "*", "**", '"']
    parts += ["“", "”", "'", "_", "`", "<i>", "</i>", "<br>", "{{user}}", "。", "(", ")", "|"]
    chance, changed = random.Random(1), 0
    for _ in range(400):
        text = "".join(chance.choices(parts, k=chance.randint(1, 25)))
        olds = [each["old"] for each in repair(text, "")["refused"]]
        lines = (f"{n}: {old.replace('tapestry', 'rug')}" for n, old in enumerate(olds, 1))
        result = repair(text, "\n".join(lines))
        assert result["text"].replace("rug", "tapestry") == text
        changed += result["text"] != text
    assert changed > 100
