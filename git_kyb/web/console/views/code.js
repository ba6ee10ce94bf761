// Why the code is as it is: a folder, a file line by line, or the answer of `git kyb why` alone.

import { form, h } from "../lib/dom.js";
import { addressOf, codeHref, go, href, setParams } from "../lib/route.js";
import { session } from "../lib/session.js";
import { button, heading, tabs } from "../parts/controls.js";
import { fileLines } from "../parts/file_lines.js";
import { problem } from "../parts/messages.js";
import { pathLine, pathsEndingIn } from "../parts/path_offer.js";
import { reasons } from "../parts/reasons.js";
import { suggestionsFor } from "../parts/suggestions.js";

const FEW = 8;
const FEW_AT_A_LINE = 3;

export async function code({ params }, reader) {
  const { path, commit, whole } = params;
  const about = path || commit;
  // A mistyped path must leave the field there, to be corrected.
  const found =
    session.sources && !commit ? await reader.read("annotate", { path }).catch((error) => ({ error })) : {};
  const isFile = Boolean(found.lines);
  const input = pathInput(path, !about);
  const node = h(
    "div.page",
    { class: isFile ? "wide" : "narrow" },
    heading(
      found.path ? crumbs(found.path) : about ? h("span.mono", about) : "Code",
      isFile && !whole ? "Choose a line to see why it is as it is" : "Why this code is as it is",
      isFile && choices(found.path, whole),
      !isFile && session.sources && button("Check a branch", href("branch")),
    ),
    form(
      "form.code-question",
      () => go(codeHref(input.value.trim())),
      input,
      suggestionsFor(input, "paths"),
      h("button.button", "Explain"),
    ),
    found.error
      ? problem(found.error)
      : await (isFile && !whole ? lineByLine(found, params, reader, input) : answer(found, params, reader)),
  );
  return { title: about || "Code", node, place: `code/${found.path ?? about}/${whole}/${found.asked}` };
}

function crumbs(path) {
  const names = path.split("/");
  const link = (name, at) => [
    h("a", { href: codeHref(names.slice(0, at + 1).join("/")) }, name),
    "/",
    h("wbr"),
  ];
  return h("span.mono", names.slice(0, -1).map(link), names.at(-1));
}

function choices(path, whole) {
  return tabs("What to show", [
    ["Line by line", codeHref(path), !whole],
    ["Summary", href("code", "", { path, whole: "1" }), Boolean(whole)],
  ]);
}

function pathInput(path, isFirst) {
  return h("input", {
    id: "path",
    value: path,
    required: true,
    placeholder: "A path, PATH:LINE or PATH:SYMBOL",
    "aria-label": "Path",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "data-autofocus": isFirst && !matchMedia("(pointer: coarse)").matches,
  });
}

async function lineByLine(file, params, reader, input) {
  let first = file.asked?.[0];
  const standsAbove = (row) =>
    file.entries.some((own) => addressOf(own) === addressOf(row) && (own.lines?.[0] ?? 1) === first);
  // In another version of the file, the same number is another line.
  const question = ({ path }) => {
    const commit = !file.as_checked_out && file.commits[file.written_by[first - 1]]?.id;
    return commit ? { commit } : { path: file.as_checked_out ? path : file.path };
  };
  const why = reasons(reader, FEW_AT_A_LINE, question, standsAbove);
  const ask = (line) => {
    first = line;
    input.value = `${file.path}:${line}`;
    setParams({ path: input.value, n: null });
    return why.refresh();
  };
  const hasPart = params.path.includes(":") && params.path !== file.path;
  if (hasPart) await why.refresh();
  // Lines that are not in the file have no place in it, so what is said about them comes first.
  return [hasPart && !file.asked && why.node, fileLines(file, why.node, ask)];
}

async function answer({ inside = [], lines }, { path, commit }, reader) {
  const listing = (title, paths, list = "ul.names") =>
    h("section.paths", h("h2", title), h(list, paths.map(pathLine)));
  const names = inside.map((own) => ({ path: own, name: /[^/]*\/?$/.exec(own)[0] }));
  if (!path && !commit) return names.length > 0 && listing("Or choose a file", names);
  const meant = path && !lines && !inside.length ? await pathsEndingIn(path) : [];
  const why = reasons(reader, FEW, () => ({ path, commit }));
  await why.refresh();
  // The offer says more than the error that there is no such file.
  const isMistyped = meant.length > 0 && why.node.querySelector("[role=alert]");
  return [
    meant.length > 0 && listing(`Paths that end in ${path}`, meant, "ul.rows"),
    names.length > 0 && listing("In this folder", names),
    !isMistyped && why.node,
  ];
}
