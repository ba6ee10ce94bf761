// The lines of the log.

import { h } from "../lib/dom.js";
import { href } from "../lib/route.js";
import { moment, writer } from "../lib/words.js";
import { badge, timeAgo } from "./controls.js";

const KEYS_NAMED = 3;

export function changeNote(change, { dated = false } = {}) {
  const when = dated ? h("time", { datetime: change.time }, moment(change.time)) : timeAgo(change.time);
  return [
    h("p.meta", h("span", writer(change), ", ", when), change.agent && badge("Agent", "info")),
    change.reason && h("p.reason", change.reason),
  ];
}

export function changeRow(change) {
  const link = (key) =>
    h(
      "a",
      { href: href("history", `${change.scope}/${key}`, { b: change.version }), "data-item": true },
      key,
    );
  const more = change.keys.length - KEYS_NAMED;
  return h(
    "li.change",
    h("span.op", change.op),
    h(
      "div",
      h(
        "p.keys-named",
        change.keys.slice(0, KEYS_NAMED).map(link),
        more > 0 && `and ${more.toLocaleString("en")} more`,
      ),
      changeNote(change),
    ),
  );
}
