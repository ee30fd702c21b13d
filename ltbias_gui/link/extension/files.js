// SillyTavern's own server, which is all that the extension talks to, and its folder user/files.

const PATIENCE_MS = 5000;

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
    const bytes = new TextEncoder().encode(JSON.stringify(value));
    const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    const response = await post("/api/files/upload", { name, data });
    if (!response.ok) throw new Error(`SillyTavern could not write ${name}. Is its disk full?`);
}

export const deleteFile = (name) => post("/api/files/delete", { path: `user/files/${name}` });
