/** Children go in as text or as elements, never as HTML. */
export function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

/** `kind` is "success", "info" or "warning". */
export const toast = (kind, text) => toastr[kind](text, "ltbias", { escapeHtml: true, timeOut: 10000 });
