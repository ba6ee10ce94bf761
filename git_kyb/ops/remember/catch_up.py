"""Capturing at `sync` from the commits for which no hook has fired."""

from contextlib import suppress

from git_kyb.capture.hook_places import is_driven_by_jj
from git_kyb.capture.progress import last_seen
from git_kyb.errors import KybError
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import with_sound_index
from git_kyb.ops.remember.capture import capture_new_commits
from git_kyb.text.plain import counted
from git_kyb.write.landings import record_landings
from git_kyb.write.sync_round import binding_check, error_text


def catch_up_on_commits(memory: Memory) -> None:
    """Do what the hooks may have missed, so that this sync sends it. A failure never stops the sync."""
    _capture_for_jj(memory)
    if not memory.guest:
        # As in a hook, this is read from git and is nobody's edit, even if an agent runs the sync.
        own = Memory(memory.repository)
        with suppress(KybError):
            if with_sound_index(own, lambda: record_landings(own, lambda: None)):
                memory.notices += own.notices
                memory.reload()


def _capture_for_jj(memory: Memory) -> None:
    """In a jj repository in which `init` was run, do the hooks' capturing."""
    repository = memory.repository
    if memory.guest or not is_driven_by_jj(repository) or not (before := last_seen(repository)):
        return
    # As in a hook, the entries are the commit author's, even if an agent runs the sync.
    own = Memory(repository)
    try:
        capture_new_commits(own, [], binding_check(own))
    except KybError as error:
        memory.notice(
            f"jj does not run git hooks, and catching up on its commits failed: {error_text(error)}"
        )
        return
    for notice in own.notices:
        memory.notice(notice)
    memory.reload()
    after = last_seen(repository) or before
    if after != before and repository.config.flag("kyb.capture", True):
        revisions = "".join([*(f"{tip}\n" for tip in after.all), *(f"^{tip}\n" for tip in before.all)])
        found = repository.git("rev-list", "--count", "--ignore-missing", "--stdin", stdin=revisions.encode())
        news = counted(int(found.text), "new commit") if int(found.text) else "the branches that moved"
        memory.notice(f"jj does not run git hooks, so this sync caught up on {news}")
