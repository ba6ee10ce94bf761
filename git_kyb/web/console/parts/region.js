import { fill, h } from "../lib/dom.js";
import { focusKeptThrough } from "../lib/place.js";
import { currentRoute } from "../lib/route.js";
import { problem } from "./messages.js";

/** A part of a view that is drawn again by itself, from the URL, while the controls around it stay. */
export class Region {
  node = h("div.region", { tabindex: -1 });
  #turn = 0;
  #drawing = null;

  constructor(reader, draw) {
    this.reader = reader;
    this.draw = draw;
  }

  refresh = async () => {
    const turn = ++this.#turn;
    this.node.setAttribute("aria-busy", "true");
    // One request at a time, or quick typing would queue up searches whose answers nobody wants.
    await this.#drawing;
    if (turn !== this.#turn) return;
    const content = await (this.#drawing = this.draw(currentRoute()).catch(problem));
    if (turn !== this.#turn) return;
    focusKeptThrough(this.node, () => fill(this.node, content));
    this.node.removeAttribute("aria-busy");
    if (this.node.isConnected) this.reader.tell();
  };
}
