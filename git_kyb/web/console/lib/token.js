// The token of this tab. A tab keeps the one that it began with, so it writes as the person that it names.

// In localStorage, the token with which a new tab begins; in sessionStorage, the tab's own.
const TOKEN = "kyb-token";
// It changes at each signing out, which so reaches every tab, also one that is closed and brought back.
const SIGNED_OUT = "kyb-signed-out";

let own = JSON.parse(sessionStorage.getItem(TOKEN)) ?? adopted(localStorage.getItem(TOKEN));

function adopted(token) {
  const held = token && { token, after: localStorage.getItem(SIGNED_OUT) };
  sessionStorage.setItem(TOKEN, JSON.stringify(held));
  return held;
}

export const currentToken = () => (own?.after === localStorage.getItem(SIGNED_OUT) ? own.token : null);

export function setToken(token) {
  localStorage.setItem(TOKEN, token);
  own = adopted(token);
}

/** Another tab may have been opened with a better token, which stays. */
export function dropToken() {
  if (localStorage.getItem(TOKEN) === own?.token) localStorage.removeItem(TOKEN);
  own = adopted(null);
}

export function signOutEverywhere() {
  localStorage.removeItem(TOKEN);
  localStorage.setItem(SIGNED_OUT, Math.random());
  sessionStorage.clear();
}

/** The link that `git kyb serve` prints has it in the fragment, from where it is wiped at once. */
export function takeTokenFromLink() {
  const found = /^#token=([\w-]+)/.exec(location.hash);
  if (found) {
    setToken(found[1]);
    history.replaceState(null, "", "#/search");
  }
  return Boolean(found);
}
