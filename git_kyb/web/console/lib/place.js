// The user's place in a page, kept through a redraw, Back, Forward and a reload.

import { catchUpWithTyping } from "./typed.js";

const CONTROLS = "a, button, input, select, textarea, summary";
const PLACES = "kyb-places";
const MOST_PLACES = 50;

/** After a redraw, the keyboard is on the element that has the same id or link as before. */
export function focusKeptThrough(region, redraw) {
  const before = region.contains(document.activeElement) ? document.activeElement : null;
  const sign = before?.matches("[id], [href]") && signOf(region, before);
  redraw();
  catchUpWithTyping(region);
  if (before) moveFocus(before, withSign(region, sign) ?? region);
}

/** For a redraw that the user did not ask for, which must leave every field and scroll bar as it is. */
export function replaceUnnoticed(region, node) {
  const before = region.contains(document.activeElement) ? document.activeElement : null;
  const sign = before && signOf(region, before);
  const fields = [...region.querySelectorAll("input[id]")];
  const boxes = [...region.querySelectorAll("[class]")]
    .filter((box) => box.scrollLeft || box.scrollTop)
    .map((box) => [box.getAttribute("class"), box.scrollLeft, box.scrollTop]);
  region.replaceChildren(node);
  for (const { id, value } of fields) Object.assign(document.getElementById(id) ?? {}, { value });
  for (const [name, left, top] of boxes) region.getElementsByClassName(name)[0]?.scrollTo(left, top);
  if (before) moveFocus(before, withSign(region, sign) ?? region);
}

function moveFocus(before, twin) {
  twin.focus({ preventScroll: true });
  if (typeof before.selectionStart === "number" && twin.value === before.value) {
    twin.setSelectionRange(before.selectionStart, before.selectionEnd);
  }
}

const nameOf = (control) =>
  control.id || control.getAttribute("href") || control.ariaLabel || control.textContent;
const namesakes = (region, name) =>
  [...region.querySelectorAll(CONTROLS)].filter((one) => nameOf(one) === name);

function signOf(region, control) {
  if (!control?.matches(CONTROLS)) return null;
  const name = nameOf(control);
  return { name, number: namesakes(region, name).indexOf(control) };
}

const withSign = (region, sign) => (sign ? namesakes(region, sign.name)[sign.number] : null);

/** The place in each step of the browser's history. A step is known by the id in its `history.state`. */
export class Places {
  #main;
  #shown;
  #kept = new Map(JSON.parse(sessionStorage.getItem(PLACES)));

  constructor(main) {
    this.#main = main;
    // The browser would scroll before the page is drawn.
    history.scrollRestoration = "manual";
    addEventListener("pagehide", () => this.remember());
  }

  /** To be called while the page that is being left is still on the screen. */
  remember() {
    if (!this.#shown || !this.#main.isConnected) return;
    // In the search box, `j` would edit the query that the user has come back to.
    const focus =
      !document.activeElement.matches("[type=search]") && signOf(this.#main, document.activeElement);
    this.#kept.delete(this.#shown);
    this.#kept.set(this.#shown, { top: scrollY, focus });
    sessionStorage.setItem(PLACES, JSON.stringify([...this.#kept].slice(-MOST_PLACES)));
  }

  /** To be called once a page is drawn. If the user has come back to it, this restores their place and says so. */
  arrive() {
    if (!history.state) history.replaceState(Math.random(), "");
    const place = history.state !== this.#shown && this.#kept.get(history.state);
    this.#shown = history.state;
    if (!place) return false;
    (withSign(this.#main, place.focus) ?? this.#main).focus({ preventScroll: true });
    scrollTo(0, place.top);
    return true;
  }
}
