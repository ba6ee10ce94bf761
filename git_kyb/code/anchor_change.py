"""What became of an anchor's code between two states of the repository."""

import os
from collections.abc import Sequence

from git_kyb.code.anchors import lines_as_text, lines_in, may_define
from git_kyb.code.code_state import CannotTell, CodeState, CodeStates
from git_kyb.code.comparison import compared, likeness, rough_tokens
from git_kyb.code.line_anchors import Followed, arrived, followed, pieces_of
from git_kyb.code.source_file import SourceFile
from git_kyb.code.successors import RENAMED, distance, earlier_version, files_like, successor
from git_kyb.code.syntax.definitions import Definition
from git_kyb.code.verdict import Verdict
from git_kyb.git.repository import Repository

# A file has changed when less than this share of it is as it was.
_MUCH_OF_A_FILE = 0.5


def anchor_change(
    repository: Repository, anchor: str, old: str | None, new: str | None, states: CodeStates | None = None
) -> Verdict:
    """Judge an anchor from the commit `old` to the commit `new`. None stands for the work tree.

    Calls that share `states` read and parse each file once.
    """
    states = states or CodeStates(repository)
    try:
        return _change(anchor, states.at(old), states.at(new))
    except CannotTell:
        return Verdict(anchor, "unknown", anchor)


def parts_of(anchor: str, state: CodeState) -> tuple[str, str]:
    """An anchor's real path, and its symbol or lines. The path is empty if it leads out of the repository."""
    path, symbol = _parts_as_written(anchor, state)
    return state.real(path), symbol


def _parts_as_written(anchor: str, state: CodeState) -> tuple[str, str]:
    path, _, symbol = anchor.partition(":")
    if os.path.isabs(path) or ".." in anchor.split("/") or "\0" in anchor:
        return "", ""
    if symbol and not state.file(path) and state.has(anchor):
        return anchor, ""
    return path.rstrip("/"), symbol


def _change(anchor: str, old: CodeState, new: CodeState) -> Verdict:
    written, symbol = _parts_as_written(anchor, old)
    path, ending = old.real(written), anchor[len(written) :]
    unknown = Verdict(anchor, "unknown", anchor)
    if not path or not ((then := old.file(path)) or old.has(path)):
        return unknown
    # The anchor stays as it is for as long as it leads somewhere.
    stays = bool(new.file(here := new.real(written))) or new.has(here) or new.is_in_submodule(here)
    target = here if stays else new.successor(path, old.tip)
    now = new.file(target) if target else None
    place = anchor if stays else target and target + ending
    if target and not (then and now):
        return unknown if stays else Verdict(anchor, "moved", place)
    if then is None:
        return Verdict(anchor, "gone", None)
    if not symbol:
        return _file_change(anchor, ending, then, now, place, old, new)
    if (lines := lines_in(symbol)) is not None:
        return _lines_change(anchor, lines, then, now, place, old, new)
    return _symbol_change(anchor, symbol, then, now, place, old, new)


def _symbol_change(
    anchor: str,
    symbol: str,
    then: SourceFile,
    now: SourceFile | None,
    place: str | None,
    old: CodeState,
    new: CodeState,
) -> Verdict:
    before, found = then.find(symbol), now.find(symbol) if now else []
    is_mentioned = bool(now and may_define(now.text, symbol))
    if not before:
        if not (found or may_define(then.text, symbol)):
            return Verdict(anchor, "unknown", anchor)
        return Verdict(anchor, "unknown", place) if found or is_mentioned else Verdict(anchor, "gone", None)
    # A namesake that has appeared, or that is left over, is not the same definition.
    names = {one.names for one in before}
    after = [one for one in found if one.names in names]
    if now and (after := after or [one for one in now.definitions if one.names in names]):
        return _compared(anchor, place, then, before, now, after)
    if heir := successor(then.path, symbol, old, new):
        file, name = heir
        return _compared(anchor, f"{file.path}:{name}", then, before, file, file.find(name))
    if now and found:
        return Verdict(anchor, "changed", place, _joined(then, before), _joined(now, found))
    if now and is_mentioned and not now.is_understood:
        return Verdict(anchor, "unknown", place)
    return Verdict(anchor, "gone", None, _joined(then, before))


def _lines_change(
    anchor: str,
    lines: range,
    then: SourceFile,
    now: SourceFile | None,
    place: str | None,
    old: CodeState,
    new: CodeState,
) -> Verdict:
    if not pieces_of(then).on(lines):
        return Verdict(anchor, "unknown", place) if now else Verdict(anchor, "gone", None)
    path, found = (place or "").partition(":")[0], None
    if now:
        found = Followed(lines, True) if now.text == then.text else followed(then, lines, now)
    if not (found and found.is_same) and (moved := _lines_elsewhere(then, lines, now, found, old, new)):
        now, found = moved
        path = now.path
    if not (now and found):
        return Verdict(anchor, "gone", None, then.lines_at(lines))
    if found.lines != lines or not (place or "").startswith(f"{path}:"):
        place = f"{path}:{lines_as_text(found.lines)}"
    if found.is_same:
        return Verdict(anchor, "same" if place == anchor else "moved", place)
    return Verdict(anchor, "changed", place, then.lines_at(lines), now.lines_at(found.lines))


def _lines_elsewhere(
    then: SourceFile,
    lines: range,
    now: SourceFile | None,
    here: Followed | None,
    old: CodeState,
    new: CodeState,
) -> tuple[SourceFile, Followed] | None:
    """The other file to which lines have moved, with their definition or alone."""
    tokens = rough_tokens(then.path, then.lines_at(lines))
    if now and here and likeness(tokens, rough_tokens(then.path, now.lines_at(here.lines)), 1) >= RENAMED:
        return None
    for owner in [one for one in then.around(lines.start) if one.last >= lines[-1]][:1]:
        heir = None if now and now.find(owner.symbol) else successor(then.path, owner.symbol, old, new)
        if heir and heir[0] is not now:
            file, own = heir[0], heir[0].find(heir[1])[0]
            if found := followed(then, lines, file, (owner.lines, own.lines)):
                return file, found
    for file in sorted(files_like(tokens, then.path, new), key=lambda one: distance(one.path, then.path)):
        earlier = earlier_version(file, old, new)
        if file is not now and file is not earlier and (own_lines := arrived(then, lines, file, earlier)):
            return file, Followed(own_lines, True)
    return None


def _file_change(
    anchor: str,
    ending: str,
    then: SourceFile,
    now: SourceFile | None,
    place: str | None,
    old: CodeState,
    new: CodeState,
) -> Verdict:
    def share(other: SourceFile) -> float:
        return likeness(rough_tokens(then.path, then.text), rough_tokens(then.path, other.text))

    if now is None:
        # Git sees no rename where a file was reformatted as it moved.
        others = (
            one
            for one in files_like(rough_tokens(then.path, then.text), then.path, new)
            if not old.has(one.path)
        )
        now = next((one for one in others if share(one) >= RENAMED), None)
        if now is None:
            return Verdict(anchor, "gone", None, then.text)
        place = now.path + ending
    if then is now or share(now) >= _MUCH_OF_A_FILE:
        return Verdict(anchor, "same" if place == anchor else "moved", place)
    return Verdict(anchor, "changed", place, then.text, now.text)


def _compared(
    anchor: str,
    place: str | None,
    then: SourceFile,
    before: Sequence[Definition],
    now: SourceFile,
    after: Sequence[Definition],
) -> Verdict:
    state = "same" if then is now else compared(then, before, now, after)
    if state == "changed":
        return Verdict(anchor, state, place, _joined(then, before), _joined(now, after))
    return Verdict(anchor, "moved" if state == "same" and place != anchor else state, place)


def _joined(file: SourceFile, definitions: Sequence[Definition]) -> str:
    return "\n\n".join(file.lines_at(one.lines) for one in definitions)
