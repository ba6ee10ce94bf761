"""How sharing and the hooks read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from git_kyb.entry.text import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.memory.sharing_state import Sharing
    from git_kyb.ops.setup.init import Uninstalled
    from git_kyb.ops.share.scrub import Erased
    from git_kyb.ops.share.sync import StoreSynced, Synced


def synced(result: Synced, style: Style) -> Iterator[str]:
    is_alone = [one.scope for one in result.stores] == ["repo"]
    width = max(len(one.scope) for one in result.stores) + 2
    for one in result.stores:
        failed = one.failure and ("Not published." if one.failure.code == "unpublished" else "Failed.")
        told = style(failed, "bad") if failed else _exchange(one, result.dry_run)
        yield told if is_alone else style(one.scope.ljust(width), "key") + told
        if one.backup:
            yield f"The memory as it was is kept at {style(one.backup, 'key')}."


def _exchange(one: StoreSynced, dry_run: bool) -> str:
    where = f"{one.remote}/{one.branch}" if one.scope == "repo" else one.remote
    moved = f"{counted(one.received, 'write')} received, {one.sent:,} sent"
    if dry_run:
        return f"Dry run with {where}: {moved}{', as its first publication' if one.published else ''}."
    if one.published:
        return f"Published the memory to {where}."
    return f"Synced with {where}: {moved}." if one.received or one.sent else f"Up to date with {where}."


def erased(result: Erased, style: Style) -> Iterator[str]:
    what = counted(result.erased, "version") if result.erased else "what was left"
    yield f"Erased {what} of {style(result.key, 'key')} ({result.scope})."
    if result.steps:
        yield from ("Earlier versions are published. To erase those:", *result.steps)


def uninstalled(result: Uninstalled, style: Style) -> Iterator[str]:
    yield (
        f"Took out the hooks, the settings and the index. The memory stays on {style(result.branch, 'key')}."
    )
    yield from (f"Left for you, as it holds someone's own work: {path}" for path in result.left)


def sharing_rows(sharing: Sharing, style: Style) -> Iterator[tuple[str, str]]:
    yield "Remote", _remote(sharing, style)
    for problem in filter(None, (sharing.obstacle, sharing.last_failure)):
        yield from (("", style(line, "bad")) for line in problem.split("\n"))
    yield "Binding", style(sharing.binding_problem, "warning") if sharing.binding_problem else "sound"
    by_state = sorted(sharing.hooks, key=lambda hook: (hook.runs, hook.detail))
    for number, ((runs, detail), group) in enumerate(
        groupby(by_state, lambda hook: (hook.runs, hook.detail))
    ):
        names = [hook.name for hook in group]
        if len(names) == len(sharing.hooks):
            state = "all will run" if runs else "none will run"
        else:
            state = f"{', '.join(names)} will {'run' if runs else 'not run'}"
        yield (
            "" if number else "Hooks",
            f"{state} ({detail})" if runs else f"{style(state, 'warning')}: {detail}",
        )


def _remote(sharing: Sharing, style: Style) -> str:
    if sharing.remote is None:
        return "none"
    facts = [f"{sharing.remote} ({sharing.url})" if sharing.url else sharing.remote]
    if not sharing.published:
        return f"{facts[0]}, not published; `git kyb sync --publish` shares the memory there"
    facts += [f"{counted(sharing.unsent, 'write')} unsent"] if sharing.unsent else []
    facts += [f"{counted(sharing.unmerged, 'write')} not yet merged"] if sharing.unmerged else []
    facts += [f"fetched {style.ago(sharing.last_fetched)}"] if sharing.last_fetched else []
    return ", ".join(facts)


def lines_to_add(sharing: Sharing, style: Style) -> Iterator[str]:
    """For the hooks that another tool owns."""
    wanted = sorted((hook.file, hook.lines) for hook in sharing.hooks if hook.file and hook.lines)
    for file, group in groupby(wanted, lambda pair: pair[0]):
        place = "" if file.endswith(".yml") else "the top of "
        yield from ("", f"Add to {place}{style(file, 'key')}:")
        yield from (f"    {line}" for _, lines in group for line in lines.splitlines())
