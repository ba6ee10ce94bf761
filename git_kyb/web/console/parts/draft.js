// What the user has typed into the editor. It outlives a reload, a trip to the past and a lost server.

import { addressOf } from "../lib/route.js";
import { clashesOf, fieldsOf, textOf, valueFrom } from "./schema_fields.js";

export class Draft {
  #slot;
  #base;

  /** `entry` is null for a new one, which starts as `kind`. */
  constructor(entry, kind) {
    this.entry = entry;
    this.#slot = `kyb-draft:${entry ? addressOf(entry) : "new"}`;
    const kept = JSON.parse(sessionStorage.getItem(this.#slot));
    const base = entry ? textsOf(entry) : {};
    this.isRestored = Boolean(kept);
    this.#base = kept?.base ?? base;
    this.version = kept?.version ?? entry?.version;
    this.texts = kept?.texts ?? { kind: kind ?? "note", ...base, ...(entry && firstCandidates(entry)) };
  }

  set(name, text) {
    this.texts[name] = text;
    try {
      sessionStorage.setItem(
        this.#slot,
        JSON.stringify({ base: this.#base, version: this.version, texts: this.texts }),
      );
    } catch {
      // The browser's quota is used up. The text is still in the form, and an older one must not come back.
      this.discard();
    }
  }

  discard() {
    sessionStorage.removeItem(this.#slot);
  }

  get changedNames() {
    const clashes = clashesOf(this.entry);
    return Object.keys(this.texts).filter(
      (name) => this.texts[name] !== (this.#base[name] ?? "") || clashes.includes(name),
    );
  }

  /** The command and its arguments. */
  request(more) {
    const changed = Object.fromEntries(this.changedNames.map((name) => [name, this.texts[name]]));
    const { title, kind, body, key, scope, why, ...rest } = changed;
    const own = fieldsOf(this.texts.kind).filter(({ name }) => name in rest);
    const filled = own.filter(({ name }) => rest[name].trim());
    const common = {
      title,
      kind,
      body,
      fields: Object.fromEntries(filled.map((field) => [field.name, valueFrom(field, rest[field.name])])),
      unset: own.filter((field) => !filled.includes(field)).map(({ name }) => name),
    };
    if (!this.entry) return ["add", { ...common, key, scope, ...more }];
    const command = this.entry.sides.length ? "resolve" : "edit";
    return [command, { ...common, key: addressOf(this.entry), expect: this.version, reason: why, ...more }];
  }
}

function textsOf(entry) {
  const fields = fieldsOf(entry.kind).filter(({ shape }) => shape !== "any");
  return Object.fromEntries([
    ...fields.map(({ name }) => [name, textOf(name, entry[name])]),
    ["body", entry.body],
  ]);
}

// Where a merge clashed, the body starts with every side, to be cut down; any other field with the first.
function firstCandidates(entry) {
  const text = (name, values) => (name === "body" ? values.join("\n\n") : textOf(name, values[0]));
  return Object.fromEntries(clashesOf(entry).map((name) => [name, text(name, entry.conflicts[name])]));
}
