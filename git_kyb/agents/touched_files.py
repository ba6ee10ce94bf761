"""Which files, and which of their lines, an agent's tool read or edited."""

import glob
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from git_kyb.git.files import read_text

_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_NEW_TEXT_KEYS = ("new_string", "newString", "new_str")
_LARGEST_FILE = 2 << 20
_LONGEST_COMMAND = 10_000
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_READERS = {"cat", "head", "tail", "sed", "nl", "bat", "less", "more", "awk", "grep", "rg"}
_SHELLS = {"sh", "bash", "zsh"}
_SED_RANGE = re.compile(r"(\d{1,9})(?:,(\d{1,9}))?p")
_HEAD_COUNT = re.compile(r"head (?:-n ?|-|--lines=)(\d{1,9})\b")


class Touched(NamedTuple):
    path: str
    # The first and the last line; None for the whole file.
    lines: tuple[int, int] | None = None


def by_file_tool(arguments: Mapping[str, Any], folder: str) -> list[Touched]:
    name = _first_text(arguments, _PATH_KEYS)
    if not name:
        return []
    path = os.path.join(folder, name)
    if new_text := _first_text(arguments, _NEW_TEXT_KEYS):
        return [Touched(path, _lines_holding(path, new_text))]
    match arguments:
        case (
            {"view_range": [int(first), int(last)]}
            | {"start_line": int(first), "end_line": int(last)}
            | {"startLine": int(first), "endLine": int(last)}
        ):
            return [Touched(path, _span(first, last))]
        case {"limit": int(count)}:
            first = max(1, offset) if isinstance(offset := arguments.get("offset"), int) else 1
            return [Touched(path, _span(first, first + count - 1))]
    return [Touched(path)]


def by_patch(patch: str, folder: str) -> Iterator[Touched]:
    """The files of a patch in the form of `apply_patch`, whose hunks carry no line numbers."""
    pieces = _PATCHED_FILE.split(patch.replace("\r\n", "\n"))
    for name, changes in zip(pieces[1::2], pieces[2::2], strict=True):
        path = os.path.join(folder, name.strip())
        for hunk in changes.split("\n@@")[1:] or [""]:
            kept = [line[1:] for line in hunk.split("\n")[1:] if line.startswith((" ", "+"))]
            yield Touched(path, _lines_holding(path, "\n".join(kept)))


def by_shell(command: str, folder: str) -> Iterator[Touched]:
    """The files that a command line prints, as with `cat FILE` or `nl FILE | sed -n 10,20p`."""
    for pipeline in _pipelines(command[:_LONGEST_COMMAND]):
        lines = next(filter(None, map(_lines_printed, pipeline)), None)
        for program, *words in pipeline:
            if program == "cd" and words:
                folder = os.path.join(folder, os.path.expanduser(words[-1]))
            elif program in _SHELLS and len(words) == 2:
                yield from by_shell(words[1], folder)
            elif program in _READERS:
                paths = (path for word in words for path in _expanded(word, folder))
                yield from (Touched(path, lines) for path in paths if os.path.isfile(path))


def _expanded(word: str, folder: str) -> Iterator[str]:
    """The paths that a word may mean to the shell. Brackets are more often part of a name than a pattern."""
    with suppress(ValueError):
        path = os.path.join(folder, os.path.expanduser(word))
        yield path
        # A star among the folders could take a walk of the whole disk.
        if "*" in (name := os.path.basename(path)):
            yield from sorted(glob.glob(os.path.join(glob.escape(os.path.dirname(path)), name)))


def only_reads(command: str) -> bool:
    """Whether a command line just prints files or history, so that an error in its output is a quotation."""
    programs = (words for pipeline in _pipelines(command[:_LONGEST_COMMAND]) for words in pipeline)
    return all(
        words[0] in (*_READERS, "cd", "ls", "pwd", "find", "wc")
        or (words[0] == "git" and bool({"diff", "log", "show", "grep", "blame", "kyb"} & set(words[1:3])))
        or (words[0] in _SHELLS and len(words) == 3 and only_reads(words[2]))
        for words in programs
    )


def _pipelines(command: str) -> list[list[list[str]]]:
    """The words of each program in each pipeline, as far as the quotes are balanced."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars="();&|\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    found: list[list[list[str]]] = [[[]]]
    with suppress(ValueError):
        for word in lexer:
            program = found[-1][-1]
            if word == "|":
                found[-1].append([])
            elif word and not word.strip("();&|\n"):
                found.append([[]])
            else:
                program.append(word if program else os.path.basename(word))
    return [[words for words in pipeline if words] for pipeline in found]


def _lines_printed(words: list[str]) -> tuple[int, int] | None:
    if words[0] == "sed" and (found := next(filter(None, map(_SED_RANGE.fullmatch, words)), None)):
        return _span(int(found[1]), int(found[2] or found[1]))
    return _span(1, int(found[1])) if (found := _HEAD_COUNT.match(" ".join(words))) else None


def _lines_holding(path: str, text: str) -> tuple[int, int] | None:
    """Where `text` stands in the file, if it stands there just once."""
    content = read_text(path, _LARGEST_FILE) if text.strip() and os.path.isfile(path) else ""
    if not content or content.count(text) != 1:
        return None
    first = content.count("\n", 0, content.index(text)) + 1
    return first, first + text.rstrip("\n").count("\n")


def _span(first: int, last: int) -> tuple[int, int] | None:
    return (first, last) if 1 <= first <= last else None


def _first_text(arguments: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    return next((text for key in keys if isinstance(text := arguments.get(key), str) and text), "")
