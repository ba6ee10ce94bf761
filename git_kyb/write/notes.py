"""Deriving the notes from the entries' `commits`, so that `git log --notes=kyb` shows them."""

from collections.abc import Iterator
from contextlib import suppress

from git_kyb.code.commits import full_ids
from git_kyb.entry.model import Entry
from git_kyb.errors import KybError
from git_kyb.git.locks import locked
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import INDEX_ERRORS
from git_kyb.memory.scopes import REPO
from git_kyb.store.notes import write_notes
from git_kyb.text.plain import printable


def refresh_notes(memory: Memory) -> None:
    """Rewrite the git notes. They can be made again at any time, so a failure is ignored."""
    repository = memory.repository
    with suppress(KybError, OSError, *INDEX_ERRORS), locked(repository, "notes"):
        memory.close_indexes()
        links = dict(_links(memory))
        length = 64 if repository.config.get("extensions.objectFormat") == "sha256" else 40
        whole = full_ids(repository, {commit for commit, _ in links if len(commit) != length})
        notes: dict[str, str] = {}
        for (commit, _), line in sorted(links.items(), key=lambda link: link[1]):
            if len(commit := whole.get(commit, commit)) == length and not commit.strip("0123456789abcdef"):
                notes[commit] = f"{notes.get(commit, '')}{line}\n"
        write_notes(repository, notes)


def is_untouched(snapshot: Snapshot, key: str) -> bool:
    """Whether capture alone has written this entry."""
    history = snapshot.history(key)
    since_made = history[: next((at for at, one in enumerate(history) if one.doc is None), None)]
    return bool(since_made) and all(version.op == "capture" for version in since_made)


def _links(memory: Memory) -> Iterator[tuple[tuple[str, str], str]]:
    """Yield ((commit, key), line) for each line of the notes. A push can carry them, so nothing private."""
    if (snapshot := Snapshot(memory.index(REPO))).has_facet("commits"):
        docs = snapshot.docs & snapshot.with_facet("commits")
        for _, entry in snapshot.entries(list(docs - snapshot.with_standing(["retracted"]))):
            yield from (((commit, entry.key), _line(entry)) for commit in entry.items("commits"))


def _line(entry: Entry) -> str:
    labels = [label for label in (entry.kind, entry.standing) if label not in ("note", "active")]
    return printable(f"{entry.key}: {entry.title}" + (f" ({', '.join(labels)})" if labels else ""))
