// Times, numbers and names as people read them.

const UNITS = { year: 31_557_600, month: 2_629_800, week: 604_800, day: 86_400, hour: 3600, minute: 60 };
const RELATIVE = new Intl.RelativeTimeFormat("en");
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text);

/** A bare date is a day here, not midnight in UTC. */
export const dateOf = (text) => new Date(isDay(text) ? `${text}T00:00` : text);

function formatted(text, ...formats) {
  const date = dateOf(text);
  return isNaN(date) ? text : formats.map((format) => format.format(date)).join(", ");
}

export const day = (text) => formatted(text, DAY);
export const clock = (text) => formatted(text, CLOCK);
export const moment = (text) => (isDay(text) ? day(text) : formatted(text, DAY, CLOCK));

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
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const label = (name) => capital(name.replaceAll("_", " "));
export const shortId = (version) => version.slice(0, 8);

export function writer({ author, agent }) {
  const name = author.split(" <")[0];
  return agent && agent !== name ? `${agent} for ${name}` : name;
}
