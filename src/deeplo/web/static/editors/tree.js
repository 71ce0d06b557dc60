// A dependency tree, drawn as arcs above its words.

import { direction, svg } from "../dom.js";

const [LEVEL, GAP, MARGIN, CORNER] = [24, 22, 14, 10];
const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

/** Each arc lies one level above the highest of the shorter arcs that it overlaps. */
function withLevels(arcs) {
  const placed = [];
  for (const arc of arcs.toSorted((one, other) => one.to - one.from - (other.to - other.from))) {
    const below = placed.filter(({ from, to }) => from < arc.to && arc.from < to);
    placed.push({ ...arc, level: 1 + Math.max(0, ...below.map(({ level }) => level)) });
  }
  return placed;
}

/** `cells` has each word's head and relation as typed. A head that is no word of the sentence gets no arc. */
export function drawTree(texts, cells, { picked, doubtful, onPick }) {
  const font = `18px ${getComputedStyle(document.body).getPropertyValue("--serif")}`;
  const widths = texts.map((text, place) => Math.max(widthOf(text, font), widthOf(cells[place][1], "12px sans-serif")) + GAP);
  const width = widths.reduce((sum, each) => sum + each, 2 * MARGIN);
  let edge = MARGIN;
  const fromStart = widths.map((each) => (edge += each) - each / 2);
  const x = direction(texts) === "rtl" ? fromStart.map((each) => width - each) : fromStart;

  const links = cells.map(([head, relation], word) => ({ word, relation, head: /^\d+$/.test(head) ? head - 1 : NaN }));
  const inner = links.filter(({ word, head }) => head >= 0 && head < texts.length && head !== word);
  const arcs = withLevels(inner.map((arc) => ({ ...arc, from: Math.min(arc.word, arc.head), to: Math.max(arc.word, arc.head) })));
  const base = (Math.max(1, ...arcs.map(({ level }) => level)) + 1) * LEVEL + 8;

  const arrow = (word, path, relation, labelX, labelY) =>
    svg(
      "g",
      { class: doubtful[word] ? "arc doubted" : "arc" },
      svg("path", { d: path }),
      svg("path", { class: "tip", d: `M${x[word]} ${base}l-3.5 -7h7z` }),
      svg("text", { x: labelX, y: labelY }, relation),
    );
  const curves = arcs.map(({ word, head, relation, level }) => {
    const side = Math.sign(x[word] - x[head]);
    const [start, top] = [x[head] + 7 * side, base - level * LEVEL];
    const path = `M${start} ${base}V${top + CORNER}q0 ${-CORNER} ${CORNER * side} ${-CORNER}H${x[word] - CORNER * side}q${CORNER * side} 0 ${CORNER * side} ${CORNER}V${base - 2}`;
    return arrow(word, path, relation, (start + x[word]) / 2, top - 4);
  });
  const roots = links.filter(({ head }) => head === -1).map(({ word, relation }) => arrow(word, `M${x[word]} 16V${base - 2}`, relation, x[word], 11));
  const words = texts.map((text, place) =>
    svg(
      "g",
      { class: place === picked ? "node picked" : "node", onclick: () => onPick(place) },
      svg("rect", { x: x[place] - widths[place] / 2 + 4, y: base + 2, width: widths[place] - 8, height: 44, rx: 6 }),
      svg("text", { x: x[place], y: base + 23 }, text),
      svg("text", { x: x[place], y: base + 40, class: "number" }, place + 1),
    ),
  );
  const about = { role: "img", "aria-label": "The tree of the heads and relations in the table below" };
  return svg("svg", { class: "tree", width, height: base + 50, ...about }, curves, roots, words);
}
