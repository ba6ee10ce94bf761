import { svg } from "../lib/dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const PATHS = {
  search: `${circle(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
  code: "M8.5 7l-5 5 5 5M15.5 7l5 5-5 5",
  folder: "M3.5 6h6l2 2.5h9V19h-17z",
  review: `${circle(12, 12, 8.5)}M8.5 12.2l2.4 2.4 4.6-5`,
  board: "M4 4.5h4v15H4zM10 4.5h4v9h-4zM16 4.5h4v12h-4z",
  incidents: "M12 4l9 15.5H3zM12 10v4M12 16.8v.2",
  graph: `${circle(6, 12, 2.5)}${circle(18, 6, 2.5)}${circle(18, 18, 2.5)}M8.3 10.9l7.4-3.8M8.3 13.1l7.4 3.8`,
  activity: "M3 12h4l3-7.5 4 15 3-7.5h4",
  sync: "M4.5 10a7.7 7.7 0 0 1 14.5-1.5M19.5 4v4.8h-4.8M19.5 14A7.7 7.7 0 0 1 5 15.5M4.5 20v-4.8h4.8",
  clock: `${circle(12, 12, 8.5)}M12 7.5V12l3 2`,
  plus: "M12 5v14M5 12h14",
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  copy: "M9 9h11v11H9zM15 9V4H4v11h5",
  close: "M6 6l12 12M18 6L6 18",
  theme: `${circle(12, 12, 8.5)}M12 3.5v17M12 8h7M12 12h8.5M12 16h7`,
  keyboard: "M3 6.5h18v11H3zM7 10.5h.1M10.3 10.5h.1M13.6 10.5h.1M17 10.5h.1M8 14h8",
  leave: "M10 4.5H5v15h5M10 12h10M16 8l4 4-4 4",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
