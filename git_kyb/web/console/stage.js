// Keeps the page in step with the URL, with what others write meanwhile, and with the clock.

import { Reader } from "./lib/api.js";
import { isBusy } from "./lib/busy.js";
import { focusKeptThrough, Places, replaceUnnoticed } from "./lib/place.js";
import { currentRoute, onNavigate, setParams } from "./lib/route.js";
import { session } from "./lib/session.js";
import { failure } from "./parts/messages.js";
import { VIEWS } from "./views/table.js";

const MS_BETWEEN_LOOKS = 10_000;
// Labels such as "Expired" and "5 minutes ago" change with no write.
const MS_UNTIL_OLD = 60_000;

export class Stage {
  #frame;
  #places;
  #reader;
  #shown = {};
  #isLooking = false;

  constructor(frame) {
    this.#frame = frame;
    this.#places = new Places(frame.main);
  }

  start() {
    onNavigate(() => this.#show());
    setInterval(() => this.#lookForNews(), MS_BETWEEN_LOOKS);
    addEventListener("focus", () => this.#lookForNews());
    document.addEventListener("visibilitychange", () => this.#lookForNews());
    this.#show();
  }

  // The old view stays until the new one is whole, and an answer that comes too late is dropped.
  async #show() {
    const route = currentRoute();
    const { main } = this.#frame;
    const reader = this.#takeOver(this.#readerOf(route));
    main.setAttribute("aria-busy", "true");
    const page = await drawn(route, reader, statusFrom(reader));
    if (reader !== this.#reader) return;
    if (route.params.as_of && page.time?.at === null) return setParams({ as_of: null }, { redraw: true });
    const isNewPlace = page.place !== this.#shown.place;
    this.#places.remember();
    focusKeptThrough(main, () => main.replaceChildren(page.node));
    this.#surround(page, reader);
    if (!this.#places.arrive() && isNewPlace) {
      (main.querySelector("[data-autofocus]") ?? main).focus({ preventScroll: true });
      scrollTo(0, 0);
      main.querySelector("[data-arrival]")?.scrollIntoView();
    }
    main.removeAttribute("aria-busy");
  }

  async #lookForNews() {
    const before = this.#reader;
    const route = currentRoute();
    const { node } = this.#frame;
    const isIdle = () =>
      node.isConnected && !document.hidden && !isBusy() && !node.querySelector("[aria-busy]");
    if (this.#isLooking || !isIdle()) return;
    this.#isLooking = true;
    const reader = this.#readerOf(route);
    reader.isUnasked = true;
    const page = await this.#newer(route, reader).finally(() => (this.#isLooking = false));
    if (!page || before !== this.#reader || location.hash !== route.hash || !isIdle()) return reader.abort();
    reader.isUnasked = false;
    replaceUnnoticed(this.#frame.main, page.node);
    this.#surround(page, this.#takeOver(reader));
  }

  async #newer(route, reader) {
    const statusSoon = statusFrom(reader);
    const status = await statusSoon.catch(() => null);
    const { gist, drawnAt, hasFailed } = this.#shown;
    const isOld = Date.now() - drawnAt > MS_UNTIL_OLD;
    if (!status || (gistOf(status) === gist && !isOld && !hasFailed && !this.#reader.hasGaps)) return null;
    if (VIEWS[route.view]?.still && !hasFailed) return this.#frame.mark(route, status);
    const page = await drawn(route, reader, statusSoon);
    // A server that is busy or gone for a moment is no reason to take away what is being read.
    const isWorse = reader.hasGaps || (page.error && page.error.code !== "not_found" && !hasFailed);
    return isWorse ? null : page;
  }

  #readerOf(route) {
    return new Reader(route.params.as_of, (notices) => this.#frame.tell(notices));
  }

  #takeOver(reader) {
    this.#reader?.abort();
    return (this.#reader = reader);
  }

  #surround({ route, place, title, time, status, asOf, error, onShown }, reader) {
    const hasFailed = error?.code === "unreachable";
    this.#shown = { place, gist: status && gistOf(status), drawnAt: Date.now(), hasFailed };
    this.#frame.update(route, { asOf, time, status });
    document.title = `${title}${asOf ? ` (as of ${asOf})` : ""} · ${session.project}`;
    reader.tell();
    onShown?.();
  }
}

const statusFrom = (reader) => reader.read("status", { as_of: null });

// A sync changes no tip of this clone, so the tips alone would not do.
const gistOf = ({ tips, sharing, scopes }) => JSON.stringify([tips, sharing, scopes]);

async function drawn(route, reader, statusSoon) {
  const [view, time, status] = await Promise.allSettled([
    (VIEWS[route.view]?.draw ?? noSuchView)(route, reader, statusSoon),
    reader.read("moments"),
    statusSoon,
  ]);
  // A text that names no moment is not the past.
  const isNoMoment = route.params.as_of && time.reason && time.reason.code !== "unreachable";
  const error = isNoMoment ? time.reason : view.reason;
  return {
    place: `${route.view}/${route.address}`,
    ...(error ? { title: "Not shown", node: failure(error), error } : view.value),
    route,
    asOf: isNoMoment ? undefined : route.params.as_of,
    time: time.value,
    status: status.value,
  };
}

async function noSuchView() {
  throw new Error("the console has no such page");
}
