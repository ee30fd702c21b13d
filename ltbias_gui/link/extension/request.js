// Adds a plan to one of SillyTavern's requests. What the user put there stays, and counts first.

const MOST_CHAT_STOPS = 4;

const capped = (items, cap, taken) => items.slice(0, Math.max(0, (cap ?? Infinity) - taken));

/** The Custom source's extra fields. They replace the request's own, so ours must join them. */
function extraFields(request) {
    const parsed = SillyTavern.libs.yaml.parse(request.custom_include_body || "");
    return Object.assign({}, ...[parsed].flat().filter((each) => typeof each === "object"));
}

function addIds(fields, ids, cap) {
    const theirs = fields.logit_bias ?? {};
    const pairs = Array.isArray(theirs) ? theirs : Object.entries(theirs);
    const bans = String(fields.custom_token_bans ?? "").match(/\d+/g) ?? [];
    const taken = new Set([...pairs.map(([id]) => id), ...bans].map(Number));
    const fresh = ids.filter(([id]) => !taken.has(id));
    const added = capped(fresh, cap, taken.size);
    if (added.length) {
        const all = [...pairs, ...added];
        fields.logit_bias = Array.isArray(theirs) ? all : Object.fromEntries(all);
    }
    return [added, fresh.length - added.length];
}

function addStrings(fields, name, strings, cap) {
    const theirs = [fields[name] ?? []].flat();
    const fresh = [...new Set(strings)].filter((string) => !theirs.includes(string));
    const added = capped(fresh, cap, theirs.length);
    if (added.length) fields[name] = [...theirs, ...added];
    return [added, fresh.length - added.length];
}

/** Returns the ids and strings that went in, and how many the server's caps left no room for. */
export function addPlan(request, plan) {
    const extra = request.chat_completion_source === "custom" ? extraFields(request) : null;
    const biased = extra?.logit_bias ? extra : request;
    const [ids, idsOver] = addIds(biased, plan.ids, plan.maxIds);
    const [strings, stringsOver] = addStrings(extra ?? request, plan.field, plan.strings, plan.maxStrings);
    if (extra && (strings.length || biased === extra)) request.custom_include_body = JSON.stringify(extra);
    return { ids, strings, over: idsOver + stringsOver };
}

/** Returns whether the request now stops there. */
export function addStop(request, stop) {
    const isText = Boolean(request.api_type);
    const isCapped = !isText || request.api_type === "generic";
    for (const name of isText ? ["stop", "stopping_strings"] : ["stop"]) {
        const theirs = request[name] ?? [];
        if (!theirs.includes(stop) && !(isCapped && theirs.length >= MOST_CHAT_STOPS)) {
            request[name] = [...theirs, stop];
        }
    }
    return request.stop.includes(stop);
}
