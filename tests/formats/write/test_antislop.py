import json

from ltbias_gui.profile import Entry, Profile


def test_antislop_keeps_to_the_cap_on_strings(export):
    texts = ("gossamer", "whispered", "ozone")
    entries = (*(Entry(text, source="list.txt") for text in texts), Entry("zephyr"))
    result, _ = export("antislop", Profile("Noir", entries=entries, max_strings=2))
    assert [text for text, _ in json.loads(result.text)] == ["whispered", "zephyr"]
    assert {loss.entry for loss in result.outcome.losses} == {"gossamer", "ozone"}


def test_antislop_gets_wordings_but_nothing_that_is_innocent_elsewhere(export):
    entries = (
        Entry("her mind raced", inflect=True),
        Entry("not yet", narration_only=True),
        Entry("glint", spared=("glint of steel",)),
    )
    texts = [text for text, _ in json.loads(export("antislop", entries)[0].text)]
    assert "mind racing" in texts
    assert all("mind" in text for text in texts)
