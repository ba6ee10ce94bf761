// The views. Each `draw(route, reader)` gives { title, node }, and a `place` if its parameters make it another
// page. What is drawn may never be shown, so anything that changes the URL belongs in its `onShown()`.
// A view with a `name` is in the navigation, and a `still` one is not drawn again when others write.

import { activity } from "./activity.js";
import { board } from "./board.js";
import { branch } from "./branch.js";
import { code } from "./code.js";
import { editor } from "./editor.js";
import { entry } from "./entry.js";
import { graph } from "./graph.js";
import { history } from "./history.js";
import { incidents } from "./incidents.js";
import { review } from "./review.js";
import { search } from "./search.js";
import { source } from "./source.js";
import { sync } from "./sync.js";

export const VIEWS = {
  search: { draw: search, name: "Search", key: "g s" },
  code: { draw: code, name: "Code", key: "g c" },
  review: { draw: review, name: "Review", key: "g r" },
  board: { draw: board, name: "Tasks", key: "g t" },
  incidents: { draw: incidents, name: "Incidents", key: "g i" },
  graph: { draw: graph, name: "Graph", key: "g g" },
  activity: { draw: activity, name: "Activity", key: "g a" },
  sync: { draw: sync, name: "Sync", key: "g y" },
  entry: { draw: entry, under: "search" },
  history: { draw: history, under: "search" },
  source: { draw: source, under: "search", still: true },
  branch: { draw: branch, under: "code" },
  edit: { draw: editor, under: "search", still: true },
  new: { draw: editor, still: true },
};
