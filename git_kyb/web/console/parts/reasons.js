// The answer of `git kyb why`, about a path, some lines or a commit.

import { h } from "../lib/dom.js";
import { setParams } from "../lib/route.js";
import { counted } from "../lib/words.js";
import { button } from "./controls.js";
import { Region } from "./region.js";
import { entryRow } from "./rows.js";
import { sourceList } from "./sources.js";
import { warningNote } from "./warnings.js";

const MORE = 50;

/** The answer to `question(params)`, with `few` of each list at first. It repeats no entry that is in sight. */
export function reasons(reader, few, question, isInSight = () => false) {
  const region = new Region(reader, async ({ params }) => {
    const limit = Number(params.n) || few;
    const asked = question(params);
    const answer = await reader.read("why", { ...asked, limit });
    const { entries, total, sources, sources_total, warnings } = answer;
    const counts = [
      total > 0 && counted(total, "entry", "entries"),
      sources_total > 0 && counted(sources_total, "source"),
    ];
    const more = () => {
      setParams({ n: limit + MORE });
      return region.refresh();
    };
    return [
      warnings.map((one) => warningNote(one, asked.commit)),
      h(
        "p.summary",
        { role: "status" },
        counts.filter(Boolean).join("; ") || "Nothing is recorded about this code",
      ),
      reasonLists({ entries: entries.filter((row) => !isInSight(row)), sources }),
      total + sources_total > entries.length + sources.length &&
        h("p.more", button("Show more", more, { id: "more" })),
    ];
  });
  return region;
}

export function reasonLists({ entries, sources }, title) {
  const rows = (isLoose) => h("ol.rows", entries.filter((row) => row.loose === isLoose).map(entryRow));
  return [rows(false), sourceList(sources, title), rows(true)];
}
