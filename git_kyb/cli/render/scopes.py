"""How scopes, groups and promoted entries read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from git_kyb.cli.render.find import hint_lines
from git_kyb.entry.text import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.memory.scope_state import ScopeState
    from git_kyb.ops.exchange.promote import Promoted
    from git_kyb.ops.share.freeze import Frozen
    from git_kyb.ops.share.group_add import Groups, GroupState, Joined, Left

_OPTIONS = {"remoteOrg": "--remote-org", "pathPrefix": "--path-prefix", "stack": "--stack"}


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
        yield f"This repository is an exception to {scope}; `git kyb group add {result.name}` ends that."
    else:
        yield f"Left {scope}."


def _group(group: GroupState, style: Style) -> Iterator[str]:
    yield f"{style(group.scope, 'key')}  {group.url}"
    verdict = style("applies", "good") if group.applies else style("does not apply", "warning")
    yield f"    {verdict}: {group.why}"
    if group.rules:
        rules = (f"{_OPTIONS[rule]} {value}" for rule, values in group.rules.items() for value in values)
        yield f"    rules: {' '.join(rules)}"
    if group.store:
        yield f"    {', '.join([*_content(group.store), *_sharing(group.store, style)])}"


def scope_rows(scopes: Sequence[ScopeState], style: Style) -> Iterator[tuple[str, str]]:
    """Nothing, for as long as the repository's own scope is all there is to tell of."""
    told = [
        one
        for one in scopes
        if one.scope == "repo" or one.tip or one.url or one.default or one.frozen or one.problem
    ]
    if len(told) == 1 and not told[0].frozen:
        return
    width = max(len(one.scope) for one in told) + 2
    for number, one in enumerate(told):
        # The repository's remote has rows of its own.
        shared = [] if one.scope == "repo" else [one.url or "not shared", *_sharing(one, style)]
        yield "" if number else "Scopes", one.scope.ljust(width) + ", ".join([*_content(one), *shared])


def _content(state: ScopeState) -> list[str]:
    traits = {"the default": state.default, "frozen": state.frozen}
    return [counted(state.entries, "entry", "entries"), *(name for name, has in traits.items() if has)]


def _sharing(state: ScopeState, style: Style) -> Iterator[str]:
    if state.problem:
        yield style(state.problem, "bad")
    elif state.url and not state.last_fetched:
        yield style("never fetched", "warning")
    elif state.url and state.tip and not state.published:
        yield f"not published; `git kyb sync --publish --scope {state.scope}` does that"
    elif state.last_fetched:
        yield from [f"{counted(state.unsent, 'write')} unsent"] if state.unsent else []
        yield f"fetched {style.ago(state.last_fetched)}"


def frozen(result: Frozen, style: Style) -> Iterator[str]:
    state = "is frozen: it refuses writes" if result.frozen else "takes writes"
    yield f"{'' if result.changed else 'Unchanged: '}{style(result.scope, 'key')} {state}."


def promoted(result: Promoted, style: Style) -> Iterator[str]:
    key, path = style(result.key, "key"), style(result.path, "key")
    if not result.changed:
        yield f"Unchanged: {key} ({result.scope}) is in {path}."
    elif result.action == "removed":
        yield f"Took {key} out of {path}. Nothing was committed."
    else:
        done = "Promoted" if result.action == "added" else "Updated"
        yield f"{done} {key} ({result.scope}) in {path}. Nothing was committed."
    yield from hint_lines(result.hints, style)
