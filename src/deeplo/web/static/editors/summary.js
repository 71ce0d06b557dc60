// A label in a line or two, for lists.

import { direction, h } from "../dom.js";
import { state } from "../server.js";
import { hue, spansOf } from "./parts.js";

/** What differs from any of the `others`, which are labels of the same example, is underlined. */
export function summary({ texts }, rows, others) {
  const { editor, per_token: perToken } = state.project;
  if (!perToken) {
    const chips = rows.flat().map((name) => h("bdi", { class: "chip", "--hue": hue(name) }, name));
    return h("p", { class: "summary" }, chips.length ? chips : h("span", { class: "muted" }, "no label"));
  }
  const differs = (place) => others.some((other) => `${other[place]}` !== `${rows[place]}`);
  const word = (place) => h("bdi", { class: differs(place) ? "doubtful" : null }, texts[place]);
  const spans = editor === "spans" && spansOf(rows.flat());
  const pieces = texts.map((_, place) => {
    if (!spans) {
      const cells = rows[place].filter((cell) => cell && (rows[place].length < 3 || differs(place)));
      return [h("span", { class: "pair" }, word(place), h("small", { dir: "auto" }, cells.join(" "))), " "];
    }
    const span = spans.find(({ start, end }) => start <= place && place < end);
    if (!span) return [word(place), " "];
    const words = texts.slice(span.start, span.end).map((_, n) => [word(span.start + n), " "]);
    return place === span.start && [h("span", { class: "span", "--hue": hue(span.type) }, words, h("small", {}, h("bdi", {}, span.type))), " "];
  });
  return h("p", { class: "summary excerpt", dir: direction(texts) }, pieces);
}
