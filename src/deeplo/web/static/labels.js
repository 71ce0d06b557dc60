// The dialog that adds and renames labels.

import { dialog, field, fill, form, h } from "./dom.js";
import { save, state } from "./server.js";

/** Open it, and return it. `onRenamed(old, name)` is called after each renaming. */
export function editLabels(onRenamed) {
  const list = h("div", { class: "label-list" });
  const problem = h("p", { class: "problem", role: "alert" });
  const added = field({ "aria-label": "New label", placeholder: "A new label", maxlength: 100, autofocus: true });

  async function change(action, fields, then) {
    try {
      await save(action, fields);
      fill(problem);
      then();
      showList();
      added.focus();
    } catch (failure) {
      fill(problem, failure.message);
    }
  }

  function row(old) {
    const input = field({ "aria-label": `Name of ${old}`, value: old, maxlength: 100 });
    function rename() {
      const name = input.value.trim().normalize();
      const isMerge = state.status.labels.includes(name);
      if (name === old || (isMerge && !confirm(`Merge “${old}” into “${name}”? Undo does not reverse this.`))) return;
      change("rename", { old, name }, () => onRenamed(old, name));
    }
    return form(rename, { class: "row" }, input, h("button", { class: "quiet", "aria-label": `Rename ${old}` }, "Rename"));
  }

  const showList = () => fill(list, state.status.labels.map(row));
  const add = () => change("add", { name: added.value }, () => (added.value = ""));
  showList();
  return dialog(
    "Labels",
    form(add, { class: "row" }, added, h("button", { class: "primary" }, "Add")),
    problem,
    list,
    h("p", { class: "muted" }, "A new name applies to every example, for every annotator, and in the export."),
  );
}
