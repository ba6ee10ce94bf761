// How entries are tied together: all clusters, or what lies around one entry.

import { h, svg } from "../lib/dom.js";
import { addressOf, entryHref, href, hrefWith } from "../lib/route.js";
import { clustersOf } from "../lib/tree_layout.js";
import { counted } from "../lib/words.js";
import { button, heading, tabs } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { empty, sentence } from "../parts/messages.js";
import { STANDING_TONES } from "../parts/rows.js";

const PAGE = 100;
const IS_NARROW = matchMedia("(max-width: 720px)").matches;
const BOX = { width: IS_NARROW ? 138 : 204, height: 46 };
const CELL = { width: BOX.width + (IS_NARROW ? 38 : 56), height: 56 };
const RELATIONS = { link: "links to", superseded_by: "is superseded by", parent: "is part of" };

export async function graph({ address, params }, reader) {
  const [limit, depth] = [Number(params.n) || PAGE, Number(params.depth) || 2];
  const { entries, edges, total } = await reader.read("graph", { key: address, depth, limit });
  const rows = new Map(entries.map((row) => [row.key, row]));
  const steps = [1, 2, 3].map((own) => [counted(own, "step"), hrefWith({ depth: own }), own === depth]);
  const how = "Write `[[key]]` in a body to link to an entry. Superseded entries and subtasks show here too.";
  const node = h(
    "div.page.wide",
    heading(
      address ? `Around ${entries[0]?.key ?? address}` : "Graph",
      edges.length > 0 && `${counted(entries.length, "entry", "entries")}, ${counted(edges.length, "tie")}`,
      address && [tabs("Depth", steps), button("Whole graph", href("graph"))],
    ),
    edges.length > 0
      ? [
          legend(),
          h(
            "div.clusters",
            clustersOf([...rows.keys()], edges).map((places) => cluster(places, rows, edges)),
          ),
        ]
      : empty("Nothing is linked yet", h("p", sentence(how))),
    total > limit &&
      h("p.more", button(`Show more of the ${total.toLocaleString("en")}`, hrefWith({ n: limit * 3 }))),
  );
  return { title: "Graph", node };
}

function legend() {
  const sample = (relation) =>
    svg("svg.ties", { width: 34, height: 12 }, arrow(relation, "M0 6H34", { x: 34, y: 6 }, 1));
  return h(
    "p.legend",
    Object.entries(RELATIONS).map(([relation, words]) => h("span", sample(relation), words)),
  );
}

function cluster(places, rows, allEdges) {
  const corner = (key) => ({ x: places.get(key).column * CELL.width, y: places.get(key).row * CELL.height });
  const edges = allEdges.filter((edge) => places.has(edge.source));
  const corners = [...places.keys()].map(corner);
  const hasLoop = edges.some(({ source, target }) => corner(source).x === corner(target).x);
  const width = Math.max(...corners.map(({ x }) => x)) + (hasLoop ? CELL.width : BOX.width);
  const height = Math.max(...corners.map(({ y }) => y)) + BOX.height;
  const ties = edges.map((edge) => tie(edge.relation, corner(edge.source), corner(edge.target)));
  const light = (key) =>
    edges.forEach((edge, number) =>
      ties[number].classList.toggle("lit", [edge.source, edge.target].includes(key)),
    );
  const boxes = [...places.keys()].map((key) => box(rows.get(key), corner(key), edges, light));
  const style = {
    width: `${width}px`,
    height: `${height}px`,
    "--width": `${BOX.width}px`,
    "--height": `${BOX.height}px`,
  };
  return h(
    "div.panel.scrolls",
    h("div.cluster", { style }, svg("svg.ties", { width, height, "aria-hidden": "true" }, ties), boxes),
  );
}

// From the side of one box to the facing side of the other; within a column, round their right.
function tie(relation, source, target) {
  const end = (own, other) => {
    const side = other.x >= own.x ? 1 : -1;
    return { x: own.x + (side > 0 ? BOX.width : 0), y: own.y + BOX.height / 2, side };
  };
  const [from, to] = [end(source, target), end(target, source)];
  const bend = (CELL.width - BOX.width) * 0.6;
  const path = `M${from.x} ${from.y}C${from.x + from.side * bend} ${from.y} ${to.x + to.side * bend} ${to.y} ${to.x + to.side * 7} ${to.y}`;
  return arrow(relation, path, to, -to.side);
}

function arrow(relation, path, tip, direction) {
  const head = `M${tip.x} ${tip.y}l${-8 * direction} -4v8z`;
  return svg("g", { class: relation }, svg("path.line", { d: path }), svg("path.head", { d: head }));
}

function box(row, { x, y }, edges, light) {
  const told = edges
    .filter((edge) => edge.source === row.key)
    .map((edge) => `${RELATIONS[edge.relation]} ${edge.target}`);
  const warnings = row.warning_labels.map(({ text }) => text);
  const about = [
    row.standing !== "active" && row.standing,
    ...warnings,
    row.kind,
    row.status?.replaceAll("_", " "),
  ];
  const [on, off] = [() => light(row.key), () => light(null)];
  return h(
    "div.node",
    {
      class: `standing-${row.standing} tone-${STANDING_TONES[row.standing]}`,
      style: { left: `${x}px`, top: `${y}px` },
      onmouseenter: on,
      onmouseleave: off,
      onfocusin: on,
      onfocusout: off,
    },
    h(
      "a",
      { href: entryHref(row), title: [row.title, ...warnings, ...told].join("\n"), "data-item": true },
      h("span.row-title", row.title),
      h("small", about.filter(Boolean).join(" · ")),
    ),
    h(
      "a.icon-button",
      {
        href: href("graph", addressOf(row)),
        title: "Centre the graph here",
        "aria-label": `Centre on ${row.key}`,
      },
      icon("graph"),
    ),
  );
}
