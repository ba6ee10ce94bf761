// A command for the terminal, which a press copies.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { toast } from "./messages.js";

export function copyButton(command, attributes) {
  const code = h("code", command);
  const onclick = async () =>
    toast((await copied(code)) ? "The command is copied" : "Press Ctrl-C to copy the command");
  const own = { type: "button", title: "Copy this command", "aria-label": `Copy ${command}`, onclick };
  return h("button.copy", { ...own, ...attributes }, code, icon("copy"));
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
