// SillyTavern's own server, which is all that the extension talks to, and its folder user/files.

const PATIENCE_MS = 5000;

/** A text's UTF-8, with one character for each byte. */
export const asBytes = (text) => Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");

export const base64 = (text) => btoa(asBytes(text));

/** For a name that no other message or ban has. It sorts by time. */
export const newId = () => `${Date.now()}-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;

export const ask = (path, options) => fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });

export function post(path, body, options) {
    const headers = SillyTavern.getContext().getRequestHeaders();
    return ask(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
}

/** The file's JSON, or null if it is missing or damaged. Throws if SillyTavern doesn't answer. */
export async function readFile(name) {
    const response = await ask(`/user/files/${name}`, { cache: "no-store" });
    if (response.status === 404) return null;
    if (!response.ok) throw new Error(`SillyTavern could not read ${name}.`);
    return response.json().catch(() => null);
}

export async function writeFile(name, value) {
    const response = await post("/api/files/upload", { name, data: base64(JSON.stringify(value)) });
    if (!response.ok) throw new Error(`SillyTavern could not write ${name}. Is its disk full?`);
}

export const deleteFile = (name) => post("/api/files/delete", { path: `user/files/${name}` });
