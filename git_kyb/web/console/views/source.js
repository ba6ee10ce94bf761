// A commit, a document's section, a comment or a thread in full: `git kyb show`. All of it stays text.

import { h } from "../lib/dom.js";
import { codeHref } from "../lib/route.js";
import { counted, shortId } from "../lib/words.js";
import { badge, button } from "../parts/controls.js";
import { copyButton } from "../parts/copy.js";
import { patchView } from "../parts/diff.js";
import { numberedLine } from "../parts/file_lines.js";
import { reasonLists } from "../parts/reasons.js";
import { Region } from "../parts/region.js";
import { alsoLink, dated, headingsOf, sourceBadges, sourceFacts } from "../parts/sources.js";
import { warningNote } from "../parts/warnings.js";

const BODIES = { commit, thread, doc: partOfFile, comment: partOfFile };

export async function source({ params }, reader) {
  const shown = await reader.read("show", { key: params.id, patch: true }).catch((error) => {
    // What is no source is looked for as an entry, and the hint would be about those.
    const told = { message: `there is no source ${params.id ?? ""} to show here`, hint: null };
    throw /entry|key/.test(error.message) ? Object.assign(error, told) : error;
  });
  if (!BODIES[shown.type]) throw new Error(`${params.id} is the key of an entry`);
  const node = h(
    "article.page.reading",
    h(
      "header.entry-head",
      headingsOf(shown),
      h("h1", shown.title),
      h("p.meta", sourceFacts(shown), sourceBadges(shown), badge("Not reviewed"), copyButton(shown.open)),
    ),
    BODIES[shown.type](shown, reader),
  );
  return { title: shown.title, node, place: `source/${params.id}` };
}

function commit({ id, title, text, paths, patch }, reader) {
  const message = text.startsWith(title) ? text.slice(title.length).trim() : text;
  const around = new Region(reader, async () => {
    const { entries, sources, warnings } = await reader.read("why", { commit: id });
    // The commit stands for its pull request in a listing, or the other way round.
    const others = sources.filter((one) => one.id !== id);
    const links = sources.flatMap((one) => (one.id === id ? one.also : []));
    return [
      warnings.map((one) => warningNote(one, shortId(id))),
      reasonLists({ entries, sources: others }, "About the same change"),
      links.length > 0 && h("p.meta", links.map(alsoLink)),
    ];
  });
  // Its warnings take a blame, which the text need not wait for.
  around.refresh();
  const named = (path) => h("a.mono", { href: codeHref(path) }, path);
  return [
    message && h("p.message", message),
    around.node,
    paths.length > 0 && h("h2", counted(paths.length, "file"), " changed"),
    patch
      ? patchView(patch, named)
      : h(
          "ul",
          paths.map((path) => h("li", named(path))),
        ),
  ];
}

function partOfFile({ id, line, text }) {
  const lines = text.split("\n").map((own, at) => numberedLine(id, line + at, own));
  return [
    h("div.file", h("div.lines", lines)),
    h("p", button("See it in the whole file", codeHref(id, line))),
  ];
}

function thread({ id, posts }) {
  const post = (one, number) =>
    h(
      "li.panel.post",
      { "aria-current": one.id === id && "true", "data-arrival": number > 0 && one.id === id },
      h(
        "p.meta",
        h("strong", h("bdi", one.author)),
        dated(one.time),
        one.path &&
          h("a.mono", { href: codeHref(one.path) }, one.line ? `${one.path}:${one.line}` : one.path),
      ),
      h("p.message", one.text),
    );
  const outside = { rel: "noopener noreferrer", target: "_blank" };
  return [
    h("ol.stack", posts.map(post)),
    /^https?:\/\//.test(id) && h("p", button("Open it on its site", id, outside)),
  ];
}
