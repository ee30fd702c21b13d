// The panel under Extensions. Its choices stay in this browser, outside SillyTavern's settings.

const STORED = "ltbias-link";
const LIST_STYLE = "display: block; max-height: 12em; overflow: auto; white-space: pre-wrap";

function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children); // as text, never as HTML
    return made;
}

export function choices() {
    const defaults = { on: true, prompt: true, picked: {} };
    try {
        return { ...defaults, ...JSON.parse(localStorage.getItem(STORED)) };
    } catch {
        return defaults;
    }
}

export const forgetChoices = () => localStorage.removeItem(STORED);

const choose = (changes) => localStorage.setItem(STORED, JSON.stringify({ ...choices(), ...changes }));

function tickBox(name, text) {
    const box = element("input", { type: "checkbox", id: `ltbias_${name}`, checked: choices()[name] });
    box.onchange = () => choose({ [name]: box.checked });
    return element("label", { className: "checkbox_label" }, box, text);
}

const picker = element("select", { id: "ltbias_profile", className: "text_pole" });
const pickerLabel = element("label", { htmlFor: picker.id });
const report = element("div", { id: "ltbias_report" }, "Nothing has been sent yet.");
const warned = new Set();

export function addPanel(opened) {
    const header = element("div", { className: "inline-drawer-toggle inline-drawer-header", onclick: opened },
        element("b", {}, "ltbias"),
        element("div", { className: "inline-drawer-icon fa-solid fa-circle-chevron-down down" }));
    const content = element("div", { className: "inline-drawer-content" },
        tickBox("on", "Apply my ltbias profile"),
        tickBox("prompt", "Ask in the prompt where no bias is taken"),
        pickerLabel, picker, report);
    document.querySelector("#extensions_settings2")
        .append(element("div", { id: "ltbias_panel", className: "inline-drawer" }, header, content));
}

export function offerProfiles(profiles, model) {
    const { picked } = choices();
    pickerLabel.textContent = `Profile for ${model || "this model"}`;
    picker.replaceChildren(
        new Option("Automatic", ""),
        ...profiles.map(({ name, key }) => new Option(name, key, false, picked[model] === key)));
    picker.onchange = () => choose({ picked: { ...choices().picked, [model]: picker.value } });
}

/** `sent` has a title and a text for each part. A warning also pops up, once for as long as it holds. */
export function show(summary, warnings = [], sent = []) {
    const warning = (text) => element("p", { className: "warning" }, text);
    const part = ([title, text]) => element("details", {},
        element("summary", {}, title), element("small", { style: LIST_STYLE }, text));
    report.replaceChildren(element("p", {}, summary), ...sent.map(part), ...warnings.map(warning));
    for (const text of warnings.filter((each) => !warned.has(each))) {
        toastr.warning(text, "ltbias", { escapeHtml: true, timeOut: 12000 });
    }
    warned.clear();
    warnings.forEach((text) => warned.add(text));
}
