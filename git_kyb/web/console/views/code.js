// What is known about a file or a commit: `git kyb why`.

import { h } from "../lib/dom.js";
import { counted } from "../lib/words.js";
import { heading } from "../parts/controls.js";
import { entryRow } from "../parts/rows.js";

export async function code({ params: { path, commit } }, reader) {
  const { about, entries, total } = await reader.read("why", { path, commit, limit: 200 });
  const node = h(
    "div.page.narrow",
    heading(h("span.mono", about), `${counted(total, "entry bears", "entries bear")} on this code`),
    h("ol.rows", entries.map(entryRow)),
  );
  return { title: about, node };
}
