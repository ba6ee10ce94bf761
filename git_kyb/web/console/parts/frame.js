// What stands around every view: the navigation, the time slider and the notices.

import { fill, h } from "../lib/dom.js";
import { go, href } from "../lib/route.js";
import { can, session } from "../lib/session.js";
import { signOutEverywhere } from "../lib/token.js";
import { iconButton } from "./controls.js";
import { showKeys } from "./help.js";
import { icon } from "./icons.js";
import { sentence, toasts } from "./messages.js";
import { Navigation } from "./navigation.js";
import { switchTheme } from "./theme.js";
import { TimeSlider } from "./time_slider.js";

export class Frame {
  main = h("main", { tabindex: -1, "aria-busy": "true" });
  #slider = new TimeSlider();
  #navigation = new Navigation();
  #create = h("div.create");
  #notices = h("footer.notices", { tabindex: 0, "aria-label": "Notes" });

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
      h("aside.rail", { "aria-label": "Navigation" }, brand(), this.#create, this.#navigation.node, tools()),
      h("div.sheet", this.#slider.node, this.main, this.#notices),
      toasts,
    );
  }

  /** `asOf` is missing where the route's own names no moment. */
  update(route, { asOf, time, status }) {
    this.mark(route, status);
    const attributes = {
      href: href("new"),
      "data-key": "n",
      "data-does": "New entry",
      "aria-label": "New entry",
    };
    fill(this.#create, can("add") && h("a.button.primary", attributes, icon("plus"), h("span", "New entry")));
    this.#slider.update(asOf, time);
  }

  mark(route, status) {
    this.#navigation.update(route, status);
  }

  tell(notices) {
    fill(
      this.#notices,
      notices.map((notice) => h("p", sentence(notice))),
    );
  }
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
    document.body.replaceChildren();
    signOutEverywhere();
    location.reload();
  };
  return h(
    "div.tools",
    iconButton("theme", "Switch between light and dark", switchTheme),
    iconButton("keyboard", "Show keyboard shortcuts", showKeys, { key: "?" }),
    session.guest && iconButton("leave", "Sign out", signOut),
  );
}
