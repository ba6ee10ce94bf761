// What the user has typed into the editor. It outlives a reload, a trip to the past and a lost server.

import { addressOf } from "../lib/route.js";
import { keepTyped, typed } from "../lib/typed.js";
import { clashesOf, fieldsOf, textOf, valueFrom } from "./schema_fields.js";

export class Draft {
  #base;

  /** `entry` is null for a new one, which starts as `kind`. Each kind has a draft of its own. */
  constructor(entry, kind = "note") {
    this.entry = entry;
    this.name = entry ? `edit:${addressOf(entry)}` : `new:${kind}`;
    const kept = typed(this.name);
    this.isRestored = Boolean(kept);
    this.#base = kept?.base ?? (entry ? textsOf(entry) : {});
    this.version = kept?.version ?? entry?.version;
    this.texts = kept?.texts ?? (entry ? startingTexts(entry) : { kind });
  }

  set(name, text) {
    this.texts[name] = text;
    this.#keep();
  }

  #keep() {
    keepTyped(this.name, { base: this.#base, version: this.version, texts: this.texts });
  }

  discard() {
    keepTyped(this.name, null);
  }

  get hasTyping() {
    return Boolean(typed(this.name)) && this.#changedNames.some((name) => this.entry || name !== "kind");
  }

  get #changedNames() {
    const clashes = clashesOf(this.entry);
    return Object.keys(this.texts).filter((name) => this.#isChanged(name) || clashes.includes(name));
  }

  #isChanged(name) {
    return (this.texts[name] ?? "") !== (this.#base[name] ?? "");
  }

  /**
   * Takes a teammate's version into every field that the user has left alone, so that a later change to
   * one builds on theirs. Gives the fields that both have changed; while there is one, a plain save is refused.
   */
  takeIn(latest) {
    const [theirs, starting] = [textsOf(latest), startingTexts(latest)];
    const contested = clashesOf(latest);
    for (const name of Object.keys(theirs)) {
      if (!this.#isChanged(name) || this.texts[name] === theirs[name]) {
        [this.#base[name], this.texts[name]] = [theirs[name], starting[name]];
      } else if (theirs[name] !== (this.#base[name] ?? "")) contested.push(name);
    }
    this.entry = latest;
    if (!contested.length) this.version = latest.version;
    this.#keep();
    return [...new Set(contested)];
  }

  /** The command and its arguments. */
  request(more) {
    const changed = Object.fromEntries(this.#changedNames.map((name) => [name, this.texts[name]]));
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
function startingTexts(entry) {
  const text = (name, values) => (name === "body" ? values.join("\n\n") : textOf(name, values[0]));
  const clashing = clashesOf(entry).map((name) => [name, text(name, entry.conflicts[name])]);
  return { ...textsOf(entry), ...Object.fromEntries(clashing) };
}
