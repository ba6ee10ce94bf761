// A file line by line: the commit of each line beside it, and entries and reverted attempts above theirs.

import { h } from "../lib/dom.js";
import { codeHref } from "../lib/route.js";
import { entryRow } from "./rows.js";
import { commitHref, dated } from "./sources.js";
import { attemptNote } from "./warnings.js";

const LINES_OF_CONTEXT = 3;
// The answer about a long definition stands below its first lines, where it is in sight.
const MOST_LINES_ABOVE_THE_ANSWER = 8;

export const numberedLine = (path, number, text, attributes = {}) =>
  h(
    "div.line",
    attributes,
    h(
      "a.number",
      { href: codeHref(path, number), tabindex: -1, title: "Why is this line as it is?" },
      String(number),
    ),
    h("span", text),
  );

/** `answer` is put below the lines that were asked about, and `ask(number)` is called for a click on one. */
export function fileLines(file, answer, ask) {
  const { path, lines, asked, written_by: writers, commits } = file;
  const notes = Map.groupBy(notesOf(file), ([line]) => (line <= lines.length ? line : null));
  const noted = (line) =>
    notes.has(line) &&
    h(
      "div.notes",
      notes.get(line).map(([, node]) => node),
    );
  const inComments = new Set(file.comments.flatMap(([first, last]) => span(first, last)));
  const rows = lines.map((text, at) =>
    numberedLine(path, at + 1, text, { class: inComments.has(at + 1) && "remark" }),
  );
  const starts = span(1, lines.length).filter(
    (line) => line === 1 || writers[line - 1] !== writers[line - 2] || notes.has(line),
  );
  const told = new Set();
  const blocks = starts.map((first, at) => {
    const own = rows.slice(first - 1, (starts[at + 1] ?? lines.length + 1) - 1);
    const commit = commits[writers[first - 1]];
    const block = h("div.block", commit && margin(commit, told.has(commit)), h("div.lines", own));
    told.add(commit);
    return [noted(first), block];
  });
  const select = (first, last) => {
    rows.forEach((row, at) => row.classList.toggle("asked", first <= at + 1 && at < last));
    rows[Math.min(last, first + MOST_LINES_ABOVE_THE_ANSWER) - 1].after(answer);
  };
  const onclick = (event) => {
    const line = rows.indexOf(event.target.closest(".line")) + 1;
    if (!line || event.ctrlKey || event.metaKey || !getSelection().isCollapsed) return;
    event.preventDefault();
    // The answer about another line may stand above this one, and goes away.
    const top = () => rows[line - 1].getBoundingClientRect().top;
    const before = top();
    answer.replaceChildren();
    select(line, line);
    scrollBy(0, top() - before);
    ask(line);
  };
  if (asked) {
    select(...asked);
    rows[Math.max(asked[0] - 1 - LINES_OF_CONTEXT, 0)].dataset.arrival = "";
  }
  return [noted(null), h("div.file", { onclick }, blocks)];
}

const span = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

function notesOf({ entries, reverted }) {
  return [
    ...entries.map((row) => [row.lines?.[0], h("ol.rows", entryRow(row))]),
    ...reverted.map((attempt) => [attempt.line ?? undefined, attemptNote(attempt)]),
  ];
}

function margin({ id, title, reason, author, time }, isRepeated) {
  return h(
    "div.margin",
    { class: isRepeated && "repeated", title: [title, reason].filter(Boolean).join("\n\n") },
    h("a", { href: commitHref(id), tabindex: isRepeated && -1 }, title),
    reason && h("p", reason),
    h("p.muted", h("bdi", author), ", ", dated(time)),
  );
}
