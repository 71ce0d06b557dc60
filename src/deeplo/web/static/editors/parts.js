// What several editors share.

import { button, field, h } from "../dom.js";
import { state } from "../server.js";

export const key = (name) => h("kbd", {}, name);

/** Hues a golden angle apart stay distinct however many labels there are. */
export const hue = (name) => (185 + 137.5 * Math.max(state.status.labels.indexOf(name), 0)) % 360;

export const firstLabel = (onAddLabel) =>
  h("p", { class: "muted" }, "There are no labels yet. ", button("Add the first ones", onAddLabel, { key: "L" }));

/** The spans of BIO tags, each with `type`, `start` and `end`, which is one past its last token. */
export function spansOf(tags) {
  const spans = [];
  tags.forEach((tag, place) => {
    const last = spans.at(-1);
    if (tag[0] === "I" && last?.end === place && last.type === tag.slice(2)) last.end++;
    else if (tag !== "O") spans.push({ type: tag.slice(2), start: place, end: place + 1 });
  });
  return spans;
}

/** A text field that is as wide as its content, and completes what is typed to the first of `choices` that fits. */
export function cell(name, value, { choices = [], isDoubtful = false, onChange }) {
  const input = field({ "aria-label": name, value, class: isDoubtful ? "doubtful" : null });
  if (isDoubtful) input.setAttribute("aria-description", "doubtful guess");
  const fit = () => input.style.setProperty("--letters", [...input.value].length);
  input.addEventListener("focus", () => input.select());
  input.addEventListener("input", (event) => {
    const typed = input.value;
    if (event.inputType === "insertText" && input.selectionStart === typed.length) {
      const fits = choices.filter((each) => each.toLowerCase().startsWith(typed.toLowerCase()));
      const match = fits.find((each) => each === typed) ?? fits.find((each) => each.length === typed.length) ?? fits[0];
      input.value = match ?? typed;
      input.setSelectionRange(typed.length, input.value.length);
    }
    input.classList.remove("doubtful");
    fit();
    onChange();
  });
  fit();
  return input;
}

export function setCell(input, value) {
  input.value = value;
  input.dispatchEvent(new InputEvent("input"));
}
