// Looking back: searching what is labelled, correcting it, and settling disagreements.

import { desk, noteLine } from "./desk.js";
import { announce, button, field, fill, h, number } from "./dom.js";
import { summary } from "./editors/summary.js";
import { ask, save, showFailure, state } from "./server.js";

const LISTS = {
  all: ["Everything labelled", "Nothing matches."],
  suspects: ["Suspect labels", "The model suspects no label."],
  disputed: ["Disagreements", "There is no disagreement to settle."],
  notes: ["With a note", "No note matches."],
  skipped: ["Skipped", "Nothing skipped matches."],
};
const RETRY_MS = 1000;

function menu(name, options, onchange) {
  const items = options.map(([value, text]) => h("option", { value }, text));
  return h("select", { "aria-label": name, onchange, hidden: options.length < 2 }, items);
}

/** The labels to choose between: each annotator's if they disagree, and the model's if it suspects the label. */
function alternatives(card) {
  const own = card.disputed ? card.answers : [{ by: card.answers[0]?.by ?? "Your file", rows: card.rows }];
  return [...own, { by: "The model", rows: card.guess }].filter(({ rows }) => rows);
}

function versions(card, onChoose) {
  const all = alternatives(card);
  const shown = all.map(({ by, rows }) =>
    h(
      "div",
      { class: "version" },
      h("bdi", { class: "muted" }, by),
      summary(card, rows, all.map((other) => other.rows)),
      onChoose && button("Take this", () => onChoose(rows), { "aria-label": `Take the label of ${by}` }),
    ),
  );
  const hasText = state.project.per_token && all.length;
  return [!hasText && !onChoose && h("p", { class: "excerpt", dir: "auto" }, card.texts.join(" ")), shown];
}

export async function historyView(place, leaving) {
  const first = await ask("list", { show: "all", search: "", label: "", by: "", start: 0 });
  const names = (all) => all.map((name) => [name, name]);
  const restart = () => load(0);
  const filters = {
    search: field({ type: "search", "aria-label": "Search", placeholder: "Search texts, labels and notes", maxlength: 500, oninput: restart }),
    show: menu("Show", Object.entries(LISTS).map(([value, [text]]) => [value, text]), restart),
    label: menu("Label", [["", "Any label"], ...names(state.status.labels)], restart),
    by: menu("Annotator", [["", "Anyone"], ...names(Object.keys(first.annotators))], restart),
  };
  const [total, list, more] = [h("p", { class: "muted", role: "status" }), h("ol", { class: "results" }), h("p", { class: "end" })];
  const overview = h("div", {}, h("div", { class: "row filters", role: "search" }, Object.values(filters)), total, list, more);
  const editing = h("div");
  let turn = 0;
  let cards = [];

  async function load(start) {
    const own = ++turn;
    const wanted = Object.fromEntries(Object.entries(filters).map(([name, control]) => [name, control.value]));
    const reply = await ask("list", { ...wanted, start }).catch((failure) => showFailure(failure.message));
    if (!reply || own !== turn || leaving.aborted) return;
    cards = [...cards.slice(0, start), ...reply.cards];
    const isWaiting = reply.busy && !cards.length;
    const empty = isWaiting ? "The model is checking the labels…" : (reply.problem ?? LISTS[wanted.show][1]);
    fill(total, reply.total ? `${number(reply.total)} example${reply.total > 1 ? "s" : ""}` : empty);
    fill(list, cards.map(item));
    fill(more, cards.length < reply.total && button("Show more", () => load(cards.length)));
    if (isWaiting) setTimeout(() => own === turn && restart(), RETRY_MS);
  }

  function item(card, position) {
    const open = button(card.disputed ? "Settle" : card.rows ? "Edit" : "Label", () => edit(position));
    return h("li", { "data-key": card.key }, h("div", {}, versions(card), card.notes.map(noteLine)), open);
  }

  /** In a list of things to settle, saving one opens the next. */
  function edit(position) {
    const card = cards[position];
    const closed = new AbortController();
    const isQueue = ["suspects", "disputed", "skipped"].includes(filters.show.value);
    async function close(opensNext) {
      closed.abort();
      if (opensNext) return edit(position + 1);
      fill(editing);
      overview.hidden = false;
      if (isQueue) await restart();
      else fill(list, cards.map(item));
      (list.children[position]?.querySelector("button") ?? filters.show).focus();
    }
    async function decide(rows, done) {
      cards[position] = (await save("decide", { key: card.key, rows })).card;
      done();
      announce("Saved.");
      await close(isQueue && position + 1 < cards.length);
    }
    async function back(rows, done) {
      done();
      await close(false);
    }
    overview.hidden = true;
    const heading = card.disputed ? "The annotators disagree. Your answer settles it." : "Your answer replaces the label.";
    const above = alternatives(card).length > 1 && h("div", { class: "versions" }, versions(card, (rows) => opened.setRows(rows)));
    const actions = [{ text: "Save", key: "Enter", run: decide }, { text: "Back", key: "B", run: back }];
    const opened = desk(editing, AbortSignal.any([leaving, closed.signal]), { card, heading, above, actions });
  }

  if (state.status.disputed) filters.show.value = "disputed";
  fill(place, overview, editing);
  await restart();
}
