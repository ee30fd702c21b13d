// For the extension, which has no build step, and for its tests.

const BROWSER = [
    "AbortSignal", "IntersectionObserver", "Option", "TextDecoder", "TextEncoder", "URL", "btoa", "clearTimeout",
    "console", "crypto", "document", "fetch", "localStorage", "performance", "setTimeout", "structuredClone", "window",
];
const SILLYTAVERN = ["SillyTavern", "toastr"];
const NODE = ["Buffer", "Response", "URL", "console", "performance", "process", "setTimeout", "structuredClone"];
const CHECKS = [
    "consistent-return", "eqeqeq", "no-const-assign", "no-dupe-keys", "no-eval", "no-implied-eval",
    "no-invalid-regexp", "no-new-func", "no-shadow", "no-undef", "no-unreachable", "no-unused-vars",
    "no-var", "prefer-const",
];
const AS_HTML = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

const checked = (files, globals) => ({
    files,
    languageOptions: { globals: Object.fromEntries(globals.map((name) => [name, "readonly"])) },
    rules: {
        ...Object.fromEntries(CHECKS.map((name) => [name, "error"])),
        "no-restricted-properties": [
            "error", ...AS_HTML.map((property) => ({ property, message: "Users' text stays text." })),
        ],
    },
});

export default [
    checked(["ltbias_gui/link/extension/*.js"], [...BROWSER, ...SILLYTAVERN]),
    checked(["tests/**/*.{js,mjs}"], NODE),
];
