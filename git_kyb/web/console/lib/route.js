// A view's URL: #/VIEW[/SCOPE/KEY][?PARAMS]. Links carry `as_of` along, so the past stays the past.

let show = () => {};
const leaving = [];

export function currentRoute() {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash);
  const [view, ...rest] = path.split("/").filter(Boolean).map(decoded);
  const params = Object.fromEntries(new URLSearchParams(query));
  return { view: view ?? "search", address: rest.join("/"), params, hash: location.hash };
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function href(view, address = "", params = {}) {
  const given = Object.entries({ as_of: currentRoute().params.as_of, ...params }).filter(
    ([, value]) => value,
  );
  const path = [view, ...address.split("/")].filter(Boolean).map(encodeURIComponent).join("/");
  return `#/${path.replaceAll("%3A", ":")}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export const addressOf = (row) => `${row.scope}/${row.key}`;
export const entryHref = (row, params) => href("entry", addressOf(row), params);
export const codeHref = (path, line) => href("code", "", { path: line ? `${path}:${line}` : path });

/** The present view with other parameters; null removes one. */
export function hrefWith(changes) {
  const { view, address, params } = currentRoute();
  return href(view, address, { ...params, ...changes });
}

/** Changes the URL without a step in the browser's history. */
export function setParams(changes, options = {}) {
  history.replaceState(history.state, "", hrefWith(changes));
  if (options.redraw) show();
}

export function go(target) {
  if (location.hash !== target) history.pushState(null, "", target);
  leaving.forEach((handler) => handler());
  return show();
}

export const redraw = () => show();

/** Calls `handler` when the user goes to another page, but not when a page is drawn again. */
export function onLeave(handler) {
  leaving.push(handler);
  addEventListener("hashchange", handler);
}

export function onNavigate(handler) {
  show = handler;
  addEventListener("hashchange", handler);
}
