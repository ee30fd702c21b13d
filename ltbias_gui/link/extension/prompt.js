// Prompt text, and how one request is told from another while SillyTavern builds them.
//
// SillyTavern runs macros in whatever an extension adds to the prompt, and shares that between all
// the requests that are under way. So it is given a harmless stand-in of about the same length,
// which is swapped for the real text in a reply's request, and taken out of any other.

import { fill, freeNames, isName } from "./cast.js";

// Unicode sets these characters aside for a program's own use.
const BEGIN = "\uFDD0";
const END = "\uFDD1";
const ASIDE = "\uFDD2";
const STAND_IN = new RegExp(`${BEGIN}[^${END}]*${END}`, "g");

export function promptText({ prompt, personaPrompt, persona }, cast) {
    const names = freeNames(cast, persona);
    const sentences = prompt.flatMap(([lead, phrases]) => {
        const named = phrases.map((phrase) => fill(phrase, cast)).filter((phrase) => !isName(phrase, names));
        return named.length ? `${lead} ${named.map((phrase) => `"${phrase}"`).join(", ")}.` : [];
    });
    const style = sentences.length ? `[Style: ${sentences.join(" ")}]` : "";
    return `${style} ${fill(personaPrompt, cast)}`.trim();
}

export const standIn = (text) => text && BEGIN + text.replace(/[{}<>\uFDD0-\uFDD2]/g, " ") + END;

/**
 * A Text Completion request doesn't say what it is for. So a summary or the like gets a mark, in
 * the copy of the chat that its prompt is built from.
 */
export function markAside(chat) {
    const last = chat.findLast(({ mes }) => mes?.trim());
    if (last) last.mes = last.mes.trimEnd() + ASIDE + last.mes.slice(last.mes.trimEnd().length);
}

export const isAside = (request) => String(request.prompt).includes(ASIDE);

/** Puts `text` in the stand-in's place, and takes the mark out. Returns whether there was a place. */
export function settle(request, text) {
    let isPlaced = false;
    const settled = (content) => content.replaceAll(ASIDE, "").replace(STAND_IN, () => {
        isPlaced = true;
        return text;
    });
    for (const name of ["prompt", "negative_prompt"]) {
        if (typeof request[name] === "string") request[name] = settled(request[name]);
    }
    if (Array.isArray(request.messages)) {
        request.messages = request.messages.flatMap((message) => {
            if (typeof message.content !== "string" || !message.content.includes(BEGIN)) return message;
            const content = settled(message.content);
            return content.trim() ? { ...message, content } : [];
        });
    }
    return isPlaced;
}
