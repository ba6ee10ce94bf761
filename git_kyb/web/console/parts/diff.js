// A unified diff, with the changed words marked.

import { h } from "../lib/dom.js";
import { piecesAgainst } from "../lib/word_diff.js";
import { badge } from "./controls.js";

export function wordsAgainst(text, other) {
  return piecesAgainst(text, other).map(([words, isOwn]) => (isOwn ? h("mark", words) : words));
}

export function diffView(diff) {
  if (!diff) return h("p.muted", "There is no difference.");
  return h("div.diff", blocksOf(diff.split("\n").slice(2).join("\n")).slice(1).map(block));
}

/** The patch of a commit, file by file. `named(path)` gives a file's heading. */
export function patchView(patch, named) {
  const files = `\n${patch.replace(/\n$/, "")}`.split("\ndiff --git ").slice(1);
  return files.map((text) => {
    const [head] = text.split("\n@@", 1);
    const path = /^(?:\+\+\+ b\/|rename to )(.*?)\t?$/m.exec(head) ?? / "?b\/(.*?)"?$/m.exec(head);
    const facts = head.match(/^(?:new file|deleted file|rename from .*|new mode .*|Binary)/gm) ?? [];
    const hunks = blocksOf(`${text.slice(head.length + 1)}\n`);
    return h(
      "section.code-diff",
      h(
        "h3",
        named(path?.[1] ?? head),
        facts.map((fact) => [" ", badge(fact)]),
      ),
      text !== head &&
        h(
          "div.diff",
          hunks.map((one) => (one.startsWith("@@") ? h("div.gap", one.trim()) : block(one))),
        ),
    );
  });
}

// Each is a run of removed and added lines, or one other line.
const blocksOf = (hunks) => hunks.match(/(?:-[^\n]*\n)*(?:\+[^\n]*\n)+|(?:-[^\n]*\n)+|[^\n]*\n/g);

function block(text) {
  // A header without line numbers says how much the server left out.
  if (text.startsWith("@@")) return h("div.gap", "⋯", /^@@( [^-].*) @@/.exec(text)?.[1]);
  if (text.startsWith(" ")) return h("div", text.slice(1, -1));
  const lines = text.split("\n");
  const [removed, added] = ["-", "+"].map((sign) =>
    lines.filter((line) => line[0] === sign).map((line) => line.slice(1)),
  );
  const shown = (tag, own, others) =>
    own.map((line, number) => h(tag, others[number] && line ? wordsAgainst(line, others[number]) : line));
  return [shown("del", removed, added), shown("ins", added, removed)];
}
