// What a model's name says, by the rules in the data file. Tests hold this to vocab/names.py.

function split(name, patterns) {
    const packaging = new RegExp(patterns.packaging, "g");
    const parts = name.trim().toLowerCase().split(/[/\\]/).map((part) => part.replace(packaging, ""));
    while (parts.length > 1 && new RegExp(`^(${patterns.nameless})$`).test(parts.at(-1))) parts.pop();
    const model = parts.at(-1)
        .replace(new RegExp(patterns.version, "g"), ".")
        .replace(/[^\p{L}\p{N}.:]+/gu, "-")
        .replace(/^[-.:]+|[-.:]+$/g, "")
        .replace(/:latest$/, ":@");
    const owner = parts.at(-2) ?? "";
    return { owner, model, isDownload: Boolean(owner) || name.trim().toLowerCase().search(packaging) >= 0 };
}

/** `key` is the same for every download of a model. `tokenizer` is empty if nothing tells. */
export function identify(name, { patterns, sections, taught }) {
    const { owner, model, isDownload } = split(name, patterns);
    const key = model.replace(/:@$/, "").replaceAll(":", "-");
    const size = new RegExp(patterns.size, "g");
    const words = model.replace(size, "#");
    const sizes = [...model.matchAll(size)]
        .map(([, number, unit]) => number + unit.replace("b", ""))
        .flatMap((each) => [each, each.split("x").at(-1)]);
    if (!sizes.length) sizes.push("-");

    const fits = (rule) => (!rule.sizes.length || rule.sizes.some((each) => sizes.includes(each)))
        && (rule.owners.includes(owner)
            || rule.names.some((all) => all.every((each) => new RegExp(each).test(words))));
    const found = sections
        .filter((section) => !(section.apiOnly && isDownload))
        .map((section) => section.groups.flatMap((rules) => rules.find(fits) ?? []))
        .find((rules) => rules.length) ?? [];
    const rule = found.every((each) => each.tokenizer === found[0].tokenizer) ? found[0] : undefined;
    return {
        key,
        tokenizer: Object.hasOwn(taught, key) ? taught[key] : rule?.tokenizer ?? "",
        takesBias: rule?.takesBias ?? true,
    };
}
