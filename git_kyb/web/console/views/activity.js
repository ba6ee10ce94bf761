// How much people and agents wrote in each period, who did, and the latest changes.

import { h } from "../lib/dom.js";
import { href, hrefWith } from "../lib/route.js";
import { counted, dateOf, day, label } from "../lib/words.js";
import { changeRow } from "../parts/changes.js";
import { button, heading, panel, tabs } from "../parts/controls.js";

const PERIODS = { day: 30, week: 26, month: 24 };
const PAGE = 20;
const MOST_NAMED = 8;
const LABELS = 6;

export async function activity({ params }, reader) {
  const [by, limit] = [params.by ?? "week", Number(params.n) || PAGE];
  const [{ periods, writers, ops }, { versions }] = await Promise.all([
    reader.read("activity", { by, limit: PERIODS[by] }),
    reader.read("log", { limit }),
  ]);
  const total = periods.reduce((sum, period) => sum + period.people + period.agents, 0);
  const choices = Object.keys(PERIODS).map((own) => [label(own), hrefWith({ by: own }), own === by]);
  const node = h(
    "div.page",
    heading(
      "Activity",
      `${counted(total, "change")} to entries in ${counted(periods.length, by)}`,
      tabs("Period", choices),
    ),
    h(
      "section.panel",
      h("p.legend", h("span", h("i.people"), "People"), h("span", h("i.agents"), "Agents and hooks")),
      chart(periods, by),
    ),
    h(
      "div.with-aside",
      panel(
        "Latest changes",
        versions.length ? h("ol", versions.map(changeRow)) : h("p.muted", "Nothing has been written."),
        versions.length === limit && h("p.more", button("Show more", hrefWith({ n: limit * 3 }))),
      ),
      total > 0 &&
        h(
          "div.stack",
          panel(
            "Who wrote",
            ranking(
              writers.map(({ name, changes, is_agent }) => [name, changes, is_agent ? "agents" : "people"]),
            ),
          ),
          panel("What they did", ranking(Object.entries(ops))),
        ),
    ),
  );
  return { title: "Activity", node };
}

function chart(periods, by) {
  const top = roundedUp(Math.max(...periods.map(({ people, agents }) => people + agents)));
  const every = Math.ceil(periods.length / LABELS);
  const short = new Intl.DateTimeFormat(undefined, {
    month: "short",
    [by === "month" ? "year" : "day"]: "numeric",
  });
  const bars = periods.map(({ start, people, agents, entries, changed, as_of }, number) => {
    const changes = `${counted(people, "change")} by people and ${agents} by agents`;
    const words = `${label(by)} of ${day(start)}: ${changes}, to ${counted(entries, "entry", "entries")}`;
    const part = (who, count) =>
      count > 0 && h("i", { class: who, style: { height: `${(100 * count) / top}%` } });
    const target = entries > 0 && href("search", "", { changed, as_of });
    const hasLabel = (periods.length - 2 - number) % every === 0;
    return h(
      "a.bar",
      { href: target, title: words, "aria-label": target && words },
      part("agents", agents),
      part("people", people),
      hasLabel && h("small", short.format(dateOf(start))),
    );
  });
  return h(
    "div.chart",
    h(
      "div.scale",
      [top, top / 2, 0].map((count) => h("small", count.toLocaleString("en"))),
    ),
    h("div.bars", bars),
  );
}

// To a number whose half is round too.
function roundedUp(count) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(count, 1)));
  return [2, 4, 6, 8, 10].map((digit) => digit * unit).find((top) => top >= count);
}

function ranking(rows) {
  const line = ([name, count, who]) =>
    h(
      "li",
      h("span", name),
      h("span.muted", count.toLocaleString("en")),
      h("i", { class: who, style: { width: `${(100 * count) / rows[0][1]}%` } }),
    );
  return h("ol.ranking", rows.slice(0, MOST_NAMED).map(line));
}
