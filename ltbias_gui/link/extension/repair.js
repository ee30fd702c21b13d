// Repairs a message of the open chat. The chat goes on meanwhile, so the result is put in only if the
// message is still as it was read, and then as a new swipe.

import { toast } from "./dom.js";
import { isKnownName, isLetThrough, repair } from "./repair-loop.js";
import { askModel } from "./repair-request.js";
import { addRepairCommand, currentIdentity, isOn, WRONG_API } from "./repair-switch.js";
import { addRepairButtons, blockOf, drawNotes } from "./repair-view.js";

export { repairControl } from "./repair-switch.js";

const BUTTON = "Repair: have your model rewrite the sentences that hold something from your ltbias list (up to two requests)";

const context = () => SillyTavern.getContext();
const running = new Map(); // by message: its repair
const handedOn = new WeakMap(); // by message: the marks whose repair a Continue overtook
let groupTurn = null; // the repair that a group's next member waits for

const redraw = () => drawNotes(context().chat, (message) => running.get(message)?.isCurrent());

/** Another chat has other message objects, and so has this one once it is loaded again. */
function jobFor(message, marks) {
    const { mes, swipe_id: swipe = 0 } = message;
    const job = { marks, isOvertaken: false };
    job.isCurrent = () => {
        const index = context().chat.indexOf(message);
        return index >= 0 && message.mes === mes && (message.swipe_id ?? 0) === swipe
            && !job.isOvertaken && !blockOf(index)?.querySelector(".edit_textarea");
    };
    return job;
}

/** Gives the marks of that message, or of a part of it, less the names that earlier ones have used. */
function finderAt(index, find) {
    const earlier = context().chat.slice(0, index).map(({ mes }) => mes);
    return (text) => find(text).filter((mark) => !isKnownName(text, mark, earlier));
}

/** Not by SillyTavern's own swiping, which would stop a reply that is being written below. */
async function addSwipe(message, text, changes) {
    const { chat, eventSource, eventTypes, saveChat, swipe, updateMessageBlock } = context();
    const info = () => {
        const { send_date, gen_started, gen_finished, extra } = message;
        return { send_date, gen_started, gen_finished, extra: structuredClone(extra) };
    };
    const original = message.swipe_id ?? 0;
    message.swipes ??= [];
    message.swipe_info ??= [];
    message.swipes[original] = message.mes;
    message.swipe_info[original] = info();

    message.mes = text;
    message.extra = { ...message.extra, ltbias_repair: changes };
    delete message.extra.display_text; // a translation of the old text
    message.swipe_id = message.swipes.push(text) - 1;
    message.swipe_info[message.swipe_id] = info();

    const index = chat.indexOf(message);
    updateMessageBlock(index, message);
    swipe.refresh();
    // Refreshing skips the counters until the generation has wound up, and nothing draws them then.
    import("../../../../script.js").then(({ updateSwipeCounter }) => updateSwipeCounter(index));
    await Promise.all([saveChat(), eventSource.emit(eventTypes.MESSAGE_UPDATED, index)]);
}

function shortfall({ changes, refused, failure }) {
    const why = failure || `The new sentence ${refused[0].refusal}.`;
    if (!changes.length) return `The reply was not repaired, and stays as it was. ${why}`;
    return `${refused.length === 1 ? "One sentence stays as it was" : `${refused.length} sentences stay as they were`}. ${why}`;
}

/** Resolves to the number of marks that were repaired. `isAllowed` is asked before each request. */
async function run(message, marks, { find, cast }, isAllowed) {
    const { mes: text } = message;
    const job = jobFor(message, marks);
    async function ask(question) {
        if (!await isAllowed() || !job.isCurrent()) throw new Error("The connection or its switch changed meanwhile.");
        redraw();
        return askModel(question);
    }
    running.set(message, job);
    try {
        if (!await isAllowed()) return 0;
        const result = await repair(text, marks, { ask, find, cast });
        if (!job.isCurrent()) return 0;
        if (result.changes.length) await addSwipe(message, result.text, result.changes);
        if (result.refused.length) toast("warning", shortfall(result));
        return result.repaired;
    } finally {
        if (running.get(message) === job) running.delete(message);
        redraw();
    }
}

/**
 * For a reply that has just ended, if repair is on. `from` is where a Continue began. A mark's
 * `bias` is what is left of its entry's. SillyTavern's event must not wait for this: until its
 * handlers return it saves nothing, though the user can already send or open another chat.
 */
export function repairReply(index, { find: findAll, from = 0, cast = [] }) {
    const message = context().chat[index];
    const find = finderAt(index, findAll);
    const earlier = from ? handedOn.get(message) ?? [] : [];
    handedOn.delete(message);
    const marks = find(message.mes)
        .filter((mark) => (mark.end > from ? !isLetThrough(mark) : earlier.some(({ start }) => start === mark.start)));
    if (!marks.length) return Promise.resolve(0);
    const identity = currentIdentity();
    const done = run(message, marks, { find, cast }, async () => await isOn(identity) && identity === currentIdentity());
    groupTurn = done;
    return done;
}

async function repairOnRequest(index, finderFor) {
    const message = context().chat[index];
    const identity = currentIdentity();
    const finder = await finderFor(index);
    if (!identity) return toast("warning", WRONG_API);
    if (!finder) return toast("warning", "No ltbias profile is in use here, so there is no list to repair by.");
    if (running.get(message)?.isCurrent()) return toast("info", "This message is being repaired already.");
    if (document.body.dataset.generating) return toast("info", "Wait until the reply has ended.");
    const find = finderAt(index, finder.find);
    const marks = find(message.mes);
    if (!marks.length) return toast("info", "This message holds nothing to repair.");
    return run(message, marks, { ...finder, find }, () => identity === currentIdentity());
}

/** `finderFor(index)` resolves to `{ find, cast }` for that message, or to null if no profile is in use. */
export function startRepair({ finderFor }) {
    const { eventSource, eventTypes: types } = context();
    addRepairCommand();
    addRepairButtons(BUTTON, (index) => repairOnRequest(index, finderFor).catch((error) => toast("warning", error.message)));

    // A Continue that isn't streamed leaves the text alone until it ends, and then writes over it.
    eventSource.on(types.GENERATION_AFTER_COMMANDS, (type, _, dryRun) => {
        const message = context().chat.at(-1);
        const job = running.get(message);
        if (type !== "continue" || dryRun || !job) return;
        job.isOvertaken = true;
        handedOn.set(message, job.marks);
        redraw();
    });
    eventSource.on(types.GROUP_WRAPPER_STARTED, () => { groupTurn = null; });
    eventSource.on(types.GROUP_MEMBER_DRAFTED, () => groupTurn);
    eventSource.on(types.MESSAGE_SWIPED, (index) => {
        const message = context().chat[index];
        if (message.swipe_id >= message.swipes?.length) delete message.extra?.ltbias_repair; // a new swipe inherits it
        redraw();
    });
    for (const type of [types.CHAT_CHANGED, types.MORE_MESSAGES_LOADED, types.MESSAGE_UPDATED]) eventSource.on(type, redraw);
}
