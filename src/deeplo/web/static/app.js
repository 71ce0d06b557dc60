// The frame of the page: who is labelling, which view is open, the status line and the export.

import { button, dialog, field, fill, form, h, number } from "./dom.js";
import { historyView } from "./history.js";
import { labelView } from "./labelling.js";
import { progressView } from "./progress.js";
import { ask, events, showFailure, state } from "./server.js";

const VIEWS = { label: labelView, history: historyView, progress: progressView };
const POLL_MS = 3000;
const $ = (selector) => document.querySelector(selector);

let leaving = new AbortController();

/** A view fills a fresh element, and stops listening when its signal says that it was left. */
function show(view) {
  leaving.abort();
  leaving = new AbortController();
  const place = h("div", { class: "view" });
  fill($("main"), place);
  view(place, leaving.signal).catch((failure) => showFailure(failure.message));
}

function route() {
  $("nav").hidden = $("#tools").hidden = !state.annotator;
  if (!state.annotator) return show(nameView);
  const name = Object.keys(VIEWS).find((each) => location.hash === `#${each}`) ?? "label";
  for (const link of $("nav").children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  fill($("#annotator"), h("bdi", {}, state.annotator));
  show(VIEWS[name]);
}

function become(name) {
  state.annotator = sessionStorage.annotator = name.trim();
  route();
}

async function nameView(place) {
  const name = field({ id: "name", maxlength: 60, required: true });
  const known = Object.keys((await ask("project")).annotators);
  fill(
    place,
    form(
      () => become(name.value),
      { class: "card welcome" },
      h("h2", {}, "Who is labelling?"),
      h("p", { class: "muted" }, "Your name is stored with your answers, so that several people can share the work."),
      h("p", { class: "row" }, h("label", { for: "name" }, "Your name"), name, h("button", { class: "primary" }, "Start")),
      h("p", { class: "row" }, known.map((each) => button(h("bdi", {}, each), () => become(each)))),
    ),
  );
  name.focus();
}

function modelLine({ size, busy, problem }) {
  if (problem) return `No guesses. ${problem}`;
  if (size) return `${state.project.model} has learnt from ${number(size)} examples`;
  if (busy && state.status.labelled >= state.project.fewest_to_learn) return "The model is learning…";
  return state.status.left ? `Guesses begin after ${state.project.fewest_to_learn} examples with different labels` : "";
}

function showStatus() {
  const { labelled, yours, left, disputed, model } = state.status;
  fill($("#counts"), `${number(labelled)} labelled · ${number(yours)} by you · ${number(left)} to go`);
  fill($("#model"), modelLine(model)).className = model.busy ? "busy" : "";
  fill($("#disputed"), number(disputed), h("span", { class: "unseen" }, " disagreements")).hidden = !disputed;
}

async function exportLabels() {
  const body = h("div", { role: "status" }, h("p", {}, "Writing…"));
  dialog("Export", body);
  try {
    const { path, command, warnings } = await ask("export");
    fill(
      body,
      h("p", {}, "Your labels are in ", h("code", { id: "exported" }, path), ". The original is unchanged."),
      warnings.map((warning) => h("p", { class: "notice" }, warning)),
      h("p", {}, "To train on them:"),
      h("pre", {}, command),
      h("p", {}, h("a", { href: "download", download: true }, "Download a copy")),
    );
  } catch (failure) {
    fill(body, h("p", { class: "problem" }, failure.message));
  }
}

async function poll() {
  if (state.annotator && !document.hidden) await ask("status").catch(() => fill($("#model"), "deeplo does not answer"));
  setTimeout(poll, POLL_MS);
}

try {
  state.project = await ask("project");
  document.title = `${state.project.file} · deeplo`;
  fill($("#file"), state.project.file);
  events.addEventListener("status", showStatus);
  $("#export").addEventListener("click", exportLabels);
  $("#annotator").addEventListener("click", () => become(""));
  addEventListener("hashchange", route);
  route();
  setTimeout(poll, POLL_MS);
} catch (failure) {
  showFailure(failure.message);
}
