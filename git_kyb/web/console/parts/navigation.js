// The links to the views, with the number that waits for review and the state of sync.

import { Reader } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { focusKeptThrough } from "../lib/place.js";
import { href } from "../lib/route.js";
import { VIEWS } from "../views/table.js";
import { icon } from "./icons.js";
import { syncState } from "./sync_state.js";

// A change of the code can add to the queue too, and the status does not tell of that.
const MS_UNTIL_RECOUNT = 300_000;

export class Navigation {
  node = h("nav.places", { "aria-label": "Views" });
  #waiting = h("span.count", { title: "Waiting for review", hidden: true });
  #counted = {};

  update(route, status) {
    const marks = { review: this.#waiting, sync: status && syncDot(syncState(status.sharing)) };
    const here = VIEWS[route.view]?.under ?? route.view;
    const named = Object.entries(VIEWS).filter(([, view]) => view.name);
    const links = named.map(([id, view]) => placeLink(id, view, id === here, marks[id]));
    focusKeptThrough(this.node, () => fill(this.node, links));
    if (status) this.#count(route, status.tips);
  }

  // Counting looks at the code of every anchored entry, so it is done seldom and no page waits for it.
  async #count({ view, params }, tips) {
    const state = JSON.stringify([tips, params.as_of]);
    const isFresh = state === this.#counted.state && Date.now() - this.#counted.time < MS_UNTIL_RECOUNT;
    if (isFresh && view !== "review") return;
    const own = (this.#counted = { state, time: Date.now() });
    const queue = await new Reader(params.as_of).read("review", { limit: 1 }).catch(() => null);
    if (own !== this.#counted) return;
    if (!queue) this.#counted = {};
    Object.assign(this.#waiting, { hidden: !queue?.total, textContent: queue?.total.toLocaleString("en") });
  }
}

function syncDot({ tone, title }) {
  return h("span.dot", { class: `tone-${tone}`, role: "img", "aria-label": title, title });
}

function placeLink(id, { name, key }, isHere, mark) {
  const attributes = {
    href: href(id),
    "aria-current": isHere && "page",
    "data-key": key,
    "data-does": `Go to ${name}`,
  };
  return h("a", attributes, icon(id), h("span.name", name), mark);
}
