import assert from "node:assert/strict";
import test from "node:test";

import { castOf, fill, forCast, isName } from "../../../ltbias_gui/link/extension/cast.js";
import { asBytes } from "../../../ltbias_gui/link/extension/files.js";
import { CAST, PLAN, profileOf } from "./sample.mjs";

function isKept(piece, name) {
    const profile = profileOf({ pieces: { 1: piece } });
    return forCast({ ids: [[1, -100]], strings: [] }, profile, { char: name, user: "", others: [] }).ids.length === 1;
}

test("a group's cast is its members, and no other card", () => {
    const characters = ["Ann", "Bo", "Cy"].map((name) => ({ name, avatar: `${name}.png` }));
    const context = { name1: "Tom", name2: "Bo", characters, groups: [{ id: "g", members: ["Ann.png", "Bo.png"] }] };
    assert.deepEqual(castOf({ ...context, groupId: "g" }), { char: "Bo", user: "Tom", others: ["Ann"] });
    assert.deepEqual(castOf({ ...context, groupId: null }).others, []);
});

test("ids and strings give way to the cast's names", () => {
    const { ids, strings } = forCast(PLAN, profileOf(), CAST);
    assert.deepEqual(ids, [[2, -5], [4, 2]]);
    assert.deepEqual(strings, ["Elara smiled", "Elara Voss purred", "ozone"]);
    assert.deepEqual(forCast(PLAN, profileOf(), { char: "Ann", user: "Bo", others: [] }).ids, PLAN.ids);
});

test("a token stays banned unless the name could be written with it", () => {
    for (const piece of [" El", "El", "\"El", "*El", "ara", " Voss", " Elara's", asBytes("“El")]) {
        assert.equal(isKept(piece, "Elara Voss"), false, piece);
    }
    for (const piece of [" el", " ara", " Elm", " ", "\"", "'s", asBytes("—")]) assert.equal(isKept(piece, "Elara Voss"), true, piece);
    assert.equal(isKept("-Rose", "Anna-Rose"), false);
    assert.equal(isKept(" Anna", "Anna-Rose"), false);
    assert.equal(isKept(asBytes("婉").slice(0, 2), "林婉儿"), false);
    assert.equal(isKept(asBytes("嘴角"), "林婉儿"), true);
});

test("“Don't speak for me” keeps its hold on the persona", () => {
    const plan = { ids: [[4, -3]], strings: [] };
    assert.deepEqual(forCast(plan, profileOf(), CAST).ids, []);
    for (const persona of ["Tom", "{{user}}"]) assert.deepEqual(forCast(plan, profileOf({ persona }), CAST).ids, plan.ids);
});

test("only the two macros are filled in, and a name is taken as it is", () => {
    const cast = { char: "$& {{user}}", user: "Tom" };
    assert.equal(fill("{{CHAR}}, {{user}}, {{time}}", cast), "$& {{user}}, Tom, {{time}}");
});

test("a name is whole words of one", () => {
    assert.deepEqual(["voss", "Elara’s", "Elara Voss", "Ela", "Elara smiled", "—"].map((text) => isName(text, ["Elara Voss"])),
        [true, true, true, false, false, false]);
});
