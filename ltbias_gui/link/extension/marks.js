// Where a finished reply holds a profile's entries. The table comes from text/page_table.py, and a
// test holds the marks to those of text/matcher.py. Offsets count UTF-16 units.

import { Expression, TooSlow, escaped } from "./marks-expressions.js";
import { NOT_PROSE, Reader, View } from "./marks-text.js";

const MACRO = /\{\{(char|user)\}\}/gi;
const STEPS_FOR_ONE = 3_000_000;
const STEPS_FOR_ALL = 12_000_000;
const JOINED = { fits: /^$/, reach: 0 };
const SPACED = { fits: /^[ \n]+$/, reach: 0 };

/** One mark for each stretch of text. They must be in order. */
export function outermost(marks) {
    let covered = 0;
    return marks.filter(({ start, end }) => {
        if (start < covered) return false;
        covered = end;
        return true;
    });
}

function fill(text, cast, escape = String) {
    return text.replace(MACRO, (macro, who) => escape(cast[who.toLowerCase()]?.trim() || macro));
}

function isStem(form) {
    return form.length > 1 && form.endsWith("*");
}

function takes(forms, word) {
    return forms.some((form) => (isStem(form) ? word.startsWith(form.slice(0, -1)) : form === word));
}

/** The indexes of the units that are one of these forms. */
function placesOf(forms, units) {
    const words = forms.some(isStem) ? [...units.places.keys()].filter((word) => takes(forms, word)) : forms;
    return words.flatMap((word) => units.places.get(word) ?? []);
}

/** The index of the last unit, for each way in which the steps go on at the unit `place`. */
function follow(steps, number, place, units) {
    if (number === steps.length) return [place - 1];
    const { gap, forms } = steps[number];
    const ends = [];
    for (let index = place; index < units.words.length && index <= place + gap.reach; index++) {
        if (!forms.length) {
            const kinds = units.between(place, index + 1).replace(/\n+$/, "");
            if (index < place + gap.reach && gap.fits.test(kinds)) return [index];
        } else if (takes(forms, units.words[index]) && gap.fits.test(units.between(place, index))) {
            ends.push(...follow(steps, number + 1, index + 1, units));
        }
    }
    return [...new Set(ends)];
}

/** Each match as the indexes of its first unit, of its first step and of its last unit. */
function hitsOf({ needs, lead, steps }, units) {
    const hits = [];
    for (const core of placesOf(steps[0].forms, units)) {
        for (const last of follow(steps, 1, core + 1, units)) {
            if (needs && !needs.test(units.before(core))) continue;
            hits.push([core - (lead?.exec(units.before(core))?.[0].length ?? 0), core, last]);
        }
    }
    return hits;
}

/** Where an entry's marks overlap, its first and shortest. */
function apart(marks) {
    const ends = new Map();
    const kept = marks.sort((a, b) => a.start - b.start || a.end - b.end).filter(({ start, end, entry }) => {
        if (start < (ends.get(entry.key) ?? 0)) return false;
        ends.set(entry.key, end);
        return true;
    });
    return kept.sort((a, b) => a.start - b.start || b.end - a.end);
}

export class Marker {
    /** The entries that are not looked for, as { key, text, why }. One that is too slow is added. */
    skipped;
    #reader;
    #nameKinds;
    #contexts;
    #gaps;
    #forms;
    /** For each group of forms: whether it takes words that it doesn't list. */
    #isOpen;
    #wanted;
    #protected;

    constructor(table) {
        this.#contexts = table.contexts.map((source) => (source ? new RegExp(`(?:${source})$`) : undefined));
        this.#gaps = table.gaps.map(([source, reach]) => ({ fits: new RegExp(`^(?:${source})$`), reach }));
        this.#forms = table.forms.map((words) => (words ? words.split(" ") : []));
        this.#isOpen = table.forms.map((words) => !words || words.includes("*") || words.includes("{{"));
        this.skipped = [...table.skipped];
        this.#reader = new Reader(table.rules);
        this.#nameKinds = table.rules.nameKinds;
        this.#protected = table.protected.map((row) => this.#phraseOf(row));
        this.#wanted = new Set(table.entries.map(([key, text, bias, rows, extras]) => ({
            entry: { key, text, bias },
            rows,
            namesTheCast: text.includes("{{"),
            ...extras,
        })));
        for (const wanted of this.#wanted) {
            if (wanted.expression) this.#compile(wanted, {});
        }
    }

    /** The code, URLs and tags, as [start, end]. */
    notProse(text) {
        return this.#reader.markupIn(text);
    }

    /**
     * Marks as { start, end, entry }, in order, the longer first. Different entries' marks may
     * overlap. The cast is { char, user, others }, each of which may be missing.
     */
    find(text, cast = {}) {
        const spans = this.notProse(text);
        const prose = this.#withUnits(this.#reader.proseOf(text, spans));
        const safe = this.#protected.flatMap((phrase) => this.#stretches(phrase, "", prose));
        const names = this.#namesIn(cast).flatMap((name) => this.#stretches(this.#asWritten(name), name, prose));
        const budget = { left: STEPS_FOR_ALL };
        const marks = [];
        let raw;
        for (const wanted of this.#wanted) {
            const view = wanted.isMarkup ? (raw ??= this.#withUnits(new View(text, []))) : prose;
            if (!wanted.expression && !wanted.rows.some(view.mayHold)) continue;
            const found = wanted.expression ? this.#byExpression(wanted, view, cast, budget) : this.#byPhrase(wanted, view, cast);
            for (const [first, core, last] of found) {
                const [start, end] = [view.startOf(first), view.endOf(last)];
                const written = text.slice(start, end);
                const begin = written.trim() ? end - written.trimStart().length : start;
                const holdsIt = ([from, to]) => from <= begin && begin < to && end <= to;
                const isSpared = (from) => wanted.spared.includes(this.#spelling(view.text.slice(from, last)));
                const isLeftAlone = safe.some(holdsIt)
                    || (!wanted.countsInNames && names.some(holdsIt))
                    || (wanted.isMarkup && spans.some(([from, to]) => from < start && start < to))
                    || (wanted.narrationOnly && this.#reader.isSpeech(text, start))
                    || (wanted.spared && [first, core].some(isSpared));
                if (!isLeftAlone) marks.push({ start, end, entry: wanted.entry });
            }
        }
        return apart(marks);
    }

    #phraseOf(row) {
        const steps = [];
        for (let at = 2; at < row.length; at += 2) steps.push({ gap: this.#gaps[row[at]], forms: this.#forms[row[at + 1]] });
        return { needs: this.#contexts[row[0]], lead: this.#contexts[row[1]], steps };
    }

    /** `mayHold` tells cheaply whether the text has every word of a phrase somewhere. */
    #withUnits(view) {
        const units = this.#reader.units(view.text);
        const stands = (form) => units.places.has(form);
        const present = this.#forms.map((forms, number) => this.#isOpen[number] || forms.some(stands));
        const mayHold = (row) => {
            for (let at = 3; at < row.length; at += 2) if (!present[row[at]]) return false;
            return true;
        };
        return Object.assign(view, { units, mayHold });
    }

    #spelling(text) {
        return this.#reader.units(text).words.join(" ");
    }

    #asWritten(text) {
        const units = this.#reader.units(text);
        return { steps: units.words.map((word, index) => ({ gap: units.spaceBefore(index) ? SPACED : JOINED, forms: [word] })) };
    }

    /** Each name, and each word of it by which someone may be called. */
    #namesIn({ char = "", user = "", others = [] }) {
        return [char, user, ...others].filter((name) => name?.trim()).flatMap((name) => {
            const units = this.#reader.units(name);
            const standsAlone = (index) => [...units.words[index]].length > 1 && this.#nameKinds.includes(units.kind(index));
            return [name.trim(), ...[...units.words.keys()].filter(standsAlone).map((index) => units.written(index))];
        });
    }

    /** A name that begins with a capital counts only with one: Whisper, but not whisper. */
    #stretches(phrase, name, prose) {
        const { units } = prose;
        return hitsOf(phrase, units)
            .filter(([first]) => !(/^\p{Uppercase}/u.test(name) && /^\p{Lowercase}/u.test(units.written(first))))
            .map(([first, , last]) => [prose.startOf(units.starts[first]), prose.endOf(units.end(last))]);
    }

    #withCast(phrase, cast) {
        const steps = phrase.steps.flatMap((step) => {
            if (!step.forms[0]?.startsWith("{{")) return [step];
            const [first, ...rest] = this.#asWritten(fill(step.forms[0], cast)).steps;
            return [{ ...first, gap: step.gap }, ...rest];
        });
        return { ...phrase, steps };
    }

    // These two give places in the view: where a match begins, its first step does, and it ends.

    #byPhrase(wanted, { text, units, mayHold }, cast) {
        const found = [];
        const exact = wanted.exact && fill(wanted.exact, cast);
        for (const phrase of wanted.rows.filter(mayHold).map((row) => this.#phraseOf(row))) {
            for (const [first, core, last] of hitsOf(wanted.namesTheCast ? this.#withCast(phrase, cast) : phrase, units)) {
                const start = units.starts[first];
                if (!exact || text.startsWith(exact, start - exact.length + exact.trimStart().length)) {
                    found.push([start, units.starts[core], units.end(last)]);
                }
            }
        }
        return found;
    }

    #byExpression(wanted, { text }, cast, budget) {
        if (wanted.namesTheCast && !this.#compile(wanted, cast)) return [];
        const given = Math.min(STEPS_FOR_ONE, budget.left);
        const own = { steps: given };
        try {
            return wanted.compiled.search(text, own)
                .filter(([start, end]) => text[start] !== NOT_PROSE && text[end - 1] !== NOT_PROSE)
                .map(([start, end]) => [start, start, end]);
        } catch (error) {
            if (!(error instanceof TooSlow || error instanceof RangeError || error.name === "InternalError")) throw error;
            this.#skip(wanted, "is too slow for the extension");
            return [];
        } finally {
            budget.left -= given - own.steps;
        }
    }

    #compile(wanted, cast) {
        try {
            wanted.compiled = new Expression(wanted.expression, (source) => fill(source, cast, escaped));
            return true;
        } catch {
            this.#skip(wanted, "uses something that this browser can't run");
            return false;
        }
    }

    #skip(wanted, why) {
        const { key, text } = wanted.entry;
        this.#wanted.delete(wanted);
        this.skipped.push({ key, text, why: `The pattern “${text}” ${why}.` });
    }
}
