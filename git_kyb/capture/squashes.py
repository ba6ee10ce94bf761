"""The trailers that a forge has left out of the message of a squash."""

from collections.abc import Collection, Iterator, Sequence

from git_kyb.capture.drafts import Capture, trailers_of
from git_kyb.capture.message import items_of, plain_subject
from git_kyb.capture.rewrites import Rewrite
from git_kyb.code.commits import CodeCommit, read_commits
from git_kyb.entry.model import Entry
from git_kyb.git.repository import Repository


def left_out_trailers(
    repository: Repository, rewrites: Sequence[Rewrite], waiting: Sequence[Entry], pushed: Collection[str]
) -> Iterator[Capture]:
    """Yield each waiting trailer as a capture of the squash that contains its commit.

    The entry is derived afresh from the author's commit, and links to both commits.
    """
    for rewrite in (one for one in rewrites if one.is_forges):
        for draft in (one for one in waiting if rewrite.old in one.items("commits")):
            linked = read_commits(repository, [rewrite.new, *draft.items("commits")], "--no-walk")
            commits = {one.id: one for one in linked}
            old, squash = commits[rewrite.old], commits.pop(rewrite.new)
            # A version of the author's own that lacks the trailer shows that it was taken back.
            versions = [one for one in commits.values() if one.committer == old.committer]
            for entry in trailers_of(old):
                if (
                    (entry.key == draft.key or entry.title == draft.title)
                    and all(_says(one, entry) for one in versions)
                    and not (_says(squash, entry) or _overrules(squash, old))
                ):
                    was_shown = any(
                        one.id in pushed and int(one.committed or 0) <= int(squash.committed or 0)
                        for one in versions
                    )
                    yield Capture(squash, entry.changed({"commits": [old.id, squash.id]}), not was_shown)


def _says(commit: CodeCommit, entry: Entry) -> bool:
    return any(one.title == entry.title for one in trailers_of(commit))


def _overrules(squash: CodeCommit, old: CodeCommit) -> bool:
    """Whether the squash has `Kyb: skip` for the old commit, or other trailers in place of its own."""
    items = items_of(squash.message)
    own = [item for item in items if plain_subject(item.subject) == plain_subject(old.subject)]
    return items[0].opts_out or any(item.opts_out or item.trailers for item in own)
