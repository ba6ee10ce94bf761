// A branch before it is merged: the warnings and the check of `git kyb why --diff --check`.

import { h } from "../lib/dom.js";
import { href, redraw } from "../lib/route.js";
import { session } from "../lib/session.js";
import { counted, shortId } from "../lib/words.js";
import { badge, button, heading, timeAgo } from "../parts/controls.js";
import { copyButton } from "../parts/copy.js";
import { Filters } from "../parts/filters.js";
import { callout, empty, sentence } from "../parts/messages.js";
import { standingBadge } from "../parts/rows.js";
import { commitHref, sourceList } from "../parts/sources.js";
import { warningNote } from "../parts/warnings.js";

const UNCOMMITTED = "HEAD";

export async function branch({ address: name, params }, reader) {
  const { branches, base, judged } = await reader.read("branches", { name, base: params.base });
  const bases = branches.map((one) => [one.name, `Into ${one.name}`]);
  const title = name === UNCOMMITTED ? "Uncommitted work" : name || "Branches";
  const node = h(
    "div.page.narrow",
    heading(
      title,
      name
        ? "What history and the memory say about this change"
        : "Choose one to see its warnings and its check",
      name !== UNCOMMITTED &&
        new Filters(params, redraw).choice(
          "base",
          "Base",
          params.base || !base ? "Default base" : `Into ${base}`,
          bases,
        ),
      name && button("All branches", href("branch")),
    ),
    judged ? judgement(judged, name !== UNCOMMITTED && base) : choices(branches, base, params),
  );
  return { title, node };
}

function choices(branches, base, params) {
  const row = (name, text, ...more) => {
    const link = h(
      "a.row-title",
      { href: href("branch", name, { base: params.base }), "data-item": true },
      text,
    );
    return h("li.row", link, more.length > 0 && h("p.meta", more));
  };
  const line = ({ name, title, time, checked_out }) =>
    row(name, name, checked_out && badge("Checked out", "info"), h("bdi", title), timeAgo(time));
  const rows = branches.filter(({ name }) => name !== base).map(line);
  if (!session.guest) rows.unshift(row(UNCOMMITTED, "Uncommitted work"));
  return rows.length ? h("ol.rows", rows) : empty("There is no other branch");
}

function judgement({ answer, commits, commits_total: total, all_clear, effects, trailer }, base) {
  const { warnings, review, passed, sources } = answer;
  if (base && !total) return empty(`It has no commit that ${base} lacks`);
  const affected = (one) => mention(one, `the change ${effects[one.key]}`);
  const atRisk = (one) =>
    mention(
      one,
      `the change ${effects[one.key]}`,
      one.reviewed ? badge("Reviewed", "good") : badge("Needs a review", "bad"),
    );
  return [
    warnings.map((one) => warningNote(one, base ? shortId(commits[0].id) : null)),
    !warnings.length && callout("plain", "History has no warning"),
    callout(
      passed ? "good" : "bad",
      passed ? "The check passes" : "The check fails",
      all_clear && h("p", all_clear),
      review.unseen.map((cause) => h("p", "Could not check: ", sentence(cause))),
      trailer && [
        h(
          "p",
          "Edit or retract the entries that no longer apply. To confirm the rest, end a commit message with:",
        ),
        h("p", copyButton(trailer)),
      ],
    ),
    group("What it may break", review.may_break.map(atRisk)),
    group(
      "What it adds to the memory",
      review.adds.map((one) => mention(one, one.commit && "from a trailer")),
    ),
    group("Also about the changed code", review.also.map(affected)),
    sourceList(sources, "Why the changed code was as it was"),
    sourceList(
      commits,
      total > commits.length ? `The latest of its ${counted(total, "commit")}` : "Its commits",
    ),
  ];
}

const group = (title, rows) => rows.length > 0 && h("section.sources", h("h2", title), h("ol.rows", rows));

function mention({ key, title, kind, standing, reason, commit }, remark, verdict) {
  const target = commit ? commitHref(commit) : href("entry", `repo/${key}`);
  return h(
    "li.row",
    h(
      "div.row-head",
      h("a.row-title", { href: target, "data-item": true }, title),
      standing !== "active" && standingBadge(standing),
      verdict,
    ),
    reason && h("p.snippet", reason),
    h("p.meta", h("span.kind", kind), remark && h("bdi", remark)),
  );
}
