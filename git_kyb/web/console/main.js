// Starts the console: signs in, builds the frame, and shows the view that the URL names.

import { onUnauthorized, takeTokenFromLink } from "./lib/api.js";
import { listenForKeys } from "./lib/keys.js";
import { openSession } from "./lib/session.js";
import { Frame } from "./parts/frame.js";
import { failure } from "./parts/messages.js";
import { applyTheme } from "./parts/theme.js";
import { Stage } from "./stage.js";
import { signIn } from "./views/sign_in.js";

async function start() {
  applyTheme();
  addEventListener("hashchange", () => takeTokenFromLink() && location.reload());
  takeTokenFromLink();
  onUnauthorized((wasRefused) => document.body.replaceChildren(signIn(wasRefused)));
  try {
    await openSession();
  } catch (error) {
    if (error.code !== "unauthorized") document.body.replaceChildren(failure(error));
    return;
  }
  const frame = new Frame();
  document.body.replaceChildren(frame.node);
  listenForKeys();
  new Stage(frame).start();
}

start();
