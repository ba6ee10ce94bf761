"""Keeping an entry in a tracked Markdown file."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.leaks import secrets_in
from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, InvalidInput, NotFound, Refused
from git_kyb.exchange.promoted import SECTION_PREFIX, is_copy_of, section_of
from git_kyb.git.files import rewrite_file
from git_kyb.git.locks import locked
from git_kyb.git.repository import Repository
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PERSONAL
from git_kyb.ops.decorator import operation
from git_kyb.read.corpus import Corpus, Located
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import Key
from git_kyb.text import sections
from git_kyb.text.decoding import decode_for_editing, encode_like
from git_kyb.text.plain import quoted, require_text
from git_kyb.text.secrets import find_secrets
from git_kyb.write.link_rules import keys_named_by, keys_named_in

DEFAULT_FILE = "KNOWLEDGE.md"
_ENDINGS = (".md", ".markdown", ".mdc")
_LARGEST_FILE = 16 * 2**20


@dataclass
class Promoted(Result):
    key: str
    # The scope and the version are None if a section was removed.
    scope: str | None
    version: str | None
    # The file's path from the top of the work tree.
    path: str
    action: Literal["added", "replaced", "removed"]
    changed: bool
    hints: list[str]


class _File(NamedTuple):
    path: str
    full_path: str
    text: str
    content: bytes


@operation
def promote(
    memory: Memory,
    key: Key,
    *,
    reason: Annotated[str | None, Arg("Why everyone should see it. Required.", metavar="TEXT")] = None,
    to: Annotated[
        str | None, Arg(f"The file; by default the one that has it, else {DEFAULT_FILE}.", metavar="FILE")
    ] = None,
    remove: Annotated[bool, Arg("Remove the entry from the file; this needs no --reason.")] = False,
) -> Promoted:
    """Copy an entry into a Markdown file of the work tree, for readers without git kyb.

    Promoting it again replaces its section, and nothing else in the file changes. Nothing is staged or
    committed. A private or global entry must be named with its scope, as in private/KEY.

    Example:
        git kyb promote retry-limit --reason "Every client team asks."
        git kyb promote retry-limit --reason "Agents keep raising it." --to AGENTS.md
    """
    project, (named, name) = memory.repository, memory.address(key)
    if project.work_tree is None:
        raise InvalidInput("there is no work tree here to keep a file in", "run this in a checkout")
    section = SECTION_PREFIX + name
    located, content = (None, "") if remove else _section(memory, key, named, reason)
    with locked(project, "promote"):
        file = _read(project, _chosen_path(project, name, to))
        is_there = sections.read(file.text, section, file=file.path) is not None
        if remove and not is_there:
            raise NotFound(f"{file.path} has no section for {name}", "name the file that has it with --to")
        if remove:
            text = sections.remove(file.text, section, file=file.path)
        else:
            text = sections.put(file.text, section, content, file=file.path)
        if text != file.text:
            _write(file, text)
    is_tracked = project.git("--literal-pathspecs", "ls-files", "--", file.path).text
    return Promoted(
        name,
        located.scope if located else None,
        located.version.id if located else None,
        file.path,
        "removed" if remove else "replaced" if is_there else "added",
        text != file.text,
        [] if is_tracked or remove else [f"git does not track {file.path} yet; `git add` it"],
    )


def outdated_copies(corpus: Corpus) -> Iterator[tuple[str, str, str]]:
    """Each section that no longer says what its entry does: the file, what is wrong, and the cure."""
    project = corpus.memory.repository
    for path in _files_holding(project, "[a-z0-9-]+") if project.work_tree else ():
        try:
            text = _read(project, path).text
            names = (name for name in sections.names(text) if name.startswith(SECTION_PREFIX))
            copies = {
                name.removeprefix(SECTION_PREFIX): sections.read(text, name, file=path) for name in names
            }
        except InvalidInput as error:
            yield path, error.message, error.hint
            continue
        for key, copy in copies.items():
            held = [
                entry
                for snapshot in corpus.snapshots.values()
                if (entry := snapshot.entry(snapshot.version(key)))
            ]
            current = [entry for entry in held if entry.standing not in NOT_CURRENT]
            command = f"git kyb promote {key} --to {shlex.quote(path)}"
            # An entry that no scope here holds may be in a scope that only its promoter has.
            if held and not current:
                yield path, f"it has a copy of {key}, which is {held[0].standing}", f"run: {command} --remove"
            elif held and not any(is_copy_of(copy or "", one, _unshared(corpus, one)) for one in current):
                yield path, f"its copy of {key} differs from the entry", f"run: {command} --reason TEXT"


def _files_holding(project: Repository, key_pattern: str) -> list[str]:
    """The Markdown files of the work tree that have the markers of such a key, be they only quoted."""
    found = project.git(
        *("grep", "--untracked", "--no-recurse-submodules", "--no-color", "--full-name", "-lziE", "-e"),
        f"<!-- *kyb:(begin|end) +{SECTION_PREFIX}{key_pattern} *-->[[:space:]]*$",
        *("--", *(f":(icase)*{ending}" for ending in _ENDINGS)),
        check=False,
    )
    return found.text.split("\0")[:-1]


def _section(memory: Memory, address: str, named: str | None, reason: str | None) -> tuple[Located, str]:
    if not (reason and reason.strip()):
        raise InvalidInput("promote needs a reason", "say why with --reason TEXT", code="usage")
    require_text(reason, "the reason")
    corpus = Corpus(memory)
    located = corpus.locate(address)
    entry = located.entry()
    if located.scope in PERSONAL and named is None:
        raise Refused(
            f"{entry.key} is {located.scope}, and a tracked file is shared",
            f"if you mean to share it, name it with its scope: git kyb promote {located.address}",
            code="private",
        )
    _check_fit(entry, reason)
    if unshared := _unshared(corpus, entry, reason):
        memory.notice(f"its links to {', '.join(unshared)} were left out, as those are not shared")
    return located, section_of(entry, reason, unshared)


def _check_fit(entry: Entry, reason: str) -> None:
    if entry.standing in NOT_CURRENT:
        raise Refused(
            f"{entry.key} is {entry.standing}",
            f"if a file still has it, `git kyb promote {entry.key} --remove` removes it",
            code="tombstone" if entry.is_retracted else None,
        )
    if entry.conflicts:
        raise Conflict(f"{entry.key} has a conflict", f"resolve it first with `git kyb resolve {entry.key}`")
    for place, finding in (*secrets_in(entry), *(("reason", one) for one in find_secrets(reason))):
        raise Refused(
            f"the {place} contains what looks like a secret ({finding.kind}), so nothing was written",
            "put a placeholder such as <token> in its place",
            code="secret",
        )


def _unshared(corpus: Corpus, entry: Entry, reason: str = "") -> list[str]:
    """The keys that the entry or the reason names and that only this user holds."""
    named = keys_named_by(entry) | keys_named_in(reason) - {entry.key}
    return sorted(key for key in named if _is_personal(corpus, key))


def _is_personal(corpus: Corpus, key: str) -> bool:
    holders = corpus.scopes_holding(key)
    return bool(holders) and all(scope in PERSONAL for scope in holders)


def _chosen_path(project: Repository, key: str, typed: str | None) -> str:
    """The file's path from the top of the work tree. A link is followed if it stays inside the tree."""
    top = project.work_tree or ""
    if typed is None:
        holders = [
            path
            for path in _files_holding(project, key)
            if SECTION_PREFIX + key in sections.names(_read(project, path).text)
        ]
        if len(holders) > 1:
            raise InvalidInput(f"{key} is in {' and '.join(holders)}", "choose one with --to")
        typed = os.path.join(top, next(iter(holders), project.config.get("kyb.promoteTo") or DEFAULT_FILE))
    require_text(typed, "the file's name")
    path = project.path_in_work_tree(os.path.realpath(os.path.join(top, project.prefix, typed)))
    if path is None or ".git" in path.lower().split("/"):
        raise InvalidInput(f"{quoted(typed)} is outside the work tree", "name a file that git can track")
    if not path.lower().endswith(_ENDINGS):
        raise InvalidInput(f"{quoted(path)} is not a Markdown file", "name one that ends in .md")
    ignored = project.git("check-ignore", "-z", "--stdin", stdin=os.fsencode(f"./{path}\0"), check=False)
    # Git also fails on a path inside a submodule.
    if ignored.status != 1:
        cause = f"git ignores {path}" if ignored.ok else ignored.complaint
        raise InvalidInput(f"{cause}, so nobody else would see it", "name a tracked file with --to")
    return path


def _read(project: Repository, path: str) -> _File:
    full_path = os.path.join(project.work_tree or "", path)
    if not os.path.exists(full_path):
        if project.git("--literal-pathspecs", "ls-files", "--", path).text:
            raise InvalidInput(
                f"{path} is tracked, but not in this checkout", f"bring it back first: git restore {path}"
            )
        return _File(path, full_path, "", b"")
    if not os.path.isfile(full_path) or os.path.getsize(full_path) > _LARGEST_FILE:
        raise InvalidInput(f"{path} is not a file of up to 16 MiB", "name another with --to")
    with open(full_path, "rb") as file:
        data = file.read()
    text = decode_for_editing(data)
    if text is None:
        raise InvalidInput(
            f"{path} is not UTF-8 text, so it was left alone",
            "convert it first, as in: iconv -f latin1 -t utf-8",
        )
    return _File(path, full_path, text, data)


def _write(file: _File, text: str) -> None:
    os.makedirs(os.path.dirname(file.full_path), exist_ok=True)
    rewrite_file(file.full_path, encode_like(file.content, text))
