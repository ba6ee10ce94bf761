// The controls of the editor, each bound to the draft.

import { fill, h, select } from "../lib/dom.js";
import { focusKeptThrough } from "../lib/place.js";
import { kindNamed, scopeChoices, session } from "../lib/session.js";
import { capital } from "../lib/words.js";
import { clashFields } from "./clash_fields.js";
import { button } from "./controls.js";
import { named } from "./filters.js";
import { previewOf } from "./markdown.js";
import { problem } from "./messages.js";
import { clashesOf, control, fieldsOf, labelled } from "./schema_fields.js";

const FIRST = ["due", "tags", "anchors"];
const SELDOM = ["refs", "basis", "when", "valid_from", "valid_until"];
const STRAY = "this kind has no such field, so it is saved as a custom one";

export function editorFields(draft) {
  const { texts } = draft;
  const ofKind = h("div.stack");
  const line = (name, more) =>
    h("input", { name, id: `field-${name}`, value: texts[name], autocomplete: "off", ...more });
  const choice = (name, choices) => select({ name, id: `field-${name}` }, choices, texts[name]);
  const isSettled = (name) => !clashesOf(draft.entry).includes(name);
  const drawKind = () => fill(ofKind, kindFields(draft));
  const oninput = ({ target }) => {
    if (target.type === "radio") return;
    draft.set(target.name, target.value);
    if (["kind", "status"].includes(target.name)) focusKeptThrough(ofKind, drawKind);
  };
  drawKind();
  const maxlength = session.schema.limits.title_characters;
  return h(
    "div.with-aside",
    { oninput },
    h(
      "div.stack",
      clashFields(draft),
      isSettled("title") &&
        labelled(
          "Title",
          line("title", {
            required: true,
            maxlength,
            "data-autofocus": true,
            placeholder: "The statement, in one line",
          }),
        ),
      isSettled("body") && bodyField(draft),
      draft.entry && labelled("Reason", line("why"), "Why it changes, for the history"),
    ),
    h(
      "div.stack",
      isSettled("kind") &&
        labelled("Kind", choice("kind", named(session.schema.kinds.map((kind) => kind.name)))),
      ofKind,
      !draft.entry && labelled("Scope", choice("scope", [["", "The default"], ...scopeChoices()])),
      !draft.entry &&
        labelled("Key", line("key", { autocapitalize: "off", placeholder: "Made from the title" })),
    ),
  );
}

function kindFields({ entry, status, strays, texts: typed }) {
  const texts = { ...typed, status };
  const kind = kindNamed(texts.kind);
  const needed = kind.needs[texts.status];
  const settled = fieldsOf(kind.name).filter(({ name }) => !clashesOf(entry).includes(name));
  const all = settled.map((field) => ({
    ...field,
    ...(field.name === "status" && { choices: kind.statuses }),
    required: field.name === needed && texts.status !== entry?.status,
  }));
  const state = [kind.statuses.length > 0 && "status", needed].filter(Boolean);
  const own = kind.fields.map(({ name }) => name);
  const shown = new Set([
    ...state,
    ...FIRST,
    ...own.slice(0, 3),
    ...[...own, ...SELDOM].filter((name) => texts[name]),
  ]);
  const controls = (names) =>
    names
      .flatMap((name) => all.filter((field) => field.name === name))
      .map((field) => control(field, texts[field.name]));
  const folded = [...own, ...SELDOM].filter((name) => !shown.has(name));
  return [
    kind.help && h("small.muted.kind-help", capital(kind.help)),
    strays.map((field) => control({ ...field, help: STRAY }, texts[field.name])),
    controls([...shown]),
    h("details", h("summary", "More fields"), h("div.stack", controls(folded))),
  ];
}

function bodyField(draft) {
  const input = h("textarea.body", { name: "body", id: "field-body", rows: 16 }, draft.texts.body);
  const preview = h("div.preview", { hidden: true });
  const toggle = button("Preview", async () => {
    const isOn = preview.hidden;
    if (isOn)
      fill(preview, (await previewOf(input.value).catch(problem)) || h("p.muted", "There is no text yet."));
    [preview.hidden, input.hidden, toggle.ariaPressed] = [!isOn, isOn, String(isOn)];
  });
  const outline = button(
    "Add the outline",
    () => {
      input.value = [input.value.trimEnd(), kindNamed(draft.texts.kind).template]
        .filter(Boolean)
        .join("\n\n");
      draft.set("body", input.value);
      input.focus();
    },
    { title: "Append the headings that suit this kind" },
  );
  const field = labelled("Body", input, "Markdown. [[key]] links to another entry.");
  input.before(h("div.actions.body-tools", outline, toggle));
  input.after(preview);
  return field;
}
