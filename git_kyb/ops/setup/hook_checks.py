"""What `doctor` checks about the git hooks."""

from collections.abc import Iterator

from git_kyb.capture import hook_install
from git_kyb.capture.hook_places import is_shim
from git_kyb.git.locks import locked
from git_kyb.memory.memory import REPO, Memory
from git_kyb.memory.sharing_state import NO_PROGRAM, hook_states
from git_kyb.store import binding


def hook_faults(memory: Memory, fix: bool) -> Iterator[tuple[str, str, str, str, bool]]:
    """Yield the code, place, message and hint of each fault, and whether it was fixed.

    A hook that is idle because of the user's own choices gets a notice instead.
    """
    repository = memory.repository
    if memory.guest or not repository.exists or not hook_install.is_installed(repository):
        return
    try:
        binding.verify(memory.stores[REPO])
    except binding.Unbound as error:
        # `--fix` does not bind: only a person knows whether the memory belongs here.
        yield "binding", "hooks", f"nothing is captured or shared: {error.message}", error.hint, False
        return
    had_program = hook_install.installed_program(repository)
    if fix:
        with locked(repository, "setup"):
            hook_install.upgrade(repository)
    if not had_program:
        is_fixed = bool(hook_install.installed_program(repository))
        yield (
            "hooks",
            "hooks",
            "the hooks cannot find git-kyb",
            "`git kyb doctor --fix` points them to this installation",
            is_fixed,
        )
    idle: dict[str, list[str]] = {}
    for hook in hook_states(memory, is_bound=True):
        if not hook.runs and hook.detail != NO_PROGRAM:
            idle.setdefault(hook.detail, []).append(hook.name)
    for cause, names in idle.items():
        memory.notice(f"{', '.join(names)} will not run: {cause}")
    outdated = hook_install.outdated_files(repository)
    edited = [path for path in outdated if is_shim(path) and hook_install.was_edited(path)]
    for path in edited:
        memory.notice(
            f"{path} is from another version and was edited, so it is not upgraded;"
            " save your lines, delete it and run `git kyb init`"
        )
    if len(outdated) > len(edited) and had_program:
        memory.notice("the hooks are outdated; the next commit, or `git kyb doctor --fix`, upgrades them")
