// Whether and where the memory is shared, and the state of this clone.

import { write } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { href, redraw } from "../lib/route.js";
import { can, session } from "../lib/session.js";
import { counted } from "../lib/words.js";
import { changeRow } from "../parts/changes.js";
import { badge, button, facts, heading, panel, timeAgo } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { callout, sentence, toast } from "../parts/messages.js";
import { standingBadge } from "../parts/rows.js";
import { syncState } from "../parts/sync_state.js";
import { attempt } from "../parts/writes.js";

const MOST_LISTED = 20;

export async function sync({ params }, reader) {
  const [status, { versions }] = await Promise.all([
    reader.read("status", { as_of: null }),
    reader.read("log", { as_of: null, unsent: true, limit: MOST_LISTED + 1 }),
  ]);
  const { sharing } = status;
  const { tone, title } = syncState(sharing);
  const told = [
    sharing.obstacle,
    sharing.last_failure,
    !sharing.remote && "Add one with `git remote add origin URL` to share the memory.",
  ];
  const node = h(
    "div.page.narrow",
    heading(
      "Sync",
      params.as_of ? "This page always shows the present: sync has no history" : "Where the memory is shared",
      syncButton(status),
    ),
    callout(
      tone,
      title,
      told.map((text) => text && h("p.verbatim", sentence(text))),
    ),
    versions.length > 0 && unsent(versions),
    h(
      "div.tiles",
      remote(status),
      status.scopes.map(otherScope),
      entries(status),
      sharing.hooks.length > 0 && hooks(sharing),
      searching(status),
    ),
  );
  return { title: "Sync", node };
}

function unsent(changes) {
  return panel(
    "Not yet sent",
    h("ol.unsent", changes.slice(0, MOST_LISTED).map(changeRow)),
    changes.length > MOST_LISTED &&
      h("p.muted", sentence("`git kyb log --unsent` lists the earlier ones too.")),
  );
}

function syncButton({ sharing, branch, scopes }) {
  if (!scopes.some((one) => one.url) || !can("sync")) return null;
  const now = () => {
    toast("Syncing…");
    return attempt(run);
  };
  const publishing = {
    title: "Publish the memory",
    about: `This pushes the branch ${branch} to ${sharing.url}. Whoever can read that repository can read it. Private and global entries stay here.`,
    verb: "Publish",
    submit: () => run({ publish: true, scope: "repo" }),
  };
  return [
    button("Sync now", now, { key: "s", tone: sharing.published && "primary" }),
    sharing.remote && !sharing.published && button("Publish", () => ask(publishing), { tone: "primary" }),
  ];
}

// One scope that fails does not stop the others, so each has an outcome of its own.
async function run(given) {
  const { stores, notices } = await write("sync", given);
  const outcome = ({ scope, remote, failure, published, received, sent }) => {
    if (failure) return `The scope ${scope} was not synced: ${failure.message}; ${failure.hint}`;
    if (published) return `Published to ${remote}`;
    return `Synced with ${remote}: ${counted(received, "write")} received, ${sent} sent`;
  };
  const [first, ...others] = stores.map(outcome);
  toast(first, { details: [...others, ...notices], isError: stores.some((store) => store.failure) });
  await redraw();
}

function otherScope({ scope, entries, url, published, unsent, last_fetched, frozen, problem }) {
  if (scope === "repo" || !(entries || url)) return null;
  return panel(
    `Scope ${scope}`,
    problem && callout("bad", "It cannot be synced", h("p", sentence(problem))),
    facts([
      ["Contains", counted(entries, "entry", "entries") + (frozen ? ", frozen" : "")],
      ["Address", url && h("span.mono", url)],
      published ? ["Not yet sent", counted(unsent, "write")] : ["Shared", "no"],
      ["Last fetched", last_fetched && timeAgo(last_fetched)],
    ]),
  );
}

function remote({ sharing, branch }) {
  const counts = sharing.published
    ? [
        ["Not yet sent", counted(sharing.unsent, "write")],
        ["Not yet merged", counted(sharing.unmerged, "write")],
      ]
    : [];
  return panel(
    "Remote",
    facts([
      ["Name", sharing.remote ?? "none"],
      ["Address", sharing.url && h("span.mono", sharing.url)],
      ["Branch", h("span.mono", branch)],
      ...counts,
      ["Last fetched", sharing.last_fetched ? timeAgo(sharing.last_fetched) : "never"],
    ]),
  );
}

function entries({ standings, broken }) {
  const line = ([standing, count]) => [
    standingBadge(standing),
    h("a", { href: href("search", "", { standing, as_of: null }) }, count.toLocaleString("en")),
  ];
  const unreadable = broken > 0 && [
    badge("Unreadable", "bad"),
    sentence(`${broken}; see \`git kyb doctor\``),
  ];
  return panel(
    "Entries",
    facts([...Object.entries(standings).map(line), unreadable]) || h("p.muted", "None yet."),
  );
}

function hooks({ hooks, binding_problem }) {
  const line = ({ name, runs, detail }) => [
    h("span.mono", name),
    runs ? badge("Runs", "good") : h("span.muted", sentence(detail)),
  ];
  // Before the set-up, every line would say the same.
  const isSame = binding_problem && hooks.every(({ runs, detail }) => !runs && detail === hooks[0].detail);
  return panel(
    "Hooks",
    binding_problem && h("p", sentence(binding_problem)),
    !isSame && facts(hooks.map(line)),
  );
}

function searching({ entries, vectors, model, model_problem, sources }) {
  return panel(
    "Search",
    facts([
      [
        "By meaning",
        model && !model_problem
          ? `${vectors.toLocaleString("en")} of ${counted(entries, "entry", "entries")}`
          : "off",
      ],
      ["Commits and documents", sources && indexed(sources)],
      ["Model", model && h("span.mono", model)],
      ["Problem", model_problem && sentence(model_problem)],
      ["git kyb", session.version],
    ]),
  );
}

function indexed({ commits, documents, complete }) {
  if (!complete && !commits) return "indexed at the first search";
  return `${counted(commits, "commit")} and ${counted(documents, "document")}${complete ? "" : " so far"}`;
}
