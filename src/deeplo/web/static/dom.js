// Building elements. Strings always become text nodes, so nothing of the user's is ever read as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and null, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function button(text, onclick, { key, ...attributes } = {}) {
  const hint = key && h("kbd", { "aria-hidden": "true" }, key);
  return h("button", { type: "button", onclick, "aria-keyshortcuts": key, ...attributes }, text, hint);
}

export function field(attributes) {
  const asTyped = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false" };
  return h("input", { type: "text", dir: "auto", ...asTyped, ...attributes });
}

export function dialog(title, ...children) {
  const close = button("Close", () => element.close(), { class: "quiet", key: "Esc" });
  const element = h("dialog", { "aria-label": title }, h("h2", {}, title), children, h("p", { class: "end" }, close));
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}

export function form(onsubmit, attributes, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return h("form", { ...attributes, onsubmit: submit }, children);
}

export const announce = (text) => fill(document.querySelector("#announcement"), text);

export const isTyping = (event) => event.target.matches("input[type=text], input[type=search], textarea, select");

/** The digit of a key in the number row or on the keypad, on any keyboard layout, or else null. */
export const digitOf = (event) => /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? null;

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** The direction of most of the letters. The first letter would mislead where a text starts with a foreign name. */
export function direction(texts) {
  const letters = texts.join("").match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}

export const number = (value) => Math.round(value).toLocaleString("en");
