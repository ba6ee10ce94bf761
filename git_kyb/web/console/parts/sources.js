// Commits and parts of documents, as Search and Code list them. Their text is never read as Markdown.

import { h } from "../lib/dom.js";
import { href } from "../lib/route.js";
import { capital, day, moment, shortId } from "../lib/words.js";
import { badge } from "./controls.js";
import { copyButton } from "./copy.js";
import { marked } from "./rows.js";

/** `remark` gives one more fact about a source, such as why it is listed. */
export function sourceList(sources, remark = () => null) {
  const rows = sources.map((source, number) => sourceRow(source, `source-${number}`, remark(source)));
  return (
    rows.length > 0 &&
    h(
      "section.sources",
      h("h2", "From commits and documents ", h("small.muted", "not reviewed")),
      h("ol.rows", rows),
    )
  );
}

function sourceRow(source, id, remark) {
  const { type, headings, release, status, outdated } = source;
  return h(
    "li.source",
    { class: outdated && "outdated" },
    headings.length > 0 &&
      h(
        "p.headings",
        headings.map((text) => [h("bdi", text), " › "]),
      ),
    h(
      "div.row-head",
      h("h3.source-title", { id: `${id}-title` }, marked(source.title, source.title_marks)),
      release && badge(/^unreleased$/i.test(release) ? "Unreleased" : `Release ${release}`, "info"),
      source.state && badge(`#${source.number} ${source.state}`, "info"),
      status && badge([capital(status), successor(source)], outdated && "bad"),
    ),
    source.snippet && h("p.snippet", marked(source.snippet, source.marks)),
    h(
      "p.meta",
      h("span.kind", type),
      type === "doc" && h("bdi.mono", `${source.id}:${source.line}`),
      origin(source),
      remark && h("bdi", remark),
      // A source has no page of its own, so the keys of a list stop at its command.
      copyButton(source.open, { id, "data-item": true, "aria-describedby": `${id}-title` }),
    ),
  );
}

function successor({ type, replaced_by: name }) {
  if (!name) return null;
  return [
    " by ",
    type !== "doc" ? h("a", { href: href("code", "", { commit: name }) }, shortId(name)) : h("bdi", name),
  ];
}

function origin({ type, author, time, release }) {
  // Where a changelog does not date a release, the time is only that of the file's last change.
  if (release) return null;
  return h(
    "span",
    type === "doc" && author && "file last changed by ",
    author && [h("bdi", author), ", "],
    h("time", { datetime: time, title: moment(time) }, day(time)),
  );
}
