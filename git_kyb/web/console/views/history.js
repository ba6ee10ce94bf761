// An entry's versions, and the difference between any two: `a` and `b` in the URL.

import { h } from "../lib/dom.js";
import { addressOf, href, setParams } from "../lib/route.js";
import { counted, shortId } from "../lib/words.js";
import { changeNote } from "../parts/changes.js";
import { button, heading } from "../parts/controls.js";
import { diffView } from "../parts/diff.js";

export async function history({ address, params }, reader) {
  const { versions } = await reader.read("log", { key: address });
  // A version that the slider has left in the future is not offered.
  const known = (id) => id && versions.find(({ version }) => version.startsWith(id));
  const [earlier, later] = [known(params.a), known(params.b)];
  const difference = await reader.read("diff", {
    key: later ? `${later.scope}/${address.split("/").at(-1)}` : address,
    old: earlier?.version,
    new: later?.version ?? params.as_of,
    as_of: null,
  });
  const key = addressOf(difference);
  const last = later || versions.find(({ scope }) => scope === difference.scope) || versions[0];
  const chosen = { a: difference.old_version, b: last.version };
  const node = h(
    "div.page",
    heading(
      ["History of ", h("a", { href: href("entry", key) }, difference.key)],
      counted(versions.length, "version"),
    ),
    h(
      "div.with-list",
      h(
        "table.versions",
        h("thead", h("tr", h("th", "From"), h("th", "To"), h("th", "Version"))),
        h(
          "tbody",
          versions.map((change) => versionRow(change, chosen)),
        ),
      ),
      h(
        "section.stack",
        h(
          "div.heading",
          h("h2.mono", `${chosen.a ? shortId(chosen.a) : "nothing"} → ${shortId(chosen.b)}`),
          difference.new_version && button("Read it as it was then", href("entry", key, { as_of: chosen.b })),
        ),
        diffView(difference.diff),
      ),
    ),
  );
  return { title: `History of ${difference.key}`, node };
}

function versionRow(change, chosen) {
  const { version } = change;
  const radio = (end, text) =>
    h("input", {
      type: "radio",
      name: end,
      id: `${end}-${version}`,
      checked: chosen[end] === version,
      "aria-label": `${text} ${shortId(version)}`,
      onchange: () => setParams({ [end]: version }, { redraw: true }),
    });
  return h(
    "tr",
    h("td", radio("a", "From")),
    h("td", radio("b", "To")),
    h("td", h("p", h("strong", change.op), " ", h("span.mono.muted", shortId(version))), changeNote(change)),
  );
}
