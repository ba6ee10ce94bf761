"""What site generators add to a page or a docstring: roles, directives, containers and tags."""

import re

from git_kyb.text.markup import without_markup

_FENCED = (
    r"^[ \t]*(?P<fence>```+|~~~+)(?P<info>[^\n`]*)\n(?P<inside>(?s:.*?))(?:^[ \t]*(?P=fence)+[ \t]*$|\Z)"
)
_TAGS = (
    "a|abbr|audio|b|blockquote|br|center|code|d[dlt]|del|details|div|em|h[1-6r]|i|iframe|img|kbd|li|[ou]l|p|picture|pre"
    "|small|source|span|strong|su[bp]|summary|table|tbody|t[dhrt]|thead|video"
)
_ATTRIBUTES = r"(?:\s+[\w:@.-]+(?:=(?:\"[^\"]*+\"|'[^']*+'|\{[^{}]*+\}|[^\s\"'<>]++))?+)*+\s*+"
_MARKS = (
    r"^[ \t]*(?:\.\. (?:\|[^|\n]+\| )?(?P<directive>[\w:-]+)::|:::+ ?\{?(?P<container>[\w-]*)\}?"
    r"|!!! (?P<aside>\w+)|> ?\[!(?P<alert>\w+)\])(?P<argument>.*)"
    r"(?:\n[ \t]*:(?!return)[\w-]+:(?: .*)?$)*"
    r"|^[ \t]*(?:\.\. _.*:.*|\([\w.-]+\)=|\[[^\]\n^]+\]: +\S+(?: +\".*\")?|:r?type\b[^:\n]*:.*)$"
    r"|^[ \t]*:(?P<field>param|returns?|raises?|var|yields?)(?: [^:\n]*?(?P<name>[^\s:]{1,60}))?:"
    r"|(?:\{(?P<myst>[\w:-]{1,30})\}|:(?P<role>[\w:-]{1,30}):)`(?P<target>[^`]{1,300})`"
    r"|`(?P<label>[^`<]{1,300})(?:<[^`<>]{1,500}>)?`__?(?!\w)"
    r"|(?P<code>``[^`]{1,300}``|`[^`]{1,300}`)"
    r"|\{@(?:link|linkcode|linkplain|code|literal) (?P<linked>[^{}]{1,300})\}"
    # A picture that is a link is a badge.
    r"|\[!\[[^\[\]]{0,200}\][(\[][^\[\]\n]{0,500}?[)\]]\][(\[][^)\]\n]{0,500}[)\]]"
    r"|(?<![\w\]])!?\[(?P<reference>[^\[\]]{1,200})\]\[[^\[\]]{0,100}\]"
    r"|(?P<colon>(?<=[\w )]):):$|\{#[\w-]+\}|\{\{[<%][^{}]{0,300}\}\}|\{%[^{}]{0,300}%\}"
    # A word in angle brackets may be a placeholder or a type, so a tag is known by its name or its form.
    rf"|</[A-Za-z][\w.-]*>|(?<!\w)<(?:{_TAGS})(?:(?=[^<>]*=){_ATTRIBUTES}| open| ?)/?>|<(?:br|su[bp]) ?/?>"
    rf"|<[A-Z][\w.]*+(?:{_ATTRIBUTES}/|(?=[^<>]*=){_ATTRIBUTES})>|^[ \t]*<[A-Z][a-z][\w.]*>$"
)
_NUMBERED = {"issue": "#", "pr": "#", "gh": "#", "pull": "#", "rfc": "RFC ", "pep": "PEP "}
_LABELS = {
    "versionadded": "Added in",
    "versionchanged": "Changed in",
    "versionremoved": "Removed in",
    "deprecated": "Deprecated in",
    "seealso": "See also:",
} | {name: f"{name.title()}:" for name in ("note", "warning", "tip", "important", "caution", "danger")}
# What follows these on their line is a language or a file, and no part of the text.
_NO_TEXT = r"code|highlight|include|image|figure|toctree|contents|module|index|raw|only|eval-rst"


def page_text(text: str) -> str:
    """A part of a document as plain sentences."""
    from html import unescape

    # The items of a list would otherwise run together.
    text = re.sub(r"(?<=[\w`)*])(?=\n\n?[ \t]{0,12}(?:[-*+]|\d{1,3}\.) )|(```(?s:.*?)```)", _item_end, text)
    return re.sub(r"&#?\w+;", lambda found: unescape(found[0]), without_markup(without_directives(text)))


def plain_line(text: str) -> str:
    """A heading as plain words. Its own first character, as in `1.` or `*`, opens no list."""
    return " ".join(page_text(f"a {' '.join(text.split())}")[1:].split())


def _item_end(found: re.Match[str]) -> str:
    return found[1] or "."


def without_directives(text: str) -> str:
    """Only the marks of plain Markdown are left, so this also suits a comment. Code stays as it is."""
    if not re.search(r"[`<{\[]|::|!!!|\.\. |\)=|(?m:^[ \t]*:)", text):
        return text
    pieces, position = [], 0
    for block in re.finditer(_FENCED, text, re.M):
        pieces += [_unmarked(text[position : block.start()]), _of_fence(block)]
        position = block.end()
    return "".join([*pieces, _unmarked(text[position:])])


def _of_fence(block: re.Match[str]) -> str:
    """MyST writes a directive as a fence with its name in braces."""
    directive = re.match(r"\s*\{([\w:-]+)\}(.*)", block["info"])
    if not directive or "code" in directive[1]:
        return block[0]
    return _unmarked(f".. {directive[1]}::{directive[2]}\n{block['inside']}")


def _unmarked(text: str) -> str:
    return re.sub(_MARKS, _plain, text, flags=re.M)


def _plain(found: re.Match[str]) -> str:
    if found["argument"] is not None:
        name = found["directive"] or found["container"] or found["aside"] or found["alert"] or ""
        return _heading(name, found["argument"])
    if found["field"]:
        name = found["name"] or ""
        return (
            f"\n{name}:" if found["field"] == "param" else f"\n{found['field'].title()} {name}".rstrip() + ":"
        )
    if target := found["target"]:
        if sign := _NUMBERED.get(found["myst"] or found["role"]):
            return sign + target.removeprefix("#")
        target = target.rpartition(".")[2] if target[0] == "~" else target.partition("<")[0] or target
        return f"`{target.strip().lstrip('.!')}`"
    if code := found["code"] or found["linked"]:
        return f"`{code.strip('`')}`"
    gap = " " if found[0].startswith(("<br", "</t", "</p>", "</li", "</d")) else ""
    return (found["label"] or found["reference"] or found["colon"] or "").strip() or gap


def _heading(directive: str, argument: str) -> str:
    """The line that opens a directive, as a reader of the finished page sees it."""
    name, words = directive.lower(), argument.strip(' "')
    if re.search(_NO_TEXT, name):
        return ""
    if name.startswith(("version", "deprecated")):
        version, _, rest = words.partition(" ")
        words = f"{version.rstrip(':')}: {rest}"
    # After another character, nothing in it opens a directive again.
    words = "" if words.lower() == name else _unmarked(f"-{words}")[1:]
    return f"\n{_LABELS.get(name, '')} {words}".rstrip(" ")
