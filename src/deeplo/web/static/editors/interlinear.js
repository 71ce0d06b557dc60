// The editor of tags and of glosses: each word with its cells aligned below it.

import { button, direction, h } from "../dom.js";
import { state } from "../server.js";
import { cell, firstLabel, hue, key, setCell } from "./parts.js";

export function interlinear({ card, rows, labels, onChange, onAddLabel }) {
  const { columns, has_inventory: hasInventory, type } = state.project;
  const nameOf = (column) => (column.name !== "label" ? column.name : type === "glosses" ? "gloss" : "tag");
  const words = card.texts.map((text, place) =>
    columns.map((column, line) => {
      const own = column.name === "morphemes" ? card.morphemes?.[place] : card.tags_so_far[place];
      const isAsGuessed = !rows || rows === card.guess;
      const value = (isAsGuessed && own) || (rows?.[place][line] ?? "");
      const isDoubtful = card.doubtful[place] && line === columns.length - 1 && value === card.guess[place][line];
      return cell(`${nameOf(column)} of ${text}`, value, { choices: labels, isDoubtful, onChange });
    }),
  );
  const cells = words.flat();
  let current = cells.find((input) => !input.value || input.matches(".doubtful")) ?? cells[0];
  for (const input of cells) input.addEventListener("focus", () => (current = input));
  const step = (by) => (cells[cells.indexOf(current) + by] ?? current).focus();

  /** Space goes on to the next word, and the vertical arrows between the lines of a word. */
  function onKey(event) {
    const by = { " ": (event.shiftKey ? -1 : 1) * columns.length, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || !cells.includes(event.target)) return false;
    step(by);
    return true;
  }

  function choose(name) {
    setCell(current, name);
    step(1);
  }

  const stacks = words.map((inputs, place) => h("div", { class: "stack" }, h("bdi", { class: "text" }, card.texts[place]), inputs));
  const palette = labels.map((name) => button(h("bdi", {}, name), () => choose(name), { class: "option small", "--hue": hue(name), tabindex: -1 }));
  return {
    element: [
      h("div", { class: `interlinear ${type}`, dir: direction(card.texts) }, stacks),
      card.translation && h("p", { class: "translation", dir: "auto" }, `‘${card.translation}’`),
      hasInventory && (labels.length ? h("div", { class: "options" }, palette) : firstLabel(onAddLabel)),
    ],
    help: [hasInventory ? "Type the start of a tag · " : [key("Tab"), " next cell · "], key("Space"), " next word · ", key("Esc"), " leaves the fields, for the letter keys"],
    rows: () => words.map((inputs) => inputs.map((input) => input.value)),
    focus: () => current.focus(),
    onKey,
  };
}
