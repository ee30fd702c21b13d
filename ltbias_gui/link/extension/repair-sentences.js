// Finds the stretch of a reply that may be rewritten for a mark: its sentence, less the quotation
// marks, asterisks and tags that stand around it. Offsets are those of JavaScript strings.

const INLINE_TAG = "(?:a|b|i|u|s|q|em|strong|span|font|small|mark|del|ins|sub|sup)\\b";
const anyOf = (flags, ...parts) => new RegExp(parts.map((part) => part.source ?? part).join("|"), flags);

/** Code, macros, addresses and links' targets. A rewrite must keep them letter for letter. */
const VERBATIM = anyOf("gu",
    /`[^`\n]+`/, /\{\{[^\n]*?\}\}+/, /\]\([^)\n]*\)/, /https?:\/\/[^\s<>"*]*[^\s<>"*.,!?)]/,
    /<(?:USER|BOT|CHAR|GROUP|CHARIFNOTGROUP)>/);
const DELIMITER = anyOf("giu",
    `</?${INLINE_TAG}[^<>\\n]*>`, /\*+|~~|["“”„«»「」『』（）()]/u,
    /(?<![\p{L}\p{N}])(?:_+|['‘])|(?:_+|['’])(?![\p{L}\p{N}]|(?<=s['’]) \p{Ll})/u);
const KINDS = [['"', /["“”„«»「」]/], ["'", /['‘’『』]/], ["(", /[()（）]/]];
const CLOSERS = /["”“»«'’」』*_~)）]|<\/\w+>/u.source;

/** What stands between two sentences of a line, or before the first. */
const BETWEEN = anyOf("gu",
    `\\s*(?:\\||<!--.*?-->|</?(?!${INLINE_TAG})[a-z][^<>]*>)\\s*`,
    /^\s*(?:[-+*>#]+\s+|\d+[.)]\s+)*(?:\*{0,2}\p{Lu}[\p{L}'’-]*(?: \p{Lu}[\p{L}'’-]*){0,2}(?:\*\*)?:(?:\*\*)?\s+)?/u,
    `(?<=[.!?…](?:${CLOSERS}){0,4})(?<!\\b(?:Mr|Mrs|Ms|Dr|St|Prof|Sgt|Capt|Lt|vs|[A-HJ-Z])\\.)\\s+(?![\\s\\p{Ll}])`,
    /(?<=[。！？][」』”）*]{0,3})(?![。！？」』”）*])\s*/u);

export const verbatim = (text) => text.match(VERBATIM) ?? [];
export const isQuote = ({ kind }) => kind === '"' || kind === "'";
const masked = (text) => text.replace(VERBATIM, (found) => "x".repeat(found.length));

/** The quotation marks, asterisks, brackets and tags of a line. Each that has a `partner` names it. */
export function delimiters(line) {
    const found = [];
    const open = [];
    for (const { 0: text, index: start } of masked(line).matchAll(DELIMITER)) {
        const end = start + text.length;
        const tag = text.match(/^<\/?(\w+)/)?.[1].toLowerCase();
        const kind = tag ?? KINDS.find(([, signs]) => signs.test(text))?.[0] ?? text;
        const each = { start, end, kind, text: line.slice(start, end) };
        const place = open.findLastIndex((other) => other.kind === kind);
        const endsWord = /[\p{L}\p{N}.,!?…—]/u.test(line[start - 1] ?? "");
        found.push(each);
        if (place >= 0 && (kind !== "'" || endsWord)) {
            [each.partner] = open.splice(place, 1);
            each.partner.partner = each;
        } else if (kind !== "'" || !endsWord) {
            open.push(each);
        }
    }
    return found.filter((each) => each.partner || each.kind !== "'"); // a lone one is an apostrophe
}

/** The sentences of a line, as `{ start, end }`. */
export function sentences(line) {
    const found = [];
    let start = 0;
    for (const { 0: gap, index } of [...masked(line).matchAll(BETWEEN), { 0: "", index: line.trimEnd().length }]) {
        if (index > start) found.push({ start, end: index });
        start = index + gap.length;
    }
    return found;
}

/** The line that holds this offset, and where it starts. */
export function lineAt(text, offset) {
    const start = text.slice(0, offset).lastIndexOf("\n") + 1;
    return { start, line: text.slice(start).split("\n", 1)[0] };
}

function trimmed(line, start, end) {
    const part = line.slice(start, end);
    return { start: end - part.trimStart().length, end: start + part.trimEnd().length };
}

/** Without the delimiters that stand around all of it. */
export function unwrapped(line, span = { start: 0, end: line.length }) {
    const first = delimiters(line).find((each) => each.start === span.start);
    const isWrapped = first?.partner?.end === span.end && first.partner.start > first.start;
    return isWrapped ? unwrapped(line, trimmed(line, first.end, first.partner.start)) : span;
}

/** Speech or emphasis may run over several sentences. The span stops where that begins or ends. */
function balanced(line, span, mark) {
    const isInside = (each) => each && each.start >= span.start && each.end <= span.end;
    const loose = delimiters(line).filter((each) => isInside(each) && !isInside(each.partner));
    const start = loose.findLast((each) => each.end <= mark.start)?.end ?? span.start;
    const end = loose.find((each) => each.start >= mark.end)?.start ?? span.end;
    return start === span.start && end === span.end ? span : balanced(line, trimmed(line, start, end), mark);
}

/** The spans to rewrite, in order and apart. `lead` and `tail` are the rest of a span's sentence. */
export function flagged(text, marks) {
    const spans = [];
    for (const whole of [...marks].sort((a, b) => a.start - b.start)) {
        const { start: offset, line } = lineAt(text, trimmed(text, whole.start, whole.end).start);
        const mark = trimmed(line, Math.max(0, whole.start - offset), Math.min(whole.end - offset, line.length));
        const touched = sentences(line).filter(({ start, end }) => start < mark.end && end > mark.start);
        if (!touched.length) continue; // such as a name that labels the line
        const sentence = { start: touched[0].start, end: touched.at(-1).end };
        const { start, end } = unwrapped(line, balanced(line, sentence, mark));
        const span = {
            start: offset + start, end: offset + end,
            lead: line.slice(sentence.start, start), tail: line.slice(end, sentence.end),
        };
        const last = spans.at(-1);
        if (!last || last.end <= span.start) spans.push(span);
        else if (span.end > last.end) Object.assign(last, { end: span.end, tail: span.tail });
    }
    return spans;
}
