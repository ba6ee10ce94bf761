// What the server says has become of an entry's code.

import { h } from "../lib/dom.js";
import { codeHref } from "../lib/route.js";
import { badge } from "./controls.js";
import { diffView } from "./diff.js";

/** Each anchor as a link to where its code is now. */
export function anchorLines({ anchors, gone, code_changed, moved }, tag) {
  const places = new Map(Object.entries(moved));
  return anchors.map((anchor) =>
    h(
      tag,
      h("a.mono", { href: codeHref(places.get(anchor) ?? anchor) }, anchor),
      places.has(anchor) && [" moved to ", h("span.mono", places.get(anchor))],
      code_changed.includes(anchor) && [" ", badge("Changed", "warn")],
      gone.includes(anchor) && [" ", badge("Gone", "warn")],
    ),
  );
}

export function codeDiffs(diffs) {
  return Object.entries(diffs).map(([anchor, diff]) =>
    h("section.code-diff", h("h3", "The code of ", h("span.mono", anchor)), diffView(diff)),
  );
}

/** An entry's row in the review queue, with all of its code; undefined if it does not wait there. */
export async function queued({ scope, key }, reader) {
  return (await reader.read("review", { scope, where: `key=${key}`, patch: true })).entries[0];
}
