// The file that ltbias keeps. Its fields are described in link/data.py.

import { forgetChoices } from "./choices.js";
import { ask } from "./files.js";

const FORMAT = 2;

let last = { tag: null, link: null };

/** It can be megabytes long, so it is parsed again only once it has changed. */
export async function readLink() {
    const response = await ask("/user/files/ltbias-link.json", { cache: "no-cache" });
    if (response.status === 404) {
        forgetChoices();
        throw new Error("Its file is missing. Open ltbias to write it again, or reload this page if you removed the link.");
    }
    const tag = response.headers.get("ETag");
    if (tag && tag === last.tag) {
        response.body?.cancel();
        return last.link;
    }
    const link = await response.json().catch(() => null);
    if (link?.format > FORMAT) throw new Error("Its file is from a newer ltbias. Reload this page.");
    if (link?.format !== FORMAT || !link.profiles) {
        throw new Error("Its file is damaged or out of date. Open ltbias to write it again.");
    }
    last = { tag, link };
    return link;
}
