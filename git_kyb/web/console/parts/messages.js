// What the server has to say: errors, notices, and the word that a write went through.

import { fill, h } from "../lib/dom.js";
import { currentRoute, href, hrefWith, onLeave } from "../lib/route.js";
import { button, iconButton } from "./controls.js";

const SECONDS_OF_A_TOAST = 12;
let toastTimer;

export const toasts = h("div.toasts", { role: "status" });

/** The server puts commands in backticks. */
export function sentence(text) {
  return text.split(/`([^`]+)`/).map((part, number) => (number % 2 ? h("code", part) : part));
}

export function callout(tone, title, ...content) {
  return h("div.callout", { class: `tone-${tone}` }, h("strong", title), content);
}

const hintOf = ({ hint }) => hint && h("p", "Hint: ", sentence(hint));

export function problem(error, ...more) {
  const node = callout("bad", ["Error: ", sentence(error.message)], hintOf(error), more);
  node.setAttribute("role", "alert");
  return node;
}

export function empty(title, ...content) {
  return h("div.empty", h("h2", title), content);
}

/** In place of a view that could not be drawn. */
export function failure(error) {
  if (error instanceof TypeError) console.error(error);
  const title = error.code === "not_found" ? "Not found" : "This page cannot be shown";
  return h("div.empty", h("h1", title), h("p.cause", sentence(error.message)), hintOf(error), wayOn(error));
}

function wayOn({ code, moved_to: address }) {
  const { view, params } = currentRoute();
  if (address) return button(`Go to ${address}`, href(view, address, params));
  if (code === "unreachable") return button("Try again", () => location.reload());
  if (params.as_of) return button("See it as it is now", hrefWith({ as_of: null }), { key: "0" });
  return button("Go to the search", "#/search");
}

/** An error stays until it is closed. Anything else goes by itself, the later the more it has to say. */
export function toast(text, { details = [], action, isError = false } = {}) {
  const close = () => fill(toasts);
  const body = h(
    "div",
    h("strong", sentence(text)),
    details.map((one) => h("p", sentence(one))),
  );
  fill(
    toasts,
    h("div.toast", { class: isError && "tone-bad" }, body, action, iconButton("close", "Close", close)),
  );
  clearTimeout(toastTimer);
  if (!isError) toastTimer = setTimeout(close, SECONDS_OF_A_TOAST * 1000 * Math.min(1 + details.length, 3));
}

// On another page, a stray key must not undo what is no longer in view. The button still works.
onLeave(() => {
  toasts.querySelector("[data-key]")?.removeAttribute("data-key");
  toasts.querySelector("kbd")?.remove();
});
