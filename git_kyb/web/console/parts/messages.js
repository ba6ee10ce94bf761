// What the server has to say: errors, notices, and the word that a write went through.

import { ApiError } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { currentRoute, hrefWith } from "../lib/route.js";
import { capital } from "../lib/words.js";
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

export function problem(error, ...more) {
  const node = callout(
    "bad",
    sentence(capital(error.message)),
    error.hint && h("p", sentence(capital(error.hint))),
    more,
  );
  node.setAttribute("role", "alert");
  return node;
}

export function empty(title, ...content) {
  return h("div.empty", h("h2", title), content);
}

/** In place of a view that could not be drawn. */
export function failure(error) {
  if (error instanceof TypeError) console.error(error);
  const way = currentRoute().params.as_of
    ? button("See it as it is now", hrefWith({ as_of: null }))
    : error.code === "unreachable"
      ? button("Try again", () => location.reload())
      : button("Go to the search", "#/search");
  const hint = error instanceof ApiError && h("p", sentence(capital(error.hint ?? "")));
  return h("div.empty", h("h1", capital(error.message)), hint, way);
}

export function toast(text, { details = [], action, isError = false } = {}) {
  const close = () => fill(toasts);
  const body = h(
    "div",
    h("strong", sentence(text)),
    details.map((one) => h("p", sentence(capital(one)))),
  );
  fill(
    toasts,
    h("div.toast", { class: isError && "tone-bad" }, body, action, iconButton("close", "Close", close)),
  );
  clearTimeout(toastTimer);
  if (!isError && !details.length) toastTimer = setTimeout(close, SECONDS_OF_A_TOAST * 1000);
}
