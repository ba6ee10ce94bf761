"""`show`: one entry with all of its fields."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated

from git_kyb.entry.fields import CODE_SEEN
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import lapse
from git_kyb.errors import InvalidInput, NotFound
from git_kyb.memory.dispute_notices import dispute_notice
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.as_of import find_moment
from git_kyb.read.conflict_sides import Side, sides_of
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.filters import AsOf
from git_kyb.read.labels import WarningLabel, warning_labels
from git_kyb.read.source_types import ShownSource
from git_kyb.read.supersession import follow
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.text.plain import quoted
from git_kyb.text.times import iso


@dataclass
class Shown(Result):
    entry: Entry
    scope: str
    version: str
    author: str
    agent: str | None
    time: str
    tips: dict[str, str | None]
    # Who wrote which candidate of a clash.
    sides: list[Side]
    # For a superseded entry, the one that holds in its place.
    replaced_by: str | None
    # The anchors that the checkout no longer has.
    gone: list[str]
    # The anchors whose code differs from when a person last wrote or acked the entry.
    code_changed: list[str]
    # Where the code of an anchor is now, if it was moved or renamed.
    moved: dict[str, str]
    # The linked commits that no branch or tag reaches.
    unresolved_commits: list[str]
    # The standing of the same key in each farther scope.
    shadows: dict[str, str]
    # The unmerged branch that the entry was written on.
    pending: str | None
    # For a superseded entry that still holds here, the branch that its successor waits for.
    holds_until: str | None
    # All that a reader should be warned of, in words.
    warning_labels: list[WarningLabel] = field(default_factory=list)
    # The keys that the body links to, and that no entry has.
    broken_links: list[str] = field(default_factory=list)
    # The names of those fields of `extra` that are meant for readers.
    extra_shown: list[str] = field(default_factory=list)
    # With --actions: what the caller may do with the entry.
    allowed_actions: list[str] = field(default_factory=list)


@operation
def show(
    memory: Memory,
    key: Annotated[
        str,
        Arg(
            "An entry's key or its start; or a commit, or the PATH[:LINE] of a document or comment.",
            metavar="KEY",
        ),
    ],
    *,
    as_of: AsOf = None,
    trusted: Annotated[bool, Arg("Show the last version that a person wrote or approved.")] = False,
    actions: Annotated[bool, Arg("Also say what you may do with it, such as ack or retract.")] = False,
    patch: Annotated[bool, Arg("For a commit: also show what it changed.", "-p --patch")] = False,
) -> Shown | ShownSource:
    """Show an entry with all of its fields, or a source in full, as it is or as it was.

    A source is named by the id that `search` or `why` gave. An entry with that very key comes first.

    Example:
        git kyb show retry-limit
        git kyb show retry-limit --as-of "2 weeks ago"
        git kyb show docs/design.md:40
    """
    corpus = Corpus(memory, find_moment(memory, as_of))
    if not trusted and (source := _source(corpus, key, as_of, patch)):
        corpus.forget_that_there_is_no_memory()
        return source
    located = corpus.find(key) or _before_its_move(corpus, key) or corpus.locate(key)
    if trusted:
        named = memory.address(key)[0]
        held = (
            corpus.find(f"{scope}/{located.version.key}")
            for scope in corpus.snapshots
            if named in (None, scope)
        )
        reviewed = (one for one in held if one and one.snapshot.last_reviewed(one.version.key))
        located = _last_reviewed(memory, next(reviewed, located))
    version, entry = located.version, located.entry()
    lapsed = None if entry.is_retracted else lapse(entry, corpus.moment.time)
    if lapsed:
        memory.notice(f"{entry.key} is {lapsed}")
    if entry.dispute:
        memory.notice(dispute_notice(key.strip().lower(), entry.dispute))
    if as_of is not None and (fate := located.fate(memory)):
        memory.notice(f"this is a past version; {entry.key} has been {fate} since")
    corpus.bylines.expect([entry])
    byline = corpus.bylines.of(located.snapshot, version, entry)
    shown = Shown(
        entry,
        located.scope,
        version.id,
        byline.author,
        byline.agent,
        iso(byline.time),
        corpus.tips,
        sides_of(located.snapshot, entry) if entry.conflicts else [],
        _replacement(corpus, located) if entry.standing == "superseded" else None,
        *corpus.judge.labels(located.scope, entry, version),
        _unresolved(memory, entry.items("commits")),
        corpus.shadows(located.scope, entry.key),
        corpus.pending.branch(located.scope, entry),
        corpus.pending.holds_until(located.scope, entry),
        broken_links=corpus.broken_links(entry.body),
        extra_shown=[name for name in entry.extra if not name.startswith(CODE_SEEN)],
    )
    shown.warning_labels = warning_labels(
        pending=shown.pending,
        holds_until=shown.holds_until,
        lapse=lapsed,
        standing=entry.standing,
        shadows=shown.shadows,
        hider=corpus.hider(located.scope, version.doc, entry.key),
        code_changed=shown.code_changed,
        gone=shown.gone,
    )
    if actions:
        from git_kyb.write.allowed_actions import allowed_actions

        shown.allowed_actions = allowed_actions(corpus, located.scope, entry)
    return shown


def _source(corpus: Corpus, name: str, as_of: str | None, with_patch: bool) -> ShownSource | None:
    with suppress(InvalidInput, NotFound):
        if corpus.find(name):
            return None
    if not re.fullmatch(r"[0-9a-fA-F]{7,64}|(?s:.*[./:#A-Z].*)", name):
        return None
    from git_kyb.ops.find.show_source import source_shown
    from git_kyb.read.filters import Selection

    found = source_shown(Selection(corpus.memory, {"as_of": as_of}), name, with_patch=with_patch)
    if found is None and re.search(r"\.\w+(?::\d+)?$", name):
        raise NotFound(
            f"no entry or source is called {quoted(name)}", "give a key or an id that `search` shows"
        )
    return found


def _before_its_move(then: Corpus, address: str) -> Located | None:
    """The entry that is at this address today, in the scope where it was at a past moment."""
    if then.moment.time is None:
        return None
    from git_kyb.read.moves import place_at

    today = Corpus(then.memory)
    found = (now := today.find(address)) and place_at(today, now, then.moment)
    return found if found and found.version.doc is not None else None


def _last_reviewed(memory: Memory, located: Located) -> Located:
    key = located.version.key
    version = located.snapshot.last_reviewed(key)
    if version is None:
        raise NotFound(f"{key} is {located.standing}, so it is not trusted", "leave out --trusted to see it")
    if version != located.version:
        memory.notice(f"{key} has a later edit that waits for review")
    return located._replace(version=version)


def _replacement(corpus: Corpus, located: Located) -> str | None:
    broken: list[str] = []
    last = [located, *follow(corpus, located, broken)][-1]
    for cause in broken:
        corpus.memory.notice(f"the links between superseded entries are broken: {cause}")
    return last.version.key if last.is_current else None


def _unresolved(memory: Memory, commits: list[str]) -> list[str]:
    if not commits:
        return []
    from git_kyb.code.commits import abandoned, full_ids

    ids = full_ids(memory.repository, commits)
    lost = abandoned(memory.repository, ids.values())
    return [commit for commit in commits if commit not in ids or ids[commit] in lost]
