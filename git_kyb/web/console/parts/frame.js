// What stands around every view: the navigation, the time slider and the notices.

import { setToken } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { go, href } from "../lib/route.js";
import { can, session } from "../lib/session.js";
import { VIEWS } from "../views/table.js";
import { iconButton } from "./controls.js";
import { showKeys } from "./help.js";
import { icon } from "./icons.js";
import { sentence, toasts } from "./messages.js";
import { syncState } from "./sync_state.js";
import { switchTheme } from "./theme.js";
import { TimeSlider } from "./time_slider.js";

export class Frame {
  main = h("main", { tabindex: -1, "aria-busy": "true" });
  #slider = new TimeSlider();
  #places = h("nav.places", { "aria-label": "Views" });
  #create = h("div.create");
  #notices = h("footer.notices");

  constructor() {
    this.node = h(
      "div.frame",
      h("button.button.skip", { onclick: () => this.main.focus() }, "Skip to the content"),
      // A search field further down takes the key over.
      h("button", {
        hidden: true,
        "data-key": "/",
        "data-does": "Search",
        onclick: () => go(href("search")),
      }),
      h("aside.rail", { "aria-label": "Navigation" }, brand(), this.#create, this.#places, tools()),
      h("div.sheet", this.#slider.node, this.main, this.#notices),
      toasts,
    );
  }

  update(route, { time, status, queue }) {
    const state = status && syncState(status.sharing);
    const marks = {
      review:
        queue?.total > 0 &&
        h("span.count", { title: "Waiting for review" }, queue.total.toLocaleString("en")),
      sync:
        state &&
        h("span.dot", {
          class: `tone-${state.tone}`,
          role: "img",
          "aria-label": state.title,
          title: state.title,
        }),
    };
    const here = VIEWS[route.view]?.under ?? route.view;
    const places = Object.entries(VIEWS).filter(([, view]) => view.name);
    fill(
      this.#places,
      places.map(([id, view]) => placeLink(id, view, id === here, marks[id])),
    );
    const attributes = {
      href: href("new"),
      "data-key": "n",
      "data-does": "New entry",
      "aria-label": "New entry",
    };
    fill(this.#create, can("add") && h("a.button.primary", attributes, icon("plus"), h("span", "New entry")));
    this.#slider.update(route.params.as_of, time);
  }

  tell(notices) {
    fill(
      this.#notices,
      notices.map((notice) => h("p", sentence(notice))),
    );
  }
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

function brand() {
  const notes = [session.guest ?? "git kyb", session.read_only && "read-only", session.agent && "agent"];
  return h(
    "a.brand",
    { href: "#/search" },
    h("img", { src: "console/icon.svg", alt: "", width: 30, height: 30 }),
    h("span", h("strong", session.project), h("small", notes.filter(Boolean).join(" · "))),
  );
}

function tools() {
  const signOut = () => {
    setToken(null);
    sessionStorage.clear();
    location.reload();
  };
  return h(
    "div.tools",
    iconButton("theme", "Switch between light and dark", switchTheme),
    iconButton("keyboard", "Show the keys", showKeys, { key: "?" }),
    session.guest && iconButton("leave", "Sign out", signOut),
  );
}
