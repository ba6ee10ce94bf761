// What the user has typed into the editor. It outlives a reload, a trip to the past and a lost server.

import { addressOf } from "../lib/route.js";
import { kindNamed } from "../lib/session.js";
import { keepTyped, typed } from "../lib/typed.js";
import { anyFieldNamed, clashesOf, fieldsOf, textOf, valueFrom } from "./schema_fields.js";

/** In place of a side's number: the field gets the text that the user has written. */
export const OWN = "own";

// The program or a command of its own writes these.
const NOT_EDITED = [
  "standing",
  "reason",
  "comments",
  "statement_hash",
  "written_on",
  "supersedes",
  "superseded_by",
];
const nameFor = (address) => `edit:${address}`;

export class Draft {
  #base;

  /** The entry that an unsaved draft began from, for when there is none at that address any more. */
  static entryAt(address) {
    return typed(nameFor(address))?.entry;
  }

  /** `entry` is null for a new one, which starts as `kind`. Each kind has a draft of its own. */
  constructor(entry, kind = "note") {
    this.name = entry ? nameFor(addressOf(entry)) : `new:${kind}`;
    const kept = typed(this.name);
    this.isRestored = Boolean(kept);
    this.entry = kept?.entry ?? entry;
    this.#base = kept?.base ?? (entry ? textsOf(entry) : {});
    this.version = kept?.version ?? entry?.version;
    this.texts = kept?.texts ?? (entry ? textsOf(entry) : { kind });
    // For each field of a conflict, the side that the user has chosen.
    this.choices = kept?.choices ?? {};
  }

  set(name, text) {
    this.texts[name] = text;
    this.#keep();
  }

  choose(name, choice) {
    this.choices[name] = choice;
    this.#keep();
  }

  #keep() {
    const { entry, version, texts, choices } = this;
    keepTyped(this.name, { base: this.#base, entry, version, texts, choices });
  }

  discard() {
    keepTyped(this.name, null);
  }

  /** A status that the chosen kind lacks is set aside, not erased, since the kind may be chosen again. */
  get status() {
    const { statuses } = kindNamed(this.texts.kind);
    return [this.texts.status, this.#base.status].find((one) => statuses.includes(one)) ?? "";
  }

  get hasTyping() {
    return Boolean(typed(this.name)) && this.#changedNames.some((name) => this.entry || name !== "kind");
  }

  /** The fields that the user has filled in, and that the kind no longer has. */
  get strays() {
    const own = fieldsOf(this.texts.kind).map(({ name }) => name);
    const names = this.#changedNames.filter((name) => this.texts[name].trim() && !own.includes(name));
    return names.map(anyFieldNamed).filter(Boolean);
  }

  get #changedNames() {
    const clashes = clashesOf(this.entry);
    return Object.keys(this.texts).filter((name) =>
      clashes.includes(name) ? this.choices[name] === OWN : this.#isChanged(name),
    );
  }

  #isChanged(name) {
    if (name === "status") return Boolean(this.status) && this.status !== this.#base.status;
    return (this.texts[name] ?? "") !== (this.#base[name] ?? "");
  }

  /**
   * Takes a teammate's version into every field that the user has left alone, so that a later change to
   * one builds on theirs. Gives the fields that both have changed; while there is one, a plain save is refused.
   */
  takeIn(latest) {
    const [theirs, mine, contested] = [textsOf(latest), this.#changedNames, []];
    for (const name of new Set([...Object.keys(this.#base), ...Object.keys(theirs)])) {
      const text = theirs[name] ?? "";
      if (!mine.includes(name) || this.texts[name] === text) this.#base[name] = this.texts[name] = text;
      else if (name in theirs && text !== (this.#base[name] ?? "")) contested.push(name);
    }
    // The sides may be others now, so each is chosen again.
    const sidesOf = ({ sides }) => JSON.stringify(sides.map(({ values }) => values));
    if (sidesOf(latest) !== sidesOf(this.entry)) this.choices = {};
    this.discard();
    Object.assign(this, { entry: latest, name: nameFor(addressOf(latest)) });
    if (!contested.length) this.version = latest.version;
    this.#keep();
    return contested;
  }

  /** The command and its arguments. `asNew` writes all of the text as an entry of its own. */
  request({ asNew = false, ...more } = {}) {
    const names = asNew ? Object.keys(this.texts) : this.#changedNames;
    const texts = { ...this.texts, status: this.status };
    const { title, kind, body, key, scope, why, ...rest } = Object.fromEntries(
      names.map((name) => [name, texts[name]]),
    );
    const own = [...fieldsOf(texts.kind), ...this.strays].filter(({ name }) => name in rest);
    const filled = own.filter(({ name }) => rest[name].trim());
    const common = {
      title,
      kind,
      body,
      fields: Object.fromEntries(filled.map((field) => [field.name, valueFrom(field, rest[field.name])])),
      unset: own.filter((field) => !filled.includes(field)).map(({ name }) => name),
    };
    if (!this.entry || asNew) return ["add", { ...common, key, scope: scope ?? this.entry?.scope, ...more }];
    const named = { ...common, key: addressOf(this.entry), expect: this.version, reason: why, ...more };
    const keep = Object.fromEntries(Object.entries(this.choices).filter(([, choice]) => choice !== OWN));
    return this.entry.sides.length ? ["resolve", { ...named, keep }] : ["edit", named];
  }
}

// A field of a conflict has no text until the user chooses one.
function textsOf(entry) {
  const clashes = clashesOf(entry).filter((name) => name !== "kind");
  const fields = fieldsOf(entry.kind).filter(
    ({ name, shape }) => shape !== "any" && !NOT_EDITED.includes(name),
  );
  const texts = [...fields.map(({ name }) => [name, textOf(name, entry[name])]), ["body", entry.body]];
  return Object.fromEntries(texts.map(([name, text]) => [name, clashes.includes(name) ? "" : text]));
}
