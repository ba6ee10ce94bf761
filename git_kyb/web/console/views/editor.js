// Writing an entry. Only the changed fields are sent, with the version that the user started from.

import { write } from "../lib/api.js";
import { fill, form, h } from "../lib/dom.js";
import { addressOf, entryHref, go, href, hrefWith, redraw } from "../lib/route.js";
import { session } from "../lib/session.js";
import { writer } from "../lib/words.js";
import { announce } from "../parts/actions.js";
import { button, heading, oneAtATime, timeAgo } from "../parts/controls.js";
import { diffView } from "../parts/diff.js";
import { Draft } from "../parts/draft.js";
import { editorFields } from "../parts/editor_fields.js";
import { callout, empty, problem } from "../parts/messages.js";

export async function editor({ view, address, params }, reader) {
  const title = view === "new" ? "New entry" : `Edit ${address.split("/").at(-1)}`;
  if (params.as_of) {
    const way = button("Write in the present", hrefWith({ as_of: null }));
    return { title, node: empty("The past cannot be edited", h("p", "What you had typed is kept."), way) };
  }
  if (session.read_only)
    return { title, node: empty("Nothing can be written here", h("p", `The reason: ${session.read_only}.`)) };
  const entry = view === "new" ? null : await reader.read("show", { key: address });
  const draft = new Draft(entry, params.kind);
  const trouble = h("div.trouble", { tabindex: -1 });
  const save = oneAtATime(async (more) => {
    try {
      const result = await write(...draft.request(more));
      draft.discard();
      go(entryHref(result));
      announce(`Saved ${result.key}`, result);
    } catch (error) {
      fill(trouble, await refusal(error, draft, reader, save).catch(() => problem(error)));
      trouble.focus();
    }
  });
  const leave = (then) => () => {
    draft.discard();
    then();
  };
  const node = form(
    "form.page.editor",
    () => save(),
    heading(
      title,
      entry?.sides.length > 0 && "This entry has a clash. What you save settles it.",
      button(
        "Discard",
        leave(() => go(entry ? entryHref(entry) : href("search"))),
      ),
      h("button.button.primary", "Save", h("kbd", { "aria-hidden": "true" }, "Ctrl Enter")),
    ),
    draft.isRestored &&
      callout("info", "This is your unsaved draft", h("p", button("Start over", leave(redraw)))),
    trouble,
    editorFields(draft),
  );
  return { title, node };
}

async function refusal(error, draft, reader, save) {
  if (error.code === "conflict" && error.version && draft.entry) return conflict(draft, reader, save);
  if (error.code === "exists")
    return problem({ message: error.message, hint: "give this entry another key" });
  const mayInsist = error.code === "secret" && !session.agent;
  return problem(
    error,
    mayInsist &&
      h(
        "p",
        button("It is no secret: save it", () => save({ allow_secret: true })),
      ),
  );
}

async function conflict(draft, reader, save) {
  const key = addressOf(draft.entry);
  const latest = await reader.read("show", { key });
  const theirs = await reader.read("diff", { key, old: draft.version, new: latest.version });
  const both = draft.changedNames.filter((name) => theirs.fields.includes(name));
  const outcome = both.length
    ? `You both changed: ${both.join(", ")}. Take what you want of theirs into your text before you save.`
    : "You changed other fields, so saving keeps the work of both.";
  const node = callout(
    "warn",
    "This entry was changed while you were editing",
    h(
      "p",
      "Nothing was saved, and your text is still below. ",
      writer(latest),
      " changed this ",
      timeAgo(latest.time),
      ":",
    ),
    diffView(theirs.diff),
    h("p", outcome),
    h(
      "p",
      button(both.length ? "Save mine over theirs" : "Save mine too", () => save({ expect: latest.version })),
    ),
  );
  node.setAttribute("role", "alert");
  return node;
}
