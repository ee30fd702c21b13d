// Where a message holds something from a profile's list.

import { freeNames } from "./cast.js";
import { Marker, outermost } from "./marks.js";

const MILDER_THAN_A_BAN = -20;

const markers = new Map(); // by profile's key: its digest and its marker

export function markerOf({ key, digest, marks }) {
    if (markers.get(key)?.digest !== digest) markers.set(key, { digest, marker: new Marker(marks) });
    return markers.get(key).marker;
}

/**
 * `find(text)` gives the marks, apart from those in the reasoning that a text may begin with. A
 * mark's `bias` is what is left of its entry's: none, if the sending has applied its odds already.
 */
export function finderOf({ profile, cast, delivery, thinned = [] }, reasoningEnd) {
    const isThinned = ({ key, bias }) => bias > MILDER_THAN_A_BAN && (delivery === "relay" || thinned.includes(key));
    function find(text) {
        const from = reasoningEnd(text);
        const marks = markerOf(profile).find(text, cast).filter(({ start, entry }) => start >= from && entry.bias < 0);
        return outermost(marks).map((mark) => ({ ...mark, bias: isThinned(mark.entry) ? 0 : mark.entry.bias }));
    }
    return { find, cast: freeNames(cast, "") };
}
