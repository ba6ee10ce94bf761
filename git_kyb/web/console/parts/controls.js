// Buttons, headings and the other small pieces that every view is made of.

import { h } from "../lib/dom.js";
import { ago, moment } from "../lib/words.js";
import { icon } from "./icons.js";

const TYPING_MS = 80;

/** `action` is a link's target, or a function. While that is at work, another press does nothing. */
export function button(text, action, { key, tone, ...more } = {}) {
  const attributes = { class: tone, "data-key": key, "data-does": key && text, ...more };
  const content = [text, key && h("kbd", { "aria-hidden": "true" }, key)];
  if (typeof action === "string") return h("a.button", { ...attributes, href: action }, content);
  return h("button.button", { ...attributes, type: "button", onclick: oneAtATime(action) }, content);
}

export function iconButton(name, text, onclick, { key, ...more } = {}) {
  const attributes = { type: "button", "aria-label": text, title: text, "data-key": key, "data-does": text };
  return h("button.icon-button", { ...attributes, ...more, onclick }, icon(name));
}

export function oneAtATime(work) {
  let isBusy = false;
  return async (...given) => {
    if (isBusy) return;
    isBusy = true;
    try {
      await work(...given);
    } finally {
      isBusy = false;
    }
  };
}

export function afterTyping(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, TYPING_MS);
  };
}

export function heading(title, summary, ...controls) {
  return h(
    "div.heading",
    h("div", h("h1", title), summary && h("p.muted", summary)),
    h("div.actions", controls),
  );
}

export const panel = (title, ...content) => h("section.panel", h("h2", title), content);
export const badge = (text, tone) => h("span.badge", { class: tone && `tone-${tone}` }, text);
export const timeAgo = (time) => h("time", { datetime: time, title: moment(time) }, ago(time));

/** From [name, value] pairs. Those without a value are left out. */
export function facts(pairs) {
  const rows = pairs.filter((pair) => pair?.[1]).map(([name, value]) => [h("dt", name), h("dd", value)]);
  return rows.length > 0 && h("dl.facts", rows);
}

/** Links of which one is chosen, each [text, target, isChosen]. */
export function tabs(name, choices) {
  const links = choices.map(([text, href, isChosen]) =>
    h("a", { href, "aria-current": isChosen && "true" }, text),
  );
  return h("nav.tabs", { "aria-label": name }, links);
}
