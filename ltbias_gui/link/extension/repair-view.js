// What repair adds to a message: its button, and a note below the text that tells what changed.

import { element } from "./dom.js";

const STYLE = `.mes[is_user="true"] .ltbias_repair_button { display: none }
.ltbias_repair_note { font-size: 0.85em; opacity: 0.75; margin-right: 4em }
.ltbias_repair_note summary { cursor: pointer }
.ltbias_repair_note p { margin: 0.4em 0 }
.ltbias_repair_note ins { display: block; text-decoration: none }`;

export const blockOf = (index) => document.querySelector(`#chat .mes[mesid="${index}"]`);

export function addRepairButtons(title, clicked) {
    document.head.append(element("style", {}, STYLE));
    for (const bar of document.querySelectorAll(".mes .extraMesButtons")) { // SillyTavern's template is one of them
        bar.prepend(element("div", { title, className: "mes_button ltbias_repair_button fa-solid fa-screwdriver-wrench" }));
    }
    document.querySelector("#chat").addEventListener("click", ({ target }) => {
        if (target.matches(".ltbias_repair_button")) clicked(Number(target.closest(".mes").getAttribute("mesid")));
    });
}

function noteOf(changes) {
    const count = changes.length === 1 ? "1 sentence" : `${changes.length} sentences`;
    const rows = changes.map(({ old, fresh }) => element("p", {}, element("del", {}, old), element("ins", {}, fresh)));
    return element("details", { className: "ltbias_repair_note" },
        element("summary", {}, `ltbias repaired ${count}. The original is an earlier swipe.`), ...rows);
}

/** `isWaiting(message)` tells whether its repair is under way. */
export function drawNotes(chat, isWaiting) {
    for (const note of document.querySelectorAll(".ltbias_repair_note")) note.remove();
    chat.forEach((message, index) => {
        const changes = message.extra?.ltbias_repair;
        const note = isWaiting(message) ? element("div", { className: "ltbias_repair_note" }, "ltbias is repairing this…")
            : Array.isArray(changes) && noteOf(changes);
        if (note) blockOf(index)?.querySelector(".mes_text").after(note);
    });
}
