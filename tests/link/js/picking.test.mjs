import assert from "node:assert/strict";
import test from "node:test";

import { pickProfile } from "../../../ltbias_gui/link/extension/picking.js";
import { KOBOLD, linkOf, profileOf } from "./sample.mjs";

const pick = (profiles, asked) => pickProfile(linkOf(...profiles.map(profileOf)), KOBOLD, { character: "Mira", ...asked });

test("the tokenizer counts first, then the character, then the model, then the file's order", () => {
    const profiles = [
        { key: "wrong tokenizer", probe: [9], characters: ["Mira"] },
        { key: "another's", characters: ["Ann"] },
        { key: "another model", model: "lunaris" },
        { key: "edited last" },
        { key: "edited before" },
        { key: "own", model: "lunaris", characters: ["mira"] },
    ];
    const order = [];
    for (let left = profiles; left.length > 1; left = left.filter(({ key }) => key !== order.at(-1))) {
        order.push(pick(left, { serverIds: [1, 7, 8] }).profile.key);
    }
    assert.deepEqual(order, ["own", "edited last", "edited before", "another model", "wrong tokenizer"]);
});

test("the user's pick vouches for an unknown model, but not for a wrong tokenizer", () => {
    const profiles = [{ key: "a" }, { key: "b", model: "lunaris" }];
    const picked = pick(profiles, { pickedKey: "b" });
    assert.deepEqual([picked.automatic.key, picked.profile.key, picked.fit], ["a", "b", true]);
    assert.equal(pick(profiles, { pickedKey: "b", serverIds: [17, 8] }).fit, false);
    assert.equal(pick(profiles, { pickedKey: "deleted" }).profile.key, "a");
});
