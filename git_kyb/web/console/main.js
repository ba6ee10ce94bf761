// Starts the console: signs in, builds the frame, and shows the view that the URL names.

import { onUnauthorized } from "./lib/api.js";
import { watchTheUser } from "./lib/busy.js";
import { h } from "./lib/dom.js";
import { listenForKeys } from "./lib/keys.js";
import { openSession } from "./lib/session.js";
import { takeTokenFromLink } from "./lib/token.js";
import { Frame } from "./parts/frame.js";
import { failure } from "./parts/messages.js";
import { applyTheme } from "./parts/theme.js";
import { Stage } from "./stage.js";
import { signIn } from "./views/sign_in.js";

const MS_BETWEEN_TRIES = 5000;

function start() {
  applyTheme();
  addEventListener("hashchange", () => takeTokenFromLink() && location.reload());
  takeTokenFromLink();
  // Several requests may be turned away at once, and the first knows why.
  onUnauthorized(
    (wasRefused) => document.querySelector(".sign-in") ?? document.body.replaceChildren(signIn(wasRefused)),
  );
  return connect();
}

async function connect() {
  try {
    await openSession();
  } catch (error) {
    if (error.code === "unreachable") setTimeout(connect, MS_BETWEEN_TRIES);
    if (error.code !== "unauthorized") document.body.replaceChildren(h("main", failure(error)));
    return;
  }
  const frame = new Frame();
  document.body.replaceChildren(frame.node);
  listenForKeys();
  watchTheUser();
  new Stage(frame).start();
}

start();
