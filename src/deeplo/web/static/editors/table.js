// The editor of a treebank's rows, with the tree drawn, and of any label type that has no editor of its own.

import { direction, fill, h } from "../dom.js";
import { state } from "../server.js";
import { cell, key, setCell } from "./parts.js";
import { drawTree } from "./tree.js";

const MAY_BE_BLANK = ["lemmas", "features", "partial_tags"];

export function table({ card, rows, labels, onChange }) {
  const { columns } = state.project;
  const { texts } = card;
  const treeAt = columns.findIndex(({ type }) => type === "tree");
  const drawing = h("div", { class: "drawing", dir: direction(texts), hidden: treeAt < 0 });
  let dependent = null;

  function changed() {
    draw();
    onChange();
  }

  /** An arc such as 2:nsubj gets two fields. Every other cell gets one. */
  function fields(column, place, value) {
    const [text, isDoubtful] = [texts[place], card.doubtful_by_layer[column.name]?.[place]];
    const choices = labels.filter((name) => name.startsWith(column.prefix)).map((name) => name.slice(column.prefix.length));
    if (column.type !== "tree") return [cell(`${column.name} of ${text}`, value, { choices, isDoubtful, onChange })];
    const [, head, relation] = /^([^:]*):?(.*)$/.exec(value);
    const settings = { isDoubtful, onChange: changed };
    return [cell(`head of ${text}`, head, settings), cell(`relation of ${text}`, relation, { ...settings, choices })];
  }

  const grid = texts.map((_, place) => columns.map((column, n) => fields(column, place, rows?.[place]?.[n] ?? "")));
  const lines = grid.map((row) => row.flat());

  /** The first word that is picked in the drawing gets the second as its head. Picked twice, it becomes the root. */
  function pick(place) {
    if (dependent === null) dependent = place;
    else {
      const [head, relation] = grid[dependent][treeAt];
      const isRoot = place === dependent;
      dependent = null;
      setCell(head, isRoot ? "0" : `${place + 1}`);
      if (isRoot || relation.value === "root") setCell(relation, isRoot ? "root" : "");
      relation.focus({ preventScroll: true });
    }
    draw();
  }

  function draw() {
    if (treeAt < 0) return;
    const arcs = grid.map((row) => row[treeAt].map((input) => input.value.trim()));
    const doubtful = grid.map((row) => row[treeAt].every((input) => input.matches(".doubtful")));
    fill(drawing, drawTree(texts, arcs, { picked: dependent, doubtful, onPick: pick }));
  }

  function values() {
    const typed = grid.map((row) => row.map((inputs) => inputs.map((input) => input.value.trim()).join(":").replace(/^:$/, "")));
    const blank = columns.map(({ type }, n) => (MAY_BE_BLANK.includes(type) && typed.some((row) => row[n]) ? "_" : ""));
    return typed.map((row) => row.map((value, n) => value || blank[n]));
  }

  function onKey(event) {
    const place = lines.findIndex((line) => line.includes(event.target));
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (place < 0 || !by) return false;
    lines[place + by]?.[lines[place].indexOf(event.target)].focus();
    return true;
  }

  draw();
  const headers = ["", "word", ...columns.flatMap(({ name, type }) => (type === "tree" ? ["head", "relation"] : name))];
  const body = lines.map((line, place) => {
    const isMarked = card.doubtful[place] && !line.some((input) => input.matches(".doubtful"));
    const word = h("bdi", { class: isMarked ? "doubtful" : null }, texts[place]);
    return h("tr", {}, h("td", { class: "muted" }, place + 1), h("th", { scope: "row" }, word), line.map((input) => h("td", {}, input)));
  });
  const head = h("thead", {}, h("tr", {}, headers.map((name) => h("th", { scope: "col" }, name))));
  return {
    element: [drawing, h("div", { class: "rows" }, h("table", {}, head, h("tbody", {}, body)))],
    help: [key("Tab"), key("↑"), key("↓"), " move · ", treeAt >= 0 && "tap a word in the tree, then its head · ", key("Esc"), " leaves the fields, for the letter keys"],
    rows: values,
    focus: () => (lines.flat().find((input) => input.matches(".doubtful")) ?? lines[0][0]).focus({ preventScroll: true }),
    onKey,
  };
}
