import { counted } from "../lib/words.js";

/** The gist of `status.sharing`. */
export function syncState({ remote, published, unsent, unmerged, obstacle, last_failure }) {
  if (obstacle) return { tone: "bad", title: "Sync is blocked" };
  if (last_failure) return { tone: "bad", title: "The last automatic sync failed" };
  if (!remote) return { tone: "plain", title: "This clone has no remote" };
  if (!published) return { tone: "plain", title: `Not published to ${remote} yet` };
  if (unsent) return { tone: "warn", title: `${counted(unsent, "write")} not yet sent` };
  if (unmerged) return { tone: "warn", title: `${counted(unmerged, "write")} not yet merged` };
  return { tone: "good", title: `Nothing to send to ${remote}` };
}
