// Follows each of SillyTavern's requests from its prompt to the moment that it goes out.
// Only replies, swipes and continues get the list. Whatever goes wrong here, the message goes out.

import { apply, wantedPrompt } from "./applying.js";
import { bansLanded } from "./bans.js";
import { choices } from "./choices.js";
import { connectionOf, redirect } from "./connection.js";
import { connectionInUse, decide } from "./deciding.js";
import { newId } from "./files.js";
import { readLink } from "./link.js";
import { offerProfiles, showSending } from "./panel.js";
import { isAside, markAside, settle, standIn } from "./prompt.js";
import { askRelay, isPasted, serverBehind } from "./relay.js";
import { expectReply } from "./replies.js";

const ASIDES = ["quiet", "impersonate"];
const IN_CHAT = 1;
const PROOF_LASTS_MS = 1000;

const context = () => SillyTavern.getContext();
const setPrompt = (text) => context().setExtensionPrompt("ltbias", standIn(text), IN_CHAT, 1);
const wantsJson = (request) => Object.keys(request.json_schema ?? request.guided_json ?? {}).length > 0;

let building = null; // the reply whose prompt is being built: its type, and its decision or what failed
const unclaimed = new WeakMap(); // by Text Completion request that may be that reply's: its connection

/** SillyTavern calls this with each generation's own copy of the chat, but not for a raw prompt. */
export async function beforePrompt(chat, _size, _abort, type) {
    const connection = connectionInUse();
    if (ASIDES.includes(type)) {
        if (connection.id.startsWith("text/")) markAside(chat);
        if (connection.isOther) setPrompt("");
        return;
    }
    building = null;
    const reply = { type };
    try {
        await bansLanded();
        if (choices().on) reply.decision = await decide(connection);
    } catch (error) {
        reply.failure = error;
    }
    setPrompt(reply.decision && choices().prompt ? wantedPrompt(reply.decision) : "");
    if (connection.isOther) report(reply, connection, { delivery: "nothing", bypass: "ltbias can add nothing to this API's requests." });
    else building = reply;
}

function report({ type, decision, failure }, connection, result) {
    const warnings = failure ? [`The message went out without your list. ${failure.message}`] : [];
    const delivery = decision || failure ? "nothing" : "off";
    const sending = { id: newId(), ...decision, type, connection, bypass: "", sent: [], thinned: [], warnings, ...result };
    if (!decision || failure) sending.delivery = delivery;
    if (decision) offerProfiles(decision);
    showSending(sending);
    expectReply(sending);
}

/** A relay whose address was pasted in would apply its list to this too, or may not be running. */
async function passRelayBy(request, connection, link) {
    if (!link || !isPasted(link.relay, connection)) return;
    const { use } = await askRelay(link.relay, connection, { profile: "", message: newId() });
    if (use !== "leave") redirect(request, serverBehind(link.relay, connection));
}

async function leaveAlone(request, connection) {
    settle(request, "");
    await passRelayBy(request, connection, await readLink().catch(() => null));
}

async function beforeReply(request, connection) {
    const reply = building;
    building = null;
    setPrompt("");
    let result = {};
    try {
        if (reply.decision && wantsJson(request)) {
            result = { delivery: "nothing", bypass: "It asked for JSON, so it was left alone." };
        } else if (reply.decision) {
            // Another extension may have changed the request, and a long prompt takes time to build.
            const { connection: { url, model }, madeAt } = reply.decision;
            const isStale = url !== connection.url || model !== connection.model || Date.now() - madeAt > PROOF_LASTS_MS;
            if (isStale) reply.decision = await decide(connection);
            result = apply(request, reply.decision, { asksInPrompt: choices().prompt });
        }
    } catch (error) {
        reply.failure = error;
    }
    if (!result.sent) await leaveAlone(request, connection);
    report(reply, connection, result);
}

export function followRequests() {
    const { eventSource, eventTypes: types } = context();
    eventSource.on(types.CHAT_COMPLETION_SETTINGS_READY, (request) => {
        const isReply = building && !ASIDES.includes(request.type);
        return (isReply ? beforeReply : leaveAlone)(request, connectionOf(request));
    });
    // A raw prompt looks like a reply's here. Only a reply's comes by again, in the next event.
    eventSource.on(types.TEXT_COMPLETION_SETTINGS_READY, (request) => {
        const connection = connectionOf(request, context().onlineStatus);
        if (!building || isAside(request)) return leaveAlone(request, connection);
        unclaimed.set(request, connection);
        return passRelayBy(request, connection, building.decision?.link);
    });
    eventSource.on(types.GENERATE_AFTER_DATA, async (request, isDryRun) => {
        if (isDryRun || !unclaimed.has(request)) return;
        await (building ? beforeReply : leaveAlone)(request, unclaimed.get(request));
    });
}
