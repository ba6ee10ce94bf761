// What an empty memory shows in place of a list.

import { h } from "../lib/dom.js";
import { href } from "../lib/route.js";
import { can } from "../lib/session.js";
import { button, panel } from "../parts/controls.js";
import { empty } from "../parts/messages.js";

const STEPS = [
  [
    "Record what you know",
    "A decision, a lesson, a fact that the code does not tell.",
    'git kyb add "Retries stop after two"',
  ],
  [
    "Start from your history",
    "Draft entries from the commits that you already have.",
    "git kyb capture --dry-run",
  ],
  ["Bring your notes", "Decision records, Markdown and other tools’ files.", "git kyb import docs/adr"],
  ["Join your team", "Set up the hooks, and fetch what teammates wrote.", "git kyb init"],
];

export function welcome(hasSources) {
  const write = (tone) => can("add") && button("Write the first entry", href("new"), { tone });
  return [
    hasSources
      ? empty(
          "Ask this repository’s history",
          h("p", "Type a question above. The memory is empty, but commits and documents can answer."),
          h("div.actions", button("Explain a file or a line", href("code")), write()),
        )
      : empty(
          "This memory is empty",
          h(
            "p",
            "It lives on a branch of this repository, and holds what your team and its agents have learned.",
          ),
          write("primary"),
        ),
    h(
      "div.tiles",
      STEPS.map(([title, text, command]) => panel(title, h("p.muted", text), h("pre", h("code", command)))),
    ),
  ];
}
