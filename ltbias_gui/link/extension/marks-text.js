// A reply as the matcher reads it, by the table's rules. The twin of text/markup.py and units.py.

export const NOT_PROSE = "\0";

/** The text with something else standing for each cut, which is [start, end, standing]. */
export class View {
    #places = [0];
    #originals = [0];

    constructor(text, cuts) {
        this.text = "";
        for (const [start, end, standing] of cuts) {
            const kept = this.#originals.at(-1);
            if (end <= kept) continue;
            this.text += text.slice(kept, Math.max(kept, start)) + standing;
            this.#places.push(this.text.length);
            this.#originals.push(end);
        }
        this.text += text.slice(this.#originals.at(-1));
    }

    /** In the whole text: where the character at this place is. */
    startOf(place) {
        const index = this.#places.findLastIndex((each) => each <= place);
        return this.#originals[index] + place - this.#places[index];
    }

    endOf(place) {
        return this.startOf(place - 1) + 1;
    }
}

/** Words and single marks, in any case. */
class Units {
    words = [];
    starts = [];
    /** By word: the indexes at which it stands. */
    places = new Map();
    #text;
    #reader;

    constructor(text, reader) {
        this.#text = text;
        this.#reader = reader;
        const folded = text.replaceAll("İ", "i").toLowerCase().replaceAll("’", "'").replaceAll("ς", "σ");
        for (const { 0: word, index } of folded.matchAll(reader.unit)) {
            if (!this.places.has(word)) this.places.set(word, []);
            this.places.get(word).push(this.words.length);
            this.words.push(word);
            this.starts.push(index);
        }
    }

    end(index) {
        return this.starts[index] + this.words[index].length;
    }

    written(index) {
        return this.#text.slice(this.starts[index], this.end(index));
    }

    spaceBefore(index) {
        return this.#text.slice(index ? this.end(index - 1) : 0, this.starts[index]);
    }

    kind(index) {
        return this.#reader.kindOf(this.words[index], this.written(index));
    }

    /** The kinds of the units from `first` up to `last`, with the line breaks around them. */
    between(first, last) {
        const breaks = (index) => this.spaceBefore(index).slice(0, 8).replace(/[^\n]/g, "");
        if (first === last) return breaks(last) || (this.spaceBefore(last) && " ");
        let kinds = "";
        for (let index = first; index < last; index++) kinds += breaks(index) + this.kind(index);
        return kinds + breaks(last);
    }

    before(index) {
        const { lookBack } = this.#reader;
        const kinds = this.between(Math.max(0, index - lookBack), index).replace(" ", "");
        return index < lookBack ? `\n${kinds}` : kinds;
    }
}

export class Reader {
    #opener;
    #markup;
    #emphasis;
    #speech;
    #kinds;
    #guesses;

    constructor(rules) {
        this.unit = new RegExp(rules.unit, "gu");
        this.lookBack = rules.lookBack;
        this.#opener = new RegExp(rules.opener, "giu");
        this.#markup = new RegExp(rules.markup, "yiu");
        this.#emphasis = new RegExp(rules.emphasis, "giu");
        this.#speech = new RegExp(rules.speech, "gu");
        this.#guesses = rules.guesses.map(([kind, source]) => [kind, new RegExp(source, "u")]);
        this.#kinds = new Map(Object.entries(rules.kinds)
            .flatMap(([kind, words]) => words.split(" ").map((word) => [word, kind])));
    }

    kindOf(word, written) {
        if (this.#kinds.has(word)) return this.#kinds.get(word);
        if (/^\p{Uppercase}/u.test(written)) return "N";
        return this.#guesses.find(([, guess]) => guess.test(word))?.[0] ?? "w";
    }

    units(text) {
        return new Units(text, this);
    }

    /** The code, URLs and tags, as [start, end]. */
    markupIn(text) {
        const spans = [];
        this.#opener.lastIndex = 0;
        for (let opener; (opener = this.#opener.exec(text));) {
            this.#markup.lastIndex = opener.index;
            if (this.#markup.test(text)) {
                spans.push([opener.index, this.#markup.lastIndex]);
                this.#opener.lastIndex = this.#markup.lastIndex;
            }
        }
        return spans;
    }

    proseOf(text, spans) {
        const emphasis = [...text.matchAll(this.#emphasis)]
            .map(({ 0: mark, index }) => [index, index + mark.length, ""]);
        const cuts = [...spans.map((span) => [...span, NOT_PROSE]), ...emphasis];
        return new View(text, cuts.sort((a, b) => a[0] - b[0] || a[1] - b[1]));
    }

    isSpeech(text, place) {
        const line = text.slice(text.slice(0, place).lastIndexOf("\n") + 1, place);
        const upTo = line + String.fromCodePoint(text.codePointAt(place));
        return [...upTo.matchAll(this.#speech)]
            .some(({ 0: speech, index }) => index < line.length && line.length < index + speech.length);
    }
}
