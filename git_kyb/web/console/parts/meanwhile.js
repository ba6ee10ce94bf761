// What someone else did to an entry while the user was writing about it.

import { Reader } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { addressOf } from "../lib/route.js";
import { writer } from "../lib/words.js";
import { timeAgo } from "./controls.js";
import { diffView } from "./diff.js";
import { callout } from "./messages.js";

/** Whether a write was refused because it named a version that is no longer the latest. */
export const isOutdated = (error) => error.code === "conflict" && Boolean(error.version);

/** Gives the entry as it is now, and `note(...advice)`, which shows what changed after `version`. */
export async function meanwhile(entry, version) {
  const [reader, key] = [new Reader(), addressOf(entry)];
  const latest = await reader.read("show", { key });
  const { diff } = await reader.read("diff", { key, old: version, new: latest.version });
  const note = (...advice) => {
    const node = callout(
      "warn",
      "This entry was changed while you were writing",
      h(
        "p",
        "Nothing was saved, and your text is kept. ",
        writer(latest),
        " changed this ",
        timeAgo(latest.time),
        ":",
      ),
      diffView(diff),
      advice.map((line) => h("p", line)),
    );
    node.setAttribute("role", "alert");
    return node;
  };
  return { latest, note };
}
