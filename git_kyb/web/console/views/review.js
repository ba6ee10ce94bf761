// The review queue. One key settles the entry on the screen and brings the next.

import { h } from "../lib/dom.js";
import { addressOf, currentRoute, entryHref, href, redraw } from "../lib/route.js";
import { session } from "../lib/session.js";
import { counted, writer } from "../lib/words.js";
import { changeButtons, verdictButtons } from "../parts/actions.js";
import { anchorLines, codeDiffs } from "../parts/anchors.js";
import { facts, heading, iconButton } from "../parts/controls.js";
import { diffView } from "../parts/diff.js";
import { entryHead, entryText } from "../parts/entry_text.js";
import { Filters, named } from "../parts/filters.js";
import { callout, empty } from "../parts/messages.js";
import { Region } from "../parts/region.js";
import { badges } from "../parts/rows.js";

const MOST_LISTED = 100;
// Where the reader was, so that the entry after a settled one comes next.
let lastPosition = 0;

export async function review({ address, params }, reader) {
  const { entries, total } = await reader.read("review", { kind: params.kind, limit: MOST_LISTED });
  const kinds = named(session.schema.kinds.map((kind) => kind.name));
  const top = heading(
    "Review",
    total > 0 && `${counted(total, "entry waits", "entries wait")} for a person`,
    new Filters(params, redraw).choice("kind", "Kind", "Any kind", kinds),
  );
  if (!total) {
    const calm = empty(
      "Nothing is waiting for review",
      h("p", "What agents and hooks write comes here, as do disputes and entries whose code changed."),
    );
    return { title: "Review", node: h("div.page", top, calm) };
  }
  if (address && total > entries.length && !entries.some((row) => addressOf(row) === address)) {
    const [scope, key] = address.split("/");
    entries.unshift(...(await reader.read("review", { scope, where: `key=${key}` })).entries);
  }
  const links = entries.map((row, position) => queueLink(row, params, () => choose(position)));
  const detail = new Region(reader, () => judged(entries[lastPosition], reader));

  function choose(position) {
    lastPosition = Math.max(0, Math.min(position, entries.length - 1));
    const link = links[lastPosition];
    links.forEach((one) => (one.ariaCurrent = one === link ? "true" : null));
    if (currentRoute().view === "review") history.replaceState(history.state, "", link.getAttribute("href"));
    if (link.isConnected) link.scrollIntoView({ block: "nearest" });

    return detail.refresh();
  }

  const position = entries.findIndex((row) => addressOf(row) === address);
  await choose(position >= 0 ? position : address ? lastPosition : 0);
  const step = (name, text, key, by) =>
    iconButton(name, text, () => choose(lastPosition + by), { key, "data-repeats": true });
  top.lastChild.append(step("left", "Previous entry", "k", -1), step("right", "Next entry", "j", 1));
  const queue = h(
    "ol.queue",
    { "aria-label": "Queue" },
    links.map((link) => h("li", link)),
  );
  requestAnimationFrame(() => (queue.scrollTop = links[lastPosition].offsetTop - queue.clientHeight / 2));
  return { title: "Review", node: h("div.page", top, h("div.with-list", queue, detail.node)) };
}

function queueLink(row, { kind }, choose) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose();
  };
  return h(
    "a",
    { href: href("review", addressOf(row), { kind }), onclick },
    h("strong", row.title),
    h("span.meta", badges(row), row.diff && h("span", "edit"), h("span", writer(row))),
  );
}

async function judged(row, reader) {
  const shown = await reader.read("show", { key: addressOf(row), actions: true });
  // The queue's diff is of the version that was listed.
  const diff = shown.version === row.version ? row.diff : null;
  const anchors = anchorLines(shown, "div");
  return h(
    "article.panel.stack",
    entryHead(
      shown,
      h(
        "h2.title",
        h("a", { href: entryHref(shown), "data-key": "o", "data-does": "Open the entry" }, shown.title),
      ),
    ),
    h("div.actions", verdictButtons(shown, row), changeButtons(shown)),
    row.second_look && callout("warn", "Does it still apply?", h("p", row.second_look)),
    diff && h("section", h("h3", "Changed since it was last reviewed"), diffView(diff)),
    await entryText(shown),
    codeDiffs(row.code_diffs),
    facts([["Anchors", anchors.length > 0 && anchors]]),
  );
}
