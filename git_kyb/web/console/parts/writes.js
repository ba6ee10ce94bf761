// Sending a write from a button or a dialog, and telling how it went.

import { wasAskedFor, write } from "../lib/api.js";
import { addressOf, currentRoute, entryHref, go, href, redraw } from "../lib/route.js";
import { can } from "../lib/session.js";
import { button } from "./controls.js";
import { ask } from "./dialog.js";
import { isOutdated, meanwhile } from "./meanwhile.js";
import { problem, toast } from "./messages.js";

/**
 * Says that a write went through, and offers to take it back. Undo leads to `before`, since a new entry's
 * own page would be gone; Redo leads back here.
 */
export function announce(text, result, before = null) {
  const places = [before ?? currentRoute().hash, currentRoute().hash];
  if (result.changed) offerReversal(text, result, ["Undo", "Redo"], places);
  else toast("Nothing changed", { details: remarksOf(result) });
}

function offerReversal(text, result, verbs, places) {
  const reverse = async () => {
    const reversal = await write("undo", { version: result.version });
    await go(places[0] || href("search"));
    offerReversal(`${verbs[0]}ne`, reversal, verbs.toReversed(), places.toReversed());
  };
  const key = verbs[0] === "Undo" ? "u" : "U";
  const action = result.changed && can("undo") && button(verbs[0], () => attempt(reverse), { key });
  toast(text, { details: remarksOf(result), action });
}

const remarksOf = ({ hints, notices }) => [
  ...hints.filter((hint) => !hint.startsWith("`git kyb undo")),
  ...notices,
];

export async function perform(command, given, text) {
  const before = currentRoute().hash;
  announce(text, await write(command, given), before);
  await redraw();
}

/** For a write with no form of its own in which to show a refusal. */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (isOutdated(error)) return tellOfChange();
    toast(`Not done: ${error.message}`, { details: error.hint ? [error.hint] : [], isError: true });
  }
}

/** The page follows what others write, so the text under a verdict may have come in a moment before the key. */
export function attemptVerdict(entry, work) {
  return wasAskedFor(entry) ? attempt(work) : tellOfChange();
}

function tellOfChange() {
  const details = ["read it as it is now, then try again"];
  toast("It was changed while you were reading, so nothing was written", { details, isError: true });
  return redraw();
}

/**
 * Asks for the text of a write to `entry`, and calls `submit(text, { key, expect })`. If someone else wrote
 * first, the dialog shows what they did, and the next try names their version.
 */
export function askAbout(entry, { submit, ...question }) {
  const seen = { key: addressOf(entry), expect: entry.version };
  const explain = async (error) => {
    if (!isOutdated(error)) return problem(error);
    const { latest, note } = await meanwhile(error.moved_to ?? seen.key, seen.expect);
    Object.assign(seen, { key: addressOf(latest), expect: latest.version });
    if (currentRoute().address && error.moved_to) go(entryHref(latest));
    else redraw();
    return note(`If you still mean it, press “${question.verb}” again.`);
  };
  ask({ ...question, name: `${question.verb}:${entry.key}`, submit: (text) => submit(text, seen), explain });
}
