"""The entries anchored to a file that an agent reads or edits."""

import os
import re
from collections.abc import Iterator, Sequence

from git_kyb.code.checkout import Checkout
from git_kyb.index.facets import CLOSED_FACET
from git_kyb.index.snapshot import Version
from git_kyb.read.code_matches import Clue, CodeLocation, most_specific_first
from git_kyb.read.cues.finding import BINDING_KINDS, Cue, Finding, binding_order, is_guess
from git_kyb.read.filters import Selection
from git_kyb.read.rows import load

_WITH_LINES = re.compile(r"(.+?):(\d{1,9})(?:[-,](\d{1,9}))?(?::\d+)?:?", re.DOTALL)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_MOST_FILES = 50
_MOST_LINES = 400
_MOST_READ = 200


def by_files(selection: Selection, files: Sequence[str]) -> Iterator[Finding]:
    for typed in files[:_MOST_FILES]:
        path, lines = _place(selection, typed)
        # Anchors alone are asked first, so that a file about which nothing is known is never opened.
        if path is None or not (matches := _anchored(selection, CodeLocation(path))):
            continue
        if any(":" in clue.through for _, _, clue in matches) and (
            symbols := _symbols(selection.corpus.checkout, path, lines)
        ):
            matches = _anchored(selection, CodeLocation(path, symbols=symbols))
        loaded = load(selection, [(scope, version) for scope, version, _ in matches])
        for found, (_, _, clue) in zip(loaded, matches, strict=True):
            # A guess is anchored to every file of its commit, so only the very lines call it up.
            if is_guess(found.entry) and clue.match != "symbol":
                continue
            cue: Cue = "lines" if clue.match == "symbol" else "folder" if clue.match == "folder" else "file"
            # Among the file's own, what is anchored to some other part of it comes last.
            distance = clue.rank[1] + (clue.match == "inside" and bool(lines))
            strength = -binding_order(found.entry) - len(BINDING_KINDS) * distance
            where = ", where these lines are" if cue == "lines" else ""
            yield Finding(found, cue, f"anchored to {clue.through}{where}", strength)


def _anchored(selection: Selection, place: CodeLocation) -> list[tuple[str, Version, Clue]]:
    """The entries that are anchored to a place and that bind whoever works there."""
    matches = most_specific_first(selection, [place])
    binding = {}
    for scope in {scope for scope, _, _ in matches}:
        snapshot = selection.parts[scope].snapshot
        binding[scope] = snapshot.with_facet("kind", BINDING_KINDS) - snapshot.with_facet(CLOSED_FACET)
    return [match for match in matches if (match[1].doc or 0) in binding[match[0]]][:_MOST_READ]


def _place(selection: Selection, typed: str) -> tuple[str | None, range]:
    """The path from the top and the lines meant. The path is None where it lies outside the repository."""
    repository, checkout = selection.corpus.memory.repository, selection.corpus.checkout
    name, lines = typed, range(0)
    # No anchor has a NUL, or a name that is not UTF-8.
    if _NOT_TEXT.search(typed) or not typed.strip():
        return None, lines
    if numbered := _WITH_LINES.fullmatch(typed):
        name, lines = numbered[1], range(int(numbered[2]), int(numbered[3] or numbered[2]) + 1)
    path = repository.path_from_top(name)
    # Anchors are written from the top, so a path copied from one should work anywhere.
    if path and not os.path.isabs(name) and not checkout.has(path) and checkout.has(name):
        path = os.path.normpath(name)
    return None if path == "." else path, lines


def _symbols(checkout: Checkout, path: str, lines: range) -> list[str]:
    if not lines:
        return []
    from git_kyb.code.symbols import symbols_around

    code = (checkout.text(path) or "").split("\n")
    touched = range(max(lines.start, 1), min(lines.stop, len(code) + 1))
    sampled = touched[:: len(touched) // _MOST_LINES + 1]
    return list(dict.fromkeys(name for line in sampled for name in symbols_around(code, line)))
