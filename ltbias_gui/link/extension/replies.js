// What became of each reply: whether it came, and what got through. The window reads the same record.

import { identityOf } from "./connection.js";
import { profileInUse } from "./deciding.js";
import { readFile, writeFile } from "./files.js";
import { readLink } from "./link.js";
import { finderOf, markerOf } from "./marking.js";
import { showReplies, showSkipped } from "./panel.js";
import { repairReply } from "./repair.js";

const FILE = "ltbias-replies.json";
const MOST_KEPT = 20;
const LATE_MS = 1000; // a streamed reply is announced only after its generation has ended

const context = () => SillyTavern.getContext();

let expected = null;
let writing = Promise.resolve();

async function readReplies() {
    const stored = await readFile(FILE);
    return Array.isArray(stored) ? stored.filter((each) => Array.isArray(each?.through)) : [];
}

export const showStoredReplies = () => readReplies().then(showReplies);

/** As link/handover.py's `LinkedReply`. The file is read anew, since another tab may share it. */
function record({ id, time, delivery, connection, profile, bypass, warnings }, fields) {
    const reply = {
        id, time, delivery, bypass, warnings, through: [], ...fields,
        connection: connection.id, identity: identityOf(connection), model: connection.model,
        profile: profile?.key, profileName: profile?.name,
    };
    writing = writing.then(async () => {
        await readLink(); // throws once the link is removed, after which nothing may be left behind
        const others = (await readReplies()).filter((each) => each.id !== id);
        const replies = [...others, reply].sort((a, b) => a.time - b.time).slice(-MOST_KEPT);
        showReplies(replies);
        await writeFile(FILE, replies);
    }).catch((error) => console.warn("ltbias:", error.message));
}

function reasoningEnd(text) {
    const content = context().parseReasoningFromString(text)?.content ?? text;
    return Math.max(0, text.lastIndexOf(content));
}

/** For repairing any message of the open chat. */
export async function finderFor(index) {
    const found = await profileInUse({ character: context().chat[index].name });
    return found.profile ? finderOf(found, reasoningEnd) : null;
}

export function expectReply(sending) {
    const { chat, streamingProcessor } = context();
    const from = sending.type === "continue" ? chat.at(-1).mes.length : 0;
    expected = { ...sending, time: Date.now() / 1000, from, earlierStream: streamingProcessor };
}

function outcomeOf(reply, message) {
    const { streamingProcessor: stream } = context();
    const isEmpty = ["", "..."].includes(message.mes.slice(reply.from).trim()) && !message.extra?.reasoning;
    if (reply.isStopped) return "stopped";
    return (stream !== reply.earlierStream && stream?.isStopped) || (isEmpty && !reply.from) ? "failed" : "answered";
}

function received(index, type) {
    const reply = expected;
    const message = context().chat[index];
    // A greeting or a command's message is announced in the same way, with another type.
    if (!reply || !message || ![reply.type, "normal", "appendFinal"].includes(type)) return;
    expected = null;
    const outcome = outcomeOf(reply, message);
    if (!reply.profile) {
        record(reply, { outcome });
        return;
    }
    const finder = finderOf(reply, reasoningEnd);
    const through = finder.find(message.mes).filter(({ end }) => end > reply.from).map(({ entry }) => entry.text);
    record(reply, { outcome, through });
    showSkipped(markerOf(reply.profile).skipped);
    if (outcome !== "answered") return;
    // SillyTavern must not wait for this: it saves nothing until its event's handlers have returned.
    repairReply(index, { ...finder, from: reply.from })
        .then((repaired) => repaired && record(reply, { outcome, through, repaired: Math.min(repaired, through.length) }));
}

/** SillyTavern announces no message if the server refuses. A late one replaces this record. */
function ended() {
    const reply = expected;
    setTimeout(() => {
        if (reply && reply === expected) record(reply, { outcome: reply.isStopped ? "stopped" : "failed" });
    }, LATE_MS);
}

export function followReplies() {
    const { eventSource, eventTypes: types } = context();
    eventSource.on(types.CHARACTER_MESSAGE_RENDERED, received);
    eventSource.on(types.GENERATION_ENDED, ended);
    eventSource.makeFirst(types.GENERATION_STOPPED, () => {
        if (expected) expected.isStopped = true;
    });
}
