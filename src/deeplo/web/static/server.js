// Talking to `deeplo label`, and what it last said.

const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const TIMEOUT_MS = { export: 600_000, usual: 30_000 };

sessionStorage.tab ??= randomId();

/** `project` never changes, and `status` comes with most replies. `events` fires "status" then. */
export const state = { project: null, status: null, annotator: sessionStorage.annotator ?? "" };
export const events = new EventTarget();

/** `isRefusal` says that the server works, and that the request itself must be corrected. */
export class Failure extends Error {
  constructor(message, isRefusal = false) {
    super(message);
    this.isRefusal = isRefusal;
  }
}

let sent = 0;
let newest = 0;

export async function ask(action, fields = {}) {
  const turn = ++sent;
  let response, reply;
  try {
    response = await fetch(`api/${action}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ annotator: state.annotator, tab: sessionStorage.tab, ...fields }),
      signal: AbortSignal.timeout(TIMEOUT_MS[action] ?? TIMEOUT_MS.usual),
    });
    reply = response.headers.get("Content-Type") === "application/json" ? await response.json() : {};
  } catch {
    throw new Failure("deeplo does not answer. If it has stopped, start it again and open the address that it prints.");
  }
  if (response.status === 403) throw new Failure("deeplo was restarted. Open the new address that it printed.");
  if (!response.ok) throw new Failure(reply.error?.message ?? "deeplo failed. Its window says why.", response.status === 400);
  // A slow poll must not bring back the status from before a later answer.
  if (reply.status && (turn > newest || fields.request)) {
    [newest, state.status] = [fields.request ? sent : turn, reply.status];
    events.dispatchEvent(new Event("status"));
  }
  return reply;
}

let unconfirmed = null;

/** Send a change. One that is repeated after a failure keeps its id, so the project stores it only once. */
export async function save(action, fields) {
  const content = JSON.stringify([state.annotator, action, fields]);
  if (unconfirmed?.content !== content) unconfirmed = { content, request: randomId() };
  try {
    const reply = await ask(action, { ...fields, request: unconfirmed.request });
    unconfirmed = null;
    showFailure("");
    return reply;
  } catch (failure) {
    if (!failure.isRefusal) showFailure(`Not saved. ${failure.message}`);
    throw failure;
  }
}

export function showFailure(message) {
  Object.assign(document.querySelector("#failure"), { textContent: message, hidden: !message });
}
