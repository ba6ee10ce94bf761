// An entry in brief, as every listing shows it.

import { h } from "../lib/dom.js";
import { addressOf, entryHref, href } from "../lib/route.js";
import { label, shortId, writer } from "../lib/words.js";
import { badge, timeAgo } from "./controls.js";

export const STANDING_TONES = {
  unreviewed: "info",
  active: "plain",
  verified: "good",
  disputed: "bad",
  stale: "warn",
  superseded: "gone",
  retracted: "gone",
};
export const LEVEL_TONES = { critical: "bad", high: "warn" };

export const standingBadge = (standing) => badge(label(standing), STANDING_TONES[standing]);

/** `active` is the rule, so only a page about one entry spells it out. */
export function badges(row, { spelledOut = false } = {}) {
  return [
    (spelledOut || row.standing !== "active") && standingBadge(row.standing),
    row.status && badge(label(row.status)),
    row.scope !== "repo" && badge(row.scope, "scope"),
    row.pending && badge(`Pending on ${row.pending}`, "info"),
    row.holds_until && badge(`Holds until ${row.holds_until} is merged`, "info"),
    row.code_changed.length > 0 && badge("Code changed", "warn"),
    row.gone.length > 0 && badge("Code gone", "warn"),
    Object.keys(row.moved).length > 0 && badge("Code moved"),
  ];
}

export const tagLinks = (tags) =>
  tags.map((tag) => h("a.tag", { href: href("search", "", { tag }) }, `#${tag}`));

/** The server counts in code points, and JavaScript's strings do not. */
export function marked(text, marks, tidy = (piece) => piece) {
  const points = Array.from(text);
  const cuts = [0, ...marks.flat(), points.length];
  return cuts.slice(1).map((end, number) => {
    const piece = points.slice(cuts[number], end).join("");
    return number % 2 ? h("mark", piece) : tidy(piece);
  });
}

const withoutMarkup = (text) => text.replace(/(?<=^|[\s…])#{2,6} |`+|\*\*|\[\[|\]\]/g, "");

export function entryRow(row) {
  const target = row.current ? entryHref(row) : href("entry", addressOf(row), { as_of: row.version });
  return h(
    "li.row",
    { class: `standing-${row.standing}` },
    h(
      "div.row-head",
      h("a.row-title", { href: target, "data-item": true }, marked(row.title, row.title_marks)),
      badges(row),
      !row.current && badge(`Earlier version ${shortId(row.version)}`, "warn"),
    ),
    row.snippet && h("p.snippet", marked(row.snippet, row.marks, withoutMarkup)),
    row.rationale && h("p.rationale", h("strong", "Because: "), row.rationale),
    h(
      "p.meta",
      h("span.kind", row.kind),
      h("span", writer(row), ", ", timeAgo(row.time)),
      tagLinks(row.tags),
    ),
  );
}

export function entryLink(row) {
  return h(
    "li",
    { class: `standing-${row.standing}` },
    h("a", { href: entryHref(row) }, row.title),
    " ",
    badges(row),
  );
}
