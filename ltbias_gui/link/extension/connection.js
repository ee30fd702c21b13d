// Which server and model a message goes to.

/** SillyTavern attaches a saved key to what it asks a server, unless told of one that it lacks. */
export const WITHOUT_KEY = { secret_id: "ltbias-no-key" };

/** From one of SillyTavern's requests. */
export function connectionOf(request, onlineStatus) {
    if (request.api_type) {
        const { api_type: kind, api_server: url, model } = request;
        return { id: `text/${kind}`, kind, url: url ?? "", model: model || (onlineStatus === "no_connection" ? "" : onlineStatus) };
    }
    const { chat_completion_source: source, custom_url: url, model } = request;
    return { id: `chat/${source}`, url: source === "custom" ? url ?? "" : "", model: model ?? "" };
}

/** From its settings, before there is a request. Null for an API that the link doesn't serve. */
export function currentConnection(context) {
    if (context.mainApi === "openai") {
        return connectionOf({ ...context.chatCompletionSettings, model: context.getChatCompletionModel() });
    }
    if (context.mainApi !== "textgenerationwebui") return null;
    const request = { api_type: context.textCompletionSettings.type, api_server: context.getTextGenServer() };
    return connectionOf(request, context.onlineStatus);
}

export function addressOf({ url }) {
    try {
        return new URL(url);
    } catch {
        return new URL("file:///");
    }
}

/** The same for every model behind one connection. It holds no password. */
export const identityOf = (connection) => `${connection.id} ${addressOf(connection).host}`.trim();

export const isLoopback = (connection) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(addressOf(connection).hostname);

/** For this one request. What SillyTavern has saved stays as it is. */
export function redirect(request, url) {
    if (url) request[request.api_type ? "api_server" : "custom_url"] = url;
}
