// An entry's versions, and the difference between any two moments: `a` and `b` in the URL.

import { h } from "../lib/dom.js";
import { addressOf, href, hrefWith, redraw, setParams } from "../lib/route.js";
import { counted, shortId } from "../lib/words.js";
import { changeNote } from "../parts/changes.js";
import { badge, button, heading } from "../parts/controls.js";
import { diffView } from "../parts/diff.js";

const TAGS_NAMED = 4;
const NARROW = "(max-width: 1040px)";

export async function history({ address, params }, reader) {
  const [{ versions }, difference] = await Promise.all([
    reader.read("log", { key: address, follow: true }),
    // Where both ends are named, the slider bears on neither.
    reader.read("diff", { key: address, old: params.a, new: params.b, ...(params.b && { as_of: null }) }),
  ]);
  const key = addressOf(difference);
  const chosen = { a: difference.old_version, b: difference.new_version };
  const isMoved = versions.some(({ scope }) => scope !== versions[0].scope);
  const end = (name) => endName(params[name], chosen[name], versions);
  const later = params.b || params.as_of ? end("b") : `today (${end("b")})`;
  const reading = (name) =>
    chosen[name] && button(`Read it as of ${end(name)}`, href("entry", key, { as_of: chosen[name] }));
  const isToday = !params.as_of && chosen.b === versions[0].version;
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
          versions.map((change) => versionRow(change, chosen, isMoved)),
        ),
      ),
      h(
        "section.stack.difference",
        h(
          "div.heading",
          h("h2.mono", `${end("a")} → ${later}`),
          h("div.actions", reading("a"), !isToday && reading("b")),
        ),
        diffView(difference.diff),
      ),
    ),
  );
  return { title: `History of ${difference.key}`, node };
}

/** One end of the comparison: its version, after the tag or date that was asked for. */
function endName(asked, version, versions) {
  const found = version ? shortId(version) : "nothing";
  const isVersion = !asked || versions.some((change) => change.version.startsWith(asked));
  return isVersion ? found : `${asked.replace(/^tags\//, "")} (${found})`;
}

function versionRow(change, chosen, isMoved) {
  const { version } = change;
  const radio = (end, text) =>
    h("input", {
      type: "radio",
      name: end,
      id: `${end}-${version}`,
      checked: chosen[end] === version,
      "aria-label": `${text} ${shortId(version)}`,
      onchange: async () => {
        setParams({ [end]: version });
        await redraw();
        // On a narrow screen, the difference stands above the versions.
        if (matchMedia(NARROW).matches) document.querySelector(".difference")?.scrollIntoView();
      },
    });
  return h(
    "tr",
    h("td", h("label", radio("a", "From"))),
    h("td", h("label", radio("b", "To"))),
    h(
      "td",
      h(
        "p",
        h("strong", change.op),
        " ",
        h("span.mono.muted", shortId(version)),
        isMoved && [" ", badge(change.scope, "scope")],
      ),
      changeNote(change, { dated: true }),
      change.tags.length > 0 && h("p.meta", "Current at", tagLinks(change.tags)),
    ),
  );
}

// A version that outlived many releases names only its first and its last.
function tagLinks(tags) {
  const link = (tag) =>
    h("a.mono", { href: hrefWith({ a: `tags/${tag}`, b: null }), title: `What changed since ${tag}` }, tag);
  return tags.length > TAGS_NAMED ? [link(tags[0]), "to", link(tags.at(-1))] : tags.map(link);
}
