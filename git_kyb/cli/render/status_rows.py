"""The rows about remotes, hooks and scopes that `status`, `init` and `group list` print."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from git_kyb.text.plain import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.memory.scope_state import ScopeState
    from git_kyb.memory.sharing_state import Sharing


def sharing_rows(sharing: Sharing, style: Style) -> Iterator[tuple[str, str]]:
    yield "Remote", _remote(sharing, style)
    for problem in filter(None, (sharing.obstacle, sharing.last_failure)):
        yield from (("", style(line, "bad")) for line in problem.split("\n"))
    done = f"done for this clone{' and its remote' if sharing.remote else ''}"
    yield "Set-up", style(sharing.binding_problem, "warning") if sharing.binding_problem else done
    by_state = sorted(sharing.hooks, key=lambda hook: (hook.runs, hook.detail))
    for number, ((runs, detail), group) in enumerate(
        groupby(by_state, lambda hook: (hook.runs, hook.detail))
    ):
        names = [hook.name for hook in group]
        if len(names) == len(sharing.hooks):
            state = "installed and active" if runs else "none will run"
        else:
            state = f"{', '.join(names)} will {'run' if runs else 'not run'}"
        yield (
            "" if number else "Hooks",
            f"{state} ({detail})" if runs else f"{style(state, 'warning')}: {detail}",
        )


def lines_to_add(sharing: Sharing, style: Style) -> Iterator[str]:
    """Yield the lines that the user must add to hook files that another tool owns."""
    wanted = sorted((hook.file, hook.lines) for hook in sharing.hooks if hook.file and hook.lines)
    for file, group in groupby(wanted, lambda pair: pair[0]):
        place = "" if file.endswith(".yml") else "the top of "
        yield from ("", f"Add to {place}{style(file, 'key')}:")
        yield from (f"    {line}" for _, lines in group for line in lines.splitlines())


def scope_rows(scopes: Sequence[ScopeState], style: Style) -> Iterator[tuple[str, str]]:
    """Yield a row for each scope in use, or nothing if that is only the repository's and it is not frozen."""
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
        shared = [] if one.scope == "repo" else [one.url or "not shared", *scope_sharing(one, style)]
        yield "" if number else "Scopes", one.scope.ljust(width) + ", ".join([*scope_content(one), *shared])


def scope_content(state: ScopeState) -> list[str]:
    traits = {"the default": state.default, "frozen": state.frozen}
    return [counted(state.entries, "entry", "entries"), *(name for name, has in traits.items() if has)]


def scope_sharing(state: ScopeState, style: Style) -> Iterator[str]:
    if state.problem:
        yield style(state.problem, "bad")
    elif state.url and not state.last_fetched:
        yield style("never fetched", "warning")
    elif state.url and state.tip and not state.published:
        yield f"not published; `git kyb sync --publish --scope {state.scope}` does that"
    elif state.last_fetched:
        yield from [f"{counted(state.unsent, 'write')} not yet sent"] if state.unsent else []
        yield f"fetched {style.ago(state.last_fetched)}"


def _remote(sharing: Sharing, style: Style) -> str:
    if sharing.remote is None:
        return "none"
    facts = [f"{sharing.remote} ({sharing.url})" if sharing.url else sharing.remote]
    if not sharing.published:
        return f"{facts[0]}, not published; `git kyb sync --publish` shares the memory there"
    facts += [f"{counted(sharing.unsent, 'write')} not yet sent"] if sharing.unsent else []
    facts += [f"{counted(sharing.unmerged, 'write')} not yet merged"] if sharing.unmerged else []
    facts += [f"fetched {style.ago(sharing.last_fetched)}"] if sharing.last_fetched else []
    return ", ".join(facts)
