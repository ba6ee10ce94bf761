// Commits, comments, documents and threads in a listing. Their text is never read as Markdown.

import { h } from "../lib/dom.js";
import { codeHref, href } from "../lib/route.js";
import { session } from "../lib/session.js";
import { capital, day, moment, shortId } from "../lib/words.js";
import { badge } from "./controls.js";
import { marked } from "./rows.js";

const IN_A_FILE = ["doc", "comment"];

const idOf = ({ type, id, line }) => (IN_A_FILE.includes(type) && line ? `${id}:${line}` : id);
export const sourceHref = (source) => href("source", "", { id: idOf(source) });
/** Without sources, only the entries that are linked to a commit can be shown. */
export const commitHref = (id) => (session.sources ? sourceHref({ id }) : href("code", "", { commit: id }));
export const commitLink = (id) => h("a.mono", { href: commitHref(id) }, shortId(id));

export function sourceList(sources, title = "From the repository") {
  return (
    sources.length > 0 &&
    h(
      "section.sources",
      h("h2", title, " ", h("small.muted", "not reviewed")),
      h("ol.rows", sources.map(sourceRow)),
    )
  );
}

function sourceRow(source) {
  // Such a comment is read from the work tree, and may not be committed.
  const target = source.match === "beside" ? codeHref(source.id, source.line) : sourceHref(source);
  const title = marked(source.title, source.title_marks);
  return h(
    "li.source",
    { class: source.outdated && "outdated" },
    headingsOf(source),
    h(
      "div.row-head",
      h("a.row-title.source-title", { href: target, "data-item": true }, title),
      sourceBadges(source),
    ),
    source.snippet && h("p.snippet", marked(source.snippet, source.marks)),
    h("p.meta", sourceFacts(source), source.bears && h("bdi", source.bears), source.also.map(alsoLink)),
  );
}

export function headingsOf({ headings }) {
  return (
    headings.length > 0 &&
    h(
      "p.headings",
      headings.map((text) => [h("bdi", text), " › "]),
    )
  );
}

export function sourceBadges(source) {
  const { release, state, number, status, outdated } = source;
  return [
    release && badge(/^unreleased$/i.test(release) ? "Unreleased" : `Release ${release}`, "info"),
    state && badge(`#${number} ${state}`, "info"),
    status && badge([capital(status), successor(source)], outdated && "bad"),
  ];
}

export function sourceFacts(source) {
  const { type, id } = source;
  return [
    h("span.kind", type),
    type !== "thread" && h("bdi.mono", type === "commit" ? shortId(id) : idOf(source)),
    origin(source),
  ];
}

export function alsoLink(other) {
  const name = { commit: shortId(other.id), thread: other.id.split("/").slice(-2).join("/") }[other.type];
  return h("a", { href: sourceHref(other) }, "also ", h("bdi", (name ?? idOf(other)).split("#")[0]));
}

function successor({ type, replaced_by: id }) {
  return id && [" by ", type === "doc" ? h("a", { href: sourceHref({ id }) }, id) : commitLink(id)];
}

export const dated = (time) => h("time", { datetime: time, title: moment(time) }, day(time));

function origin({ type, author, time, release }) {
  // Their time may be only that of the file's last change.
  if (release || type === "comment") return null;
  return h(
    "span",
    type === "doc" && author && "file last changed by ",
    author && [h("bdi", author), ", "],
    dated(time),
  );
}
