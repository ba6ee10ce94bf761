// Writing an entry. Only the changed fields are sent, with the version that the user started from.

import { Reader, write } from "../lib/api.js";
import { fill, form, h } from "../lib/dom.js";
import { addressOf, entryHref, go, href, hrefWith, redraw } from "../lib/route.js";
import { session } from "../lib/session.js";
import { codeDiffs, queued } from "../parts/anchors.js";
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
  if (view === "new") return { title, node: new Editor(new Draft(null, params.kind), title).node };
  const entry = await reader.read("show", { key: address }).catch((error) => {
    if (error.code === "not_found" && Draft.entryAt(address)) return Draft.entryAt(address);
    throw error;
  });
  // A draft is found again by the whole address.
  if (address !== addressOf(entry)) history.replaceState(history.state, "", href("edit", addressOf(entry)));
  return { title, node: new Editor(new Draft(entry), title, await queued(entry, reader)).node };
}

class Editor {
  #draft;
  #trouble = h("div.trouble", { tabindex: -1 });
  #fields = h("div");
  #code = h("div.stack");
  // What follows the version in `expect`: the second look that is on the screen, or that there is none.
  #mark = "";

  constructor(draft, title, row) {
    const { entry } = (this.#draft = draft);
    const leave = () => go(draft.entry ? entryHref(draft.entry) : href("search"));
    const startOver = button("Start over", () => this.#discard(redraw));
    this.node = form(
      "form.page.editor",
      () => this.#save(),
      heading(
        title,
        entry?.sides.length > 0 && "This entry has a conflict. Choose what to keep of each field, and save.",
        button("Discard", () => this.#discard(leave)),
        h("button.button.primary", "Save", h("kbd", { "aria-hidden": "true" }, "Ctrl Enter")),
      ),
      draft.isRestored && callout("info", "This is your unsaved draft", h("p", startOver)),
      this.#trouble,
      this.#code,
      this.#fields,
    );
    this.#draw(row);
  }

  #draw(row) {
    fill(this.#fields, editorFields(this.#draft));
    this.node.dataset.typed = this.#draft.name;
    this.#mark = row ? row.expect.slice(row.version.length) : "+";
    const about = () => h("p", row.second_look, ". A new wording confirms that the entry applies now.");
    fill(
      this.#code,
      row?.second_look && [callout("warn", "Check again", about()), codeDiffs(row.code_diffs)],
    );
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
    const [command, given] = draft.request(more);
    if (given.expect) given.expect += this.#mark;
    try {
      const result = await write(command, given);
      draft.discard();
      go(entryHref(result));
      announce(`Saved ${result.key}`, result, command === "add" ? href("search") : null);
    } catch (error) {
      fill(this.#trouble, await this.#explain(error, more).catch(() => problem(error)));
      this.#trouble.focus();
    }
  });

  async #explain(error, more) {
    const { entry } = this.#draft;
    const offer = (text, own) =>
      problem(
        error,
        h(
          "p",
          button(text, () => this.#save({ ...more, ...own })),
        ),
      );
    if (error.code === "exists")
      return problem({ message: error.message, hint: `give this entry another ${entry ? "title" : "key"}` });
    if (error.code === "secret" && !session.agent)
      return offer("It is not a secret: save it", { allow_secret: true });
    if (entry && isOutdated(error)) return this.#conflict(error);
    if (entry && ["not_found", "tombstone"].includes(error.code) && !more?.asNew)
      return offer("Save it as a new entry", { asNew: true });
    return problem(error);
  }

  async #conflict(error) {
    const draft = this.#draft;
    const { latest, note } = await meanwhile(error.moved_to ?? addressOf(draft.entry), draft.version);
    if (latest.standing === "retracted") {
      const message = `${latest.key} was retracted while you were writing: ${latest.reason}`;
      return this.#explain({ code: "tombstone", message });
    }
    const isSameText = latest.version === draft.version;
    const row = await queued(latest, new Reader());
    const both = draft.takeIn(latest);
    history.replaceState(history.state, "", href("edit", addressOf(latest)));
    this.#draw(row);
    const save = () => {
      draft.version = latest.version;
      this.node.requestSubmit();
    };
    if (isSameText) return note("Its code has changed meanwhile. Read what is said below, then save.");
    const moved = error.moved_to && `It was moved to the scope ${latest.scope}, and is saved there.`;
    if (latest.sides.length)
      return note(moved, "It has a conflict now. Choose what to keep below.", button("Save", save));
    if (!both.length) {
      const outcome = "You changed other fields. Their change is now in the form below, beside yours.";
      return note(moved || outcome, button("Save mine too", save));
    }
    const outcome = `You both changed: ${both.join(", ")}. Take what you want of theirs into your text before you save.`;
    return note(moved, outcome, button("Save mine over theirs", save));
  }
}
