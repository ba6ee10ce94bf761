// Completing a tag, a key or a path while it is typed.

import { Reader } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { currentRoute } from "../lib/route.js";
import { afterTyping } from "./controls.js";

let lists = 0;

/** A field works without suggestions too, so a failure gives none, and their notices are not the page's. */
export function suggest(what, text, limit) {
  const reader = new Reader(currentRoute().params.as_of);
  return reader.read("suggest", { what, text, limit }).catch(() => ({ values: [] }));
}

/** The list that goes beside `input`. With `many`, commas part the values, and the last is completed. */
export function suggestionsFor(input, what, { many = false } = {}) {
  const list = h("datalist", { id: `suggestions-${++lists}` });
  const load = async () => {
    const whole = input.value;
    const start = many ? /^(.*,\s*)?/.exec(whole)[0] : "";
    const { values } = await suggest(what, whole.slice(start.length));
    if (input.value !== whole) return;
    const earlier = start.split(",").map((value) => value.trim());
    const options = values
      .filter((value) => !earlier.includes(value))
      .map((value) => h("option", { value: start + value }));
    fill(list, options);
  };
  input.setAttribute("list", list.id);
  input.setAttribute("autocapitalize", "off");
  input.addEventListener("focus", load);
  input.addEventListener("input", afterTyping(load));
  return list;
}
