// Asking the server to tokenize a test phrase, which shows its tokenizer whatever the model is called.

import { addressOf, isLoopback, WITHOUT_KEY } from "./connection.js";
import { post } from "./files.js";

const HOME_NETWORK = /^(10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}$/;

const kindAt = new Map(); // by Custom address: the kind of server that answered, or ""

export const forgetServers = () => kindAt.clear();

async function tokenize(link, { url, model }, fields) {
    const answer = await post("/api/tokenizers/remote/textgenerationwebui/encode", { text: link.probe, url, model, ...fields })
        .then((response) => response.json())
        .catch(() => null);
    return answer?.ids?.length ? answer.ids : null;
}

/** The server's `ids` for the probe, if it can tokenize. Behind Custom, that also tells its `kind`. */
export async function probe(link, connection) {
    if (link.tokenizing.includes(connection.kind)) {
        return { ids: await tokenize(link, connection, { api_type: connection.kind }) };
    }
    const isNear = isLoopback(connection) || HOME_NETWORK.test(addressOf(connection).hostname);
    if (connection.id !== "chat/custom" || !isNear) return {};
    const known = kindAt.get(connection.url);
    for (const kind of known === undefined ? link.behindCustom : [known].filter(Boolean)) {
        // The key that SillyTavern has saved for this kind belongs to another address.
        const ids = await tokenize(link, connection, { api_type: kind, ...WITHOUT_KEY });
        if (ids) {
            kindAt.set(connection.url, kind);
            return { ids, kind };
        }
    }
    if (known) kindAt.delete(connection.url);
    else kindAt.set(connection.url, "");
    return {};
}
