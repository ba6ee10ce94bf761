"""The entries anchored to a file or a symbol that a prompt names."""

import re
from collections.abc import Iterator

from git_kyb.entry.work import is_closed
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.read.cues.finding import Cue, Finding, binding_order, is_guess
from git_kyb.read.filters import Selection
from git_kyb.read.rows import load

_NAME = re.compile(r"(`?)([\w./\\-]{0,200}\w/?)(\(|`?)")
# A plain word is taken for a name only in backticks, before a bracket, or with a capital inside a sentence.
_LIKE_CODE = re.compile(r"\w[_./]\w|^_|/$|[a-z][A-Z]")
_MOST_NAMES = 40
_MOST_READ = 100
# A name such as `index.js` or `__init__` that fits more files than this means none of them.
_MOST_FILES = 2


def by_names(selection: Selection, prompt: str) -> Iterator[Finding]:
    names = _names(prompt)
    for scope, part in selection.parts.items() if names else ():
        named: dict[str, list[tuple[str, int, Cue]]] = {}
        endings = {re.split(r"[/.]", name.rstrip("/"))[-1] for name in names}
        for anchor, doc in part.snapshot.facets_holding(ANCHOR_FACET, sorted(endings)):
            for name in names if doc in part.candidates else ():
                if cue := _match(name, anchor):
                    named.setdefault(name, []).append((anchor, doc, cue))
        for own in named.values():
            if len({anchor.partition(":")[0] for anchor, _, _ in own}) > _MOST_FILES:
                continue
            matches = own[-_MOST_READ:]
            versions = part.snapshot.versions([doc for _, doc, _ in matches])
            loaded = load(selection, [(scope, versions[doc]) for _, doc, _ in matches])
            for found, (anchor, _, cue) in zip(loaded, matches, strict=True):
                if not is_closed(found.entry) and (cue == "symbol" or not is_guess(found.entry)):
                    because = f"anchored to {anchor}, which the prompt names"
                    yield Finding(found, cue, because, -binding_order(found.entry))


def _names(prompt: str) -> list[str]:
    found = (
        match[2].replace("\\", "/").removeprefix("./")
        for match in _NAME.finditer(prompt.replace("::", "."))
        if match[1]
        or match[3] == "("
        or _LIKE_CODE.search(match[2])
        or (match[2][0].isupper() and match.string[max(match.start() - 2, 0) : match.start()][:1].isalpha())
    )
    return [name for name in dict.fromkeys(found) if len(name) > 2][:_MOST_NAMES]


def _match(name: str, anchor: str) -> Cue | None:
    path, _, symbol = anchor.partition(":")
    symbol = symbol.removesuffix("()").replace("::", ".").replace("#", ".")
    if symbol and (f".{symbol}".endswith(f".{name}") or name.endswith(f".{symbol}")):
        return "symbol"
    path, name = path.rstrip("/"), name.rstrip("/")
    return "file" if f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}") else None
