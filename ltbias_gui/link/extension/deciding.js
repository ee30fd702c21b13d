// The one decision for a message: which profile, for which cast, and by which way.

import { castOf } from "./cast.js";
import { choices } from "./choices.js";
import { currentConnection } from "./connection.js";
import { newId } from "./files.js";
import { readLink } from "./link.js";
import { pickProfile } from "./picking.js";
import { probe } from "./probe.js";
import { askRelay, serverBehind } from "./relay.js";

const context = () => SillyTavern.getContext();

/** Nothing can be added to another API's requests, but its replies are still matched. */
export const connectionInUse = () => currentConnection(context()) ?? { id: context().mainApi, url: "", model: "", isOther: true };

/** The profile that `character` gets. Without one, that is whoever speaks now or spoke last. */
export async function profileInUse({ connection = connectionInUse(), character } = {}) {
    const link = await readLink();
    const char = character || context().name2 || (context().chat.findLast((each) => !each.is_user)?.name ?? "");
    const { ids, kind } = await probe(link, { ...connection, url: serverBehind(link.relay, connection) });
    const served = { ...connection, id: kind ? `${connection.id}/${kind}` : connection.id };
    const pickedKey = choices().picked[connection.model];
    const picked = pickProfile(link, served, { serverIds: ids, character: char, pickedKey });
    return { link, connection, cast: castOf({ ...context(), name2: char }), ...picked };
}

export async function decide(connection) {
    const found = await profileInUse({ connection });
    const { link, profile, cast } = found;
    const id = newId();
    const relay = await askRelay(link.relay, connection, { profile: profile?.key, message: id, cast });
    return { ...found, id, relay, madeAt: Date.now() };
}
