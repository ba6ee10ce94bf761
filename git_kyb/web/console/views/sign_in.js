// Shown in place of the console while there is no token that the server accepts.

import { form, h } from "../lib/dom.js";
import { setToken } from "../lib/token.js";
import { callout, sentence } from "../parts/messages.js";

export function signIn(wasRefused) {
  const input = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "\\s*[!-~]+\\s*",
  });
  const submit = () => {
    // People paste the whole link too.
    setToken(input.value.trim().split("#token=").at(-1));
    location.reload();
  };
  document.title = "Sign in · git kyb";
  queueMicrotask(() => input.focus());
  return h(
    "main.sign-in",
    form(
      "form.panel.stack",
      submit,
      h("img", { src: "console/icon.svg", alt: "", width: 44, height: 44 }),
      h("h1", "Open this memory"),
      wasRefused &&
        callout(
          "bad",
          "That token is not known here",
          h("p", "It was revoked, or the server has been restarted."),
        ),
      h(
        "p.muted",
        sentence(
          "Use the link that `git kyb serve` printed. On a team’s server, ask for a token from `git kyb serve token add`.",
        ),
      ),
      h("label.field", "Token", input),
      h("button.button.primary", "Sign in"),
    ),
  );
}
