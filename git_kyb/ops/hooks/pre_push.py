"""When the pre-push hook stops a push: for lost or purged writes, a secret, or an unmeant publication."""

from contextlib import suppress

from git_kyb.capture.pushes import Update, is_mirroring, may_force, names_no_branch
from git_kyb.errors import KybError, Refused
from git_kyb.git.refs import read_ref, read_refs
from git_kyb.memory.memory import REPO, Memory
from git_kyb.memory.recovery import with_sound_index
from git_kyb.store.backups import backups
from git_kyb.store.divergence import explain
from git_kyb.store.notes import NOTES_REF
from git_kyb.store.remote import Remote
from git_kyb.store.store import Store
from git_kyb.store.sync.published import dropped_by_remote, note_rejected_upload
from git_kyb.store.sync.secret_scan import refuse_secrets
from git_kyb.store.sync.transport import Transport
from git_kyb.store.synced import read_synced
from git_kyb.write.notes import refresh_notes


def check_push(memory: Memory, remote_name: str, updates: list[Update], push: int) -> None:
    """Refuse a push that would erase memory, undo a purge, send a secret, or publish by accident.

    The binding is not checked: no memory is written, and a copied folder needs this guard most.
    """
    store = memory.stores[REPO]
    remote = Remote(store.repository, remote_name, store.branch)
    where = remote_name if remote.exists else "that remote"
    if loss := _loss(remote, updates, push):
        raise Refused(
            f"this push would {loss} the team's memory ({store.branch}) on {where}",
            "push your code branches by name, and share the memory with `git kyb sync`;"
            " to do that on purpose, a person can push that branch alone with --no-verify",
            code="rewind",
        )
    carried = [update for update in updates if update.new and _is_memory(store, update)]
    if _undoes_rewrite(store, remote, updates, carried):
        cause, cure = explain("rewritten", remote)
        raise Refused(
            f"{cause}, and this push would bring back what was removed",
            f"push your code branches by name; {cure}",
            code="rewritten",
        )
    _expect_rejection(store, remote, updates)
    if not carried:
        return
    is_swept = (
        len(carried) < len(updates) or len(carried) > 1 or _takes_all_refs(remote) or names_no_branch(push)
    )
    if (is_swept or memory.agent) and not _has_memory(remote, updates):
        raise Refused(
            f"this push would also publish the team's memory ({store.branch}) to {where}, which has none",
            "push your code branches by name; to publish the memory,"
            " a person can run `git kyb sync --publish`"
            " or push that branch alone",
            code="unpublished",
        )
    _refuse_outdated_notes(memory, carried)
    tracked = read_refs(store.repository, remote.tracking_ref).values() if remote.exists else ()
    known = [
        *tracked,
        *(update.old for update in carried if update.old and store.repository.commit_id(update.old)),
    ]
    for update in carried:
        refuse_secrets(
            store.repository, update.new or "", known, "if it is not a secret, push with --no-verify"
        )


def _expect_rejection(store: Store, remote: Remote, updates: list[Update]) -> None:
    repository = store.repository
    will_arrive = any(
        one.local_ref == store.ref and (not one.old or repository.commit_id(one.old)) for one in updates
    )
    if not will_arrive and (tip := read_ref(repository, store.ref)):
        with suppress(KybError, OSError):
            note_rejected_upload(store, Transport(remote, attended=False), tip)


def _loss(remote: Remote, updates: list[Update], push: int) -> str | None:
    """What the push would do to writes that the remote has, as a verb; None if it keeps them all."""
    repository = remote.repository
    update = next((one for one in updates if one.remote_ref == remote.ref), None)
    if update is None:
        # Git does not tell a hook what `--mirror` deletes.
        is_dropped = is_mirroring(remote, push) and not read_ref(repository, remote.ref)
        return "delete" if is_dropped and _has_memory(remote, updates) else None
    if not update.old:
        return None
    if not update.new:
        return "delete"
    if repository.commit_id(update.old):
        is_lost = not repository.is_ancestor(update.old, update.new)
    else:
        # Unless it is forced, git rejects this one branch by itself and pushes the others.
        is_lost = may_force(remote, push, update)
    return "erase writes from" if is_lost else None


def _undoes_rewrite(store: Store, remote: Remote, updates: list[Update], carried: list[Update]) -> bool:
    """Whether the push sends, under any name, writes that the remote had and has dropped.

    A purge of the latest writes only rewinds the branch, so git sees a fast-forward and needs no force.
    """
    repository = remote.repository
    tracked = read_ref(repository, remote.tracking_ref) if remote.exists else None
    there = next((one.old for one in updates if one.remote_ref == remote.ref), tracked)
    if not (there and repository.commit_id(there)):
        return False
    local = read_ref(repository, remote.ref) or there
    for new in {one.new for one in carried if one.new}:
        given_up = () if repository.is_ancestor(new, local) else backups(repository).values()
        had = [*filter(None, [read_synced(remote).tip, tracked]), *given_up]
        shared = repository.git("merge-base", "--all", new, *had, check=False).text.split()
        if not all(repository.is_ancestor(commit, there) for commit in shared):
            return True
        # A remote that wants a password cannot be asked, and then this clone's records have to do.
        with suppress(KybError):
            if dropped_by_remote(store, Transport(remote, attended=False), new, there):
                return True
    return False


def _refuse_outdated_notes(memory: Memory, carried: list[Update]) -> None:
    """The notes are derived, and an earlier state of them may name what is private or has been erased."""
    if sent := {one.new for one in carried if one.local_ref == NOTES_REF}:
        with_sound_index(memory, lambda: refresh_notes(memory))
        if sent != {read_ref(memory.repository, NOTES_REF)}:
            raise Refused(f"{NOTES_REF} was out of date, and has been made anew", "push again", code="notes")


def _is_memory(store: Store, update: Update) -> bool:
    return any(
        ref in (store.ref, NOTES_REF)
        or ref.startswith("refs/kyb/")
        or (ref.startswith("refs/remotes/") and ref.endswith(f"/{store.branch}"))
        for ref in (update.local_ref, update.remote_ref)
    )


def _takes_all_refs(remote: Remote) -> bool:
    config = remote.repository.config
    has_pattern = any("*" in refspec for refspec in config.all(f"remote.{remote.name}.push"))
    return has_pattern or config.flag(f"remote.{remote.name}.mirror")


def _has_memory(remote: Remote, updates: list[Update]) -> bool:
    for update in updates:
        if update.remote_ref == remote.ref:
            return update.old is not None
    # Git leaves out of a hook's input the refs that are up to date.
    try:
        return bool(Transport(remote, attended=False).list_refs(remote.ref, at_push_url=True))
    except KybError:
        # The remote may want a password, so the last fetch has to answer.
        return remote.exists and bool(read_refs(remote.repository, remote.tracking_ref))
