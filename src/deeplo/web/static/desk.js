// One example with its editor, note and buttons. Labelling and looking back both use it.

import { announce, button, fill, h, isTyping } from "./dom.js";
import { createEditor } from "./editors/editors.js";
import { editLabels } from "./labels.js";
import { events, save, state } from "./server.js";

/** What has been typed but not saved, so that a reload or a failed save loses nothing. */
const drafts = {
  name: (card) => `draft ${state.annotator} ${card.key}`,
  get: (card) => JSON.parse(sessionStorage.getItem(drafts.name(card))) ?? {},
  set: (card, draft) => sessionStorage.setItem(drafts.name(card), JSON.stringify(draft)),
  drop: (card) => sessionStorage.removeItem(drafts.name(card)),
};

/** The letter of a shortcut. On a keyboard without Latin letters it is that of the key's place. */
export const letterOf = (event) => (/^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "")).toUpperCase();

export const noteLine = ({ by, text }) => h("p", { class: "note" }, h("bdi", {}, by), ": ", h("bdi", {}, text));

export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog"));

/**
 * Show `card` in `place` until `signal` aborts. Each of `actions` has a `text`, a `key` and `run(rows, done)`, which calls
 * `done` once the draft is no longer needed. The first action is that of Enter.
 */
export function desk(place, signal, { card, heading, above, actions }) {
  const draft = drafts.get(card);
  const editorPlace = h("div", { class: "editor" });
  const problem = h("p", { class: "problem", role: "alert" });
  const note = h("textarea", { rows: 2, dir: "auto", "aria-label": "Note", maxlength: 10000, hidden: !draft.note }, draft.note);
  const help = h("p", { class: "help" });
  const notes = h("div");
  const showNotes = () => fill(notes, card.notes.map(noteLine));
  let editor, labels, isBusy;

  const remember = () => drafts.set(card, { rows: editor.rows(), note: note.value });
  note.addEventListener("input", remember);

  function open(rows, takesFocus = true) {
    labels = state.status.labels;
    editor = createEditor({ card, rows, labels, onChange: remember, onAddLabel: manageLabels });
    fill(editorPlace, editor.element);
    fill(help, editor.help);
    if (takesFocus) editor.focus();
  }

  async function perform(action) {
    if (isBusy || action.isOff?.()) return;
    isBusy = place.ariaBusy = true;
    try {
      if (note.value.trim()) {
        await save("note", { key: card.key, text: note.value.trim() });
        card.notes.push({ by: state.annotator, text: note.value.trim() });
        showNotes();
        note.value = "";
        remember();
      }
      await action.run(editor.rows(), () => drafts.drop(card));
    } catch (failure) {
      fill(problem, failure.isRefusal && failure.message);
    } finally {
      isBusy = place.ariaBusy = false;
    }
  }

  function writeNote() {
    note.hidden = false;
    note.focus();
  }

  function manageLabels() {
    const renameHere = (old, name) => {
      const cell = (text) => (state.project.type === "spans" && text.slice(2) === old ? text.slice(0, 2) + name : text);
      const renamed = (rows) => rows?.map((row) => row.map((text) => (text === old ? name : cell(text))));
      card.guess = renamed(card.guess);
      open(renamed(editor.rows()), false);
    };
    editLabels(renameHere).addEventListener("close", () => open(editor.rows()));
  }

  const commands = [
    ...actions.map((action) => ({ ...action, start: () => perform(action) })),
    { text: "Note", key: "N", start: writeNote },
    ...(state.project.has_inventory ? [{ text: "Labels", key: "L", start: manageLabels }] : []),
  ];
  const buttons = commands.map(({ text, key, start, isOff }, n) =>
    button(text, start, { key, class: n ? "quiet" : "primary", disabled: isOff?.() }),
  );

  function onKey(event) {
    if (!isShortcut(event)) return;
    let start;
    if (event.key === "Escape") start = () => (place.contains(event.target) && isTyping(event) ? section : editor).focus();
    else if (event.target !== note && editor.onKey?.(event)) start = remember;
    else if (event.key === "Enter" && !event.shiftKey && !event.target.matches("a, button")) start = event.repeat ? () => {} : commands[0].start;
    else if (!isTyping(event) && !event.repeat) start = commands.find(({ key }) => key === letterOf(event))?.start;
    if (start) event.preventDefault();
    start?.();
  }

  const section = h(
    "section",
    { class: "card", tabindex: -1, "aria-label": "Example", "data-key": card.key },
    h("h2", { class: "heading" }, heading),
    above,
    editorPlace,
    notes,
    note,
    problem,
    h("div", { class: "actions" }, buttons),
  );
  fill(place, section, help);
  showNotes();
  open(draft.rows ?? card.rows ?? card.guess);
  announce(card.texts.join(" "));
  document.addEventListener("keydown", onKey, { signal });
  const onStatus = () => JSON.stringify(labels) === JSON.stringify(state.status.labels) || open(editor.rows(), false);
  events.addEventListener("status", () => document.querySelector("dialog") || onStatus(), { signal });
  return { setRows: (rows) => open(rows) };
}
