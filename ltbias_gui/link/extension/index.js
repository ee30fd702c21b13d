// At each send: read the file that ltbias keeps, pick a profile, and add its finished plan.
// It talks to SillyTavern's own server only. Whatever goes wrong here, the message goes out.

import { identify } from "./names.js";
import { addPanel, choices, forgetChoices, offerProfiles, show } from "./panel.js";
import { addPlan, addStop } from "./request.js";

const FORMAT = 1;
const PATIENCE_MS = 5000;
const IN_CHAT = 1;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const HOME_NETWORK = /^(10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}$/;
const PICK = "Pick a profile under Extensions > ltbias, or make one for this model in ltbias.";

const context = () => SillyTavern.getContext();
const counted = ({ length }, noun) => `${length} ${noun}${length === 1 ? "" : "s"}`;
const kindAt = new Map(); // by Custom address: the kind of server that answered, or ""
let isReply = false; // as opposed to a summary, or a message written for the user
let addedPrompt = "";

const ask = (path, options) => fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });

async function readLink() {
    const response = await ask("/user/files/ltbias-link.json", { cache: "no-store" });
    if (response.status === 404) {
        forgetChoices();
        throw new Error("Its file is missing. Open ltbias to write it again, or reload this page if you removed the link.");
    }
    const link = await response.json().catch(() => null);
    if (link?.format > FORMAT) throw new Error("Its file is from a newer ltbias. Reload this page.");
    if (link?.format !== FORMAT) throw new Error("Its file is damaged. Open ltbias to write it again.");
    return link;
}

/** From a request or, before there is one, from the settings. */
function connectionOf(request) {
    const { mainApi, onlineStatus, textCompletionSettings, chatCompletionSettings } = context();
    if (request ? request.api_type : mainApi !== "openai") {
        const kind = request?.api_type ?? textCompletionSettings.type;
        const url = request?.api_server ?? context().getTextGenServer();
        return { id: `text/${kind}`, kind, url, model: request?.model || onlineStatus };
    }
    const { chat_completion_source: source, custom_url: url } = request ?? chatCompletionSettings;
    const model = request?.model ?? context().getChatCompletionModel();
    return { id: `chat/${source}`, url: source === "custom" ? url : "", model: model ?? "" };
}

async function tokenize(link, { url, model }, kind) {
    const body = JSON.stringify({ text: link.probe, url, model, api_type: kind });
    const options = { method: "POST", headers: context().getRequestHeaders(), body };
    const answer = await ask("/api/tokenizers/remote/textgenerationwebui/encode", options)
        .then((response) => response.json())
        .catch(() => null);
    return answer?.ids?.length ? `,${answer.ids},` : null;
}

/** The server's ids for the probe, if it can tokenize. Behind Custom, that also tells its kind. */
async function probe(link, connection, host) {
    if (link.tokenizing.includes(connection.kind)) return tokenize(link, connection, connection.kind);
    if (connection.id !== "chat/custom" || !(LOOPBACK.test(host) || HOME_NETWORK.test(host))) return null;
    const known = kindAt.get(connection.url);
    for (const kind of known === undefined ? link.behindCustom : [known].filter(Boolean)) {
        const ids = await tokenize(link, connection, kind);
        if (ids) {
            kindAt.set(connection.url, kind);
            connection.id += `/${kind}`;
            return ids;
        }
    }
    if (known) kindAt.delete(connection.url);
    else kindAt.set(connection.url, "");
    return null;
}

/** True, false, or null if nothing tells. */
function fits(profile, named, serverIds) {
    if (!profile.tokenizer) return null;
    if (serverIds) return serverIds.includes(`,${profile.probe},`);
    if (named.key && profile.model === named.key) return profile.fitsModel;
    return named.tokenizer ? named.tokenizer === profile.tokenizer : null;
}

function pick(link, named, serverIds) {
    const character = context().name2.toLowerCase();
    const isOwn = (profile) => profile.characters.some((name) => name.toLowerCase() === character);
    const isNamed = (profile) => profile.model === named.key;
    // A profile that has no tokenizer, such as Claude's, still belongs to its model.
    const suits = (profile) => fits(profile, named, serverIds) ?? isNamed(profile);
    const rank = (profile) => [suits(profile), isOwn(profile), isNamed(profile)].map(Number).join("");
    return link.profiles
        .filter((profile) => isOwn(profile) || !profile.characters.length)
        .filter((profile) => profile.anyModel || isNamed(profile))
        .sort((a, b) => rank(b) - rank(a))[0];
}

async function decide(link, connection) {
    const address = new URL(connection.url ?? "", "file:///");
    const named = identify(connection.model, link.names);
    const serverIds = await probe(link, connection, address.hostname);
    const picked = link.profiles.find(({ key }) => key === choices().picked[connection.model]);
    const profile = picked ?? pick(link, named, serverIds);
    const takesBias = Boolean(serverIds) || named.takesBias;
    return {
        profile,
        plan: takesBias ? profile?.plans[profile.planFor[connection.id]] : undefined,
        fit: profile && (fits(profile, named, serverIds) ?? (picked ? true : null)),
        relayed: LOOPBACK.test(address.hostname) && link.relayPorts.includes(Number(address.port)),
    };
}

function whyNoIds(profile, fit, model) {
    if (!profile.tokenizer) return `No token ids were sent: ltbias has no tokenizer for “${profile.name}” yet.`;
    const uses = `“${profile.name}” uses ${profile.tokenizerLabel}`;
    return fit === false
        ? `Wrong tokenizer, so no token ids were sent: ${uses}, and ${model} does not. ${PICK}`
        : `Unknown model, so no token ids were sent: ${uses}, and nothing tells if ${model} does. ${PICK}`;
}

function withNames(text) {
    const { name1, name2 } = context();
    return text.replace(/\{\{(char|user)\}\}/gi, (_, who) => (who.toLowerCase() === "char" ? name2 : name1));
}

async function beforePrompt(type, _, dryRun) {
    if (dryRun) return;
    const setPrompt = (text) => context().setExtensionPrompt("ltbias", text, IN_CHAT, 1);
    isReply = !["quiet", "impersonate"].includes(type);
    addedPrompt = "";
    setPrompt("");
    const isLinkedApi = ["openai", "textgenerationwebui"].includes(context().mainApi);
    if (!isReply || !isLinkedApi || !choices().on || !choices().prompt) return;
    const { profile, plan, relayed } = await decide(await readLink(), connectionOf());
    addedPrompt = profile && !plan && !relayed ? profile.prompt : "";
    setPrompt(addedPrompt);
}

async function beforeRequest(request) {
    const wasReply = isReply;
    isReply = false;
    if (!choices().on) return show("Switched off: nothing was added to the last message.");
    const link = await readLink();
    const connection = connectionOf(request);
    const model = connection.model || "this model";
    offerProfiles(link.profiles, connection.model);
    const { profile, plan, fit, relayed } = await decide(link, connection);
    if (!profile) return show("Nothing was added.", relayed ? [] : [`No profile is for ${model}. ${PICK}`]);

    const sent = [];
    const warnings = [...profile.warnings];
    if (plan && !relayed) {
        const trusted = fit && profile.tokenizer;
        const { ids, strings, over } = addPlan(request, {
            ...plan, ids: trusted ? plan.ids : [], strings: plan.strings.map(withNames),
        });
        const biases = ids.map(([id, bias]) => `${profile.pieces[id]} (${id}): ${bias}`);
        if (ids.length) sent.push([counted(ids, "token id"), biases.join("\n")]);
        if (strings.length) sent.push([counted(strings, "string ban"), strings.join("\n")]);
        if (!trusted) warnings.push(whyNoIds(profile, fit, model));
        if (over) warnings.push(`Beside your own rows, the server had no room for ${over} ids or strings.`);
    }
    if (addedPrompt && wasReply) sent.push(["Prompt text", addedPrompt]);
    const takesStop = new RegExp(link.takesStop, "i").test(`${connection.id} ${connection.model}`);
    if (profile.stop && wasReply && takesStop && addStop(request, profile.stop)) {
        sent.push(["A stopping string", JSON.stringify(profile.stop)]);
    }
    const why = relayed ? "The relay applies your list. " : plan ? "" : "This source or model takes no bias. ";
    const time = new Date().toLocaleTimeString([], { timeStyle: "short" });
    const added = sent.length ? "added:" : "added nothing.";
    return show(`${why}At ${time}, for ${model}, “${profile.name}” ${added}`, warnings, sent);
}

const { eventSource, eventTypes } = context();
const failed = (error) => show("Nothing was added.", [`The message went out without your list. ${error.message}`]);
const ignored = () => {}; // the request that follows reports it
eventSource.on(eventTypes.GENERATION_AFTER_COMMANDS, (...details) => beforePrompt(...details).catch(ignored));
eventSource.on(eventTypes.TEXT_COMPLETION_SETTINGS_READY, (request) => beforeRequest(request).catch(failed));
eventSource.on(eventTypes.CHAT_COMPLETION_SETTINGS_READY, (request) => beforeRequest(request).catch(failed));
eventSource.on(eventTypes.ONLINE_STATUS_CHANGED, () => kindAt.clear());
addPanel(() => readLink().then((link) => offerProfiles(link.profiles, connectionOf().model), ignored));
