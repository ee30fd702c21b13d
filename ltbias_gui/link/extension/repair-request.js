// Puts repair's question to the user's own model, through SillyTavern's current connection.

const PATIENCE_MS = 180_000;
const LENGTH_FIELDS = ["max_tokens", "max_completion_tokens", "max_new_tokens", "n_predict", "num_predict"];
/** Settings for the story, which would spoil the answer or add to its cost. */
const DROPPED_FIELDS = [
    "n", "grammar", "grammar_string", "guided_grammar", "json_schema", "guided_json", "enable_web_search", "request_images",
];

function fit(request, letters) {
    for (const name of LENGTH_FIELDS.filter((each) => request[each] > 0)) {
        request[name] = Math.max(request[name], Math.ceil(letters / 2) + 60);
    }
    for (const name of DROPPED_FIELDS) delete request[name];
    for (const name of ["stop", "stopping_strings"].filter((each) => Array.isArray(request[each]))) {
        request[name] = request[name].filter((stop) => stop.trim()); // or only the first line would come
    }
}

/** The answer's text. Throws with a sentence for the user. */
export async function askModel({ system, user, letters }) {
    const context = SillyTavern.getContext();
    const { eventSource, eventTypes } = context;
    const ready = context.mainApi === "openai"
        ? eventTypes.CHAT_COMPLETION_SETTINGS_READY : eventTypes.TEXT_COMPLETION_SETTINGS_READY;

    // SillyTavern runs the macros in a prompt. So it gets a stand-in, and the reply's text goes in last.
    const standIn = context.uuidv4();
    function fill(request) {
        const [holder, field] = request.messages
            ? [request.messages.find(({ content }) => content?.includes?.(standIn)), "content"] : [request, "prompt"];
        if (!holder?.[field]?.includes(standIn)) return;
        holder[field] = holder[field].replace(standIn, () => user);
        fit(request, letters);
    }

    let timer;
    let wasStopped = false;
    const stopped = () => { wasStopped = true; };
    eventSource.on(ready, fill);
    eventSource.on(eventTypes.GENERATION_STOPPED, stopped);
    try {
        const data = await Promise.race([
            context.generateRawData({ systemPrompt: system, prompt: standIn }),
            new Promise((_, reject) => { timer = setTimeout(reject, PATIENCE_MS); }),
        ]);
        const answer = context.extractMessageFromData(data, context.mainApi);
        return context.parseReasoningFromString(answer)?.content ?? answer;
    } catch {
        throw new Error(wasStopped ? "You pressed Stop." : "The request to your model failed.");
    } finally {
        clearTimeout(timer);
        eventSource.removeListener(ready, fill);
        eventSource.removeListener(eventTypes.GENERATION_STOPPED, stopped);
    }
}
