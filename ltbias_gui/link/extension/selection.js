// The button that appears below words that are selected in a message.

import { element } from "./dom.js";

const GAP_PX = 6;
const LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}]`;
const WORD_BEFORE = new RegExp(`(${LETTER}+['’]?)+$`, "u");
const WORD_AFTER = new RegExp(`^(['’]?${LETTER}+)+`, "u");
const LONGEST_WORD = 40;

/** A drag seldom ends just between two words, and a part of a word would never match. */
export function inWholeWords(before, selected, after) {
    const start = WORD_AFTER.test(selected) && before.slice(-LONGEST_WORD).match(WORD_BEFORE)?.[0];
    const end = WORD_BEFORE.test(selected.slice(-2)) && after.match(WORD_AFTER)?.[0];
    return `${start || ""}${selected}${end || ""}`.replace(/\s+/g, " ").trim();
}

/** Null unless it lies within one message's text. */
function selectedRange() {
    const selection = window.getSelection();
    if (!selection.rangeCount || !selection.toString().trim()) return null;
    const range = selection.getRangeAt(0);
    const holder = range.startContainer.parentElement?.closest("#chat .mes_text");
    // A triple click ends just after the text, with nothing more in it.
    return holder?.innerText.includes(selection.toString().trim()) && !holder.querySelector("textarea") ? range : null;
}

function textOf({ startContainer, startOffset, endContainer, endOffset }) {
    const before = startContainer.nodeValue?.slice(0, startOffset) ?? "";
    const after = endContainer.nodeValue?.slice(endOffset) ?? "";
    return inWholeWords(before, window.getSelection().toString(), after);
}

/** `chosen` gets the words, and their message's place in the chat. */
export function addSelectionButton(chosen) {
    const title = "Add these words to the ltbias profile that this chat uses";
    const button = element("button", { id: "ltbias_ban", className: "menu_button", title, hidden: true },
        element("i", { className: "fa-solid fa-ban" }), "Ban");
    const chat = document.querySelector("#chat");
    function place() {
        const last = [...selectedRange()?.getClientRects() ?? []].findLast(({ width }) => width > 0);
        const view = chat.getBoundingClientRect();
        button.hidden = !last || last.bottom < view.top || last.top > view.bottom;
        if (button.hidden) return;
        button.style.left = `${Math.max(0, Math.min(last.right, window.innerWidth) - button.offsetWidth)}px`;
        button.style.top = `${last.bottom + GAP_PX}px`;
    }
    function press() {
        const range = selectedRange();
        if (range) chosen(textOf(range), Number(range.startContainer.parentElement.closest(".mes").getAttribute("mesid")));
        window.getSelection().removeAllRanges();
    }
    button.onmousedown = (event) => event.preventDefault(); // or the press would clear the selection
    button.onclick = press;
    button.ontouchend = (event) => { // a tap clears it before its click comes
        event.preventDefault();
        press();
    };
    document.body.append(button);
    document.addEventListener("selectionchange", place);
    chat.addEventListener("scroll", () => button.hidden || place());
}
