"""One round of sync for one scope, as `sync`, the hooks and `kyb.syncOnWrite` run it."""

from collections.abc import Callable

from git_kyb.entry.leaks import secrets_in
from git_kyb.errors import KybError
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory import mailbox
from git_kyb.memory.memory import REPO, Memory
from git_kyb.memory.scope_remotes import forgetting_a_newer_format, verify_approved
from git_kyb.memory.sync_notices import merge_notices, note_told
from git_kyb.store import binding
from git_kyb.store.remote import Remote, remote_names
from git_kyb.store.store import Store, check_branch_name
from git_kyb.store.sync.round import Outcome, Round, SyncOptions
from git_kyb.text.plain import counted
from git_kyb.write.after_commit import refresh_index

# Entries that a sync brings beyond this many are left to `doctor`.
_MOST_INSPECTED = 2000


def after_write(memory: Memory, scope: str) -> None:
    """Sync a scope for `kyb.syncOnWrite`. A person chose that setting, so a never-bound clone may use it."""
    proof = (lambda: None) if binding.was_never_bound(memory.stores[REPO]) else binding_check(memory, scope)
    try:
        sync_unattended(memory, scope, proof)
    except (KybError, OSError) as error:
        memory.notice(f"written here, but not shared: {error_text(error)}")
        mailbox.note_failure(memory.scopes[scope].repository, error_text(error))


def sync_unattended(memory: Memory, scope: str, proof: Callable[[], object]) -> None:
    store = memory.stores[scope]
    target = usual_target(required_remote(store))
    with forgetting_a_newer_format(store):
        run_round(memory, scope, SyncOptions(to=target, attended=False, may_write=proof))


def binding_check(memory: Memory, scope: str = REPO) -> Callable[[], object]:
    def verify() -> None:
        binding.verify(own)
        if scope != REPO:
            verify_approved(store)

    own, store = memory.stores[REPO], memory.scopes[scope]
    return verify


def error_text(error: Exception) -> str:
    return f"{error.message}\n{error.hint}" if isinstance(error, KybError) else str(error)


def run_round(memory: Memory, scope: str, options: SyncOptions) -> Outcome:
    store = memory.stores[scope]
    before = store.local_tip()
    one_round = Round(store, required_remote(store), options)
    outcome = one_round.outcome
    try:
        one_round.run()
    finally:
        start = "" if scope == REPO else f"{scope}/"
        told = (
            [start + key for key in sorted(keys)]
            for keys in (outcome.clashes, outcome.overruled, outcome.sent_after_all)
        )
        for notice in merge_notices(*told):
            memory.notice(f"after this sync: {notice}" if options.dry_run else notice)
        if options.dry_run:
            for key in outcome.held:
                memory.notice(
                    f"your unsent writes to {key} involve text that was erased from the remote,"
                    " and would be held back"
                )
        else:
            options.keep_held(outcome.held)
    if not options.dry_run:
        mailbox.note_failure(store.repository, None)
        note_told(store, None)
        outcome.clashes.update(refresh_index(memory, scope))
        if outcome.received:
            _inspect_arrivals(memory, scope, before)
    return outcome


def required_remote(store: Store) -> Remote:
    if store.remote and store.remote.exists:
        return store.remote
    names = remote_names(store.repository)
    cause = (
        f"kyb.remote names {store.remote.name}, which is not a remote"
        if store.remote
        else "there is not a remote to share with"
    )
    hint = (
        f"choose one of {', '.join(names)}"
        if names
        else "add one with `git remote add origin URL`, or give its URL"
    )
    raise KybError(cause, f"{hint}: git kyb init --remote REMOTE", code="no_remote")


def usual_target(remote: Remote) -> Remote | None:
    setting = remote.repository.config.get("kyb.syncTo")
    return branch_on(remote, setting) if setting else None


def branch_on(remote: Remote, text: str) -> Remote | None:
    """Parse `BRANCH` or `REMOTE/BRANCH`. Return None if that is the memory's own branch."""
    name, _, branch = text.partition("/")
    if not branch or name not in remote_names(remote.repository):
        name, branch = remote.name, text.removeprefix("refs/heads/")
    check_branch_name(branch, "name a branch, as in: git kyb sync --to memory-from-ci")
    return None if (name, branch) == (remote.name, remote.branch) else Remote(remote.repository, name, branch)


def _inspect_arrivals(memory: Memory, scope: str, before: str | None) -> None:
    """Warn of broken files and secrets that a sync brought: a commit made by hand has passed no rule."""
    now = Snapshot(memory.index(scope))
    earlier = Snapshot.at_commit(now.index, before) if before else None
    arrived = list(now.docs & now.written_between(earlier, now) if earlier else now.docs)[-_MOST_INSPECTED:]
    entries = [entry for _, entry in now.entries(arrived)]
    if broken := len(arrived) - len(entries):
        memory.notice(f"{counted(broken, 'file')} arrived that cannot be read; see `git kyb doctor`")
    for entry in entries:
        for _, finding in secrets_in(entry):
            memory.notice(
                f"{entry.key} arrived with what looks like a secret ({finding.kind}); revoke it,"
                f" then see `git kyb scrub {scope}/{entry.key}`"
            )
