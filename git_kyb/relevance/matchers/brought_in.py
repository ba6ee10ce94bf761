"""The decisions that rejected a library or a setting which a change brings in."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from git_kyb.code.edits import Edit, Edits
from git_kyb.code.file_roles import is_manifest, is_written_code
from git_kyb.code.token_runs import code_of
from git_kyb.entry.model import Entry
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.read.corpus import Located
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.rejected import without_reason
from git_kyb.relevance.question import CodeLocation, Question

_MOST_DECISIONS = 2000
# What a line imports, in the group that matched.
_IMPORT = re.compile(
    r"""(?:\bfrom|\bimport|\brequire(?:_once)?)\s*\(?\s*['"]([^.'"][^'"]*)['"]"""
    r"""|^\s*#\s*include\s*[<"]([^>"]+)|^\s*from\s+(\w[\w.]*)\s+import\b"""
    r"""|^\s*(?:import(?: static)?|use|using|extern crate)\s+(?!.*['"])(\w[\w.:\\]*(?:, *[\w.]+)*)"""
)
_GO_IMPORT = re.compile(r'^\s*(?:import\s+)?(?:[\w.]+\s+)?"([\w./-]+)"\s*(?://.*)?$')
_PROSE_IN_A_MANIFEST = re.compile(
    r"""^\W*(?:description|summary|keywords|name|authors?)\b|^\s*(?:#|//|<!--)"""
)
_PACKAGE = re.compile(r"[a-z][\w-]*")
_NAME = re.compile(r"[A-Za-z][\w-]*(?:\.js\b)?")
_FILLER = re.compile(
    r"an?|add(?:ing)?|adopt|and|as|directly|for|framework|from|go|import|in|js|keep|lib|library|module|of|on"
    r"|or|our|own|package|plain|crate|python|switch(?:ing)?|the|to|use|using|via|with|client|driver|sdk",
    re.IGNORECASE,
)
# A value for a name, an option, a call or a constant.
_SETTING = re.compile(r"""[\w.-]+ ?= ?[\w.'"-]+|(?<!\S)--[a-z][\w-]+|[\w.]+\(\)|\b[A-Z]+(?:_[A-Z\d]+)+\b""")
# A client is often named after its server, as `go-redis` and `kafka-python` are.
_OF_A_CLIENT = re.compile(r"^(?:go|node|python|py)-|-(?:go|js|rs|py|python|binary|clients?|es)$")
_PIECES = re.compile(r"[^\W_]+")
_SECONDS_TO_SEARCH = 2


def brought_in(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """`through` is the alternative as the decision has it, with any reason against it."""
    edits = question.edits
    assert edits
    subjects = [
        known.subject(part, doc)
        for part in known.parts.values()
        if part.snapshot.has_facet("rejected")
        for doc in sorted(part.candidates & part.snapshot.with_facet("rejected"))[-_MOST_DECISIONS:]
    ]
    files = [one for one in edits.files if is_written_code(one.path)]
    added = {one.path: _words("\n".join(line for hunk in one.hunks for line in hunk.added)) for one in files}
    located = [one for one in subjects if isinstance(one, Located)]
    for subject, found in zip(located, known.load(located), strict=True):
        for alternative in found.entry.items("rejected") if not found.entry.is_guess else ():
            for word, holds in _signs_of(alternative, found.entry):
                for edit in (one for one in files if word in added[one.path]):
                    if (line := _first_line(edit, holds)) and _is_new(edits, edit, found.entry, word, holds):
                        place = CodeLocation(edit.path, lines=range(line, line + 1))
                        yield Evidence(
                            subject, "rejected", 2.5, without_reason(alternative), alternative, place
                        )


# Whether a line of the file at a path has something.
_Holds = Callable[[str, str], bool]


def _signs_of(alternative: str, decision: Entry) -> Iterator[tuple[str, _Holds]]:
    """How code shows that it has an alternative, each with a word that such a line must have."""
    name, chosen = without_reason(alternative), _words(decision.title)
    quoted = [one[1] for one in re.finditer(r"`([^`]+)`", alternative) if one.start() < len(name)]
    settings = [one for one in quoted if not _NAME.fullmatch(one)] or _SETTING.findall(name)
    for setting in settings:
        if _words(setting) and not _setting(setting).search(decision.title):
            yield max(_words(setting), key=len), partial(_has_setting, _setting(setting))
    words = [one for one in _NAME.findall(name) if not (_FILLER.fullmatch(one) or _words(one) <= chosen)]
    for word in words if not settings else ():
        # In a longer phrase, only a word that is written as a name is one.
        is_plain = word.islower() or (name.startswith(word) and word.istitle())
        if len(words) <= 2 or word in quoted or not is_plain:
            package = word.lower().removesuffix(".js").replace("_", "-")
            yield max(_words(package), key=len), partial(_has_package, package)


def _words(text: str) -> set[str]:
    return {*_PIECES.findall(text.lower())}


def _setting(text: str) -> re.Pattern[str]:
    """So `verify=False` finds `verify: false` and `"verify" => false` too."""
    sides = (
        re.escape(side.strip("'\" ")) for side in re.split(r"[=:] ?", text.replace("()", "("), maxsplit=1)
    )
    pattern = r"""['"]?\s*(?::=|=>|[=:,])\s*['"]?""".join(sides)
    return re.compile(rf"(?<![\w-]){pattern}(?:(?<=\()|(?![\w-]))", re.IGNORECASE)


def _has_setting(setting: re.Pattern[str], path: str, line: str) -> bool:
    found = setting.search(line)
    return found is not None and _words(found[0]) <= _words(" ".join(code_of(path, [line])))


def _has_package(package: str, path: str, line: str) -> bool:
    """Whether the line imports it or depends on it."""
    if is_manifest(path):
        text = "" if _PROSE_IN_A_MANIFEST.match(line) else line
    else:
        found = (_GO_IMPORT if path.endswith(".go") else _IMPORT).search(line)
        text = "".join(found.groups("")) if found and code_of(path, [line]) else ""
    names = {one.replace("_", "-") for one in _PACKAGE.findall(text.lower())}
    return package in names or package in {_OF_A_CLIENT.sub("", one) for one in names}


def _first_line(edit: Edit, holds: _Holds) -> int | None:
    lines = ((at, line) for hunk in edit.hunks for at, line in enumerate(hunk.added, hunk.new_start))
    return next((at for at, line in lines if holds(edit.path, line)), None)


def _is_new(edits: Edits, edit: Edit, decision: Entry, word: str, holds: _Holds) -> bool:
    """What the code had already may serve another end, unless the decision is about this very file."""
    if any(holds(edit.old_path, line) for line in edit.old if word in line.lower()):
        return False
    anchored = [anchor.partition(":")[0].rstrip("/") for anchor in decision.items("anchors")]
    if any(f"{edit.old_path}/".startswith(f"{one}/") for one in anchored):
        return True
    search = ("grep", "-z", "-I", "-i", "-F", "--no-color", "--full-name", "-e", word, edits.base, "--", ":/")
    found = edits.repository.git(*search, check=False, environment=OFFLINE, timeout=_SECONDS_TO_SEARCH).text
    rows: Sequence[Sequence[str]] = [
        row.partition(":")[2].split("\0") for row in found.split("\n") if "\0" in row
    ]
    return not any(holds(path, line) for path, *_, line in rows if is_written_code(path))
