// Search as you type. With no query it lists the entries, the last changed first.

import { h } from "../lib/dom.js";
import { href, setParams } from "../lib/route.js";
import { session } from "../lib/session.js";
import { counted } from "../lib/words.js";
import { button } from "../parts/controls.js";
import { afterTyping, Filters, named, where } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { empty } from "../parts/messages.js";
import { Region } from "../parts/region.js";
import { entryRow } from "../parts/rows.js";
import { welcome } from "./welcome.js";

const PAGE = 25;
const NARROWING = ["kind", "standing", "scope", "tag", "changed", "trusted"];
const MODES = {
  hybrid: "by words and meaning",
  lexical: "by words",
  partial: "by words, and by meaning where that is ready",
};

export async function search({ params }, reader) {
  const results = new Region(reader, (route) => found(route.params, reader, results.refresh));
  const [time] = await Promise.all([reader.read("moments"), results.refresh()]);
  const searchSoon = afterTyping(results.refresh);
  const input = h("input", {
    id: "query",
    type: "search",
    value: params.q,
    placeholder: "Search the memory",
    "aria-label": "Search the memory",
    autocomplete: "off",
    maxlength: session.schema.limits.query_characters,
    "data-key": "/",
    "data-does": "Search",
    "data-autofocus": matchMedia("(pointer: fine)").matches,
    oninput: () => {
      setParams({ q: input.value, n: null });
      searchSoon();
    },
  });
  const node = h(
    "div.page.narrow",
    h("h1.unseen", "Search"),
    h(
      "search",
      h("div.search-box", icon("search"), input, h("kbd", "/")),
      filterBar(new Filters(params, results.refresh), time),
    ),
    results.node,
  );
  return { title: "Search", node };
}

function filterBar(filters, { moments, at }) {
  const { kinds, standings } = session.schema;
  const tags = moments.filter((stop) => stop.tag && (!at || stop.time <= at)).reverse();
  const since = [
    ...tags.map((stop) => [`${stop.as_of}..`, `Since ${stop.tag}`]),
    ...(at
      ? []
      : [
          ["1 day ago..", "In the last day"],
          ["1 week ago..", "In the last week"],
        ]),
  ];
  return h(
    "div.filters",
    filters.choice("kind", "Kind", "Any kind", named(kinds.map((kind) => kind.name))),
    filters.choice("standing", "Standing", "Any standing", named(standings)),
    session.scopes.length > 1 && filters.choice("scope", "Scope", "Any scope", named(session.scopes)),
    filters.choice("changed", "Changed", "Any time", since),
    filters.text("tag", "Tag"),
    filters.flag("trusted", "Reviewed only"),
    filters.flag("all", "Withdrawn too"),
    filters.flag("history", "Old versions"),
  );
}

async function found(params, reader, refresh) {
  const { q, kind, scope, tag, changed, trusted, all, history, standing } = params;
  const limit = Number(params.n) || PAGE;
  const given = { kind, scope, tag, changed, trusted, all, limit, where: where({ standing }) };
  const isSearch = Boolean(q?.trim());
  const answer = isSearch
    ? await reader.read("search", { ...given, query: q, history, prefix: true })
    : await reader.read("list", given);
  const rows = answer.hits ?? answer.entries;
  if (!rows.length) return nothing(params, isSearch, answer);
  const more = () => {
    setParams({ n: limit + 2 * PAGE });
    return refresh();
  };
  const summary = isSearch
    ? `${counted(rows.length, "hit")}, the best first, ${MODES[answer.mode]}`
    : `${counted(answer.total, "entry", "entries")}, the last changed first`;
  return [
    h("p.summary", { role: "status" }, summary),
    h("ol.rows", rows.map(entryRow)),
    (answer.total ?? Infinity) > limit &&
      rows.length === limit &&
      h("p.more", button("Show more", more, { id: "more" })),
  ];
}

function nothing(params, isSearch, { tips }) {
  if (NARROWING.some((name) => params[name])) {
    return empty(
      "Nothing passes these filters",
      button("Clear the filters", href("search", "", { q: params.q })),
    );
  }
  if (isSearch) return empty("Nothing matches", h("p", "Try other words, or include what was withdrawn."));
  if (params.as_of) return empty("Nothing held at that moment", h("p", "Move the slider to the right."));
  const hasPast = Object.values(tips).some(Boolean) && !params.all;
  return [
    welcome(),
    hasPast && h("p.more", button("Look for withdrawn entries", href("search", "", { all: "1" }))),
  ];
}
