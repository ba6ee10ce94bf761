// Why a file, a line or a commit is as it is: `git kyb why`.

import { form, h } from "../lib/dom.js";
import { go, href, setParams } from "../lib/route.js";
import { counted } from "../lib/words.js";
import { button, heading } from "../parts/controls.js";
import { empty, problem } from "../parts/messages.js";
import { entryRow } from "../parts/rows.js";
import { sourceList } from "../parts/sources.js";
import { suggestionsFor } from "../parts/suggestions.js";

const FEW = 8;
const MORE = 50;
const HOW = {
  line: "wrote these lines of",
  overwritten: "wrote an earlier version of these lines of",
  nearby: "wrote the lines beside them in",
  history: "changed",
  rule: "an agent's rule for",
  mention: "mentions",
  review: "said in a review of these lines of",
};

function howItCameUp({ match, overwritten, through }) {
  const how = HOW[overwritten ? "overwritten" : match];
  return how && `${how} ${through || "the repository"}`;
}

export async function code({ params }, reader) {
  const about = params.path || params.commit;
  const node = h(
    "div.page.narrow",
    heading(about ? h("span.mono", about) : "Code", "Why this code is as it is"),
    question(params.path, !about),
    // A mistyped path must leave the field there, to be corrected.
    about && h("div.region", await answer(params, reader).catch(problem)),
  );
  return { title: about || "Code", node };
}

function question(path, isFirst) {
  const input = h("input", {
    id: "path",
    value: path,
    required: true,
    placeholder: "A path, PATH:LINE or PATH:SYMBOL",
    "aria-label": "Path",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "data-autofocus": isFirst,
  });
  const ask = () => go(href("code", "", { path: input.value.trim() }));
  return form(
    "form.code-question",
    ask,
    input,
    suggestionsFor(input, "paths"),
    h("button.button", "Explain"),
  );
}

async function answer({ path, commit, n }, reader) {
  const limit = Number(n) || FEW;
  const { entries, total, sources, sources_total } = await reader.read("why", {
    path,
    commit,
    limit,
  });
  if (!entries.length && !sources.length) return empty("Nothing is recorded about this code");
  const counts = [
    total > 0 && counted(total, "entry", "entries"),
    sources_total > 0 && counted(sources_total, "commit or document", "commits and documents"),
  ];
  const more = () => setParams({ n: limit + MORE }, { redraw: true });
  return [
    h("p.summary", { role: "status" }, counts.filter(Boolean).join("; ")),
    h("ol.rows", entries.filter((row) => !row.loose).map(entryRow)),
    sourceList(sources, howItCameUp),
    entries.some((row) => row.loose) && h("ol.rows", entries.filter((row) => row.loose).map(entryRow)),
    total + sources_total > entries.length + sources.length &&
      h("p.more", button("Show more", more, { id: "more" })),
  ];
}
