// Banning from the chat. Each ban is a file that ltbias takes in, and deletes once the ban counts.

import { freeNames, isName } from "./cast.js";
import { choices, choose } from "./choices.js";
import { profileInUse } from "./deciding.js";
import { toast } from "./dom.js";
import { deleteFile, newId, readFile, writeFile } from "./files.js";
import { showWaiting } from "./panel.js";
import { addSelectionButton } from "./selection.js";

const MOST_CHARACTERS = 500;
const LOOK_EVERY_MS = 100;
const TAKEN_WITHIN_MS = 3000;
const PLANNED_WITHIN_MS = 30000;

const landing = new Set();

/** A message waits for this, so that a ban counts from the very next one. */
export const bansLanded = () => Promise.allSettled(landing);

function noteWaiting(name, text) {
    const waiting = { ...choices().waiting, [name]: text };
    if (text === undefined) delete waiting[name];
    choose({ waiting });
    showWaiting(Object.values(waiting));
}

/** "counts", "refused", "stored" or "waits". */
async function stateOf(name) {
    const file = await readFile(name);
    if (file && !file.refusal) return file.stored ? "stored" : "waits";
    noteWaiting(name, undefined);
    if (!file) return "counts";
    toast("warning", file.refusal);
    await deleteFile(name);
    return "refused";
}

export async function checkWaitingBans() {
    showWaiting(Object.values(choices().waiting));
    if (!landing.size) await Promise.allSettled(Object.keys(choices().waiting).map(stateOf));
}

async function settledState(name) {
    const patience = { waits: TAKEN_WITHIN_MS, stored: PLANNED_WITHIN_MS };
    const start = Date.now();
    let state;
    do {
        await new Promise((resolve) => { setTimeout(resolve, LOOK_EVERY_MS); });
        state = await stateOf(name);
    } while (Date.now() - start < patience[state]);
    return state;
}

async function handOver(text, { isTyped = false, character }) {
    if (!text) throw new Error("Say what to ban, as in /ltbias-ban a shiver ran down her spine");
    if (text.length > MOST_CHARACTERS) throw new Error(`A ban can have at most ${MOST_CHARACTERS} characters.`);
    const { profile, cast } = await profileInUse({ character });
    if (!profile) throw new Error("No profile is in use here. Pick one under Extensions > ltbias.");
    const name = `ltbias-ban-${newId()}.json`;
    await writeFile(name, { profile: profile.key, text, typed: isTyped });
    noteWaiting(name, text);
    const state = await settledState(name);
    const banned = `Banned “${text}” in “${profile.name}”.`;
    if (state === "waits") {
        toast("info", `ltbias is not open, so the ban of “${text}” waits. It goes into “${profile.name}” when you next open ltbias.`);
    } else if (state === "stored") {
        toast("warning", `${banned} It doesn't count yet, since the link is not up to date. See ltbias's window.`);
    } else if (state === "counts" && isName(text, freeNames(cast, profile.persona))) {
        toast("info", `${banned} In this chat it is someone's name, so it can still be written.`);
    } else if (state === "counts") {
        toast("success", `${banned} It counts from the next message, and you can undo it in ltbias.`);
    }
}

function ban(text, origin) {
    const done = handOver(text.trim(), origin).catch((error) => toast("warning", `Nothing was banned. ${error.message}`));
    landing.add(done);
    return done.then(() => landing.delete(done));
}

export function offerBans() {
    const { SlashCommand, SlashCommandArgument, SlashCommandParser } = SillyTavern.getContext();
    SlashCommandParser.addCommandObject(SlashCommand.fromProps({
        name: "ltbias-ban",
        helpString: "Bans a word or phrase, in all its wordings, in the ltbias profile that this chat uses.",
        unnamedArgumentList: [SlashCommandArgument.fromProps({ description: "the word or phrase", isRequired: true })],
        callback: (_, text) => ban(String(text ?? ""), { isTyped: true }).then(() => ""),
    }));
    addSelectionButton((text, index) => {
        const message = SillyTavern.getContext().chat[index];
        ban(text, { character: message.is_user ? "" : message.name });
    });
}
