// What an entry says and how far to believe it, for its own page and for the review queue.

import { h } from "../lib/dom.js";
import { addressOf, currentRoute, href } from "../lib/route.js";
import { may } from "../lib/session.js";
import { capital, label, localTime, moment, shortId, writer } from "../lib/words.js";
import { keepSide } from "./actions.js";
import { button, facts, timeAgo } from "./controls.js";
import { wordsAgainst } from "./diff.js";
import { markdown } from "./markdown.js";
import { callout } from "./messages.js";
import { badges, STANDING_TONES, tagLinks } from "./rows.js";
import { clashesOf, fieldsOf } from "./schema_fields.js";

// These have a place of their own on the page.
const SHOWN_ELSEWHERE = [
  "title",
  "kind",
  "standing",
  "status",
  "tags",
  "anchors",
  "commits",
  "reason",
  "comments",
];
const NOT_SHOWN = ["conflicts", "supersedes", "superseded_by", "statement_hash", "not_secrets", "written_on"];
const ISO_TIME = /^\d{4}-\d\d(-\d\d(T[\d:]+(Z|[+-][\d:]+))?)?$/;

export function entryHead(entry, title) {
  const version = h(
    "a.mono",
    { href: href("history", addressOf(entry)), title: "History" },
    shortId(entry.version),
  );
  return h(
    "header.entry-head",
    h("p.meta", h("span.kind", entry.kind), badges(entry, { spelledOut: true })),
    title,
    h(
      "p.meta",
      h("span.mono", entry.key),
      h("span", writer(entry), ", ", timeAgo(entry.time)),
      version,
      sinceThen(entry),
      tagLinks(entry.tags),
    ),
  );
}

function sinceThen(entry) {
  const { as_of: then } = currentRoute().params;
  const target = href("history", addressOf(entry), { a: then, as_of: null });
  return then && h("a", { href: target }, "Compare with today");
}

export async function entryText(entry) {
  const body = !clashesOf(entry).includes("body") && (await markdown(entry.body, entry.broken_links));
  const isDoubted = entry.standing === "disputed" && entry.reason;
  return [
    standingNote(entry),
    entry.sides.length > 0 &&
      h(
        "div.sides",
        entry.sides.map((side) => clashSide(entry, side)),
      ),
    isDoubted ? doubtedSides(entry, body) : body,
    fieldList(entry),
  ];
}

function standingNote(entry) {
  const successor = entry.replaced_by ?? entry.superseded_by;
  const clashes = clashesOf(entry).join(", ");
  const text = {
    unreviewed: "No person has approved this text yet.",
    disputed: clashes
      ? `It was changed in two places at once. There is a conflict in: ${clashes}.`
      : "Someone doubts it. Check before you rely on it.",
    stale: entry.reason ?? "It may be out of date.",
    superseded: [
      entry.holds_until ? `It applies until ${entry.holds_until} is merged. ` : "It no longer applies. ",
      successor && ["See ", h("a", { href: href("entry", successor) }, successor), "."],
    ],
    retracted: entry.reason ?? "It was retracted.",
  }[entry.standing];
  const shadows = Object.entries(entry.shadows).map(([scope, standing]) => [
    h("a", { href: href("entry", `${scope}/${entry.key}`) }, `${scope}/${entry.key}`),
    ` (${standing}) `,
  ]);
  const [lapse, hidden] = ["lapse", "hidden"].map((own) =>
    entry.warning_labels.find(({ name }) => name === own),
  );
  const dates = [
    entry.valid_from && ` from ${moment(entry.valid_from)}`,
    entry.valid_until && ` until ${moment(entry.valid_until)}`,
  ];
  return [
    lapse && callout("warn", capital(lapse.text), h("p", "It applies", dates, ".")),
    text && callout(STANDING_TONES[entry.standing], label(entry.standing), h("p", text)),
    hidden &&
      callout(
        "warn",
        capital(hidden.text),
        h("p", "Results give ", h("a", { href: href("entry", entry.key) }, "that entry"), " in its place."),
      ),
    shadows.length > 0 && callout("plain", "Another scope has this key too", h("p", shadows)),
  ];
}

function clashSide(entry, side) {
  const bodyLast = Object.entries(side.values).sort(([a], [b]) => (a === "body") - (b === "body"));
  const values = bodyLast.map(([name]) => [h("h3", label(name)), sideText(entry.sides, side, name)]);
  return h(
    "section.side",
    h(
      "header",
      h("h2", `Side ${side.number}`),
      h("span.muted", writer(side), ", ", timeAgo(side.time), side.ours && ", in this clone"),
    ),
    h("div", values),
    may(entry, "resolve") &&
      button(`Keep side ${side.number}`, () => keepSide(entry, side), { key: String(side.number) }),
  );
}

/** One side's value of a field, with the words marked that the other side lacks. */
export function sideText(sides, side, name) {
  const other = sides.find((one) => one !== side) ?? side;
  return h("p.verbatim", wordsAgainst(plain(side.values[name]), plain(other.values[name] ?? "")));
}

function doubtedSides(entry, body) {
  const side = (title, content) => h("section.side", h("header", h("h2", title)), h("div", content));
  const reasons = entry.reason.split("\n").map((reason) => h("p", reason));
  return h(
    "div.sides",
    side("What it says", body || h("p", entry.title)),
    side("Why it is doubted", reasons),
  );
}

function fieldList(entry) {
  const names = fieldsOf(entry.kind).map((field) => field.name);
  const known = names.filter(
    (name) => ![...SHOWN_ELSEWHERE, ...NOT_SHOWN, ...clashesOf(entry)].includes(name),
  );
  const extra = entry.extra_shown.map((name) => [name, entry.extra[name]]);
  const pairs = [...known.map((name) => [name, entry[name]]), ...extra];
  return facts(pairs.map(([name, value]) => [label(name), valueOf(name, value)]));
}

function valueOf(name, value) {
  if (!value) return null;
  if (Array.isArray(value)) return value.length > 0 && value.map((item) => h("div", valueOf(name, item)));
  if (typeof value !== "string")
    return Object.entries(value).map(([own, item]) => h("div", `${own}: ${plain(item)}`));
  if (name === "parent") return h("a", { href: href("entry", value) }, value);
  if (/^https?:\/\/\S+$/i.test(value))
    return h("a", { href: value, rel: "noopener noreferrer", target: "_blank" }, value);
  return h("span.verbatim", ISO_TIME.test(value) ? moment(value) : value);
}

function plain(value) {
  if (typeof value === "string") return localTime(value);
  return Array.isArray(value) ? value.map(plain).join(", ") : JSON.stringify(value);
}
