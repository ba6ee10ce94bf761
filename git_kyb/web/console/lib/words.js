// Times, numbers and names as people read them.

const UNITS = { year: 31_557_600, month: 2_629_800, week: 604_800, day: 86_400, hour: 3600, minute: 60 };
const RELATIVE = new Intl.RelativeTimeFormat("en");
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MONTH = new Intl.DateTimeFormat(undefined, { year: "numeric", month: "short" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

const isMonth = (text) => /^\d{4}-\d\d$/.test(text);
const isDate = (text) => /^\d{4}-\d\d(-\d\d)?$/.test(text);

/** The zone's name, and its present offset for a server that does not know the name. */
export function timeZone() {
  const east = -new Date().getTimezoneOffset();
  const parts = [Math.trunc(east / 60), east % 60].map((part) => String(Math.abs(part)).padStart(2, "0"));
  return `${DAY.resolvedOptions().timeZone} ${east < 0 ? "-" : "+"}${parts.join(":")}`;
}

/** A bare date is a day here, not midnight in UTC. */
export const dateOf = (text) => new Date(isDate(text) ? `${text}T00:00` : text);

function formatted(text, ...formats) {
  const date = dateOf(text);
  return isNaN(date) ? text : formats.map((format) => format.format(date)).join(", ");
}

export const day = (text) => formatted(text, isMonth(text) ? MONTH : DAY);
export const clock = (text) => formatted(text, CLOCK);
export const moment = (text) => (isDate(text) ? day(text) : formatted(text, DAY, CLOCK));

export function ago(text) {
  const seconds = (dateOf(text) - Date.now()) / 1000;
  const unit = Object.keys(UNITS).find((name) => Math.abs(seconds) >= UNITS[name]);
  return unit ? RELATIVE.format(Math.trunc(seconds / UNITS[unit]), unit) : "just now";
}

export function duration(from, to) {
  const minutes = Math.max(0, Math.round((dateOf(to) - dateOf(from)) / 60_000));
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  if (days) return `${days} d${hours ? ` ${hours} h` : ""}`;
  return hours ? `${hours} h${minutes % 60 ? ` ${minutes % 60} min` : ""}` : `${minutes} min`;
}

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
/** Not for a sentence of the server's, which may begin with a key or a path. */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const label = (name) => capital(name.replaceAll("_", " "));
export const shortId = (version) => version.slice(0, 8);

export function writer({ author, agent }) {
  const name = author.split(" <")[0];
  return agent && agent !== name ? `${agent} for ${name}` : name;
}
