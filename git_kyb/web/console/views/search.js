// Search entries, commits and documents as you type. With no query it lists entries, the last changed first.

import { h } from "../lib/dom.js";
import { codeHref, go, href, setParams } from "../lib/route.js";
import { scopeChoices, session } from "../lib/session.js";
import { counted } from "../lib/words.js";
import { afterTyping, button } from "../parts/controls.js";
import { Filters, named, where } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { callout, empty } from "../parts/messages.js";
import { pathMeant, pathOffer } from "../parts/path_offer.js";
import { Region } from "../parts/region.js";
import { entryRow } from "../parts/rows.js";
import { sourceList } from "../parts/sources.js";
import { welcome } from "./welcome.js";

const PAGE = 25;
// Where sources follow the entries, a whole page of those would hide them.
const SHARED_PAGE = 10;
const PLACES = {
  memory: "In memory",
  commits: "In commits",
  comments: "In comments",
  docs: "In docs",
  threads: "In threads",
};
const NARROWING = ["kind", "standing", "scope", "tag", "changed", "trusted"];
const MODES = {
  hybrid: "by words and meaning",
  lexical: "by words",
  partial: "by words, and by meaning where that is ready",
};

export async function search({ params }, reader, status) {
  // The status has no sources where the server would search none. Search works without a status too.
  const sourcesSoon = status.then(({ sources }) => Boolean(sources)).catch(() => false);
  const results = new Region(reader, async ({ params }) =>
    Promise.all([pathOffer(params.q ?? ""), found(params, reader, results.refresh, await sourcesSoon)]),
  );
  const [time, hasSources] = await Promise.all([reader.read("moments"), sourcesSoon, results.refresh()]);
  const searchSoon = afterTyping(results.refresh);
  const input = h("input", {
    id: "query",
    type: "search",
    value: params.q,
    placeholder: "Ask a question, or type a path",
    "aria-label": hasSources ? "Search the memory, commits and docs" : "Search the memory",
    autocomplete: "off",
    autocapitalize: "off",
    maxlength: session.schema.limits.query_characters,
    "data-key": "/",
    "data-does": "Search",
    "data-autofocus": !matchMedia("(pointer: coarse)").matches,
    oninput: () => {
      setParams({ q: input.value, n: null });
      searchSoon();
    },
    onkeydown: async ({ key, isComposing }) => {
      if (key !== "Enter" || isComposing) return;
      const path = await pathMeant(input.value);
      if (path && input.isConnected) go(codeHref(path));
    },
  });
  const node = h(
    "div.page.narrow",
    h("h1.unseen", "Search"),
    h(
      "search",
      h("div.search-box", icon("search"), input, h("kbd", "/")),
      filterBar(new Filters(params, results.refresh), time, hasSources),
    ),
    results.node,
  );
  return { title: "Search", node };
}

function filterBar(filters, { moments, at }, hasSources) {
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
    hasSources && filters.choice("in", "Look in", "Everywhere", Object.entries(PLACES)),
    filters.choice("kind", "Kind", "Any kind", named(kinds.map((kind) => kind.name))),
    filters.choice("standing", "Standing", "Any standing", named(standings)),
    session.scopes.length > 1 && filters.choice("scope", "Scope", "Any scope", scopeChoices()),
    filters.choice("changed", "Changed", "Any time", since),
    filters.text("tag", "Tag"),
    filters.flag("trusted", "Reviewed only"),
    filters.flag("all", "Withdrawn too"),
    filters.flag("history", "Old versions"),
  );
}

async function found(params, reader, refresh, hasSources) {
  const { q, kind, scope, tag, changed, trusted, all, history, standing } = params;
  const isSearch = Boolean(q?.trim());
  const place = hasSources ? params.in : null;
  if (!isSearch && place && place !== "memory") return empty(`Type to search the ${place}`);
  const limit = Number(params.n) || (isSearch && hasSources && !place ? SHARED_PAGE : PAGE);
  const given = { kind, scope, tag, changed, trusted, all, limit, where: where({ standing }) };
  // Whoever asks what has changed most needs to see what was retracted or superseded.
  if (changed && !trusted) given.all = true;
  const answer = isSearch
    ? await reader.read("search", { ...given, query: q, history, prefix: true, in: place })
    : await reader.read("list", { ...given, closed: true });
  const { hits, entries = hits, sources = [], total = Infinity } = answer;
  if (!entries.length && !sources.length) return nothing(params, isSearch, answer, hasSources);
  const more = () => {
    setParams({ n: limit + 2 * PAGE });
    return refresh();
  };
  const summary = isSearch
    ? howFound(answer)
    : `${counted(total, "entry", "entries")}, the last changed first`;
  return [
    h(
      "div.stack",
      { role: "status" },
      answer.weak && callout("warn", "Nothing matches this well", h("p", "These are the nearest matches.")),
      h("p.summary", summary),
    ),
    h("ol.rows", entries.map(entryRow)),
    sourceList(sources),
    total > limit &&
      Math.max(entries.length, sources.length) === limit &&
      h("p.more", button("Show more", more, { id: "more" })),
  ];
}

function howFound({ hits, mode, sources, sources_mode }) {
  const lists = [
    [hits.length, mode, "entry", "entries"],
    [sources.length, sources_mode, "source", "sources"],
  ].filter(([count]) => count);
  const told = lists.map(([count, how, ...names]) => `${counted(count, ...names)} ${MODES[how]}`);
  return `The best first: ${told.join("; ")}`;
}

function nothing(params, isSearch, { tips }, hasSources) {
  if (NARROWING.some((name) => params[name])) {
    return empty(
      "Nothing matches these filters",
      button("Clear the filters", href("search", "", { q: params.q, in: params.in })),
    );
  }
  if (isSearch && hasSources && params.in) {
    return empty("Nothing matches here", button("Look everywhere", href("search", "", { q: params.q })));
  }
  if (isSearch) return empty("Nothing matches", h("p", "Try other words, or include what was withdrawn."));
  if (params.as_of)
    return empty("There were no entries at that moment", h("p", "Move the slider to the right."));
  const hasPast = Object.values(tips).some(Boolean) && !params.all;
  return [
    welcome(hasSources),
    hasPast && h("p.more", button("Look for withdrawn entries", href("search", "", { all: "1" }))),
  ];
}
