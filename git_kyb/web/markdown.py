"""Markdown as a tree of plain elements, from which the console builds a page without parsing HTML.

A node is a text, or [tag, attributes, children].
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from git_kyb.entry.keys import LINK, is_key

# Some texts are slow to parse, so what goes beyond this is shown as it is.
_MOST_PARSED = 100_000
_DEEPEST = 40
_LEADS_OUT = re.compile(r"https?://|mailto:", re.IGNORECASE)
_BARE_URL = re.compile(r"(https?://[^\s<>]*[^\s<>.,;:!?'\")\]])")
_CHECKBOX = re.compile(r"\[([ xX])\] ")


def tree_of(text: str) -> list[Any]:
    cut = len(text) if len(text) <= _MOST_PARSED else text.rfind("\n", 0, _MOST_PARSED) + 1
    rest = [["pre", {"class": "unparsed"}, [text[cut:]]]] if text[cut:] else []
    return [*_nodes(_parser().parse(text[:cut])), *rest]


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "entry_link", _entry_link)
    # Its rules are compiled on first use, which two threads must not do at once.
    parser.parse("*[a](b)*")
    return parser


def _entry_link(state: StateInline, silent: bool) -> bool:
    found = LINK.match(state.src, state.pos, state.posMax)
    if not (found and is_key(key := found[1].lower())):
        return False
    if not silent:
        token = state.push("entry_link", "a", 0)
        token.attrs, token.content = {"key": key}, found[0][2:-2].partition("|")[2] or found[1]
    state.pos = found.end()
    return True


def _nodes(tokens: Sequence[Token]) -> list[Any]:
    open_nodes: list[list[Any]] = [["", {}, []]]
    for token in tokens:
        if token.hidden:
            continue
        parent = open_nodes[-1]
        if token.nesting < 0:
            open_nodes.pop()
        elif token.nesting > 0 and len(open_nodes) > _DEEPEST:
            open_nodes.append(parent)
        elif token.nesting > 0:
            open_nodes.append(_opened(token))
            parent[2].append(open_nodes[-1])
        elif token.type == "inline":
            starts_item = any(node[0] == "li" and len(node[2]) <= 1 for node in open_nodes[-2:])
            children = _nodes(token.children or ())
            parent[2] += _with_checkbox(children) if starts_item and not parent[2] else children
        else:
            parent[2] += _leaves(token, in_link=any(node[0] == "a" for node in open_nodes))
    return list(open_nodes[0][2])


def _opened(token: Token) -> list[Any]:
    if token.tag == "a":
        return _link(str(token.attrs["href"]), [])
    # The page has a heading of its own.
    tag = "h2" if token.tag == "h1" else token.tag
    attributes = {"start": token.attrs["start"]} if "start" in token.attrs else {}
    if "style" in token.attrs:
        attributes["class"] = str(token.attrs["style"]).replace("text-align:", "align-")
    return [tag, attributes, []]


def _leaves(token: Token, in_link: bool) -> list[Any]:
    match token.type:
        case "fence" | "code_block":
            return [["pre", {"tabindex": 0}, [["code", {}, [token.content]]]]]
        case "code_inline":
            return [["code", {}, [token.content]]]
        case "hr" | "hardbreak":
            return [[token.tag, {}, []]]
        case "softbreak":
            return ["\n"]
        case "entry_link":
            return [["a", token.attrs, [token.content]]]
        case "image":
            # Loading an image would tell its host who reads the entry.
            return [_link(str(token.attrs["src"]), [f"[image: {token.content or token.attrs['src']}]"])]
    parts = [token.content] if in_link else _BARE_URL.split(token.content)
    return [_link(part, [part]) if number % 2 else part for number, part in enumerate(parts) if part]


def _link(target: str, children: list[Any]) -> list[Any]:
    if _LEADS_OUT.match(target):
        return ["a", {"href": target, "rel": "noopener noreferrer", "target": "_blank"}, children]
    return ["span", {"title": target}, children]


def _with_checkbox(children: list[Any]) -> list[Any]:
    found = _CHECKBOX.match(children[0]) if children and isinstance(children[0], str) else None
    if not found:
        return children
    box = {"type": "checkbox", "disabled": True, "checked": found[1] != " "}
    return [["label", {}, [["input", box, []], children[0][found.end() :], *children[1:]]]]
