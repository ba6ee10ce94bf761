// Where a query looks like a path: the files that it may mean, each leading to what `why` knows.

import { h } from "../lib/dom.js";
import { href } from "../lib/route.js";
import { counted } from "../lib/words.js";
import { icon } from "./icons.js";
import { suggest } from "./suggestions.js";

const MOST = 5;

async function completed(query) {
  const text = query.trim();
  const mayBePath = text.includes("/") || /^\S*\.\w\S*$/.test(text);
  const { values, counts, exact } = mayBePath ? await suggest("paths", text, MOST) : { values: [] };
  // A line or a symbol stays with the file that is completed.
  const within = /:[^/]+$/.exec(text)?.[0] ?? "";
  const paths = values.map((path) => ({
    path: path.endsWith("/") ? path : path + within,
    count: counts[path],
  }));
  return { paths, exact };
}

/** The path that the query names beyond doubt, if any. */
export async function pathMeant(query) {
  const { paths, exact } = await completed(query);
  return exact ? query.trim() : paths.length === 1 && paths[0].path;
}

export async function pathOffer(query) {
  const lines = (await completed(query)).paths.map(pathLine);
  return lines.length > 0 && h("section.paths", h("h2", "Why is this code as it is?"), h("ul.rows", lines));
}

function pathLine({ path, count }) {
  const attributes = { href: href("code", "", { path }), "data-item": true };
  const anchored = count > 0 && h("span.muted", counted(count, "entry", "entries"));
  return h("li", h("a", attributes, icon("code"), h("span.mono", path), anchored));
}
