// Requests to the server.

import { currentToken, dropToken } from "./token.js";
import { timeZone } from "./words.js";

const askedFor = new Set();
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

export async function request(path, { body, signal } = {}) {
  const token = currentToken();
  const answer = token ? await send(path, token, body, signal) : { error: { code: "unauthorized" } };
  if (answer.error?.code === "unauthorized") {
    dropToken();
    unauthorized(Boolean(token));
  }
  if (answer.error) throw new ApiError(answer.error);
  return answer;
}

async function send(path, token, body, signal) {
  const headers = {
    Authorization: `Bearer ${token}`,
    "Content-Type": "application/json",
    "Kyb-Time-Zone": timeZone(),
  };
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

const versionOf = ({ scope, key, version, expect = version }) => `${scope}/${key}@${expect}`;

/** Whether the user opened this entry or row of the queue, rather than the page bringing it by itself. */
export const wasAskedFor = (entry) => askedFor.has(versionOf(entry));

/** The reads of one view. Each is as of the same moment, unless it passes `as_of: null`. */
export class Reader {
  isUnasked = false;
  // Whether some read got no answer, so that the view lacks a part.
  hasGaps = false;
  #controller = new AbortController();
  #underWay = new Map();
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
    const answer = await this.#get(`api/${command}?${query}`).catch((error) => {
      this.hasGaps ||= error.code === "unreachable";
      throw error;
    });
    // Of the queue, only a row that was read with its code is opened. The others are just listed.
    const opened = command === "show" ? [answer] : command === "review" && given.patch ? answer.entries : [];
    if (!this.isUnasked) opened.forEach((entry) => askedFor.add(versionOf(entry)));
    answer.notices.forEach((notice) => this.#notices.add(notice));
    return answer;
  }

  // A view and the frame around it may ask the same at the same time.
  #get(path) {
    if (!this.#underWay.has(path)) {
      const answer = request(path, { signal: this.#controller.signal });
      this.#underWay.set(
        path,
        answer.finally(() => this.#underWay.delete(path)),
      );
    }
    return this.#underWay.get(path);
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
