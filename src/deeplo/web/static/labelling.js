// The view that deals one example after another.

import { desk, isShortcut, letterOf } from "./desk.js";
import { announce, button, fill, h } from "./dom.js";
import { ask, save, state } from "./server.js";

function heading(card) {
  if (card.rows) return ["Your answer was taken back. Correct it, or save it again."];
  if (card.at_random) return [h("span", { class: "pill" }, "Drawn at random"), " No guess is shown, so that the score is fair."];
  if (!card.guess) return ["The model has no guess for this one."];
  const mark = card.doubtful.includes(true) && h("span", { class: "doubtful legend" }, "doubtful");
  return [h("span", { class: "pill guess" }, "The model’s guess"), " Correct what is wrong. ", mark];
}

export async function labelView(place, leaving) {
  let shown = new AbortController();
  const undo = {
    text: "Undo",
    key: "U",
    isOff: () => !state.status.undoable,
    async run() {
      const reply = await save("undo", { event: state.status.undoable });
      show(reply.card, reply.undone === "decision" && "Your last correction was undone.");
    },
  };

  function showEnd(signal, remark) {
    const { left, skipped } = state.status;
    const undoLast = () => undo.isOff() || undo.run().catch(() => {});
    const rest = left ? "The rest was skipped, is in a batch, or is open on another page." : "Every example has a label.";
    fill(
      place,
      h(
        "section",
        { class: "card welcome" },
        h("h2", {}, "Nothing is left for you"),
        remark,
        h("p", { class: "muted" }, rest, skipped > 0 && " What you skipped is under Look back."),
        h("div", { class: "actions" }, button("Undo", undoLast, { key: "U", disabled: undo.isOff() })),
      ),
    );
    announce("Nothing is left for you.");
    document.addEventListener("keydown", (event) => isShortcut(event) && letterOf(event) === "U" && undoLast(), { signal });
  }

  function show(card, message) {
    shown.abort();
    shown = new AbortController();
    if (leaving.aborted) return;
    const signal = AbortSignal.any([leaving, shown.signal]);
    const above = message && h("p", { class: "notice", role: "status" }, message);
    if (!card) return showEnd(signal, above);
    const send = (action) => async (rows, done) => {
      const reply = await save(action, action === "skip" ? { key: card.key } : { key: card.key, rows });
      done();
      show(reply.card);
    };
    const actions = [{ text: "Save", key: "Enter", run: send("answer") }, { text: "Skip", key: "S", run: send("skip") }, undo];
    desk(place, signal, { card, heading: heading(card), above, actions });
  }

  show((await ask("next")).card);
}
