"""The entries anchored to a file or a symbol that a prompt names."""

import re
from collections.abc import Iterator

from git_kyb.code.anchors import lines_in, names_in
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.read.corpus import Located
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.place import anchored_elsewhere
from git_kyb.relevance.parsing.named_paths import PromptPaths, with_gaps
from git_kyb.relevance.question import Question

_NAME = re.compile(r"(`?)([\w./\\-]{0,200}\w/?)(\(|`?)")
# A plain word is taken for a name only in backticks, before a bracket, or with a capital inside a sentence.
_LIKE_CODE = re.compile(r"\w[_./]\w|^_|/$|[a-z][A-Z]")
_MOST_NAMES = 40
# SQLite takes no more than a thousand conditions.
_MOST_PIECES = 400
_MOST_READ = 100
# A name such as `index.js` or `__init__` that fits more files than this means none of them.
_MOST_FILES = 2
_FILES_FOLLOWED = 5


def named(question: Question, known: Knowledge) -> Iterator[Evidence]:
    selection, prompt = known.selection, question.text
    names, paths = _names(prompt), PromptPaths(prompt, selection.corpus.checkout)
    endings = [re.split(r"[/.]", name.rstrip("/"))[-1] for name in names]
    pieces = list(dict.fromkeys([*endings, *paths.pieces]))[:_MOST_PIECES]
    for scope, part in known.parts.items() if pieces else ():
        # By name. One that starts with a slash is a whole path, which cannot be ambiguous.
        found: dict[str, list[tuple[str, int, str]]] = {}
        for anchor, doc in part.snapshot.facets_holding(ANCHOR_FACET, pieces):
            for name, cue in _matches(anchor, names, paths) if doc in part.candidates else ():
                found.setdefault(name, []).append((anchor, doc, cue))
        for path in list(dict.fromkeys(paths.existing.values()))[:_FILES_FOLLOWED]:
            found[f"/{path}"] = found.get(f"/{path}", []) + [
                (anchor, doc, "file")
                for doc, anchor, now in anchored_elsewhere(selection, scope, path)
                if doc in part.candidates and now.partition(":")[0].rstrip("/") == path
            ]
        for name, own in found.items():
            if name[0] != "/" and len({anchor.partition(":")[0] for anchor, _, _ in own}) > _MOST_FILES:
                continue
            matches = own[-_MOST_READ:]
            versions = part.snapshot.versions([doc for _, doc, _ in matches])
            for anchor, doc, cue in matches:
                because = f"anchored to {anchor}, which the prompt names"
                yield Evidence(Located(scope, part.snapshot, versions[doc]), cue, 0, because, anchor)


def _names(prompt: str) -> list[str]:
    """The words that look like the name of a symbol or a file."""
    text = prompt.replace("::", ".")
    found = (
        match[2].replace("\\", "/").removeprefix("./")
        for match in _NAME.finditer(with_gaps(text))
        if match[1]
        or match[3] == "("
        or _LIKE_CODE.search(match[2])
        or (match[2][0].isupper() and text[max(match.start() - 2, 0) : match.start()][:1].isalpha())
    )
    # A name may itself be written in a script without spaces.
    quoted = re.findall(r"`(\w+)[`(]", text)
    return [name for name in dict.fromkeys([*found, *quoted]) if len(name) > 2][:_MOST_NAMES]


def _matches(anchor: str, names: list[str], paths: PromptPaths) -> Iterator[tuple[str, str]]:
    path, _, symbol = anchor.partition(":")
    symbol = "" if lines_in(symbol) else ".".join(names_in(symbol)).rstrip("?!=")
    for name in names if symbol else ():
        if f".{symbol}".endswith(f".{name}") or name.endswith(f".{symbol}"):
            yield name, "symbol"
    for name in set(paths.names_of(path.rstrip("/"), names)):
        yield name, "file"
        if name == path:
            yield f"/{name}", "file"
