// The incidents on one axis of time, then the course of each.

import { h } from "../lib/dom.js";
import { entryHref, href, hrefWith } from "../lib/route.js";
import { can } from "../lib/session.js";
import { clock, counted, dateOf, day, duration, label, moment } from "../lib/words.js";
import { commentForm, statusButton } from "../parts/actions.js";
import { badge, button, heading } from "../parts/controls.js";
import { Filters, where } from "../parts/filters.js";
import { markdown } from "../parts/markdown.js";
import { empty, sentence } from "../parts/messages.js";
import { Region } from "../parts/region.js";
import { badges, entryLink, LEVEL_TONES, precedentList } from "../parts/rows.js";

const PAGE = 15;
const EVENT_TONES = { opened: "bad", started: "bad", detected: "warn", mitigated: "info", resolved: "good" };

export async function incidents({ params }, reader) {
  const { at } = await reader.read("moments");
  const list = new Region(reader, (route) => drawn(route.params, reader, at ?? new Date().toISOString()));
  await list.refresh();
  const top = heading(
    "Incidents",
    "The latest first",
    new Filters(params, list.refresh).text("service", "Service"),
    can("add") && button("New incident", href("new", "", { kind: "incident" })),
  );
  return { title: "Incidents", node: h("div.page.narrow", top, list.node) };
}

async function drawn({ service, n }, reader, now) {
  const limit = Number(n) || PAGE;
  const { entries, total } = await reader.read("incidents", { limit, where: where({ service }) });
  if (!total) {
    return service
      ? empty("No incident of that service")
      : empty(
          "There are no incidents",
          h("p", sentence('`git kyb incident "Checkout returns 502"` opens one.')),
        );
  }
  return [
    entries.length > 1 && overview(entries, now),
    await Promise.all(entries.map((incident) => course(incident, now))),
    total > limit &&
      h("p.more", button(`Show ${counted(total - limit, "earlier one")}`, hrefWith({ n: total }))),
  ];
}

function overview(entries, now) {
  const first = entries.at(-1).began;
  const share = (time) =>
    Math.min(1, (dateOf(time) - dateOf(first)) / Math.max(dateOf(now) - dateOf(first), 1));
  const spans = entries.map((incident) => {
    const style = { "--from": share(incident.began), "--to": share(incident.ended ?? now) };
    const title = `${moment(incident.began)}, ${lasting(incident, now)}`;
    const bar = h("span", { class: `tone-${incident.ended ? "good" : "bad"}`, style, title });
    return [h("a", { href: entryHref(incident) }, incident.title), h("div.span", bar)];
  });
  return h(
    "section.panel.spans",
    { "aria-label": "Overview" },
    spans,
    h("p.axis", h("span", day(first)), h("span", day(now))),
  );
}

const lasting = ({ began, ended }, now) =>
  ended ? `lasted ${duration(began, ended)}` : `going on for ${duration(began, now)}`;

async function course(incident, now) {
  const { began, ended, severity, service, events, follow_ups, subtasks, similar } = incident;
  return h(
    "article.panel.stack.incident",
    h(
      "div.heading",
      h(
        "div",
        h("h2.title", h("a", { href: entryHref(incident), "data-item": true }, incident.title)),
        h(
          "p.meta",
          severity && badge(label(severity), LEVEL_TONES[severity]),
          badges(incident),
          service && h("strong", service),
          h("span", `${day(began)}, ${lasting(incident, now)}`),
        ),
      ),
      statusButton(incident),
    ),
    h(
      "ol.timeline",
      events.map((event, number) => step(event, began, events[number - 1])),
    ),
    follow_ups.length > 0 &&
      h(
        "section",
        h("h3", "Open follow-ups"),
        h("div.follow-ups", await markdown(follow_ups.map((text) => `- ${text}`).join("\n"))),
      ),
    subtasks.length > 0 && h("section.subtasks", h("h3", "Subtasks"), h("ul", subtasks.map(entryLink))),
    precedentList(similar, "h3"),
    !ended && commentForm(incident),
  );
}

function step({ time, what, text }, began, previous) {
  const isNewDay = previous && day(previous.time) !== day(time);
  return h(
    "li",
    { class: `tone-${EVENT_TONES[what] ?? "plain"}` },
    h("time", { datetime: time }, isNewDay && h("small", day(time)), clock(time)),
    h("p", what !== "comment" && h("strong", `${label(what)} `), text),
    previous && h("span.muted", `+${duration(began, time)}`),
  );
}
