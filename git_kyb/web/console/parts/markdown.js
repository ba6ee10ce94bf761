// The server parses Markdown into a tree of plain elements; this builds them.

import { request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { href } from "../lib/route.js";

export async function markdown(text) {
  const { nodes } = text ? await request("markdown", { body: { text } }) : { nodes: [] };
  return nodes.length > 0 && h("div.prose", nodes.map(built));
}

function built(node) {
  if (typeof node === "string") return node;
  const [tag, { key, ...attributes }, children] = node;
  const element = h(tag, key ? { href: href("entry", key) } : attributes, children.map(built));
  return tag === "table" ? h("div.scrolls", { tabindex: 0 }, element) : element;
}
