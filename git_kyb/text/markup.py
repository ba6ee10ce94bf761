"""Markdown as plain text, for a snippet.

A parser would cost more than the rest of a search, so this knows only the usual marks. Each pattern has a
bounded reach, so that the time stays linear.
"""

import re

_MARKS = ("`", "*", " _", "\n_", "(_", "~~", "[", "<http", "\\")
_LINE_MARKS = frozenset("`~#-=*_|:>+0123456789")
_BLOCK = (
    r"\n[ \t]{0,12}(?:(?P<fence>`{3,9}|~{3,9})[^\n`]{0,80}(?P<code>\n(?s:.*?))(?:\n[ \t]{0,12}(?P=fence)|\Z)"
    r"|#{1,6} (?P<heading>[^\n]*)"
    r"|[-=*_|:][-=*_|: ]{2,200}(?=\n|\Z)"
    r"|(?:> ?|(?:[-*+]|\d{1,3}[.)]) (?=\[[ xX]\])|[-*+] ){1,6}(?:\[[ xX]\](?=\s|\Z))?"
    r"|\|(?P<cells>[^\n]*))"
)
_INLINE = (
    r"``?(?P<code>[^`]{1,300})``?"
    r"|\[\[(?P<key>[A-Za-z0-9-]{1,100})(?:#[^\]|\n]{0,200})?(?:\|(?P<alias>[^\]\n]{0,200}))?\]\]"
    r"|!?\[(?<![\w\]]\[)(?P<link>[^\[\]]{0,300})\]\((?:[^()\n]|\([^()\n]{0,50}\)){0,500}+\)"
    r"|<(?P<url>https?://[^\s<>]{1,500})>"
    r"|\\(?P<escaped>[*_`#\[\]])"
    # A name such as __init__, or a pattern such as src/*.py, is no emphasis.
    r"|(?<![^\s(\"'])(?P<mark>\*{1,3}|_|~~)(?P<stressed>[^\s*_~./](?:[^*~]{0,300}?[^\s*_~/])??)(?P=mark)(?![\w*])"
)


def without_markup(text: str) -> str:
    """The text without the marks of headings, lists, links, emphasis and code. Code stays as it is."""
    # Most texts are plain, and then no pattern is even compiled.
    if _LINE_MARKS.isdisjoint(line.lstrip()[:1] for line in text.split("\n")):
        return _inline(text)
    text, pieces, position = f"\n{text}", [], 0
    for block in re.finditer(_BLOCK, text):
        pieces += [_inline(text[position : block.start()]), "\n", _of_block(block)]
        position = block.end()
    return "".join([*pieces, _inline(text[position:])])[1:]


def _of_block(block: re.Match[str]) -> str:
    if heading := _inline(block["heading"] or "").strip():
        return f"{heading}:" if heading[-1].isalnum() else heading
    return block["code"] or _inline(block["cells"] or "").replace("|", " ")


def _inline(text: str) -> str:
    if not (text.startswith("_") or any(mark in text for mark in _MARKS)):
        return text
    return re.sub(rf"(?=[`*_~\[!<\\])(?:{_INLINE})", _of_inline, text)


def _of_inline(found: re.Match[str]) -> str:
    if inner := found["link"] or found["stressed"]:
        return _inline(inner)
    return found["code"] or found["alias"] or found["key"] or found["url"] or found["escaped"] or ""
