// A conflict in the editor: for each field, every side to choose from, or a text of the user's own.

import { fill, h } from "../lib/dom.js";
import { label, writer } from "../lib/words.js";
import { timeAgo } from "./controls.js";
import { OWN } from "./draft.js";
import { sideText } from "./entry_text.js";
import { clashesOf, control, fieldsOf, textOf } from "./schema_fields.js";

const BODY = { name: "body", shape: "text", choices: [], help: "Markdown", rows: 12 };

export function clashFields(draft) {
  const bodyLast = clashesOf(draft.entry).sort((a, b) => (a === "body") - (b === "body"));
  return bodyLast.map((name) => clashField(draft, name));
}

function clashField(draft, name) {
  const { entry, texts, choices } = draft;
  const sides = entry.sides.filter((side) => name in side.values);
  const field = [BODY, ...fieldsOf(entry.kind)].find((one) => one.name === name);
  const isFree =
    field && field.shape !== "any" && !field.choices.length && !["kind", "status"].includes(name);
  const own = h("div");
  const drawOwn = () => fill(own, choices[name] === OWN && control(field, texts[name]));
  const choose = (choice) => {
    const starts = sides.map((side) => textOf(name, side.values[name]));
    if (choice === OWN && !texts[name]) draft.set(name, starts.join(field.shape === "text" ? "\n\n" : " "));
    draft.choose(name, choice);
    drawOwn();
  };
  const option = (value, ...words) => {
    const attributes = {
      type: "radio",
      name: `side-of-${name}`,
      required: true,
      checked: choices[name] === value,
    };
    return h("label.check", h("input", { ...attributes, onchange: () => choose(value) }), h("span", words));
  };
  const card = (side) =>
    h(
      "section.side",
      h("header", option(String(side.number), h("strong", writer(side)), ", ", timeAgo(side.time))),
      h("div", sideText(sides, side, name)),
    );
  drawOwn();
  return h(
    "fieldset.clash",
    h("legend", `Which ${label(name).toLowerCase()}?`),
    h("div.sides", sides.map(card)),
    isFree && [option(OWN, texts[name] ? "The text that I typed" : "Write my own, starting from both"), own],
  );
}
