// The writes that a button can start. Each names the version that was on the screen.

import { write } from "../lib/api.js";
import { fill, form, h } from "../lib/dom.js";
import { addressOf, href, redraw } from "../lib/route.js";
import { kindNamed, may } from "../lib/session.js";
import { keepTyped, keptInput, typed } from "../lib/typed.js";
import { label } from "../lib/words.js";
import { button, oneAtATime } from "./controls.js";
import { problem, toast } from "./messages.js";
import { announce, askAbout, attempt, attemptVerdict, perform } from "./writes.js";

const DISMISSALS = { edit: "Dismiss the edit", retract: "Dismiss and retract" };

const seen = (entry) => ({ key: addressOf(entry), expect: entry.version });

/** `queued` is the entry's row in the review queue, if it waits there. */
export function verdictButtons(entry, queued = null) {
  if (!may(entry, "ack")) return [];
  // Outside the queue no second look is shown, so there must be none.
  const { shares, dismissal, second_look: reason, expect = `${entry.version}+` } = queued ?? {};
  const keys = [`${addressOf(entry)}@${expect}`];
  const verdict = (command, done, given) => () =>
    attemptVerdict(queued ?? entry, () => perform(command, given, `${done} ${entry.key}`));
  // Nothing private is shared by a button that does not say so.
  const ack = (done, more) => verdict("ack", done, { keys, keep_private: !shares, ...more });
  const dismiss = (more) => verdict("dismiss", "Dismissed", { keys, ...more });
  const sharing = shares ? " and share" : "";
  const verifying = { key: "v", title: "You have checked it, not just read it" };
  return [
    queued &&
      button(`${dismissal ? "Approve" : "Keep"}${sharing}`, ack("Approved"), { key: "a", tone: "primary" }),
    may(entry, "verify", "ack") && button(`Verify${sharing}`, ack("Verified", { verified: true }), verifying),
    shares && button("Approve, keep private", ack("Approved", { keep_private: true }), { key: "p" }),
    dismissal && button(DISMISSALS[dismissal], dismiss(), { key: "d" }),
    dismissal === "edit" &&
      entry.standing !== "unreviewed" &&
      button(DISMISSALS.retract, dismiss({ retract: true })),
    !dismissal &&
      reason &&
      button("Retract", verdict("retract", "Retracted", { ...seen(entry), expect, reason }), { key: "d" }),
  ];
}

export function changeButtons(entry) {
  const disputing = {
    title: "Dispute this entry",
    about: "It stays in view, with your reason, until a person settles it.",
    field: "Why do you doubt it?",
    verb: "Dispute",
    submit: (reason, named) => perform("dispute", { ...named, reason }, `Disputed ${entry.key}`),
  };
  return [
    may(entry, entry.sides.length ? "resolve" : "edit") &&
      button("Edit", href("edit", addressOf(entry)), { key: "e" }),
    may(entry, "dispute") && button("Dispute", () => askAbout(entry, disputing), { key: "x" }),
  ];
}

export function withdrawalButtons(entry) {
  const superseding = {
    title: "Supersede this entry",
    about: "Results leave it out, and it points to the entry that takes its place.",
    field: "The key of that entry",
    suggests: "keys",
    verb: "Supersede",
    submit: (key, named) => perform("supersede", { old: named.key, new: key }, `Superseded ${entry.key}`),
  };
  const retracting = {
    title: "Retract this entry",
    about: "Readers see your reason in its place. Its past stays in the history.",
    field: "Why is it wrong?",
    verb: "Retract",
    tone: "danger",
    submit: (reason, named) => perform("retract", { ...named, reason }, `Retracted ${entry.key}`),
  };
  return [
    may(entry, "supersede") && button("Supersede", () => askAbout(entry, superseding)),
    may(entry, "retract") && button("Retract", () => askAbout(entry, retracting)),
  ];
}

export function keepSide(entry, { number }) {
  return attemptVerdict(entry, () =>
    perform("resolve", { ...seen(entry), side: number }, `Kept side ${number} of ${entry.key}`),
  );
}

export function markAs(row, status) {
  const words = label(status).toLowerCase();
  const submit = (text, named) => perform("mark", { ...named, status, text }, `Marked ${row.key} ${words}`);
  const needs = kindNamed(row.kind).needs[status];
  if (!needs) return attempt(() => submit(undefined, seen(row)));
  return askAbout(row, {
    title: `Mark as ${words}`,
    about: row.title,
    field: label(needs),
    verb: `Mark as ${words}`,
    submit,
  });
}

export function statusButton(row) {
  const others = kindNamed(row.kind).statuses.filter((status) => status !== row.status);
  if (!others.length || !may(row, "mark")) return null;
  const choose = (status) => () => {
    menu.hidePopover();
    return markAs(row, status);
  };
  const menu = h(
    "div.menu",
    { popover: true },
    others.map((status) => button(label(status), choose(status))),
  );
  const place = () => {
    const { left, bottom } = opener.getBoundingClientRect();
    menu.style.setProperty("--left", `${left}px`);
    menu.style.setProperty("--top", `${bottom}px`);
  };
  const attributes = {
    id: `mark-${addressOf(row)}`,
    type: "button",
    "aria-label": `Mark as (${row.key})`,
    onclick: place,
  };
  const opener = h("button.button.opens", attributes, "Mark as");
  opener.popoverTargetElement = menu;
  return [opener, menu];
}

export function commentForm(row) {
  if (!may(row, "comment")) return null;
  // Without the scope, so that what is typed follows an entry that is moved.
  const id = `comment-${row.key}`;
  const firstTry = `${id}:since`;
  const input = keptInput(id, {
    id,
    required: true,
    "aria-label": `Comment on ${row.key}`,
    placeholder: "Add a comment",
  });
  const trouble = h("div");
  const send = async () => {
    const text = input.value;
    // The server may have taken an earlier try whose answer was lost.
    const since = typed(firstTry) ?? row.version;
    keepTyped(firstTry, since);
    try {
      const result = await write("comment", { key: addressOf(row), text, since });
      if (result.changed) announce(`Commented on ${row.key}`, result);
      else toast("Your comment had arrived already");
    } catch (error) {
      return fill(trouble, problem(error));
    }
    keepTyped(firstTry, null);
    // What was typed while it was being sent is the start of the next comment.
    input.value = (typed(id) ?? "").replace(text, "");
    keepTyped(id, input.value);
    return redraw();
  };
  return [form("form.comment-form", oneAtATime(send), input, h("button.button", "Comment")), trouble];
}
