// The server parses Markdown into a tree of plain elements; this builds them.

import { request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { href } from "../lib/route.js";

/** `brokenKeys` are those of the text's links that lead to no entry. */
export async function markdown(text, brokenKeys = []) {
  return prose(await parsed({ text }), brokenKeys);
}

/** For a text that is not saved yet, whose links the server has still to look up. */
export async function previewOf(text) {
  const answer = await parsed({ text, check_links: true });
  return prose(answer, answer.broken_links);
}

const parsed = (body) => (body.text ? request("markdown", { body }) : { nodes: [] });

function prose({ nodes }, brokenKeys) {
  const built = (node) => {
    if (typeof node === "string") return node;
    const [tag, { key, ...attributes }, children] = node;
    const element = h(tag, key ? entryLink(key, brokenKeys.includes(key)) : attributes, children.map(built));
    return tag === "table" ? h("div.scrolls", { tabindex: 0 }, element) : element;
  };
  return nodes.length > 0 && h("div.prose", nodes.map(built));
}

function entryLink(key, isBroken) {
  return {
    href: href("entry", key),
    ...(isBroken && { class: "broken", title: `There is no entry ${key}` }),
  };
}
