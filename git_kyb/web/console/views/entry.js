// One entry: its text, its comments, the code that it is about, and the entries around it.

import { h } from "../lib/dom.js";
import { addressOf, href } from "../lib/route.js";
import { moment, shortId } from "../lib/words.js";
import {
  changeButtons,
  commentForm,
  statusButton,
  verdictButtons,
  withdrawalButtons,
} from "../parts/actions.js";
import { anchorLines } from "../parts/anchors.js";
import { changeNote } from "../parts/changes.js";
import { badge, button } from "../parts/controls.js";
import { entryHead, entryText } from "../parts/entry_text.js";
import { entryLink, precedentList } from "../parts/rows.js";
import { commitHref } from "../parts/sources.js";

const VERSIONS_SHOWN = 4;
const RELATIONS = {
  superseded_by: "Superseded by",
  supersedes: "Supersedes",
  parent: "Part of",
  child: "Subtasks",
  link: "Links to",
  backlink: "Backlinks",
};

export async function entry({ address }, reader) {
  const shown = await reader.read("show", { key: address, actions: true });
  const key = addressOf(shown);
  const [text, related, log, queue] = await Promise.all([
    entryText(shown),
    reader.read("related", { key }),
    reader.read("log", { key, limit: VERSIONS_SHOWN, follow: true }),
    reader.read("review", { scope: shown.scope, where: `key=${shown.key}` }),
  ]);
  // Whether a dismissal takes back an edit or the whole entry is for the queue to show.
  const verdicts = queue.total
    ? button("Review", href("review", key), { key: "r", tone: "primary" })
    : verdictButtons(shown);
  const node = h(
    "div.page.with-aside",
    h(
      "article.stack",
      entryHead(shown, h("h1", shown.title)),
      h("div.actions", verdicts, statusButton(shown), changeButtons(shown), withdrawalButtons(shown)),
      text,
      precedentList(related.similar),
      comments(shown),
    ),
    h("aside.context", code(shown), relatives(key, related), versions(key, log.versions)),
  );
  return { title: shown.title, node };
}

function group(title, items, ...more) {
  return items.length > 0 && h("section", h("h2", title), h("ul", items), more);
}

function comments(shown) {
  const lines = shown.comments.map((comment) => {
    const [, time, name, text] = /^(\d{4}-\S+) (.*?): (.*)$/s.exec(comment) ?? [null, null, null, comment];
    return h("li", time && h("p.meta", h("strong", name), moment(time)), h("p", text));
  });
  const reply = commentForm(shown);
  return (lines.length > 0 || reply) && h("section.comments", h("h2", "Comments"), h("ol", lines), reply);
}

function code(shown) {
  const commitLine = (commit) =>
    shown.unresolved_commits.includes(commit)
      ? h("li", h("span.mono", shortId(commit)), " ", badge("On no branch", "warn"))
      : h("li", h("a.mono", { href: commitHref(commit) }, shortId(commit)));
  return [group("Anchors", anchorLines(shown, "li")), group("Commits", shown.commits.map(commitLine))];
}

function relatives(key, { entries, broken }) {
  const of = (relation) => entries.filter((row) => row.relation === relation).map(entryLink);
  return [
    Object.entries(RELATIONS).map(([relation, title]) => group(title, of(relation))),
    group(
      "Broken links",
      broken.map((cause) => h("li.muted", cause)),
    ),
    entries.length > 0 && h("p", button("See in the graph", href("graph", key))),
  ];
}

function versions(key, changes) {
  const line = (change) =>
    h("li", h("a", { href: href("history", key, { b: change.version }) }, change.op), changeNote(change));
  return group("History", changes.map(line), button("Compare versions", href("history", key), { key: "h" }));
}
