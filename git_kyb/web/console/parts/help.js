// The list of keys, read from the page.

import { h } from "../lib/dom.js";
import { button } from "./controls.js";
import { openDialog } from "./dialog.js";

const EVERYWHERE = [
  ["j", "Next in a list"],
  ["k", "Previous in a list"],
  ["Esc", "Leave a field or a dialog"],
  ["Ctrl Enter", "Send a form"],
];

export function showKeys() {
  const onPage = [...document.querySelectorAll("[data-key]")].map(({ dataset }) => [
    dataset.key,
    dataset.does,
  ]);
  const rows = [...new Map([...onPage, ...EVERYWHERE])].map(([keys, does]) =>
    h(
      "li",
      h("span", does),
      h(
        "span",
        keys.split(" ").map((key) => h("kbd", key)),
      ),
    ),
  );
  const dialog = openDialog(
    "Keyboard shortcuts",
    h("ul.keys", rows),
    h(
      "div.actions.end",
      button("Close", () => dialog.close()),
    ),
  );
}
