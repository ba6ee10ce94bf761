"""How the results of the sharing commands read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.cli import editing
from git_kyb.cli.presenter import Presenter
from git_kyb.cli.render.status_rows import scope_content, scope_sharing
from git_kyb.cli.render.writes import FROM_FILE, WRITE
from git_kyb.text.plain import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.share.freeze import Frozen
    from git_kyb.ops.share.group_add import Joined
    from git_kyb.ops.share.group_list import Groups, GroupState
    from git_kyb.ops.share.group_remove import Left
    from git_kyb.ops.share.scrub import Erased
    from git_kyb.ops.share.sync import StoreSynced, Synced

_OPTIONS = {"remoteOrg": "--remote-org", "pathPrefix": "--path-prefix", "stack": "--stack"}


def synced(result: Synced, style: Style) -> Iterator[str]:
    is_alone = [one.scope for one in result.stores] == ["repo"]
    width = max(len(one.scope) for one in result.stores) + 2
    for one in result.stores:
        failed = one.failure and ("Not published." if one.failure.code == "unpublished" else "Failed.")
        told = style(failed, "bad") if failed else _exchange(one, result.dry_run)
        yield told if is_alone else style(one.scope.ljust(width), "key") + told
        if one.backup:
            yield f"A backup of the memory is kept at {style(one.backup, 'key')}."


def erased(result: Erased, style: Style) -> Iterator[str]:
    what = counted(result.erased, "version") if result.erased else "what was left"
    yield f"Erased {what} of {style(result.key, 'key')} ({result.scope})."
    if result.steps:
        yield from ("Earlier versions are published. To erase those:", *result.steps)


def groups(result: Groups, style: Style) -> Iterator[str]:
    for group in result.groups:
        yield from _group(group, style)
    if not result.groups:
        yield "No group is known here; `git kyb group add NAME URL` joins one."


def joined(result: Joined, style: Style) -> Iterator[str]:
    yield from _group(result, style)
    if result.store and not (result.store.entries or result.store.frozen):
        yield f"Next: git kyb move KEY --scope {result.scope}"


def left(result: Left, style: Style) -> Iterator[str]:
    scope = style(result.scope, "key")
    if result.exception:
        yield (
            f"This repository has left {scope}, although the group's rules match it;"
            f" `git kyb group add {result.name}` joins again."
        )
    else:
        yield f"Left {scope}."


def frozen(result: Frozen, style: Style) -> Iterator[str]:
    state = "is frozen: it refuses writes" if result.frozen else "accepts writes"
    yield f"{'' if result.changed else 'Unchanged: '}{style(result.scope, 'key')} {state}."


def _exchange(one: StoreSynced, dry_run: bool) -> str:
    where = f"{one.remote}/{one.branch}" if one.scope == "repo" else one.remote
    moved = f"{counted(one.received, 'write')} received, {one.sent:,} sent"
    if one.adopted:
        moved += f", {counted(len(one.removed), 'entry', 'entries')} removed here"
    if dry_run:
        return (
            f"Dry run with {where}:"
            f" {moved}{'; this would publish the memory there for the first time' if one.published else ''}."
        )
    if one.adopted:
        return f"Switched to the history of {where}: {moved}."
    if one.published:
        return f"Published the memory to {where}."
    return f"Synced with {where}: {moved}." if one.received or one.sent else f"Up to date with {where}."


def _group(group: GroupState, style: Style) -> Iterator[str]:
    yield f"{style(group.scope, 'key')}  {group.url}"
    verdict = style("applies", "good") if group.applies else style("does not apply", "warning")
    yield f"    {verdict}: {group.why}"
    if group.rules:
        rules = (f"{_OPTIONS[rule]} {value}" for rule, values in group.rules.items() for value in values)
        yield f"    rules: {' '.join(rules)}"
    if group.store:
        yield f"    {', '.join([*scope_content(group.store), *scope_sharing(group.store, style)])}"


PRESENTERS = {
    "sync": Presenter(synced),
    "resolve": WRITE._replace(drive=editing.resolve, options=[FROM_FILE]),
    "move": WRITE,
    "scrub": Presenter(erased),
    "group add": Presenter(joined),
    "group remove": Presenter(left),
    "group list": Presenter(groups),
    "freeze": Presenter(frozen),
    "unfreeze": Presenter(frozen),
}
