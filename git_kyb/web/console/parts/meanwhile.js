// What someone else did to an entry while the user was writing about it.

import { Reader } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { listed, writer } from "../lib/words.js";
import { timeAgo } from "./controls.js";
import { diffView } from "./diff.js";
import { callout } from "./messages.js";

/** Whether a write was refused because the entry is no longer as, or where, it was on the screen. */
export const isOutdated = (error) => Boolean(error.moved_to || (error.code === "conflict" && error.version));

/** Gives the entry at `key` as it is now, and `note(...advice)`, which shows what changed after `version`. */
export async function meanwhile(key, version) {
  const reader = new Reader();
  const latest = await reader.read("show", { key });
  // A version that was taken back is gone, and with it what there was to compare.
  const { diff, writers } = await reader
    .read("diff", { key, old: version, new: latest.version })
    .catch((error) => {
      if (error.code === "unreachable") throw error;
      return { writers: [] };
    });
  const told = writers.length > 0 && [
    listed(writers.map(writer)),
    " changed it, ",
    timeAgo(latest.time),
    ".",
  ];
  const note = (...advice) => {
    const node = callout(
      "warn",
      "This entry was changed while you were writing",
      h("p", "Nothing was saved, and your text is kept. ", told),
      diff && diffView(diff),
      advice.map((line) => line && h("div", line)),
    );
    node.setAttribute("role", "alert");
    return node;
  };
  return { latest, note };
}
