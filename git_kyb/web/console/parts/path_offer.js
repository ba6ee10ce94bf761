// Where a query looks like a path: the files that it may mean, each leading to what `why` knows.

import { h } from "../lib/dom.js";
import { codeHref } from "../lib/route.js";
import { counted } from "../lib/words.js";
import { icon } from "./icons.js";
import { suggest } from "./suggestions.js";

const MOST = 5;
const MOST_SIFTED = 200;

const mayBePath = (text) => text.includes("/") || /^\S*\.\w\S*$/.test(text);
const completed = (query) => (mayBePath(query.trim()) ? completions(query.trim(), MOST) : { paths: [] });

async function completions(text, most) {
  const { values, counts, exact } = await suggest("paths", text, most);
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

/** The paths that a bare name may stand for. */
export async function pathsEndingIn(text) {
  const { paths, exact } = await completions(text, MOST_SIFTED);
  const bare = (path) => `/${path.replace(/\/$/, "").toLowerCase()}`;
  return exact ? [] : paths.filter(({ path }) => bare(path).endsWith(bare(text)));
}

export async function pathOffer(query) {
  const lines = (await completed(query)).paths.map(pathLine);
  return lines.length > 0 && h("section.paths", h("h2", "Why is this code as it is?"), h("ul.rows", lines));
}

export function pathLine({ path, count, name = path }) {
  const attributes = { href: codeHref(path), "data-item": true };
  const anchored = count > 0 && h("span.muted", counted(count, "entry", "entries"));
  return h(
    "li",
    h("a", attributes, icon(path.endsWith("/") ? "folder" : "code"), h("span.mono", name), anchored),
  );
}
