// For the extension, which has no build step.

const BROWSER = ["AbortSignal", "Option", "URL", "document", "fetch", "localStorage"];
const SILLYTAVERN = ["SillyTavern", "toastr"];
const CHECKS = [
    "consistent-return", "eqeqeq", "no-const-assign", "no-dupe-keys", "no-eval", "no-implied-eval",
    "no-invalid-regexp", "no-new-func", "no-shadow", "no-undef", "no-unreachable", "no-unused-vars",
    "no-var", "prefer-const",
];
const AS_HTML = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [{
    files: ["extension/*.js"],
    languageOptions: {
        globals: Object.fromEntries([...BROWSER, ...SILLYTAVERN].map((name) => [name, "readonly"])),
    },
    rules: {
        ...Object.fromEntries(CHECKS.map((name) => [name, "error"])),
        "no-restricted-properties": [
            "error", ...AS_HTML.map((property) => ({ property, message: "Users' text stays text." })),
        ],
    },
}];
