// Who is in the scene. They can always be named, whatever the list says.

import { asBytes } from "./files.js";

const LEAD = /^[\s"“*—(-]+/;
const POSSESSIVE = /['’]s$/;

const fold = (text) => text.toLowerCase().replaceAll("’", "'");
const capitalised = (text) => text.replace(/^./u, (letter) => letter.toUpperCase());

/** In a group, `char` is the member whose turn it is, and is empty between turns. */
export function castOf({ name1, name2, groupId, groups, characters }) {
    const members = groups.find(({ id }) => id === groupId)?.members ?? [];
    const names = characters.filter(({ avatar }) => members.includes(avatar)).map(({ name }) => name);
    return { char: name2 ?? "", user: name1 ?? "", others: names.filter((name) => name !== name2) };
}

/** These two macros are the only ones that mean anything in a list. */
export const fill = (text, cast) => text.replace(/\{\{(char|user)\}\}/gi, (_, who) => cast[who.toLowerCase()]);

/** All but the `persona` that the profile's "Don't speak for me" is for. */
export function freeNames(cast, persona) {
    const silenced = fold(fill(persona, cast));
    return [cast.char, cast.user, ...cast.others]
        .map((name) => name.trim())
        .filter((name) => name && fold(name) !== silenced);
}

/** Whether the text is one of the names, or whole words of one. */
export function isName(text, names) {
    const spaced = (each) => ` ${fold(each).replace(POSSESSIVE, "").split(/[^\p{L}\p{M}\p{N}']+/u).join(" ").trim()} `;
    return spaced(text).trim() !== "" && names.some((name) => spaced(name).includes(spaced(text)));
}

/** The link's file gives a token as its bytes, since it can be a part of a character. */
export const pieceText = (piece) => new TextDecoder().decode(Uint8Array.from(piece, (each) => each.charCodeAt(0)));

/**
 * Whether a name might be written with this token. The page has no tokenizer, so it goes by
 * spelling, and errs on the name's side.
 */
function mightSpell(piece, spellings) {
    const text = pieceText(piece);
    const lead = text.match(LEAD)?.[0] ?? "";
    const ending = text.match(POSSESSIVE)?.[0] ?? "";
    const core = piece.slice(asBytes(lead).length, piece.length - asBytes(ending).length);
    return core !== "" && spellings.some((name) => name.includes(lead ? ` ${core}` : core));
}

/** The plan with its macros filled in, and without what would stand in a name's way. */
export function forCast(plan, { pieces, persona }, cast) {
    const names = freeNames(cast, persona);
    const spellings = names.flatMap((name) => [name, capitalised(name)])
        .map((name) => asBytes(` ${name.replace(/[-"“(]/g, "$& ")}`));
    const written = names.map((name) => ` ${fold(name)}'s ${fold(name)} `);
    const isInAName = (string) => /[\p{L}\p{N}]/u.test(string) && written.some((name) => name.includes(fold(string)));
    return {
        ...plan,
        ids: plan.ids.filter(([id, bias]) => bias > 0 || !mightSpell(pieces[id], spellings)),
        strings: plan.strings.map((string) => fill(string, cast)).filter((string) => !isInAName(string)),
    };
}
