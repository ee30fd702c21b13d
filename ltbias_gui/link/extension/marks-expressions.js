// Follows a regular expression that text/expression_tree.py has taken apart, counting its steps,
// so that no pattern can freeze the page.

export class TooSlow extends Error {}

export function escaped(text) {
    return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

export class Expression {
    #flags;
    #fill;
    #opening;
    #match;
    #text = "";
    #groups = [];
    #budget;

    /** `fill` puts the cast's names into a piece of source. Throws if the browser refuses one. */
    constructor({ parts, opening, ignoreCase }, fill) {
        this.#flags = ignoreCase ? "iu" : "u";
        this.#fill = fill;
        this.#opening = new RegExp(fill(opening), `g${this.#flags}`);
        this.#match = this.#sequence(parts);
    }

    /** Every match that isn't empty, as [start, end]. Each step is taken from `budget.steps`. */
    search(text, budget) {
        this.#text = text;
        this.#budget = budget;
        const found = [];
        for (let from = 0; from < text.length;) {
            this.#opening.lastIndex = from;
            const start = this.#opening.exec(text)?.index;
            if (start === undefined) break;
            this.#groups = [];
            const end = this.#endOf(this.#match, start, (at) => at > start);
            if (end !== undefined) found.push([start, end]);
            from = end ?? start + (text.codePointAt(start) > 0xffff ? 2 : 1);
        }
        return found;
    }

    // Each part becomes a function of a place and of what follows, which says if both matched.

    #endOf(match, from, accepts = () => true) {
        let end;
        const matched = match(from, (at) => {
            end = at;
            return accepts(at);
        });
        return matched ? end : undefined;
    }

    #sequence(parts) {
        if (!parts.length) return (at, next) => next(at);
        return parts
            .map((part) => this.#part(part))
            .reduceRight((rest, first) => (at, next) => first(at, (after) => rest(after, next)));
    }

    #step() {
        if (--this.#budget.steps < 0) throw new TooSlow();
    }

    /** A function from a place to where the run ends, or to -1. */
    #run(source) {
        const run = new RegExp(this.#fill(source), `y${this.#flags}`);
        return (at) => {
            this.#step();
            run.lastIndex = at;
            return run.test(this.#text) ? run.lastIndex : -1;
        };
    }

    #part(part) {
        if (typeof part === "string") {
            const run = this.#run(part);
            return (at, next) => {
                const end = run(at);
                return end >= 0 && next(end);
            };
        }
        const [kind, ...rest] = part;
        if (kind === "repeat") return this.#repeat(...rest);
        if (kind === "again") return this.#again(...rest);
        if (kind === "or") {
            const branches = rest.map((branch) => this.#sequence(branch));
            return (at, next) => {
                this.#step();
                return branches.some((branch) => branch(at, next));
            };
        }
        const inner = this.#sequence(rest.at(-1));
        if (kind === "group") return this.#group(rest[0], inner);
        if (kind === "once") {
            return (at, next) => {
                const end = this.#endOf(inner, at);
                return end !== undefined && next(end);
            };
        }
        const holds = kind === "ahead" ? (at) => inner(at, () => true) : (at) => this.#behind(inner, at);
        return (at, next) => holds(at) === rest[0] && next(at);
    }

    #behind(inner, at) {
        for (let from = at; from >= 0; from--) {
            if (inner(from, (end) => end === at)) return true;
        }
        return false;
    }

    #group(number, inner) {
        return (at, next) => inner(at, (end) => {
            const earlier = this.#groups[number];
            this.#groups[number] = this.#text.slice(at, end);
            if (next(end)) return true;
            this.#groups[number] = earlier;
            return false;
        });
    }

    #again(number) {
        const plain = (text) => (this.#flags.includes("i") ? text.toLowerCase() : text);
        return (at, next) => {
            this.#step();
            const said = this.#groups[number];
            return said !== undefined
                && plain(this.#text.slice(at, at + said.length)) === plain(said)
                && next(at + said.length);
        };
    }

    #repeat(least, most, isLazy, parts) {
        const limit = most ?? Infinity;
        if (parts.length === 1 && typeof parts[0] === "string") {
            return this.#repeatRun(least, limit, isLazy, this.#run(parts[0]));
        }
        const inner = this.#sequence(parts);
        const from = (count, at, next) => {
            this.#step();
            const goOn = (end) => (end === at && count >= least ? next(end) : from(count + 1, end, next));
            const more = () => count < limit && inner(at, goOn);
            if (count < least) return more();
            return isLazy ? next(at) || more() : more() || next(at);
        };
        return (at, next) => from(0, at, next);
    }

    /** In a loop, since a long line would overflow the stack. */
    #repeatRun(least, limit, isLazy, run) {
        return (at, next) => {
            const ends = [];
            for (let count = 0, end = at; end >= 0; count++) {
                if (count >= least) {
                    if (isLazy && next(end)) return true;
                    if (!isLazy) ends.push(end);
                }
                const further = count < limit ? run(end) : -1;
                end = further === end && count >= least ? -1 : further;
            }
            return ends.reverse().some((end) => next(end));
        };
    }
}
