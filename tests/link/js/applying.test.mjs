import assert from "node:assert/strict";
import test from "node:test";

import { apply, wantedPrompt } from "../../../ltbias_gui/link/extension/applying.js";
import { isAside, markAside, settle, standIn } from "../../../ltbias_gui/link/extension/prompt.js";
import { CAST, KOBOLD, linkOf, PLAN, profileOf } from "./sample.mjs";

const DIRECT = { use: "direct", why: "It is closed." };
const RELAY = { use: "relay", address: "http://127.0.0.1:5151/ltbias/job/x" };
const PASTED = { ...KOBOLD, url: "http://localhost:5151" };

function sent(fields) {
    const decision = { link: linkOf(), connection: KOBOLD, profile: profileOf(), plan: PLAN, fit: true, cast: CAST, relay: DIRECT, ...fields };
    const request = { api_type: "koboldcpp", api_server: decision.connection.url, prompt: `A${standIn(wantedPrompt(decision))}B` };
    return { request, ...apply(request, decision, { asksInPrompt: true }) };
}

test("the list goes by the relay or in the request, never both", () => {
    const profile = profileOf({ stop: "\n{{user}}:" });
    const stops = { stop: ["\nTom:"], stopping_strings: ["\nTom:"] };
    for (const plan of [PLAN, undefined]) {
        const { request, delivery } = sent({ relay: RELAY, profile, plan });
        assert.deepEqual([request, delivery], [{ api_type: "koboldcpp", api_server: RELAY.address, prompt: "AB", ...stops }, "relay"]);
    }
    const { request, delivery, bypass, thinned } = sent({ profile });
    assert.deepEqual([request.api_server, request.logit_bias, request.stop], [KOBOLD.url, { 2: -5, 4: 2 }, stops.stop]);
    assert.deepEqual([delivery, bypass, thinned], ["plan", DIRECT.why, ["smirk"]]);
});

test("ids of the wrong tokenizer stay out", () => {
    const { request, warnings, thinned } = sent({ fit: false });
    assert.deepEqual([request.logit_bias, request.banned_strings.length, thinned], [undefined, 3, []]);
    assert.match(warnings[0], /Wrong tokenizer/);
});

test("a pasted address gives way to the server's, unless its relay has a list of its own", () => {
    const { request, warnings } = sent({ connection: PASTED });
    assert.equal(request.api_server, "http://127.0.0.1:8080");
    assert.match(warnings[0], /put your server's own, http:\/\/127.0.0.1:8080, back/);
    assert.equal(sent({ connection: { ...PASTED, url: `${PASTED.url}/v1/` } }).request.api_server, "http://127.0.0.1:8080/v1");
    const left = sent({ connection: PASTED, relay: { use: "leave" } });
    assert.deepEqual([left.request, left.warnings], [{ api_type: "koboldcpp", api_server: PASTED.url, prompt: "AB" }, []]);
});

test("prompt text spares the cast, and SillyTavern never sees a macro in it", () => {
    const profile = profileOf({ persona: "{{setvar::a::1}}", personaPrompt: "Leave {{setvar::a::1}} <USER> $& be." });
    const { request, delivery } = sent({ profile, plan: undefined });
    assert.equal(request.prompt, 'A[Style: Avoid: "ozone", "Elara Voss purred".] Leave {{setvar::a::1}} <USER> $& be.B');
    assert.equal(delivery, "prompt");
    assert.doesNotMatch(standIn(profile.personaPrompt), /[{}<>]/);
});

test("another request is left as it would have been without the link", () => {
    const chat = [{ mes: "One. " }, { mes: "Two.\n" }, { mes: "" }];
    markAside(chat);
    const text = { prompt: chat.map(({ mes }) => mes).join("") + standIn("Avoid.") };
    assert.equal(isAside(text), true);
    settle(text, "");
    assert.equal(text.prompt, "One. Two.\n");
    const request = { messages: [{ content: standIn("Avoid.") }, { content: "" }, { content: [{ type: "text" }] }] };
    settle(request, "");
    assert.deepEqual(request.messages, [{ content: "" }, { content: [{ type: "text" }] }]);
});
