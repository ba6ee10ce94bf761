// What the user has typed and not yet sent. It outlives a redraw and a reload, and is theirs alone.

import { h } from "./dom.js";

const TYPIST = "kyb-typist";
const PREFIX = "kyb-typed:";
const latest = new Map();

/** Whatever someone else left in this tab is deleted. */
export function keepTypingFor(typist) {
  if (sessionStorage.getItem(TYPIST) !== typist) {
    for (const name of Object.keys(sessionStorage))
      if (name.startsWith(PREFIX)) sessionStorage.removeItem(name);
    sessionStorage.setItem(TYPIST, typist);
  }
  // Closing the tab is the one thing that the text does not outlive.
  addEventListener("beforeunload", (event) => isUnsentOnScreen() && event.preventDefault());
}

const isUnsentOnScreen = () =>
  [...document.querySelectorAll("[data-typed]")].some(({ dataset }) => typed(dataset.typed));

export const typed = (name) => latest.get(name) ?? JSON.parse(sessionStorage.getItem(PREFIX + name));

/** An empty value forgets what was kept. */
export function keepTyped(name, value) {
  latest.set(name, value);
  sessionStorage.removeItem(PREFIX + name);
  try {
    if (value) sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // The browser's quota is used up, so the text lasts only until a reload.
  }
}

export function keptInput(name, attributes) {
  const oninput = ({ target }) => keepTyped(name, target.value);
  return h("input", { ...attributes, autocomplete: "off", value: typed(name), "data-typed": name, oninput });
}

/** The user may have typed on while the inputs of `region` were being built. */
export function catchUpWithTyping(region) {
  for (const input of region.querySelectorAll("input[data-typed]"))
    input.value = typed(input.dataset.typed) ?? "";
}
