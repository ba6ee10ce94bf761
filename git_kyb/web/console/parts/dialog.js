// Modal dialogs.

import { fill, form, h } from "../lib/dom.js";
import { keepTyped, keptInput } from "../lib/typed.js";
import { button, oneAtATime } from "./controls.js";
import { problem } from "./messages.js";
import { suggestionsFor } from "./suggestions.js";

export function openDialog(title, ...content) {
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", title),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks for one text, or without `field` for a yes. If `submit` fails, `explain` shows the cause. The text is
 * kept under `name` until it is sent, so it is there again when the dialog is next opened.
 */
export function ask({
  title,
  about,
  field,
  name,
  suggests,
  verb,
  tone = "primary",
  submit,
  explain = problem,
}) {
  const input = field && keptInput(name, { required: true, autofocus: true });
  const trouble = h("div");
  const send = oneAtATime(async () => {
    try {
      await submit(input?.value.trim());
      if (field) keepTyped(name, "");
      dialog.close();
    } catch (error) {
      fill(trouble, await Promise.resolve(explain(error)).catch(() => problem(error)));
    }
  });
  const dialog = openDialog(
    title,
    form(
      "form.stack",
      send,
      about && h("p.muted", about),
      field && h("label.field", field, input),
      suggests && suggestionsFor(input, suggests),
      trouble,
      h(
        "div.actions.end",
        button("Cancel", () => dialog.close()),
        h("button.button", { class: tone }, verb),
      ),
    ),
  );
}
