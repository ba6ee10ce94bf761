"""The rules of the write path that tie an entry to the branch it is written on, and release it."""

from git_kyb.entry.fields import ANY_BRANCH, WRITTEN_ON
from git_kyb.entry.model import Entry
from git_kyb.read.pending import OWN_SCOPES
from git_kyb.write.entry_change import EntryChange

# The operations in which somebody states something. An import, a capture or an undo only repeats it.
_STATING = ("add", "edit")


def names_its_branch(change: EntryChange) -> Entry:
    """Note the branch in a decision or anchored entry that is new, or has a new title or body."""
    after, draft, repository = change.after, change.draft, change.memory.repository
    if (
        draft.op not in _STATING
        or draft.scope not in OWN_SCOPES
        # A server's checkout says nothing of the branch that its guest works on.
        or change.memory.guest
        or not repository.work_tree
        or not (after.kind == "decision" or after.items("anchors"))
        or not change.changes("title", "body")
        or ANY_BRANCH in after.items(WRITTEN_ON)
    ):
        return after
    from git_kyb.code.branches import Branches

    branches = Branches(repository)
    branch = branches.current
    if not branch or not branches.default_tips or branch == branches.default or not branch.isprintable():
        return after
    from git_kyb.code.branch_work import work_under_way

    paths = {anchor.partition(":")[0] for anchor in after.items("anchors")}
    work = work_under_way(repository, branches, branch, paths)
    return after.changed({WRITTEN_ON: [*draft.corpus.pending.awaited(draft.scope, after), work.text]})


def settled_by_ack(change: EntryChange) -> Entry:
    """An ack says that the entry of an abandoned branch holds anyway. That of a live one still waits."""
    after, draft = change.after, change.draft
    version = draft.op == "ack" and WRITTEN_ON in after.fields and draft.snapshot.version(after.key)
    if version and draft.corpus.pending.abandoned_branch(draft.scope, after, version.time):
        return after.changed({WRITTEN_ON: ANY_BRANCH})
    return after
