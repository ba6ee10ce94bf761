"""How the results of the commands that set agents up and brief them read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.cli.presenter import Presenter
from git_kyb.cli.render.common import hint_lines, with_snippet
from git_kyb.cli.render.sources import source_list, warning_lines

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.agents.agent_install import AgentSetUp
    from git_kyb.ops.agents.pin import Pinned
    from git_kyb.ops.agents.recall import Recalled


def pinned(result: Pinned, style: Style) -> Iterator[str]:
    done = f"{result.op.capitalize()}ned" if result.changed else "Unchanged:"
    whom = "you alone" if result.private else result.scope
    modes = ", ".join(f"{mode} at {name}" for name, mode in (result.profiles or {}).items())
    yield f"{done} {style(result.key, 'key')} ({whom}; {modes or 'in no profile'})"
    yield from hint_lines(result.hints, style)


def set_up(result: AgentSetUp, style: Style) -> Iterator[str]:
    width = max((len(file.path) for file in result.files), default=0)
    for file in result.files:
        parts = style(", ".join(file.parts), "faint")
        yield f"{file.action:<10}{style(file.path.ljust(width), 'key')}  {parts}"
    if not result.changed:
        state = "already" if result.op == "install" else "not"
        yield f"Nothing to change: {result.agent} is {state} set up {'for you' if result.user else 'here'}."
    elif result.dry_run:
        yield "That was a dry run; nothing was written."
    yield from result.hints


def recalled(result: Recalled, style: Style) -> Iterator[str]:
    blocks = [(with_snippet(one, style), one.because) for one in result.entries]
    blocks += [(source_list([one], style, after_entries=False), one.because) for one in result.sources]
    yield from warning_lines(result.warnings, style)
    for number, (lines, because) in enumerate(blocks):
        if number or result.warnings:
            yield ""
        yield from lines
        yield style(f"    Shown because: {because}", "faint")


PRESENTERS = {
    "agent install": Presenter(set_up, anywhere=True),
    "agent uninstall": Presenter(set_up, anywhere=True),
    "brief": Presenter(raw=lambda result: result.text),
    "recall": Presenter(recalled),
    "pin": Presenter(pinned),
    "unpin": Presenter(pinned),
}
