// What the panel says.

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export const quoted = (texts) => texts.map((text) => `“${text}”`).join(", ");

export function sendingSummary({ delivery, profile, bypass }) {
    const name = `“${profile?.name}”`;
    const how = {
        "relay": `went through the relay, with ${name}.`,
        "plan": `carried the bias of ${name}.`,
        "prompt": `asked for ${name} in the prompt, since this source or model takes no bias.`,
        "nothing": profile ? `carried nothing of ${name}.` : "carried nothing.",
        "no-profile": "carried nothing.",
        "off": "carried nothing, since ltbias is switched off below.",
    }[delivery];
    return `The last message ${how} ${bypass}`.trim();
}

/** Of the replies that were matched against a list. `entries` are what got through, commonest first. */
export function repliesSummary(replies) {
    const matched = replies.filter(({ profile, outcome }) => profile && outcome !== "failed");
    const through = matched.flatMap((reply) => reply.through);
    const repaired = matched.reduce((sum, reply) => sum + (reply.repaired ?? 0), 0);
    const counts = new Map();
    for (const text of through) counts.set(text, (counts.get(text) ?? 0) + 1);
    const where = matched.length === 1 ? "the last reply" : `the last ${matched.length} replies`;
    const what = through.length ? `${through.length} got through` : "nothing on your list got through";
    const mended = repaired ? `, and ${repaired} ${repaired === 1 ? "was" : "were"} repaired` : "";
    return {
        headline: matched.length ? `In ${where}, ${what}${mended}.` : "",
        entries: [...counts].sort((a, b) => b[1] - a[1]).map(([text, count]) => (count > 1 ? `${text} (${count} times)` : text)),
    };
}
