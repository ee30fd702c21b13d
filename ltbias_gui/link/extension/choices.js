// What the user has chosen in the panel. It stays in this browser, outside SillyTavern's settings.

const STORED = "ltbias-link";

/** `picked` has a profile's key by model, and `waiting` a ban's text by its file's name. */
export function choices() {
    const defaults = { on: true, prompt: true, picked: {}, waiting: {} };
    try {
        return { ...defaults, ...JSON.parse(localStorage.getItem(STORED)) };
    } catch {
        return defaults;
    }
}

export const choose = (changes) => localStorage.setItem(STORED, JSON.stringify({ ...choices(), ...changes }));

export const forgetChoices = () => localStorage.removeItem(STORED);
