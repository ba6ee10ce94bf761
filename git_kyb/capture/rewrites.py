"""Finding the commit that replaced an earlier one. A match is reported only where there is proof."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from git_kyb.capture.message import has_forge_number, items_of, named_origins, plain_subject
from git_kyb.code.changes import changed_lines
from git_kyb.code.commits import CodeCommit, read_commits, unreached
from git_kyb.git.repository import Repository

# Of the lines that a commit changed, this share must be in its successor. Conflicts alter the rest.
_LEAST_SHARE = 0.6


class Rewrite(NamedTuple):
    old: str
    new: str
    # A cherry-pick leaves the old commit standing; an amend, a rebase or a squash takes its place.
    is_copy: bool
    # Whether a forge or a maintainer wrote the new message, so that what it lacks was not taken back.
    is_forges: bool = False


def reported(lines: Iterable[str]) -> list[Rewrite]:
    """The rewrites in the `OLD NEW` lines that git gives post-rewrite.

    A commit that was rewritten several times is paired with its last successor.
    """
    last: dict[str, str] = {}
    earlier: dict[str, list[str]] = {}
    for old, new, *_ in (row for line in lines if len(row := line.split()) >= 2):
        for commit in (line := [*earlier.pop(old, ()), old]):
            last[commit] = new
        earlier.setdefault(new, []).extend(line)
    return [Rewrite(old, new, False) for old, new in last.items() if old != new]


def recognised(
    repository: Repository,
    tips: Sequence[str],
    linked: Collection[str],
    new: Sequence[CodeCommit],
    pushed: Collection[str] = (),
) -> Iterator[Rewrite]:
    """The rewrites that no hook saw: cherry-picks, `git history`, and rebases or squashes made elsewhere.

    A commit that `tips` no longer reach is known by its author and date, whatever its message has become.
    A commit of `pushed` is also found in a forge's squash that does not name its subject.
    """
    by_subject: dict[str, list[CodeCommit]] = {}
    by_origin: dict[tuple[str, str], list[CodeCommit]] = {}
    for commit in read_commits(repository, list(linked) if new else [], "--no-walk"):
        by_subject.setdefault(plain_subject(commit.subject), []).append(commit)
        by_origin.setdefault((commit.author, commit.time), []).append(commit)
    changes = cache(lambda commit_id: changed_lines(repository, commits[commit_id]))
    commits = {commit.id: commit for own in (new, *by_subject.values()) for commit in own}

    same_origin = [
        old.id for one in new for old in by_origin.get((one.author, one.time), ()) if old.id != one.id
    ]
    gone = unreached(repository, list({*same_origin}), *tips)

    def contains_change(later: CodeCommit, old: CodeCommit, *, is_replaced: bool) -> bool:
        before, after = changes(old.id), changes(later.id)
        if before:
            # A split leaves each of its commits with a part of the change.
            whole = min(len(before), len(after)) if is_replaced and after else len(before)
            is_alike = len(before & after) >= _LEAST_SHARE * whole
        elif is_replaced and old.parents == later.parents:
            is_alike = not after
        else:
            is_alike = old.identity == later.identity and old.message == later.message
        return is_alike and not (
            repository.is_ancestor(old.id, later.id) or repository.is_ancestor(later.id, old.id)
        )

    offered = [commits[one] for one in sorted(pushed) if one in commits]
    for commit in new if linked else ():
        named = [old for old in named_origins(commit.message) if old in linked]
        yield from (Rewrite(old, commit.id, "(cherry picked from" in commit.message) for old in named)
        is_list = "\n* " in commit.message
        subjects = [item.subject for item in items_of(commit.message)] if is_list else [commit.subject]
        same_subject = [
            one for subject in {*map(plain_subject, subjects)} for one in by_subject.get(subject, ())
        ]
        others = [
            one
            for one in offered
            if _is_forge_squash(commit, one) and int(commit.time or 0) >= int(one.time or 0)
        ]
        replaced = [one for one in by_origin.get((commit.author, commit.time), ()) if one.id in gone]
        for old in {one.id: one for one in (*same_subject, *others, *replaced)}.values():
            is_other = old.id not in (commit.id, *named) and _has_author(commit, old)
            if is_other and contains_change(commit, old, is_replaced=old in replaced):
                is_copy = old.identity == commit.identity and old not in replaced
                yield Rewrite(old.id, commit.id, is_copy, _is_forge_squash(commit, old))


def _is_forge_squash(commit: CodeCommit, old: CodeCommit) -> bool:
    """A rebase keeps a commit's identity and its message, so only a squash counts."""
    is_numbered = has_forge_number(commit.subject) and commit.subject != old.subject
    return commit.identity != old.identity and (is_numbered or commit.committer != old.committer)


def _has_author(commit: CodeCommit, old: CodeCommit) -> bool:
    """A forge may give a squash the author's name with another address, or name them as a co-author."""
    name, _, address = old.author.rpartition(" <")
    return commit.author.startswith(f"{name} <") or f"<{address}" in commit.author + commit.message
