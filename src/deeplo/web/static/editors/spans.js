// The editor of typed spans. The selection runs from `anchor` to `cursor`, and a type is applied to all of it.

import { announce, button, digitOf, direction, fill, h, isTyping } from "../dom.js";
import { firstLabel, hue, key, spansOf } from "./parts.js";

export function spans({ card, rows, labels, onChange, onAddLabel }) {
  const { texts } = card;
  const dir = direction(texts);
  const given = rows?.flat() ?? texts.map(() => "O");
  const isAsGuessed = !rows || rows === card.guess;
  let found = spansOf(given.map((tag, place) => (isAsGuessed && card.tags_so_far[place]) || tag));
  const doubtful = [...card.doubtful];
  let cursor = Math.max(doubtful.indexOf(true), 0);
  let anchor = cursor;
  let awaitsSecondTap = false;

  const line = h("div", { class: "text tokens", dir, role: "listbox", "aria-label": "Words", "aria-multiselectable": "true", "aria-orientation": "horizontal" });
  const tokens = texts.map((text, place) => h("span", { class: "token", role: "option", onclick: (event) => tap(place, event) }, h("bdi", {}, text)));
  const range = () => [Math.min(anchor, cursor), Math.max(anchor, cursor) + 1];
  const spanAt = (place) => found.find(({ start, end }) => start <= place && place < end);

  function draw() {
    const [from, to] = range();
    tokens.forEach((token, place) => {
      token.tabIndex = place === cursor ? 0 : -1;
      token.ariaSelected = from <= place && place < to;
      token.ariaLabel = [texts[place], spanAt(place)?.type, doubtful[place] && "doubtful"].filter(Boolean).join(", ");
      token.classList.toggle("doubtful", Boolean(doubtful[place]));
    });
  }

  function arrange() {
    const pieces = tokens.map((token, place) => {
      const span = spanAt(place);
      if (!span) return [token, " "];
      const words = tokens.slice(span.start, span.end).map((each) => [each, " "]);
      const name = h("small", { "aria-hidden": "true" }, h("bdi", {}, span.type));
      return place === span.start && [h("span", { class: "span", role: "none", "--hue": hue(span.type) }, words, name), " "];
    });
    fill(line, pieces);
    draw();
  }

  function select(place, extendsSelection) {
    cursor = Math.min(Math.max(place, 0), texts.length - 1);
    if (!extendsSelection) anchor = cursor;
    draw();
    tokens[cursor].focus();
  }

  /** A first tap picks a word, and a second the other end of the span. */
  function tap(place, event) {
    select(place, event.shiftKey || awaitsSecondTap);
    awaitsSecondTap = !awaitsSecondTap && !event.shiftKey;
  }

  /** Give the selection a type, or none. With the cursor alone inside a span, that whole span is meant. */
  function mark(type) {
    const own = anchor === cursor && spanAt(cursor);
    const [start, end] = own ? [own.start, own.end] : range();
    found = found.filter((span) => span.end <= start || end <= span.start);
    if (type) found.push({ type, start, end });
    doubtful.fill(false, start, end);
    awaitsSecondTap = false;
    arrange();
    select(cursor, false);
    announce(`${texts.slice(start, end).join(" ")}: ${type ?? "no label"}`);
    onChange();
  }

  function onKey(event) {
    if (isTyping(event)) return false;
    const forward = dir === "rtl" ? -1 : 1;
    const place = { ArrowRight: cursor + forward, ArrowLeft: cursor - forward, Home: 0, End: texts.length - 1 }[event.key];
    const digit = digitOf(event);
    if (place !== undefined) select(place, event.shiftKey);
    else if (digit === "0" || ["Backspace", "Delete"].includes(event.key)) mark(null);
    else if (digit && labels[digit - 1]) mark(labels[digit - 1]);
    else return false;
    awaitsSecondTap = false;
    return true;
  }

  function tagAt(place) {
    const span = spanAt(place);
    return span ? `${place === span.start ? "B" : "I"}-${span.type}` : "O";
  }

  arrange();
  const types = labels.map((name, n) => button(h("bdi", {}, name), () => mark(name), { class: "option", "--hue": hue(name), key: n < 9 && `${n + 1}` }));
  const palette = h("div", { class: "options" }, types, button("No label", () => mark(null), { class: "option plain", key: "0" }));
  return {
    element: [line, labels.length ? palette : firstLabel(onAddLabel)],
    help: [key("←"), key("→"), " move · with ", key("Shift"), " select several words · or tap the first and the last"],
    rows: () => texts.map((_, place) => [tagAt(place)]),
    focus: () => tokens[cursor].focus(),
    onKey,
  };
}
