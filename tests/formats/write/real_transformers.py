"""The transformers export, with the real library and a real model.

It needs torch, so its name keeps it out of the default run. With torch and transformers installed:

    LTBIAS_TEST_TRANSFORMERS=1 python -m pytest tests/formats/write/real_transformers.py
"""

import json
import os

import pytest

from ltbias_gui.profile import BAN, Entry, Profile

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.skipif(
    os.environ.get("LTBIAS_TEST_TRANSFORMERS") != "1",
    reason="downloads a model: set LTBIAS_TEST_TRANSFORMERS=1",
)


@pytest.fixture(scope="module")
def generate():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL)

    def run(prompt, **fields):
        inputs = tokenizer(prompt, return_tensors="pt")
        reports = {"return_dict_in_generate": True, "output_scores": True, "output_logits": True}
        output = model.generate(**inputs, max_new_tokens=6, do_sample=False, **reports, **fields)
        shift = (output.scores[0] - output.logits[0])[0].tolist()
        return tokenizer.decode(output.sequences[0]), {i: by for i, by in enumerate(shift) if by}

    return run


def test_each_score_moves_by_the_plans_bias(generate, export):
    entries = [Entry("Paris", BAN), Entry("ozone", -5), Entry("rain", 1.5)]
    result, plan = export("transformers", entries, "smollm2")
    assert "Paris" in generate("The capital of France is")[0]
    text, shift = generate("The capital of France is", **json.loads(result.text))
    assert "Paris" not in text
    assert shift == pytest.approx(dict(plan.biases), abs=1e-3)


def test_a_banned_phrase_is_never_finished(generate, export):
    result, plan = export("transformers", [Entry("upon a time", BAN)], "smollm2")
    assert "upon a time" in plan.strings
    assert "upon a time" in generate("Once upon")[0]
    assert "upon a time" not in generate("Once upon", **json.loads(result.text))[0]


def test_the_snippet_runs_as_it_is(export, tmp_path, monkeypatch, capsys):
    profile = Profile("Noir", MODEL, entries=(Entry("lighthouse", 100),))
    result, plan = export("transformers", profile, "smollm2")
    (tmp_path / result.file_name).write_bytes(result.content)
    monkeypatch.chdir(tmp_path)
    exec(result.extras[0].text, {})
    written = capsys.readouterr().out.removeprefix("Once upon a time")
    assert written.startswith(tuple(map(plan.vocabulary.piece, plan.biases)))
