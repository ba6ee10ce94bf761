// What history has against a change, and what it has tried in a file.

import { h } from "../lib/dom.js";
import { href } from "../lib/route.js";
import { callout } from "./messages.js";
import { commitHref, commitLink } from "./sources.js";

/** Its line is counted in `revision`, or else in the work tree. */
export function warningNote(warning, revision) {
  const { path, line, summary } = warning;
  const name = line ? `${path}:${line}` : path;
  const place = h("a.mono", { href: href("code", "", { path: name, as_of: revision }) }, name);
  return callout("warn", summary, story(warning), h("p", place));
}

export const attemptNote = (attempt) => callout("warn", "Tried and reverted", story(attempt));

function story({ id, key, revert, title, reason }) {
  const subject = h("a", { href: key ? href("entry", key) : commitHref(id), "data-item": true }, title);
  return [
    h("p", subject, revert && [", reverted by ", commitLink(revert)]),
    reason && h("p", h("q", reason)),
  ];
}
