// The extension's repair loop on each reply that repair.py sends, with a real model behind it.

import { readFileSync } from "node:fs";

import { Marker, outermost } from "../ltbias_gui/link/extension/marks.js";
import { repair } from "../ltbias_gui/link/extension/repair-loop.js";

const { table, replies, wanted, url, model, done } = JSON.parse(readFileSync(0, "utf8"));
const marker = new Marker(table);
const find = (text) => [...outermost(marker.find(text, { char: "", user: "", others: [] }))];

const sentences = ({ changes, refused }) => changes.length + refused.length;

let flagged = done.reduce((sum, result) => sum + sentences(result), 0);
for (const [seed, text] of [...replies.entries()].slice(done.length)) {
    if (flagged >= wanted) break;
    const spent = { requests: 0, sent: 0, received: 0, answers: [] };
    async function ask({ system, user, letters }) {
        const messages = [{ role: "system", content: system }, { role: "user", content: user }];
        const body = { model, messages, seed, temperature: 0.7, max_tokens: Math.ceil(letters / 2) + 60 };
        spent.requests += 1;
        const response = await fetch(`${url}/v1/chat/completions`, { method: "POST", body: JSON.stringify(body) });
        const { choices, usage } = await response.json();
        spent.sent += usage.prompt_tokens;
        spent.received += usage.completion_tokens;
        spent.answers.push(choices[0].message.content);
        return choices[0].message.content;
    }
    const result = await repair(text, find(text), { ask, find });
    flagged += sentences(result);
    console.log(JSON.stringify({ ...result, ...spent, original: text }));
}
