// An entry in brief, as every listing shows it.

import { h } from "../lib/dom.js";
import { addressOf, entryHref, href } from "../lib/route.js";
import { capital, label, writer } from "../lib/words.js";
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

const WAITING = ["pending", "holds_until"];

/** The label of code that is gone begins with a path, which keeps its letter case. */
const warningBadge = ({ name, text }) =>
  badge(name === "gone" ? text : capital(text), WAITING.includes(name) ? "info" : "warn");

/** `active` is the rule, so only a page about one entry spells it out, and not against a lapse. */
export function badges(row, { spelledOut = false } = {}) {
  const isLapsed = row.warning_labels.some(({ name }) => name === "lapse");
  return [
    (row.standing !== "active" || (spelledOut && !isLapsed)) && standingBadge(row.standing),
    row.status && badge(label(row.status)),
    row.scope !== "repo" && badge(row.scope, "scope"),
    row.warning_labels.map(warningBadge),
    Object.keys(row.moved).length > 0 && badge("Code moved"),
  ];
}

export const tagLinks = (tags) =>
  tags.map((tag) => h("a.tag", { href: href("search", "", { tag }) }, `#${tag}`));

/** The server counts in code points, and JavaScript's strings do not. */
export function marked(text, marks) {
  const points = Array.from(text);
  const cuts = [0, ...marks.flat(), points.length];
  return cuts.slice(1).map((end, number) => {
    const piece = points.slice(cuts[number], end).join("");
    return number % 2 ? h("mark", piece) : piece;
  });
}

export function entryRow(row) {
  const target = row.current ? entryHref(row) : href("entry", addressOf(row), { as_of: row.version });
  return h(
    "li.row",
    { class: `standing-${row.standing}` },
    h(
      "div.row-head",
      h("a.row-title", { href: target, "data-item": true }, marked(row.title, row.title_marks)),
      badges(row),
    ),
    row.snippet && h("p.snippet", marked(row.snippet, row.marks)),
    row.rationale && h("p.rationale", h("strong", "Because: "), row.rationale),
    h(
      "p.meta",
      h("span.kind", row.kind),
      h("span", writer(row), ", ", timeAgo(row.time)),
      row.bears && h("bdi", { class: row.changes_since > 0 && "aged" }, row.bears),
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

/** Earlier incidents, each with how it ended. */
export function precedentList(similar, headingTag = "h2") {
  const line = (other) =>
    h(
      "li",
      h("a", { href: entryHref(other) }, other.title),
      " ",
      badge(label(other.status)),
      other.resolution && h("p.snippet", other.resolution),
    );
  return (
    similar.length > 0 &&
    h("section.precedents", h(headingTag, "Earlier incidents like it"), h("ul", similar.map(line)))
  );
}
