// Times, numbers and names as people read them.

// As in git and on the command line: a unit, its seconds, and the count from which the next takes over.
const AGES = [
  ["minute", 60, 90],
  ["hour", 3600, 36],
  ["day", 86_400, 14],
  ["week", 604_800, 10],
  ["month", 2_592_000, 12],
  ["year", 31_557_600, Infinity],
];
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
  if (!(Math.abs(seconds) >= 60)) return "just now";
  const count = (length) => Math.round(Math.abs(seconds) / length);
  const [unit, length] = AGES.find(([, own, limit]) => count(own) < limit);
  return RELATIVE.format(Math.sign(seconds) * count(length), unit);
}

/** A stored time as it would be typed here. Any other text stays as it is. */
export function localTime(text) {
  const date = new Date(/^\d{4}-\d\d-\d\dT[\d:]{8}Z$/.test(text) ? text : NaN);
  if (isNaN(date)) return text;
  const shifted = new Date(date - date.getTimezoneOffset() * 60_000);
  return shifted
    .toISOString()
    .replace("T", " ")
    .replace(/(:00)?\.000Z$/, "");
}

export function duration(from, to) {
  const minutes = Math.max(0, Math.round((dateOf(to) - dateOf(from)) / 60_000));
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  if (days) return `${days} d${hours ? ` ${hours} h` : ""}`;
  return hours ? `${hours} h${minutes % 60 ? ` ${minutes % 60} min` : ""}` : `${minutes} min`;
}

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
export const listed = (names) => new Intl.ListFormat("en").format(names);
/** Not for a sentence of the server's, which may begin with a key or a path. */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const label = (name) => capital(name.replaceAll("_", " "));
export const shortId = (version) => version.slice(0, 8);

export function writer({ author, agent }) {
  const name = author.split(" <")[0];
  return agent && agent !== name ? `${agent} for ${name}` : name;
}
