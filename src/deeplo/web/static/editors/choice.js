// The editor of a class, and of a set of labels.

import { digitOf, direction, field, h, isTyping } from "../dom.js";
import { state } from "../server.js";
import { firstLabel, hue, key } from "./parts.js";

const DIGITS = "123456789";

export function choice({ card, rows, labels, onChange, onAddLabel }) {
  const isSet = state.project.type === "set";
  const [chosen, guessed] = [rows, card.guess].map((each) => new Set(each?.flat()));
  const isDoubtful = card.doubtful.includes(true);
  const options = labels.map((name) => {
    const input = h("input", { type: isSet ? "checkbox" : "radio", name: "label", value: name, checked: chosen.has(name), onchange: onChange });
    const digit = h("kbd", { "aria-hidden": "true" });
    const mark = guessed.has(name) && h("small", { class: isDoubtful ? "doubtful" : null }, "guess");
    return { name, input, digit, element: h("label", { class: "option", "--hue": hue(name) }, input, h("bdi", {}, name), mark, digit) };
  });
  const finder = labels.length > DIGITS.length && field({ type: "search", "aria-label": "Find a label", placeholder: "Find a label", oninput: find });
  const group = h("div", { class: "options", role: isSet ? "group" : "radiogroup", "aria-label": "Labels" }, options.map((each) => each.element));
  let shown;

  /** Digits go to the first labels that match. In a single choice, typing also picks the first of them. */
  function find() {
    const wanted = finder ? finder.value.trim().toLowerCase() : "";
    shown = options.filter(({ name }) => name.toLowerCase().includes(wanted));
    for (const option of options) {
      option.element.hidden = !shown.includes(option);
      option.digit.textContent = DIGITS[shown.indexOf(option)] ?? "";
    }
    const best = shown.find(({ name }) => name.toLowerCase() === wanted) ?? shown[0];
    if (wanted && !isSet) for (const option of options) option.input.checked = option === best;
    if (wanted) onChange();
  }

  function onKey(event) {
    if (event.key === "/" && finder && !isTyping(event)) {
      finder.select();
      finder.focus();
      return true;
    }
    const isAfterFinding = event.target === finder && ["Tab", "ArrowDown"].includes(event.key) && !event.shiftKey;
    const option = isAfterFinding ? shown[0] : !isTyping(event) && shown[DIGITS.indexOf(digitOf(event))];
    if (!option) return false;
    if (!isAfterFinding) option.input.click();
    option.input.focus();
    return true;
  }

  function focus() {
    const option = options.find(({ input }) => input.checked) ?? options[0];
    option?.input.focus({ preventScroll: true });
    group.scrollTop = (option?.element.offsetTop ?? 0) - group.clientHeight / 2;
  }

  find();
  const text = h("p", { class: "text", dir: direction(card.texts) }, card.texts[0]);
  return {
    element: [text, finder, labels.length ? group : firstLabel(onAddLabel)],
    help: [key("1"), "–", key("9"), isSet ? " switch a label on or off; none is an answer too" : " choose a label", finder && [" · ", key("/"), " finds one"]],
    rows: () => options.filter(({ input }) => input.checked).map(({ name }) => [name]),
    focus,
    onKey,
  };
}
