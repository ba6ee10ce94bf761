// The review queue. One key settles the entry on the screen and brings the next.

import { h } from "../lib/dom.js";
import { addressOf, currentRoute, entryHref, href, redraw } from "../lib/route.js";
import { session } from "../lib/session.js";
import { counted, writer } from "../lib/words.js";
import { changeButtons, verdictButtons } from "../parts/actions.js";
import { anchorLines, codeDiffs, queued } from "../parts/anchors.js";
import { button, facts, heading, iconButton } from "../parts/controls.js";
import { diffView } from "../parts/diff.js";
import { entryHead, entryText } from "../parts/entry_text.js";
import { Filters, named } from "../parts/filters.js";
import { callout, empty } from "../parts/messages.js";
import { Region } from "../parts/region.js";
import { badges } from "../parts/rows.js";

const MOST_LISTED = 100;
// The queue as it was first listed. An undo or an edit makes an entry the newest, but must not move it.
let shownOrder = [];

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
  const order = [...new Set([...(address ? shownOrder : []), ...entries.map(addressOf)])];
  const placeOf = (row) => order.indexOf(addressOf(row));
  entries.sort((a, b) => placeOf(a) - placeOf(b));
  // The entry that the URL names or, once that is settled, the one after it.
  let position = Math.min(
    entries.filter((row) => placeOf(row) < order.indexOf(address)).length,
    entries.length - 1,
  );
  const links = entries.map((row, own) => queueLink(row, params, () => choose(own)));
  const detail = new Region(reader, () => judged(entries[position], reader));

  function markChosen() {
    links.forEach((one, own) => (one.ariaCurrent = own === position ? "true" : null));
    if (currentRoute().view === "review")
      history.replaceState(history.state, "", links[position].getAttribute("href"));
  }

  function choose(wanted) {
    position = Math.max(0, Math.min(wanted, entries.length - 1));
    markChosen();
    links[position].scrollIntoView({ block: "nearest" });
    return detail.refresh();
  }

  await detail.refresh();
  const step = (name, text, key, by) =>
    iconButton(name, text, () => choose(position + by), { key, "data-repeats": true });
  top.lastChild.append(step("left", "Previous entry", "k", -1), step("right", "Next entry", "j", 1));
  const queue = h(
    "ol.queue",
    { "aria-label": "Queue" },
    links.map((link) => h("li", link)),
  );
  const onShown = () => {
    shownOrder = order;
    markChosen();
    queue.scrollTop = links[position].offsetTop - queue.clientHeight / 2;
  };
  return { title: "Review", node: h("div.page", top, h("div.with-list", queue, detail.node)), onShown };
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

async function judged(listed, reader) {
  // Read afresh, since the queue may have been listed long ago.
  const row = await queued(listed, reader);
  if (!row)
    return empty("This entry no longer waits", h("p", h("a", { href: entryHref(listed) }, listed.title)));
  const shown = await reader.read("show", { key: addressOf(row), actions: true });
  if (shown.version !== row.version) return button("It has just changed: read it again", redraw);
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
    row.diff && h("section", h("h3", "Changed since it was last reviewed"), diffView(row.diff)),
    await entryText(shown),
    codeDiffs(row.code_diffs),
    facts([["Anchors", anchors.length > 0 && anchors]]),
  );
}
