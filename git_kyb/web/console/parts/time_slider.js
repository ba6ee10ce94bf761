// The time slider. Its stops are the memory's writes and the code's tags, and the last one is now.

import { fill, form, h, select } from "../lib/dom.js";
import { go, hrefWith, setParams } from "../lib/route.js";
import { moment } from "../lib/words.js";
import { button, iconButton } from "./controls.js";
import { icon } from "./icons.js";

const PAUSE_MS = 90;
const LABEL_GAP = 8;

export class TimeSlider {
  #stops = [];
  #timer = null;
  // 1 where the moment lies after the stop that the thumb is on, and -1 where it lies before it.
  #offset = 0;
  #said;
  #range = h("input", { type: "range", min: 0, "aria-label": "Time", oninput: () => this.#slide() });
  #tags = h("div.tag-marks");
  #tagMenu = h("div.tag-menu");
  #banner = h("div", { role: "status" });
  #field = h("input", {
    "aria-label": "As of",
    placeholder: "Now",
    title: "A tag, a date, a version, or a phrase such as “2 weeks ago”",
    autocomplete: "off",
    "data-key": "t",
    "data-does": "Type a moment",
  });

  constructor() {
    const step = (name, text, key, by) =>
      iconButton(name, text, () => this.#step(by), { key, "data-repeats": true });
    this.node = h(
      "header.time",
      { tabindex: -1 },
      h(
        "div.slider",
        step("left", "Step back in time", "[", -1),
        h("div.track", this.#range, this.#tags),
        step("right", "Step forward in time", "]", 1),
        form("form.as-of", () => this.#jump(), icon("clock"), this.#field),
        this.#tagMenu,
      ),
      this.#banner,
    );
    new ResizeObserver(() => this.#thinLabels()).observe(this.#tags);
  }

  update(asOf, time) {
    this.node.classList.toggle("past", Boolean(asOf));
    const said = `${asOf} ${time?.at}`;
    // Drawn anew, its button would lose the focus and a screen reader would repeat it.
    if (said !== this.#said) fill(this.#banner, asOf && banner(asOf, time?.at, () => this.#go(null)));
    this.#said = said;
    // The user has moved on, and another update will follow.
    if (this.#timer) return;
    this.#stops = time?.moments ?? this.#stops;
    const last = this.#stops.length;
    const named = this.#stops.findIndex((stop) => stop.as_of === asOf);
    const before = this.#stops.findLastIndex((stop) => !time || stop.time <= time.at);
    Object.assign(this.#range, { max: last || 1, disabled: !last });
    this.#range.value = !asOf || !last ? this.#range.max : named >= 0 ? named : Math.max(before, 0);
    const isOnAStop = !asOf || named >= 0 || this.#stops[before]?.time === time?.at;
    this.#offset = isOnAStop ? 0 : before < 0 ? -1 : 1;
    // A moment that is half typed outlives a redraw.
    const isTyping =
      document.activeElement === this.#field && this.#field.value !== this.#field.dataset.shown;
    if (!isTyping) this.#describe(asOf);
    const choose = (stop) => this.#go(stop.as_of);
    fill(
      this.#tags,
      this.#stops.map((stop, place) => stop.tag && tagMark(stop, place / last, stop.as_of === asOf, choose)),
    );
    this.#thinLabels();
    fill(
      this.#tagMenu,
      tagMenu(this.#stops, asOf, (chosen) => this.#go(chosen)),
    );
  }

  #describe(asOf) {
    const stop = this.#stops.find((one) => one.as_of === asOf);
    const text = stop ? (stop.tag ?? moment(stop.time)) : (asOf ?? "");
    this.#field.value = this.#field.dataset.shown = text;
    this.#range.setAttribute("aria-valuetext", text || "Now");
  }

  #jump() {
    const text = this.#field.value.trim();
    const tagged = this.#stops.find((stop) => stop.tag === text);
    if (text !== this.#field.dataset.shown) this.#go(tagged?.as_of ?? text);
    this.node.focus();
  }

  // A step that is still waiting must not follow this, and take the user elsewhere.
  #go(asOf) {
    clearTimeout(this.#timer);
    this.#timer = null;
    go(hrefWith({ as_of: asOf }));
  }

  #step(by) {
    if (this.#range.disabled || (this.#offset < 0 && by < 0)) return;
    if (this.#offset !== -by) this.#range.stepUp(by);
    this.#slide();
  }

  #slide() {
    const asOf = this.#stops[this.#range.valueAsNumber]?.as_of;
    this.#offset = 0;
    this.#describe(asOf);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = null;
      setParams({ as_of: asOf }, { redraw: true });
    }, PAUSE_MS);
  }

  // Where names would collide, the chosen tag keeps its own, then the later ones. Every tag keeps its tick.
  #thinLabels() {
    const marks = [...this.#tags.children].reverse();
    marks.forEach((mark) => mark.classList.remove("crowded"));
    const boxes = marks.map((mark) => ({ mark, box: mark.getBoundingClientRect() }));
    boxes.sort((a, b) => b.mark.hasAttribute("aria-current") - a.mark.hasAttribute("aria-current"));
    const shown = [];
    for (const { mark, box } of boxes) {
      const collides = shown.some(
        (other) => box.right + LABEL_GAP > other.left && box.left - LABEL_GAP < other.right,
      );
      if (collides) mark.classList.add("crowded");
      else shown.push(box);
    }
  }
}

function tagMark(stop, share, isChosen, choose) {
  const attributes = {
    type: "button",
    tabindex: -1,
    title: `${stop.tag}: ${moment(stop.time)}`,
    "aria-current": isChosen && "true",
    style: { "--at": share },
    onclick: () => choose(stop),
  };
  return h("button", attributes, h("span", stop.tag.split("/").at(-1)));
}

// On a phone there is room for few of the names under the slider.
function tagMenu(stops, asOf, choose) {
  const tags = stops.filter((stop) => stop.tag).map((stop) => [stop.as_of, stop.tag]);
  const attributes = { "aria-label": "Go to a release", onchange: ({ target }) => choose(target.value) };
  const chosen = tags.find(([own]) => own === asOf)?.[0];
  return tags.length > 0 && select(attributes, [["", "Tags"], ...tags.reverse()], chosen);
}

function banner(asOf, at, leave) {
  const when = !at ? asOf : asOf === at ? moment(at) : `${asOf} (${moment(at)})`;
  return h(
    "div.past-banner",
    h(
      "p",
      h("strong", "You are looking at the past"),
      `: the memory as of ${when}. Nothing can be changed here.`,
    ),
    button("Return to now", leave, { key: "0" }),
  );
}
