// Writing an entry. Only the changed fields are sent, with the version that the user started from.

import { write } from "../lib/api.js";
import { fill, form, h } from "../lib/dom.js";
import { entryHref, go, href, hrefWith, redraw } from "../lib/route.js";
import { session } from "../lib/session.js";
import { button, heading, oneAtATime } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { Draft } from "../parts/draft.js";
import { editorFields } from "../parts/editor_fields.js";
import { isOutdated, meanwhile } from "../parts/meanwhile.js";
import { callout, empty, problem } from "../parts/messages.js";
import { announce } from "../parts/writes.js";

export async function editor({ view, address, params }, reader) {
  const title = view === "new" ? `New ${params.kind ?? "entry"}` : `Edit ${address.split("/").at(-1)}`;
  const closed = (...content) => ({ title, node: h("div", h("h1.unseen", title), empty(...content)) });
  if (params.as_of) {
    const way = button("Write in the present", hrefWith({ as_of: null }));
    return closed("The past cannot be edited", h("p", "What you had typed is kept."), way);
  }
  if (session.read_only)
    return closed("Nothing can be written here", h("p", `The reason: ${session.read_only}.`));
  const entry = view === "new" ? null : await reader.read("show", { key: address });
  return { title, node: new Editor(new Draft(entry, params.kind), title).node };
}

class Editor {
  #draft;
  #trouble = h("div.trouble", { tabindex: -1 });
  #fields = h("div");

  constructor(draft, title) {
    const { entry } = (this.#draft = draft);
    const leave = () => go(entry ? entryHref(entry) : href("search"));
    const startOver = button("Start over", () => this.#discard(redraw));
    this.node = form(
      "form.page.editor",
      () => this.#save(),
      heading(
        title,
        entry?.sides.length > 0 && "This entry has a conflict. What you save resolves it.",
        button("Discard", () => this.#discard(leave)),
        h("button.button.primary", "Save", h("kbd", { "aria-hidden": "true" }, "Ctrl Enter")),
      ),
      draft.isRestored && callout("info", "This is your unsaved draft", h("p", startOver)),
      this.#trouble,
      fill(this.#fields, editorFields(draft)),
    );
    this.node.dataset.typed = draft.name;
  }

  #discard(then) {
    const submit = () => {
      this.#draft.discard();
      then();
    };
    if (!this.#draft.hasTyping) return submit();
    const about = "It has not been saved, and cannot be brought back.";
    return ask({ title: "Discard what you typed?", about, verb: "Discard", tone: "danger", submit });
  }

  #save = oneAtATime(async (more) => {
    const draft = this.#draft;
    try {
      const result = await write(...draft.request(more));
      draft.discard();
      go(entryHref(result));
      announce(`Saved ${result.key}`, result, draft.entry ? null : href("search"));
    } catch (error) {
      fill(this.#trouble, await this.#explain(error).catch(() => problem(error)));
      this.#trouble.focus();
    }
  });

  async #explain(error) {
    if (isOutdated(error) && this.#draft.entry) return this.#conflict();
    if (error.code === "exists")
      return problem({ message: error.message, hint: "give this entry another key" });
    const insist = () => this.#save({ allow_secret: true });
    const mayInsist = error.code === "secret" && !session.agent;
    return problem(error, mayInsist && h("p", button("It is not a secret: save it", insist)));
  }

  async #conflict() {
    const draft = this.#draft;
    const { latest, note } = await meanwhile(draft.entry, draft.version);
    const both = draft.takeIn(latest);
    fill(this.#fields, editorFields(draft));
    const save = () => {
      draft.version = latest.version;
      return this.#save();
    };
    if (!both.length) {
      const outcome = "You changed other fields. Their change is now in the form below, beside yours.";
      return note(outcome, button("Save mine too", save));
    }
    const outcome = `You both changed: ${both.join(", ")}. Take what you want of theirs into your text before you save.`;
    return note(outcome, button("Save mine over theirs", save));
  }
}
