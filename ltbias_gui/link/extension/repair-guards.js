// Whether a model's new sentence may take the place of the old one.

import { delimiters, isQuote, lineAt, sentences, unwrapped, verbatim } from "./repair-sentences.js";

export const DELETE = "DELETE";
const NEIGHBOURHOOD = 200;
const COPIED_WORDS = 4;
const MOST_WORDS_DELETED = 6;
const FEWEST_WORDS_TO_COMPARE = 6;

const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}]+/gu;
const STRESSED_WORD = /(\*+|_+)[\p{L}\p{N}'’-]+\1/gu;
const ENDING = /[.!?…。！？—–~♡♥]\P{L}*$/u;
const ASSISTANT = new RegExp([
    /\bI(?: can(?:'|’|no)t| won['’]t| will not|(?: am|['’]m) (?:unable|not able) to| must decline to) /.source
        + /(?:help with|help you with|assist|comply|fulfil|rewrite|provide|generate|continue with|do that)/.source,
    /\bas an AI\b|\blanguage model\b|\bcontent polic|\b(?:new|rewritten|revised|original) sentence\b/.source,
].join("|"), "i");
const PRONOUNS = new Map(["i me my mine myself", "you your yours yourself", "he him his himself", "she her hers herself"]
    .flatMap((group) => group.split(" ").map((word, _, [person]) => [word, person])));

const words = (text) => text.toLowerCase().match(WORD) ?? [];
const spaced = (list) => ` ${list.join(" ")} `;
const same = (a, b) => a.join("\n") === b.join("\n");
const quotes = (text) => delimiters(text).filter(isQuote);
const without = (a, b) => a.filter((each) => !b.includes(each));
const opens = (each) => each.partner?.start > each.start;

/** The text less what is said in it. */
function narration(text) {
    const speech = quotes(text).filter(opens);
    return text.replace(/[^]/g, (sign, at) => (speech.some((q) => q.start <= at && at < q.partner.end) ? " " : sign));
}

/** Undoes what models do to any answer: quotes around it, other quotation marks, a capital, a full stop. */
export function tidied(answer, old, { lead, tail }) {
    const { start, end } = unwrapped(answer.trim());
    let text = answer.trim().slice(start, end);
    if (lead.trim() && text.startsWith(lead)) text = text.slice(lead.length);
    if (tail.trim() && text.endsWith(tail)) text = text.slice(0, -tail.length);
    if (/^\W*delete\W*$/i.test(text)) return DELETE;
    const [theirs, ours] = [quotes(text), quotes(old)];
    if (theirs.length === ours.length) {
        text = text.replace(/[^]/g, (sign, at) => ours[theirs.findIndex((each) => each.start === at)]?.text ?? sign);
    }
    if (/^\p{Ll}/u.test(old) && (words(text)[0] === words(old)[0] || /^(?:S?he|They|His|Her|The|An?)\b/i.test(text))) {
        text = text[0].toLowerCase() + text.slice(1);
    }
    return old.endsWith(",") ? text.replace(/(?<=[\p{L}\p{N}])\.?$/u, ",") : text;
}

function breaksMarkup({ old, fresh }) {
    const signs = (text) => delimiters(text.replace(STRESSED_WORD, "x"))
        .filter((each) => !isQuote(each) && !(each.kind === "(" && each.partner))
        .map((each) => each.text);
    const stressed = (text) => text.match(STRESSED_WORD)?.length ?? 0;
    const brackets = (text) => text.match(/[`<>[\]{}|]|^(?:[-+#]+|\d+\.)\s/g) ?? [];
    return stressed(fresh) > stressed(old)
        || [signs, verbatim, brackets].some((parts) => !same(parts(old), parts(fresh)));
}

/** The cast, and whatever the reply writes with a capital in mid-sentence. */
function namesIn(text, cast) {
    const capitals = text.match(/(?<=[\p{Ll},]["”]? )\p{Lu}\p{Ll}+/gu) ?? [];
    const small = text.match(/(?<!\p{L})\p{Ll}+/gu) ?? [];
    return [...cast.flatMap((name) => name.match(WORD) ?? []), ...capitals]
        .filter((name) => name.length > 1 && !/^(?:the|of)$/i.test(name) && !small.includes(name.toLowerCase()));
}

function changesSpeaker(edit) {
    const { old, fresh, before, after, cast } = edit;
    const kinds = (text) => quotes(text).map((each) => each.kind);
    const hasLabel = (text) => sentences(text)[0]?.start > 0;
    if (!same(kinds(old), kinds(fresh)) || (hasLabel(fresh) && !hasLabel(old))) return true;

    const names = namesIn(before + old + after, cast);
    const named = (text) => (narration(text).match(WORD) ?? []).filter((word) => names.includes(word));
    if (without(named(fresh), old.match(WORD) ?? []).length) return true;

    const speaker = (text) => text.match(/[,.!?…—]["”»’'] (he|she|they|we|you|\p{Lu}\p{L}*)\b/u)?.[1];
    const [was, is] = [speaker(old), speaker(fresh)];
    const mustStay = was && ownWords(edit).includes(was.toLowerCase()); // unless that very name is listed
    if (mustStay && is && was !== is && !/^(?:The|An?|His|Her|Their|My)$/.test(is)) return true;

    const persons = (text) => words(narration(text)).flatMap((word) => PRONOUNS.get(word) ?? []);
    const added = without(persons(fresh), persons(old));
    const isSpeech = quotes(before.split("\n").at(-1)).some((each) => !each.partner);
    const strangers = isSpeech ? [] : without(added, ["he", "she", ...persons(before + old + after)]);
    const isSwap = !isSpeech && added.length && without(persons(old), persons(fresh)).length;
    return Boolean(strangers.length || isSwap);
}

function copiesNeighbours({ old, fresh, before, after }) {
    const [had, has] = [spaced(words(old)), spaced(words(fresh))];
    const length = /\s/.test(fresh) ? COPIED_WORDS : 2 * COPIED_WORDS; // or each letter counts as a word
    const runs = (text) => words(text).map((_, at, all) => all.slice(at, at + length)).filter((run) => run.length === length);
    const wholes = (text) => text.split("\n").flatMap((line) => sentences(line).map((s) => words(line.slice(s.start, s.end))));
    const [left, right] = [before.slice(-NEIGHBOURHOOD), after.slice(0, NEIGHBOURHOOD)];
    const adjoining = [wholes(left).findLast((each) => each.length), wholes(right).find((each) => each.length)];
    const repeatsWhole = adjoining.some((each) => each && wholes(fresh).some((own) => same(own, each)));
    return repeatsWhole || [...runs(left), ...runs(right)].map(spaced).some((run) => has.includes(run) && !had.includes(run));
}

/** The marks that reach into `middle`, which is judged in its line, as the reply would be. */
function marksIn(middle, { before, after, find }) {
    const { start, line } = lineAt(before + middle + after, before.length);
    const from = before.length - start;
    return find(line)
        .filter((mark) => mark.start < from + middle.length && mark.end > from)
        .map((mark) => ({ start: mark.start - from, end: mark.end - from }));
}

/** The words of the old sentence that are no part of a listed entry. */
function ownWords(edit) {
    const marks = marksIn(edit.old, edit);
    return words(edit.old.replace(/[^]/g, (sign, at) => (marks.some((m) => m.start <= at && at < m.end) ? " " : sign)));
}

function isNonsense(edit) {
    const { old, fresh } = edit;
    if (!/\p{L}/u.test(fresh) || (ASSISTANT.test(fresh) && !ASSISTANT.test(old))) return true;
    const stems = (list) => list.filter((word) => word.length > 3).map((word) => word.slice(0, 4));
    const own = stems(ownWords(edit));
    return own.length >= FEWEST_WORDS_TO_COMPARE && same(without(own, stems(words(fresh))), own);
}

/** Only narration may go that is little more than the cliché, and that leaves a neighbour in its place. */
function mayDelete(edit) {
    const { old, before, after } = edit;
    const line = before.split("\n").at(-1);
    const hasNeighbour = /[.!?…]["”*]? +$|[。！？]$/.test(line) || (!/[\p{L}\p{N}]/u.test(line) && /^ +\S/.test(after));
    return hasNeighbour && ENDING.test(old) && !delimiters(old).length && !verbatim(old).length
        && quotes(line).every((each) => each.partner) && ownWords(edit).length <= MOST_WORDS_DELETED;
}

/** Each reason finishes "The new sentence …", for the model's second try and for the user. */
const GUARDS = [
    ["was no rewrite of the old one", isNonsense],
    ["still held a listed phrase", (edit) => marksIn(edit.fresh, edit).length > 0],
    ["was far longer", ({ old, fresh }) => fresh.length > 1.5 * old.length + 40],
    ["was cut off", ({ old, fresh }) => ENDING.test(old) && !ENDING.test(fresh.replace(/<[^<>]*>/g, ""))],
    ["changed who speaks", changesSpeaker],
    ["changed the formatting", breaksMarkup],
    ["copied the text around it", copiesNeighbours],
];

/**
 * Why `fresh` may not replace `old` between `before` and `after`, or "" if it may.
 * `find` gives a text's marks, and `cast` has the names of those who take part.
 */
export function objection(edit) {
    if (edit.fresh === DELETE) return mayDelete(edit) ? "" : "left out something that is needed";
    return GUARDS.find(([, fails]) => fails(edit))?.[0] ?? "";
}
