"""Whether, where and how the memory is shared, for `status` and `init`."""

import os
from dataclasses import dataclass, replace

from git_kyb.capture.hook_install import installed_program
from git_kyb.capture.hook_places import HOOKS, Hook, HookPlaces, is_driven_by_jj
from git_kyb.memory import mailbox
from git_kyb.memory.memory import REPO, Memory
from git_kyb.store import binding
from git_kyb.store.divergence import explain, unsent_writes
from git_kyb.text.times import iso

NO_PROGRAM = "git-kyb cannot be found; run `git kyb init`"


@dataclass
class Sharing:
    remote: str | None
    url: str | None
    published: bool
    # The numbers of writes not yet sent, and fetched but not yet merged.
    unsent: int
    unmerged: int
    last_fetched: str | None
    # What keeps a sync from going on, and what the last automatic one ran into.
    obstacle: str | None
    last_failure: str | None
    # Whether the hooks may write; if not, why and how to mend it.
    bound: bool
    binding_problem: str | None
    # The remote to which a push of code makes the memory follow.
    code_remote: str | None
    hooks: list[Hook]


def sharing_state(memory: Memory) -> Sharing:
    store, repository = memory.stores[REPO], memory.repository
    tip, remote, position = store.tip(), store.remote, store.position
    try:
        code_remote, problem = binding.verify(store).code_remote, None
    except binding.Unbound as error:
        code_remote, problem = None, f"{error.message}; {error.hint}"
    fetched = remote.last_fetched() if remote else None
    sharing = Sharing(
        remote=remote.name if remote else None,
        url=next(iter(remote.urls(push=True)), None) if remote else None,
        published=position.is_published,
        unsent=unsent_writes(store) if remote else 0,
        unmerged=position.unmerged.writes if tip != position.fetched else 0,
        last_fetched=iso(fetched) if fetched else None,
        obstacle="; ".join(explain(position.obstacle, remote)) if position.obstacle and remote else None,
        last_failure=mailbox.last_failure(repository),
        bound=problem is None,
        binding_problem=problem,
        code_remote=code_remote,
        hooks=[] if memory.guest else hook_states(memory, is_bound=problem is None),
    )
    if memory.guest:
        # The failure may be about a personal store.
        failed = (
            sharing.last_failure
            and "a background sync or capture failed; the owner of this clone can see why"
        )
        return replace(sharing, url=None, last_failure=failed, binding_problem=None)
    return sharing


def hook_states(memory: Memory, *, is_bound: bool) -> list[Hook]:
    """Whether each hook will really do its work, which takes more than being installed."""
    places, top = HookPlaces(memory.repository), memory.repository.work_tree
    hooks = [places.state(name) for name in HOOKS]
    hindrances = {
        NO_PROGRAM: installed_program(memory.repository) is None,
        (
            "the set-up does not match this clone, so nothing is captured or shared;"
            " pre-push still checks what you push"
        ): not is_bound,
        "jj does not run git hooks; `git kyb sync` catches up on its commits": is_driven_by_jj(
            memory.repository
        ),
    }
    hindrance = next((cause for cause, holds in hindrances.items() if holds), None)
    for hook in hooks:
        if hook.runs and hindrance:
            hook.runs, hook.detail = False, hindrance
        if hook.file and top and hook.file.startswith(top + os.sep):
            hook.file = os.path.relpath(hook.file, top)
    return hooks
