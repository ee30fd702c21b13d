// Repair's decisions, free of SillyTavern: what to ask, how to read the answer, and when to stop.

import { DELETE, objection, tidied } from "./repair-guards.js";
import { flagged } from "./repair-sentences.js";

const MOST_REQUESTS = 2;
const MOST_SENTENCES = 40;
const SURROUNDINGS = 120;
const ALWAYS_STOPPED = -20;
const NO_ANSWER = "was missing from the answer";

const INSTRUCTIONS = `You are a copy editor for fiction. Each numbered sentence holds a cliché, which is named under it. \
Rewrite the sentence without that cliché, and without a close variant of it. Change as little as you can, and add nothing. \
Keep the language, tense, names and speakers, and all quotation marks, asterisks and other formatting. \
If the cliché is a name, put one other name in its place throughout. \
If a sentence says nothing but the cliché, you may write ${DELETE} in its place. \
Answer with one line for each sentence: its number, a colon, and the new sentence. Write nothing else.`;

/** As in the relay: a mild bias only divides the odds of its phrase. */
export const isLetThrough = ({ bias }, chance = Math.random) => bias > ALWAYS_STOPPED && chance() < Math.exp(bias);

/** The name that a mark stands on, or "" if it is no name. */
function nameAt(text, { start, end, entry }) {
    const written = text.slice(start, end);
    return /^\p{Lu}\p{L}+(?: \p{Lu}\p{L}+)?$/u.test(written) && entry.text.includes(written) ? written : "";
}

/** To change a name that the story already uses would make one person into two. */
export function isKnownName(text, mark, earlierTexts) {
    const name = nameAt(text, mark);
    const inUse = new RegExp(`[\\p{Ll},]["”]? ${name}(?!\\p{L})|(?<!\\p{L})${name}(?: \\p{Ll}|['’]s)`, "u");
    return Boolean(name) && earlierTexts.some((earlier) => inUse.test(earlier));
}

/** For the same reason, a name changes in all of its sentences or in none. */
function keepNamesWhole(spans) {
    const kept = spans.filter(({ fresh }) => !fresh).flatMap(({ names }) => names);
    const torn = spans.find(({ fresh, names }) => fresh && names.some((name) => kept.includes(name)));
    if (!torn) return;
    Object.assign(torn, { fresh: "", refusal: "changed a name that stays elsewhere" });
    keepNamesWhole(spans);
}

/** The text around the spans, each part once, in whole words. */
function excerpts(text, spans) {
    const parts = [];
    for (const { start, end } of spans) {
        const [from, to] = [Math.max(0, start - SURROUNDINGS), Math.min(text.length, end + SURROUNDINGS)];
        if (from <= parts.at(-1)?.to) parts.at(-1).to = to;
        else parts.push({ from, to });
    }
    return parts.map(({ from, to }) => {
        const part = text.slice(from, to).toWellFormed();
        const opened = from > 0 ? part.replace(/^\S{0,20}\s|^/, "…") : part;
        return to < text.length ? opened.replace(/\s\S{0,20}$|$/, "…") : opened;
    });
}

function question(text, spans) {
    const rows = spans.map(({ old, phrases, refusal }, place) => [
        `${place + 1}: ${old}`,
        `   Cliché: ${phrases.join("; ")}`,
        ...refusal && refusal !== NO_ANSWER ? [`   Your last try ${refusal}.`] : [],
    ].join("\n"));
    const asked = [
        `The story, for context only:\n${excerpts(text, spans).join("\n\n")}`,
        `The sentences:\n${rows.join("\n")}`,
        `Now write each numbered sentence in other words, without its cliché. Begin with "1:".`,
    ].join("\n\n");
    return { system: INSTRUCTIONS, user: asked, letters: spans.reduce((sum, { old }) => sum + old.length, 0) };
}

/** By number. A model that repeats the question before it answers means the later line. */
function numbered(answer) {
    const spoken = answer.replace(/^[^]*<\/(think|thinking|thought|reasoning)>|<(think|thinking|thought|reasoning)>[^]*/gi, "");
    const lines = spoken.matchAll(/^[ \t]*(?:\*\*(\d+)[:.)：]?\*\*:?|(\d+)[:.)：])[ \t]*(\S.*)$/gm);
    return new Map([...lines].map(([, bold, plain, line]) => [Number(bold ?? plain), line]));
}

/** The text from `from` to `to`, with the accepted sentences in place of the old ones. */
function rewritten(text, spans, from = 0, to = text.length) {
    let result = "";
    let place = from;
    for (const { start, end, fresh } of spans.filter((span) => span.fresh && span.start >= from && span.end <= to)) {
        result += text.slice(place, start);
        place = end;
        if (fresh !== DELETE) result += fresh;
        else if (/\S $/.test(result)) result = result.slice(0, -1);
        else if (text[place] === " ") place += 1;
    }
    return result + text.slice(place, to);
}

/**
 * Has the sentences of `marks` rewritten, and gives the new text with an account of each sentence.
 * `ask({ system, user, letters })` gets the model's answer, and `find(text)` a text's marks.
 * A second request is made only for what the first left open, and never after an error or a refusal.
 */
export async function repair(text, marks, { ask, find, cast = [] }) {
    const listed = find(text);
    const spans = flagged(text, marks).map((span) => {
        const inside = listed.filter(({ start, end }) => start < span.end && end > span.start);
        const phrases = [...new Set(inside.map(({ start, end }) => text.slice(start, end).replace(/\s+/g, " ").trim()))];
        const names = inside.map((mark) => nameAt(text, mark)).filter(Boolean);
        return { ...span, old: text.slice(span.start, span.end), phrases, names, fresh: "", refusal: NO_ANSWER };
    });
    let failure = "";
    for (let round = 0; round < MOST_REQUESTS && !failure; round++) {
        const open = spans.filter(({ fresh }) => !fresh).slice(0, MOST_SENTENCES);
        if (!open.length) break;
        let answers;
        try {
            answers = numbered(await ask(question(text, open)));
        } catch (error) {
            failure = error.message;
            break;
        }
        if (!open.some((_, place) => answers.has(place + 1))) failure = "The model didn't answer with new sentences.";
        open.forEach((span, place) => {
            if (!answers.has(place + 1)) return;
            const fresh = tidied(answers.get(place + 1), span.old, span);
            const [before, after] = [rewritten(text, spans, 0, span.start), rewritten(text, spans, span.end)];
            span.refusal = objection({ old: span.old, fresh, before, after, find, cast });
            span.fresh = span.refusal ? "" : fresh;
        });
        keepNamesWhole(spans);
    }
    return {
        text: rewritten(text, spans),
        changes: spans.filter(({ fresh }) => fresh).map(({ old, fresh }) => ({ old, fresh: fresh === DELETE ? "" : fresh })),
        refused: spans.filter(({ fresh }) => !fresh).map(({ old, refusal }) => ({ old, refusal })),
        repaired: marks.filter((mark) => spans.some((s) => s.fresh && s.start < mark.end && s.end > mark.start)).length,
        failure,
    };
}
