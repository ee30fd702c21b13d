import assert from "node:assert/strict";
import test from "node:test";

import { inWholeWords } from "../../../ltbias_gui/link/extension/selection.js";
import { repliesSummary } from "../../../ltbias_gui/link/extension/wording.js";

test("a selection grows to whole words, where words have spaces", () => {
    assert.equal(inWholeWords("A sh", "iver  ran\ndow", "n her spine"), "shiver ran down");
    assert.equal(inWholeWords("she could", "n’t help", " but"), "couldn’t help");
    assert.equal(inWholeWords("A", " shiver ", "ran"), "shiver");
    assert.equal(inWholeWords("她的", "嘴角勾起", "一抹"), "嘴角勾起");
});

test("only replies that came and were matched are counted", () => {
    const reply = (through, fields) => ({ profile: "noir", outcome: "answered", through, ...fields });
    const unmatched = [reply([], { outcome: "failed" }), reply([], { profile: undefined })];
    assert.equal(repliesSummary(unmatched).headline, "");
    assert.equal(repliesSummary([reply([]), ...unmatched]).headline, "In the last reply, nothing on your list got through.");
    assert.deepEqual(repliesSummary([reply(["ozone", "smirk"], { repaired: 1 }), reply(["smirk"])]), {
        headline: "In the last 2 replies, 3 got through, and 1 was repaired.",
        entries: ["smirk (2 times)", "ozone"],
    });
});
