"""How the state of the memory, and work on much of it at once, read in a terminal."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from git_kyb.cli.render.find import SHORT
from git_kyb.cli.render.remember import forecast
from git_kyb.cli.render.scopes import scope_rows
from git_kyb.cli.render.share import lines_to_add, sharing_rows
from git_kyb.entry.text import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.plumbing.schema import FieldSchema, Schema
    from git_kyb.ops.setup.doctor import Diagnosis
    from git_kyb.ops.setup.index import IndexState
    from git_kyb.ops.setup.init import Initialised
    from git_kyb.ops.setup.status import Status


def entries(count: int) -> str:
    return counted(count, "entry", "entries")


def initialised(result: Initialised, style: Style) -> Iterator[str]:
    branch = style(result.branch, "key")
    others = ", counting the other scopes" if sum(map(bool, result.tips.values())) > 1 else ""
    yield (
        f"Started a memory on the branch {branch}."
        if result.created
        else f"The memory on {branch} has {entries(result.entries)}{others}."
    )
    yield f"Search goes {_search(result, brief=bool(result.notices))}."
    sharing = result.sharing
    if sharing.remote and not sharing.published:
        yield f"Nothing is shared yet; `git kyb sync --publish` sends the memory to {sharing.remote}."
    elif sharing.remote and all(hook.runs for hook in sharing.hooks):
        through = "" if sharing.remote == sharing.code_remote else f" through {sharing.remote}"
        yield f"Each `git push` to {sharing.code_remote} now shares it{through}."
    yield from lines_to_add(sharing, style)
    if result.adr_folder:
        command = f"git kyb import {shlex.quote(result.adr_folder)}"
        yield f"There are decision records in {result.adr_folder}; `{command}` brings them in."
    yield from forecast(result.history)
    if not result.entries:
        yield 'Next: git kyb add "What you learned" -m "Why it matters"'


def index_state(result: IndexState, style: Style) -> Iterator[str]:
    yield f"Indexed {entries(result.entries)}. Search goes {_search(result, brief=True)}."


def status(result: Status, style: Style) -> Iterator[str]:
    tip = result.tips["repo"]
    counts = [f"{count:,} {standing}" for standing, count in result.standings.items()]
    if result.broken:
        counts.append(style(f"{result.broken:,} unreadable (see `git kyb doctor`)", "bad"))
    rows = [
        (
            "Branch",
            f"{result.branch} at {tip[:SHORT]}"
            if tip
            else f"{result.branch}, not started; run `git kyb init`",
        ),
        ("Entries", ", ".join(counts) or "none"),
        *scope_rows(result.scopes, style),
        ("Search", _search(result)),
        *sharing_rows(result.sharing, style),
        *([("Agent", result.agent)] if result.agent else []),
    ]
    yield from table(rows, style)
    yield from lines_to_add(result.sharing, style)


def table(rows: Sequence[tuple[str, str]], style: Style) -> Iterator[str]:
    width = max(len(name) for name, _ in rows) + 2
    return (style((name + ":" if name else "").ljust(width), "faint") + text for name, text in rows)


def _search(state: IndexState, *, brief: bool = False) -> str:
    if state.model is None:
        return "by words alone, as kyb.model says"
    if state.model_problem:
        return "by words alone" + ("" if brief else f": {state.model_problem}")
    waiting = state.entries - state.vectors
    backlog = f"; {entries(waiting)} still without vectors (`git kyb index` makes them)" if waiting else ""
    return f"by words and by meaning ({state.model}){backlog}"


def diagnosis(result: Diagnosis, style: Style) -> Iterator[str]:
    for problem in result.problems:
        label = style("fixed", "good") if problem.fixed else style(problem.code, "bad")
        yield f"{label}: {problem.place}: {problem.message}"
        if not problem.fixed:
            yield style(f"    {problem.hint}", "faint")
    left = sum(not problem.fixed for problem in result.problems)
    yield f"Checked {entries(result.entries)}: {counted(left, 'problem') if left else 'no problems'}."


def schema(result: Schema, style: Style) -> Iterator[str]:
    yield style(f"Fields (format {result.format})", "title")
    yield from (_field(field, "  ") for field in result.fields)
    yield ""
    yield style("Kinds", "title")
    for kind in result.kinds:
        yield f"  {kind.name:<18}{kind.help}"
        if kind.statuses:
            yield f"    {'status':<16}{', '.join(kind.statuses)}"
        yield from (_field(field, "    ") for field in kind.fields)
        if kind.template:
            yield style(f"    {'template':<16}{'  '.join(filter(None, kind.template.splitlines()))}", "faint")
    yield ""
    yield style("Limits", "title")
    yield from (f"  {name:<18}{limit:,}" for name, limit in result.limits.items())


def _field(field: FieldSchema, indent: str) -> str:
    detail = f": {', '.join(field.choices)}" if field.choices else " (a list)" if field.shape == "set" else ""
    return f"{indent + field.name:<20}{field.help}{detail}"
