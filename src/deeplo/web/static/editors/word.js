// The editor of a string, such as the modern spelling of a word, which is shown among its neighbours.

import { direction, h } from "../dom.js";
import { cell, key } from "./parts.js";

export function word({ card, rows, onChange }) {
  const [[text], [before, after]] = [card.texts, card.context];
  const input = cell(`Label of ${text}`, rows?.[0][0] ?? text, { isDoubtful: card.doubtful[0], onChange });
  const dir = direction([before, text, after]);
  const around = (words) => words && h("span", { class: "muted" }, words);
  return {
    element: [
      h("p", { class: "text", dir }, around(before), " ", h("mark", {}, text), " ", around(after)),
      h("p", { class: "word", dir }, input),
    ],
    help: ["Type the right form · ", key("Esc"), " leaves the field, for the letter keys"],
    rows: () => [[input.value]],
    focus: () => input.focus(),
  };
}
