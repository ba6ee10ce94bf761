// Requests to the server, and the token that they carry.

const TOKEN = "kyb-token";
let unauthorized = () => {};

export class ApiError extends Error {
  constructor({ message, ...details }) {
    super(message);
    Object.assign(this, details);
  }
}

export function onUnauthorized(handler) {
  unauthorized = handler;
}

/** Kept for the origin, so that a link opens in another tab too. */
export function setToken(token) {
  if (token) localStorage.setItem(TOKEN, token);
  else localStorage.removeItem(TOKEN);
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

export async function request(path, { body, signal } = {}) {
  const token = localStorage.getItem(TOKEN);
  const answer = token ? await send(path, token, body, signal) : { error: { code: "unauthorized" } };
  if (answer.error?.code === "unauthorized") {
    setToken(null);
    unauthorized(Boolean(token));
  }
  if (answer.error) throw new ApiError(answer.error);
  return answer;
}

async function send(path, token, body, signal) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  try {
    const response = await fetch(path, {
      method: body ? "POST" : "GET",
      body: JSON.stringify(body),
      headers,
      signal,
    });
    return await response.json();
  } catch {
    const hint = "see whether `git kyb serve` is still running, then try again";
    return { error: { code: "unreachable", message: "the server does not answer", hint } };
  }
}

export function write(command, body = {}) {
  return request(`api/${command}`, { body });
}

/** The reads of one view. Each is as of the same moment, unless it passes `as_of: null`. */
export class Reader {
  #controller = new AbortController();
  #notices = new Set();
  #onNotices;

  constructor(asOf, onNotices) {
    this.asOf = asOf;
    this.#onNotices = onNotices;
  }

  async read(command, given = {}) {
    const query = new URLSearchParams();
    for (const [name, values] of Object.entries({ as_of: this.asOf, ...given })) {
      for (const value of [values].flat()) if (value) query.append(name, value);
    }
    const answer = await request(`api/${command}?${query}`, { signal: this.#controller.signal });
    answer.notices.forEach((notice) => this.#notices.add(notice));
    return answer;
  }

  /** Shows what the answers had to say since it was last called. */
  tell() {
    if (!this.#controller.signal.aborted) this.#onNotices([...this.#notices]);
    this.#notices.clear();
  }

  abort() {
    this.#controller.abort();
  }
}
