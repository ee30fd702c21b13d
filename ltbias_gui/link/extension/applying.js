// Puts a decision into a reply's request, and tells what went in. It knows no object of SillyTavern's.

import { fill, forCast, pieceText } from "./cast.js";
import { redirect } from "./connection.js";
import { promptText, settle } from "./prompt.js";
import { isPasted, serverBehind } from "./relay.js";
import { addPlan, addStop } from "./request.js";
import { counted } from "./wording.js";

const PICK = "Pick a profile under Extensions > ltbias, or make one for this model in ltbias.";

/** Empty where the relay or a bias does the job. */
export function wantedPrompt({ profile, plan, relay, cast, connection }) {
    return profile && !plan && relay.use === "direct" && !connection.isOther ? promptText(profile, cast) : "";
}

function whyNoIds(profile, fit, model) {
    if (!profile.tokenizer) return `No token ids were sent: ltbias has no tokenizer for “${profile.name}” yet.`;
    const uses = `“${profile.name}” uses ${profile.tokenizerLabel}`;
    return fit === false
        ? `Wrong tokenizer, so no token ids were sent: ${uses}, and ${model} does not. ${PICK}`
        : `Unknown model, so no token ids were sent: ${uses}, and nothing tells if ${model} does. ${PICK}`;
}

function pastedNotice({ server }) {
    return `SillyTavern has the relay's address saved. You can put your server's own${server && `, ${server},`} back:`
        + " the link now uses the relay by itself, and goes without it while ltbias is closed.";
}

function applyPlan(request, { profile, plan, fit, cast, connection }, result) {
    const isTrusted = fit && profile.tokenizer;
    const { ids, strings, over } = addPlan(request, forCast({ ...plan, ids: isTrusted ? plan.ids : [] }, profile, cast));
    const shown = (id) => pieceText(profile.pieces[id]).replaceAll(" ", "␣").replaceAll("\n", "↵");
    if (ids.length) {
        result.sent.push([counted(ids.length, "token id"), ids.map(([id, bias]) => `${shown(id)} (${id}): ${bias}`).join("\n")]);
        result.thinned = plan.thinned;
    }
    if (strings.length) result.sent.push([counted(strings.length, "string ban"), strings.join("\n")]);
    if (result.sent.length) result.delivery = "plan";
    if (!isTrusted) result.warnings.push(whyNoIds(profile, fit, connection.model || "this model"));
    if (over) result.warnings.push(`Beside your own rows, the server had no room for ${over} ids or strings.`);
}

/**
 * `delivery` is one of link/handover.py's. `sent` has a title and a text for each thing that was
 * added, and `thinned` the keys of the mild entries whose odds have been applied by ids.
 */
export function apply(request, decision, { asksInPrompt }) {
    const { link, connection, profile, plan, relay, cast } = decision;
    const result = { delivery: "nothing", bypass: "", sent: [], thinned: [], warnings: [...profile?.warnings ?? []] };
    const prompt = asksInPrompt ? wantedPrompt(decision) : "";
    const hasPrompt = settle(request, prompt) && prompt;
    if (relay.use === "leave") return { ...result, bypass: "SillyTavern's address is that of a relay with a list of its own." };

    if (isPasted(link.relay, connection)) result.warnings.push(pastedNotice(link.relay));
    redirect(request, profile && relay.use === "relay" ? relay.address : serverBehind(link.relay, connection));
    if (!profile) {
        result.warnings.push(`No profile is for ${connection.model || "this model"}. ${PICK}`);
        return { ...result, delivery: "no-profile" };
    }

    if (relay.use === "relay") result.delivery = "relay";
    else result.bypass = relay.why;
    if (relay.use === "direct" && plan) applyPlan(request, decision, result);
    if (hasPrompt) {
        result.delivery = "prompt";
        result.sent.push(["Prompt text", prompt]);
    }
    const stop = fill(profile.stop, cast);
    const takesStop = new RegExp(link.takesStop, "i").test(`${connection.id} ${connection.model}`);
    if (stop && takesStop && addStop(request, stop)) result.sent.push(["A stopping string", JSON.stringify(stop)]);
    return result;
}
