// The fields of an entry, as the server's schema describes them, and a control for each.

import { h, select } from "../lib/dom.js";
import { kindNamed, session } from "../lib/session.js";
import { capital, label, localTime } from "../lib/words.js";
import { named } from "./filters.js";
import { suggestionsFor } from "./suggestions.js";

const SUGGESTED = { tags: "tags", parent: "keys" };

export const fieldsOf = (kind) => [...session.schema.fields, ...kindNamed(kind).fields];

/** A field of any kind, for a text that was typed before the kind changed. */
export const anyFieldNamed = (name) =>
  session.schema.kinds.flatMap((kind) => kind.fields).find((field) => field.name === name);

/** The names of the fields on which a merge clashed. */
export const clashesOf = (entry) => [...new Set(entry?.sides.flatMap((side) => Object.keys(side.values)))];

/** A field's value as the text of its control. */
export function textOf(name, value) {
  if (Array.isArray(value)) return value.join(name === "tags" ? ", " : "\n");
  return localTime(value ?? "");
}

export function valueFrom(field, text) {
  return field.shape === "set" ? text.split("\n").filter((line) => line.trim()) : text;
}

export function control({ name, shape, choices = [], help, required, rows = 2 }, text = "") {
  const attributes = { name, id: `field-${name}`, autocomplete: "off", required };
  if (shape === "set") attributes.autocapitalize = "off";
  const isLong = shape === "text" || (shape === "set" && name !== "tags");
  const input = choices.length
    ? select(attributes, [["", "–"], ...named(choices)], text)
    : isLong
      ? h("textarea", { ...attributes, rows }, text)
      : h("input", { ...attributes, value: text });
  const field = labelled(
    label(name),
    input,
    capital(help) + (shape !== "set" ? "" : isLong ? "; one a line" : ", with commas between"),
  );
  if (name in SUGGESTED) field.append(suggestionsFor(input, SUGGESTED[name], { many: shape === "set" }));
  return field;
}

export function labelled(text, input, help) {
  if (help) input.setAttribute("aria-describedby", `${input.id}-help`);
  return h(
    "div.field",
    h("label", { for: input.id }, text),
    input,
    help && h("small", { id: `${input.id}-help` }, help),
  );
}
