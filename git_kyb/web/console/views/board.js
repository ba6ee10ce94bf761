// The tasks by status. A card moves by its menu, or by being dragged.

import { isBusy } from "../lib/busy.js";
import { h } from "../lib/dom.js";
import { addressOf, entryHref, href, hrefWith } from "../lib/route.js";
import { can, may } from "../lib/session.js";
import { counted, label, moment } from "../lib/words.js";
import { markAs, statusButton } from "../parts/actions.js";
import { badge, button, heading } from "../parts/controls.js";
import { Filters, where } from "../parts/filters.js";
import { empty, sentence } from "../parts/messages.js";
import { Region } from "../parts/region.js";
import { badges, LEVEL_TONES } from "../parts/rows.js";

const PAGE = 20;
const URGENCY = { late: ["Late", "bad"], near: ["Soon", "warn"] };
const LATE_SHOWN = 8;
// The whole page is drawn again often enough for a change that is further off.
const SECONDS_AWAITED = 120;
let dragged = null;

export async function board({ params }, reader) {
  const lanes = new Region(reader, (route) => drawn(route.params, reader, lanes));
  await lanes.refresh();
  const filters = new Filters(params, lanes.refresh);
  const top = heading(
    "Tasks",
    "Open ones by date, then by priority",
    filters.text("assignee", "Assignee"),
    filters.text("tag", "Tag"),
    can("add") && button("New task", href("new", "", { kind: "task" })),
  );
  return { title: "Tasks", node: h("div.page.wide", top, lanes.node) };
}

async function drawn({ assignee, tag, n, late }, reader, region) {
  const limit = Number(n) || PAGE;
  const filters = { tag, where: where({ assignee }) };
  const [{ lanes, changes_in }, urgent] = await Promise.all([
    reader.read("board", { ...filters, limit }),
    reader.read("deadlines", filters),
  ]);
  if (!lanes.some((lane) => lane.total)) {
    return assignee || tag
      ? empty("No task matches these filters")
      : empty(
          "There are no tasks",
          h("p", sentence('`git kyb task "Renew the certificate" --due "next friday"` records one.')),
        );
  }
  if (changes_in && changes_in <= SECONDS_AWAITED) {
    setTimeout(() => region.node.isConnected && !isBusy() && region.refresh(), changes_in * 1000);
  }
  return [
    urgent.entries.length > 0 && deadlines(urgent.entries, late === "all"),
    h(
      "div.lanes",
      lanes.map((one) => lane(one, limit)),
    ),
  ];
}

// What can still be met is always shown, and so is a hard date. A long backlog of the late is folded.
function deadlines(tasks, isUnfolded) {
  const backlog = tasks.filter((task) => task.late && !task.hard);
  const folded = new Set(isUnfolded ? [] : backlog.slice(0, -LATE_SHOWN));
  return h(
    "section.panel.deadlines",
    h("h2", "Deadlines"),
    folded.size > 0 &&
      h("p", button(`Show ${counted(folded.size, "older late task")}`, hrefWith({ late: "all" }))),
    h("ul", tasks.filter((task) => !folded.has(task)).map(deadline)),
  );
}

function deadline(task) {
  const about = [
    `${label(task.field)} ${moment(task.due)}`,
    task.when,
    task.field === "due" ? task.hard && "cannot slip" : task.waits_on && `waits on ${task.waits_on}`,
  ];
  return h(
    "li",
    badge(...URGENCY[task.late ? "late" : "near"]),
    h("a", { href: entryHref(task) }, task.title),
    badges({ ...task, status: null }),
    h("span.muted", about.filter(Boolean).join(", ")),
  );
}

function lane({ status, total, entries }, limit) {
  const takes = () => dragged && dragged.status !== status;
  const node = h(
    "section.lane",
    {
      "aria-label": label(status),
      ondragover: (event) => {
        if (!takes()) return;
        event.preventDefault();
        node.classList.add("target");
      },
      ondragleave: () => node.classList.remove("target"),
      ondrop: (event) => {
        event.preventDefault();
        node.classList.remove("target");
        if (takes()) markAs(dragged, status);
      },
    },
    h("h2", label(status), h("span.count", total.toLocaleString("en"))),
    h("ol", entries.map(card)),
    total > entries.length &&
      h("a.rest", { href: hrefWith({ n: limit * 3 }) }, counted(total - entries.length, "more task")),
  );
  return node;
}

function card(task) {
  const date = (name) => {
    const [word, tone] = URGENCY[task.urgencies[name]] ?? [];
    return task[name] && badge(`${word ? `${word}: ${name}` : label(name)} ${moment(task[name])}`, tone);
  };
  const isMovable = may(task, "mark");
  const dragging = isMovable && {
    draggable: "true",
    ondragstart: (event) => {
      dragged = task;
      event.dataTransfer.setData("text/plain", addressOf(task));
    },
    ondragend: () => (dragged = null),
  };
  return h(
    "li.card",
    { ...dragging },
    h("a.row-title", { href: entryHref(task), "data-item": true, draggable: "false" }, task.title),
    task.note && h("p.snippet", task.note),
    task.waits_on && h("p.snippet", `Waits on ${task.waits_on}`),
    h(
      "p.meta",
      date("due"),
      task.hard && badge("Cannot slip"),
      date("expected"),
      task.priority && badge(label(task.priority), LEVEL_TONES[task.priority]),
      badges({ ...task, status: null }),
    ),
    h("div.card-foot", h("span.muted", task.assignee), statusButton(task)),
  );
}
