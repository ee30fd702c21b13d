// Whether a message goes through the relay. The other side of this is relay/protocol.py.

import { addressOf, isLoopback, WITHOUT_KEY } from "./connection.js";
import { base64, post } from "./files.js";

const PATIENCE_MS = 2000;
const NOT_RUNNING = "The relay is not running. It runs while ltbias is open.";
const NOT_OURS = "Another program answers on the relay's port.";
const FIXED = "SillyTavern can't send this source's messages through the relay.";

const encoded = (job) => base64(JSON.stringify(job)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/** Whether the address that SillyTavern has saved is the relay's own. */
export const isPasted = ({ ports }, connection) => isLoopback(connection) && ports.includes(Number(addressOf(connection).port));

/** The address of the model's server, even if the relay's has been pasted in its place. */
export function serverBehind(contact, connection) {
    if (!contact.server || !isPasted(contact, connection)) return connection.url;
    return contact.server.replace(/(\/v1)?\/*$/, /\/v1\/*$/.test(connection.url) ? "/v1" : "");
}

/** SillyTavern's server does the asking, since the relay is on its machine. */
async function hello(address) {
    const body = { api_type: "generic", api_server: address, ...WITHOUT_KEY };
    const response = await post("/api/backends/text-completions/status", body, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.status === 500) throw new Error("Nothing listens there.");
    return response.ok ? (await response.json()).data[0] : null;
}

/**
 * `use` is "relay", with the `address` to send to; "direct", with `why`; or "leave", where the
 * user has pointed SillyTavern at a relay that applies a list of its own.
 */
export async function askRelay(contact, connection, { profile, message, cast }) {
    const port = isPasted(contact, connection) ? Number(addressOf(connection).port) : contact.port;
    if (!connection.url) return { use: "direct", why: FIXED };
    if (!port) return { use: "direct", why: NOT_RUNNING };
    const sign = (...lines) => SillyTavern.libs.sha256.hmac(contact.secret, lines.join("\n"));
    const server = sign("server", connection.url.trim()).slice(0, 16);
    const job = { server, profile, message, model: connection.model, chat: connection.id.startsWith("chat/") };
    const root = `http://127.0.0.1:${port}/ltbias`;
    let answer;
    try {
        answer = await hello(`${root}/hello/${encoded(job)}`);
    } catch {
        return { use: "direct", why: NOT_RUNNING };
    }
    if (answer?.proof !== sign("hello", port, encoded(job), answer?.use)) return { use: "direct", why: NOT_OURS };
    const names = cast && { char: cast.char, user: cast.user, cast: cast.others };
    return { use: answer.use, why: answer.why, address: `${root}/job/${encoded({ ...job, ...names })}` };
}
