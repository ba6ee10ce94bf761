// A line for the terminal, which a press copies.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { toast } from "./messages.js";

export function copyButton(command) {
  const code = h("code", command);
  const onclick = async () => toast((await copied(code)) ? "It is copied" : "Press Ctrl-C to copy it");
  const own = { type: "button", title: "Copy this", "aria-label": `Copy ${command}`, onclick };
  return h("button.copy", own, code, icon("copy"));
}

async function copied(node) {
  try {
    await navigator.clipboard.writeText(node.textContent);
    return true;
  } catch {
    // A team's server on plain HTTP has no `navigator.clipboard`.
    getSelection().selectAllChildren(node);
    return document.execCommand("copy");
  }
}
