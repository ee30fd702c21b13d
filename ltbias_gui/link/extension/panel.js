// The panel under Extensions.

import { choices, choose } from "./choices.js";
import { element, toast } from "./dom.js";
import { counted, quoted, repliesSummary, sendingSummary } from "./wording.js";

const picker = element("select", { id: "ltbias_profile", className: "text_pole" });
const pickerLabel = element("label", { htmlFor: picker.id }, "Profile");
const tally = element("div", { id: "ltbias_tally" });
const report = element("div", { id: "ltbias_report" }, element("p", {}, "No message has been sent from this page yet."));
const skipped = element("div", { id: "ltbias_skipped" });
const waiting = element("div", { id: "ltbias_waiting" });
let warned = [];

const part = ([title, text]) => element("details", {}, element("summary", {}, title), element("small", {}, text));

function tickBox(name, text) {
    const box = element("input", { type: "checkbox", id: `ltbias_${name}`, checked: choices()[name] });
    box.onchange = () => choose({ [name]: box.checked });
    return element("label", { className: "checkbox_label" }, box, text);
}

/** `shown` is called whenever the panel comes into view. */
export function addPanel(shown, ...controls) {
    const header = element("div", { className: "inline-drawer-toggle inline-drawer-header" },
        element("b", {}, "ltbias"),
        element("div", { className: "inline-drawer-icon fa-solid fa-circle-chevron-down down" }));
    const content = element("div", { className: "inline-drawer-content" },
        pickerLabel, picker, tally, report, waiting, skipped, element("hr", {}),
        tickBox("on", "Apply my ltbias profile"),
        tickBox("prompt", "Ask in the prompt where no bias is taken"),
        ...controls);
    new IntersectionObserver((changes) => changes.at(-1).isIntersecting && shown()).observe(content);
    document.querySelector("#extensions_settings2")
        .append(element("div", { id: "ltbias_panel", className: "inline-drawer" }, header, content));
}

export function offerProfiles({ link, connection: { model }, automatic }) {
    const { picked } = choices();
    pickerLabel.textContent = `Profile for ${model || "this model"}`;
    picker.replaceChildren(
        new Option(`Automatic: ${automatic?.name ?? "none suits"}`, ""),
        ...link.profiles.map(({ name, key }) => new Option(name, key, false, picked[model] === key)));
    picker.onchange = () => choose({ picked: { ...choices().picked, [model]: picker.value } });
}

/** A warning also pops up, once for as long as it holds. */
export function showSending(sending) {
    const { sent, warnings } = sending;
    report.replaceChildren(
        element("p", {}, sendingSummary(sending)),
        ...sent.map(part),
        ...warnings.map((text) => element("p", { className: "warning" }, text)));
    warnings.filter((text) => !warned.includes(text)).forEach((text) => toast("warning", text));
    warned = warnings;
}

export function showReplies(replies) {
    const { headline, entries } = repliesSummary(replies);
    tally.replaceChildren(
        ...headline ? [element("p", {}, element("b", {}, headline))] : [],
        ...entries.length ? [part(["What got through", entries.join("\n")])] : []);
}

export function showSkipped(entries) {
    const title = `${counted(entries.length, "entry", "entries")} can't be counted or repaired here`;
    skipped.replaceChildren(...entries.length ? [part([title, entries.map(({ text, why }) => `“${text}”: ${why}`).join("\n")])] : []);
}

export function showWaiting(texts) {
    waiting.replaceChildren(...texts.length ? [element("p", {}, `Waiting for ltbias to be opened: the ban of ${quoted(texts)}.`)] : []);
}
