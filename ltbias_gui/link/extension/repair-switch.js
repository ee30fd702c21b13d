// Repair is off until the user turns it on for a connection. The window writes the same file.

import { currentConnection, identityOf } from "./connection.js";
import { element, toast } from "./dom.js";
import { readFile, writeFile } from "./files.js";

const FILE = "ltbias-repair.json";
export const COST = "A reply that holds something listed costs one or two more short requests.";
export const WRONG_API = "Repair works with Text Completion and Chat Completion only.";

const box = element("input", { type: "checkbox", id: "ltbias_repair" });

/** Empty for an API that repair doesn't serve. */
export function currentIdentity() {
    const connection = currentConnection(SillyTavern.getContext());
    return connection ? identityOf(connection) : "";
}

async function switchedOn() {
    const stored = await readFile(FILE);
    return Array.isArray(stored) ? stored : [];
}

export const isOn = async (identity) => (await switchedOn().catch(() => [])).includes(identity);

async function showState() {
    box.checked = await isOn(currentIdentity());
}

async function turn(on) {
    const identity = currentIdentity();
    try {
        if (!identity) throw new Error(WRONG_API);
        const others = (await switchedOn()).filter((each) => each !== identity);
        await writeFile(FILE, on ? [...others, identity] : others);
        toast("info", on ? `Repair is on for this connection. ${COST}` : "Repair is off for this connection.");
    } catch (error) {
        toast("warning", error.message);
    }
    await showState();
}

/** For the panel. It is read again whenever it comes into view, since the window may have changed it. */
export function repairControl() {
    const { eventSource, eventTypes } = SillyTavern.getContext();
    box.onchange = () => turn(box.checked);
    eventSource.on(eventTypes.ONLINE_STATUS_CHANGED, () => { showState(); });
    window.addEventListener("focus", showState);
    new IntersectionObserver(showState).observe(box);
    return element("div", {},
        element("label", { className: "checkbox_label" }, box, "Repair what gets through, on this connection"),
        element("small", {}, `Your model rewrites those sentences. ${COST}`));
}

export function addRepairCommand() {
    const { SlashCommand, SlashCommandArgument, SlashCommandParser } = SillyTavern.getContext();
    SlashCommandParser.addCommandObject(SlashCommand.fromProps({
        name: "ltbias-repair",
        helpString: `Has your model rewrite the sentences that hold something from your ltbias list. ${COST}`,
        unnamedArgumentList: [SlashCommandArgument.fromProps({ description: "for this connection", enumList: ["on", "off"] })],
        returns: "on or off",
        async callback(_, text) {
            const wanted = String(text ?? "").trim().toLowerCase();
            const isChoice = wanted === "on" || wanted === "off";
            if (isChoice) await turn(wanted === "on");
            const state = await isOn(currentIdentity()) ? "on" : "off";
            if (!isChoice) toast("info", `Repair is ${state} for this connection. Type /ltbias-repair on or /ltbias-repair off.`);
            return state;
        },
    }));
}
