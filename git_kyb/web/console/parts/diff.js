// A unified diff, with the changed words marked.

import { h } from "../lib/dom.js";
import { piecesAgainst } from "../lib/word_diff.js";

export function wordsAgainst(text, other) {
  return piecesAgainst(text, other).map(([words, isOwn]) => (isOwn ? h("mark", words) : words));
}

export function diffView(diff) {
  if (!diff) return h("p.muted", "There is no difference.");
  // Past the two lines that name the files, each block is a run of removed and added lines, or one other line.
  const blocks = diff
    .split("\n")
    .slice(2)
    .join("\n")
    .match(/(?:-[^\n]*\n)*(?:\+[^\n]*\n)+|(?:-[^\n]*\n)+|[^\n]*\n/g);
  return h("div.diff", blocks.slice(1).map(block));
}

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
