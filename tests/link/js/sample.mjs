// A link's file and a cast, as small as the decisions allow.

export const CAST = { char: "Elara Voss", user: "Tom", others: ["lyra"] };

export const PLAN = {
    ids: [[1, -100], [2, -5], [3, -100], [4, 2]],
    strings: ["Elara", "Elara smiled", "{{char}} purred", "ozone"],
    field: "banned_strings", maxIds: null, maxStrings: null, thinned: ["smirk"],
};

export const profileOf = (fields) => ({
    key: "noir", name: "Noir", model: "stheno", anyModel: true, characters: [], fitsModel: true,
    tokenizer: "llama3", tokenizerLabel: "Llama 3", probe: [7, 8],
    plans: [PLAN], planFor: { "text/koboldcpp": 0 }, pieces: { 1: " El", 2: " smirk", 3: "Ly", 4: " Tom" },
    prompt: [["Avoid:", ["Elara", "ozone", "{{char}} purred"]]], persona: "", personaPrompt: "", stop: "", warnings: [],
    ...fields,
});

export const linkOf = (...profiles) => ({
    profiles,
    takesStop: "^text/",
    relay: { secret: "s", port: 5151, ports: [5151], server: "http://127.0.0.1:8080" },
    names: { patterns: { packaging: "\\.gguf", nameless: "main", version: "@@", size: "(\\d+)(b)" }, sections: [], taught: {} },
});

export const KOBOLD = { id: "text/koboldcpp", kind: "koboldcpp", url: "http://127.0.0.1:5001", model: "Stheno.gguf" };
