// The editor of a class, and of a set of labels.

import { digitOf, direction, field, fill, h, isTyping } from "../dom.js";
import { state } from "../server.js";
import { firstLabel, hue, key } from "./parts.js";

const DIGITS = "123456789";
const UNDECIDED = [[""]]; // The empty set is an answer, so a set that nobody has touched must differ from it.

export function choice({ card, rows, labels, onChange, onAddLabel }) {
  const isSet = state.project.type === "set";
  const [chosen, guessed] = [rows, card.guess].map((each) => new Set(each?.flat()));

  function option(name, checked, isGuessed, look) {
    const input = h("input", { type: isSet ? "checkbox" : "radio", name: "label", checked, onchange: () => changed(input) });
    const digit = h("kbd", { "aria-hidden": "true" });
    const mark = isGuessed && h("small", { class: card.doubtful.includes(true) ? "doubtful" : null }, "guess");
    return { name, input, digit, element: h("label", { class: "option", ...look }, input, h("bdi", {}, name), mark, digit) };
  }

  // A tick whose label someone has just renamed stays, so that saving is refused rather than short of one label.
  const names = [...new Set([...labels, ...(isSet ? chosen : [])])].filter(Boolean);
  const options = names.map((name) => option(name, chosen.has(name), guessed.has(name), { "--hue": hue(name) }));
  const none = isSet && option("None of these", rows?.length === 0, card.guess?.length === 0, { class: "option plain" });
  const finder = labels.length > DIGITS.length && field({ type: "search", "aria-label": "Find a label", placeholder: "Find a label", oninput: find });
  const group = h("div", { class: "options", role: isSet ? "group" : "radiogroup", "aria-label": "Labels" }, [...options, none].map((each) => each.element));
  // A long list scrolls and is filtered, which may hide a tick that is about to be saved.
  const ticked = isSet && finder && h("p", { class: "ticked", role: "status" });
  const checked = () => options.filter(({ input }) => input.checked);
  let shown, best;

  function showTicked() {
    const chips = checked().map(({ name }) => [h("bdi", { class: "chip", "--hue": hue(name) }, name), " "]);
    fill(ticked, h("span", { class: "muted" }, "Chosen: "), chips.length ? chips : none.input.checked ? none.name : "nothing yet");
  }

  function changed(input) {
    if (none) for (const other of input === none.input ? options : [none]) other.input.checked = false;
    if (ticked) showTicked();
    onChange();
  }

  /** Digits go to the first labels that match. In a single choice, typing also picks the best match. */
  function find() {
    const wanted = finder ? finder.value.trim().toLowerCase() : "";
    shown = options.filter(({ name }) => name.toLowerCase().includes(wanted));
    const starting = shown.filter(({ name }) => name.toLowerCase().startsWith(wanted));
    best = wanted && (starting.find(({ name }) => name.length === wanted.length) ?? starting[0] ?? shown[0]);
    for (const each of options) {
      each.element.hidden = !shown.includes(each);
      each.element.classList.toggle("best", each === best);
      each.digit.textContent = DIGITS[shown.indexOf(each)] ?? "";
      if (wanted && !isSet) each.input.checked = each === best;
    }
    if (wanted) onChange();
  }

  function onKey(event) {
    if (event.key === "/" && finder && !isTyping(event)) {
      finder.select();
      finder.focus();
      return true;
    }
    if (event.key === "Enter" && isSet && event.target === finder && finder.value.trim()) {
      if (!best) return true;
      best.input.click();
      finder.value = "";
      find();
      return true;
    }
    const isAfterFinding = event.target === finder && ["Tab", "ArrowDown"].includes(event.key) && !event.shiftKey;
    const digit = !isTyping(event) && digitOf(event);
    const wanted = isAfterFinding ? shown[0] : digit && (digit === "0" ? none : shown[digit - 1]);
    if (!wanted) return false;
    if (!isAfterFinding) wanted.input.click();
    wanted.input.focus();
    return true;
  }

  function focus() {
    const first = shown.find(({ input }) => input.checked) ?? shown[0];
    (first?.input ?? (finder || null))?.focus({ preventScroll: true });
    group.scrollTop = (first?.element.offsetTop ?? 0) - group.clientHeight / 2;
  }

  find();
  if (none) none.digit.textContent = "0";
  if (ticked) showTicked();
  const text = h("p", { class: "text", dir: direction(card.texts) }, card.texts[0]);
  const digits = [key("1"), labels.length > 1 && ["–", key(`${Math.min(labels.length, DIGITS.length)}`)]];
  const finding = finder && [" · ", key("/"), " finds one", isSet && [", and ", key("Enter"), " switches it"]];
  return {
    element: [text, ticked, finder, labels.length ? group : firstLabel(onAddLabel)],
    help: [digits, isSet ? [" switch a label on or off · ", key("0"), " none of these"] : " choose a label", finding],
    rows: () => (isSet && !checked().length && !none.input.checked ? UNDECIDED : checked().map(({ name }) => [name])),
    focus,
    onKey,
  };
}
