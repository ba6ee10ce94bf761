// The tasks by status. A card moves by its menu, or by being dragged.

import { h } from "../lib/dom.js";
import { addressOf, entryHref, href, hrefWith } from "../lib/route.js";
import { can } from "../lib/session.js";
import { counted, label, moment } from "../lib/words.js";
import { markAs, statusButton } from "../parts/actions.js";
import { badge, button, heading } from "../parts/controls.js";
import { Filters, where } from "../parts/filters.js";
import { empty, sentence } from "../parts/messages.js";
import { Region } from "../parts/region.js";
import { badges, LEVEL_TONES } from "../parts/rows.js";

const PAGE = 20;
const URGENCY = { late: ["Late", "bad"], near: ["Soon", "warn"] };
let dragged = null;

export async function board({ params }, reader) {
  const lanes = new Region(reader, (route) => drawn(route.params, reader));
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

async function drawn({ assignee, tag, n }, reader) {
  const limit = Number(n) || PAGE;
  const { lanes } = await reader.read("board", { tag, limit, where: where({ assignee }) });
  if (!lanes.some((lane) => lane.total)) {
    return assignee || tag
      ? empty("No task passes these filters")
      : empty(
          "There are no tasks",
          h("p", sentence('`git kyb task "Renew the certificate" --due friday` records one.')),
        );
  }
  const urgent = lanes.flatMap((lane) => lane.entries).filter((task) => task.urgency);
  return [
    urgent.length > 0 && deadlines(urgent),
    h(
      "div.lanes",
      lanes.map((one) => lane(one, limit)),
    ),
  ];
}

function deadlines(tasks) {
  const dateOf = (task) => task.due ?? task.expected;
  const lines = tasks
    .toSorted((a, b) => dateOf(a).localeCompare(dateOf(b)))
    .map((task) =>
      h(
        "li",
        badge(...URGENCY[task.urgency]),
        h("a", { href: entryHref(task) }, task.title),
        h("span.muted", moment(dateOf(task))),
      ),
    );
  return h("section.panel.deadlines", h("h2", "Deadlines"), h("ul", lines));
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
  const tone = URGENCY[task.urgency]?.[1];
  const dragging = can("mark") && {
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
      task.due && badge(`Due ${moment(task.due)}`, tone),
      task.hard && badge("Cannot slip"),
      task.expected && badge(`Expected ${moment(task.expected)}`, !task.due && tone),
      task.priority && badge(label(task.priority), LEVEL_TONES[task.priority]),
      badges({ ...task, status: null }),
    ),
    h("div.card-foot", h("span.muted", task.assignee), statusButton(task)),
  );
}
