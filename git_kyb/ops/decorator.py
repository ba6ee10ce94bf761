"""What happens around every operation: rights, the worktree, notices and reminders."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from git_kyb.errors import KybError, Refused
from git_kyb.index.facets import REMINDER_FACET
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory, require_person
from git_kyb.memory.recovery import with_sound_index
from git_kyb.memory.sync_notices import MAILBOX
from git_kyb.memory.worktrees import NamedWorktree
from git_kyb.read.key_prefixes import whole_address
from git_kyb.registry.results import Result
from git_kyb.registry.table import EVERY_ROW, Operation

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned", bound=Result)

_BY_MODULE = {row.module: row for row in EVERY_ROW}
# The arguments that name code. The `path` of `import` is only a file to read.
_CODE_ARGUMENTS = ("anchors", "files", "fields")
_KEY_ARGUMENTS = ("key", "keys")
# Programs read these answers, or another command does, so a notice in them would not reach a person.
_UNATTENDED = ("brief", "recall", "similar", "cat-entry", "ls-entries")


def operation(
    function: Callable[Concatenate[Memory, Arguments], Returned],
) -> Callable[Concatenate[Memory, Arguments], Returned]:
    row = _BY_MODULE[function.__module__]
    # A key that names a new entry is only ever given by its option, so it is not among these.
    in_order = function.__code__.co_varnames[1 : function.__code__.co_argcount]

    @wraps(function)
    def run(memory: Memory, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        if not row.for_agents:
            require_person(memory, f"run `git kyb {row.name}`")
        if memory.is_busy:
            return function(memory, *args, **kwargs)
        memory.notices, memory.is_reading = [], not row.writes
        is_unread = memory.agent or memory.guest or memory.is_unasked or row.name in _UNATTENDED
        memory.tells_a_person = not is_unread

        worktree = NamedWorktree(memory.repository)
        # A team's server answers from the one checkout that its owner serves.
        if not memory.guest:
            args, kwargs = _following_paths(worktree, row, args, kwargs)

        def work() -> Returned:
            given = [_with_whole_keys(memory, row, *pair) for pair in zip(in_order, args, strict=False)]
            named = {
                name: _with_whole_keys(memory, row, name, value) if name in in_order else value
                for name, value in kwargs.items()
            }
            result = cast(Any, function)(memory, *given, *args[len(given) :], **named)
            if row.reminds and not kwargs.get("as_of"):
                _remind(memory)
            return cast(Returned, result)

        if memory.guest:
            require_served(row)
            return _as_guest(memory, work)
        with worktree.entered(memory):
            result = with_sound_index(memory, work)
        result.notices = [*_news(memory), *memory.notices]
        return result

    return run


def _with_whole_keys(memory: Memory, row: Operation, name: str, value: Any) -> Any:
    """The argument with each prefix of a key completed, so that no operation has to know of prefixes."""
    if not (value and (name in _KEY_ARGUMENTS or row.name == "supersede")):
        return value
    if not isinstance(value, str):
        return [_with_whole_keys(memory, row, name, one) for one in value]
    address, at, version = value.partition("@")
    # A repeated scrub finds its entry gone, and must not go on to one with a longer key.
    return whole_address(memory, address, acts=row.writes, erases=row.name == "scrub") + at + version


def _following_paths(worktree: NamedWorktree, row: Operation, args: Any, kwargs: Any) -> tuple[Any, Any]:
    names = ("path",) if row.name == "why" else _CODE_ARGUMENTS
    return (
        [*map(worktree.follow, args)] if row.name == "why" else args,
        {name: worktree.follow(value) if name in names else value for name, value in kwargs.items()},
    )


def require_served(row: Operation) -> None:
    if row.served != "team":
        raise Refused(f"a team's server does not run {row.name}", "its owner can run that in the clone")


def _as_guest(memory: Memory, work: Callable[[], Returned]) -> Returned:
    from git_kyb.memory.guest_redaction import for_a_guest, without_known_places

    try:
        result = with_sound_index(memory, work)
    except KybError as error:
        raise for_a_guest(memory.repository, error) from None
    result.notices = [without_known_places(memory.repository, notice) for notice in memory.notices]
    return result


def _remind(memory: Memory) -> None:
    has_dates = any(Snapshot(memory.index(scope)).has_facet(REMINDER_FACET) for scope in memory.stores)
    if has_dates and memory.repository.config.flag("kyb.remind", True):
        from git_kyb.read.reminders import remind

        remind(memory)


def _news(memory: Memory) -> list[str]:
    """Collect the notices that background work has left. An agent gets none: they wait for a person."""
    if memory.agent or memory.is_unasked or not os.path.exists(memory.repository.state_path(MAILBOX)):
        return []
    from git_kyb.memory import mailbox

    return mailbox.collect(memory.repository)
