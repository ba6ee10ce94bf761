// Modal dialogs.

import { fill, form, h } from "../lib/dom.js";
import { button, oneAtATime } from "./controls.js";
import { problem } from "./messages.js";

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

/** Asks for one text, or without `field` for a yes. If `submit` fails, the text stays, beside the cause. */
export function ask({ title, about, field, required = true, verb, tone = "primary", submit }) {
  const input = h("input", { required, autocomplete: "off", autofocus: true });
  const trouble = h("div");
  const send = oneAtATime(async () => {
    try {
      await submit(input.value.trim());
      dialog.close();
    } catch (error) {
      fill(trouble, problem(error));
    }
  });
  const dialog = openDialog(
    title,
    form(
      "form.stack",
      send,
      about && h("p.muted", about),
      field && h("label.field", field, input),
      trouble,
      h(
        "div.actions.end",
        button("Cancel", () => dialog.close()),
        h("button.button", { class: tone }, verb),
      ),
    ),
  );
}
