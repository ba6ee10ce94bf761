// Keeps the page in step with the URL, and with what others write meanwhile.

import { Reader } from "./lib/api.js";
import { focusKeptThrough } from "./lib/dom.js";
import { isBusyTyping } from "./lib/keys.js";
import { currentRoute, onNavigate, setParams } from "./lib/route.js";
import { session } from "./lib/session.js";
import { failure } from "./parts/messages.js";
import { VIEWS } from "./views/table.js";

const SECONDS_BETWEEN_LOOKS = 10;

export class Stage {
  #frame;
  #reader;
  #place;
  #tips;

  constructor(frame) {
    this.#frame = frame;
  }

  start() {
    onNavigate(() => this.#show());
    setInterval(() => this.#lookForNews(), SECONDS_BETWEEN_LOOKS * 1000);
    document.addEventListener("visibilitychange", () => this.#lookForNews());
    this.#show();
  }

  // The old view stays until the new one is whole, and an answer that comes too late is dropped.
  async #show() {
    const route = currentRoute();
    const { main } = this.#frame;
    this.#reader?.abort();
    const reader = (this.#reader = new Reader(route.params.as_of, (notices) => this.#frame.tell(notices)));
    main.setAttribute("aria-busy", "true");
    const statusSoon = reader.read("status", { as_of: null });
    const [view, time, status, queue] = await Promise.allSettled([
      (VIEWS[route.view]?.draw ?? noSuchView)(route, reader, statusSoon),
      reader.read("moments"),
      statusSoon,
      reader.read("review", { limit: 1 }),
    ]);
    if (reader !== this.#reader) return;
    if (route.params.as_of && time.value?.at === null) return setParams({ as_of: null }, { redraw: true });
    const { title, node } = view.value ?? { title: "Not shown", node: failure(view.reason) };
    const place = `${route.view}/${route.address}`;
    this.#tips = JSON.stringify(status.value?.tips);
    this.#frame.update(route, { time: time.value, status: status.value, queue: queue.value });
    document.title = `${title}${route.params.as_of ? ` (as of ${route.params.as_of})` : ""} · ${session.project}`;
    if (place === this.#place) {
      focusKeptThrough(main, () => main.replaceChildren(node));
    } else {
      main.replaceChildren(node);
      (main.querySelector("[data-autofocus]") ?? main).focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    this.#place = place;
    reader.tell();
    main.removeAttribute("aria-busy");
  }

  async #lookForNews() {
    const route = currentRoute();
    const isWatching = () =>
      !document.hidden && !isBusyTyping() && this.#frame.node.isConnected && location.hash === route.hash;
    if (!VIEWS[route.view]?.live || route.params.as_of || !isWatching()) return;
    const status = await this.#reader.read("status").catch(() => null);
    if (status && JSON.stringify(status.tips) !== this.#tips && isWatching()) this.#show();
  }
}

async function noSuchView() {
  throw new Error("the console has no such page");
}
