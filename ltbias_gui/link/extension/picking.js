// Which profile a message gets, and whether its token ids fit the model.

import { identify } from "./names.js";

/** True, false, or null if nothing tells. */
function fits(profile, named, serverIds) {
    if (!profile.tokenizer) return null;
    if (serverIds) return `,${serverIds},`.includes(`,${profile.probe},`);
    if (named.key && profile.model === named.key) return profile.fitsModel;
    return named.tokenizer ? named.tokenizer === profile.tokenizer : null;
}

/** Of equals the first, which is the one that was edited last. */
function best(profiles, named, serverIds, character) {
    const isOwn = (profile) => profile.characters.some((name) => name.toLowerCase() === character.toLowerCase());
    const isNamed = (profile) => Boolean(named.key) && profile.model === named.key;
    // A profile that has no tokenizer, such as Claude's, still belongs to its model.
    const suits = (profile) => fits(profile, named, serverIds) ?? isNamed(profile);
    const rank = (profile) => [suits(profile), isOwn(profile), isNamed(profile)].map(Number).join("");
    return profiles
        .filter((profile) => isOwn(profile) || !profile.characters.length)
        .filter((profile) => profile.anyModel || isNamed(profile))
        .sort((a, b) => rank(b) - rank(a))[0];
}

/**
 * `serverIds` are the server's for the probe, if it can tokenize. `pickedKey` is the user's choice
 * in the panel, which vouches for an unknown model but never overrides a known mismatch.
 */
export function pickProfile(link, connection, { serverIds, character, pickedKey }) {
    const named = identify(connection.model, link.names);
    const automatic = best(link.profiles, named, serverIds, character);
    const picked = link.profiles.find(({ key }) => key === pickedKey);
    const profile = picked ?? automatic;
    const takesBias = Boolean(serverIds) || named.takesBias;
    return {
        automatic,
        profile,
        plan: takesBias ? profile?.plans[profile.planFor[connection.id]] : undefined,
        fit: profile && (fits(profile, named, serverIds) ?? (picked ? true : null)),
    };
}
