"""One run of a command: the memory it opens, where it runs, and the answer it leaves."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from git_kyb.cli.output import Answer, Terminal
from git_kyb.errors import KybError
from git_kyb.warm import client as warm_client

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.memory.memory import Memory
    from git_kyb.registry.results import Result
    from git_kyb.warm.host import Host

_LEAST_FOR_A_BAR = 200


class OwnProcess:
    """The `Host` of a command that runs in the user's own process."""

    is_warm = False

    def __init__(self) -> None:
        self._bars = ExitStack()
        self._bar: Any = None

    def require_own_process(self) -> None:
        pass

    def progress(self, label: str, done: int, total: int) -> None:
        if not (sys.stderr and sys.stderr.isatty()):
            return
        import click

        if self._bar and self._bar.label != label:
            self.end_bar()
        if total == 0 and label.endswith("…"):
            click.echo(label, err=True)
        elif not self._bar and total - done >= _LEAST_FOR_A_BAR:
            self._bar = self._bars.enter_context(
                click.progressbar(length=total, label=label, file=sys.stderr, show_pos=True)
            )
        if self._bar:
            self._bar.update(done - self._bar.pos)
            if done >= total:
                self.end_bar()

    def end_bar(self) -> None:
        self._bars.close()
        self._bar = None

    def keep_warm(self, repository: str, by_meaning: bool) -> None:
        from git_kyb.warm.launch import start

        start("git_kyb.cli.warm_process", warm_up=by_meaning)

    def before_write(self, lock_file: str) -> None:
        pass


class Session:
    def __init__(self, terminal: Terminal, host: "Host") -> None:
        self.terminal = terminal
        self.host = host
        self.as_json = False
        self.colour: bool | None = None
        self.answer = Answer()
        self.needs_repository = True
        self.writes = False
        self._pager: str | None = None

    @cached_property
    def memory(self) -> "Memory":
        from git_kyb.cli.style import pager_command, wants_colour
        from git_kyb.git.repository import Nowhere
        from git_kyb.memory.memory import Memory

        try:
            memory = Memory.open(progress=self.host.progress)
        except KybError as error:
            if self.needs_repository or error.code != "not_a_repository":
                raise
            memory = Memory(Nowhere(os.devnull, os.devnull))
        config = memory.repository.config
        use_warm_setting(memory, self.host)
        memory.before_write = self.host.before_write
        # Signing and syncing may have to ask for a passphrase on the user's terminal.
        if self.host.is_warm and self.writes and any(map(config.flag, ("commit.gpgSign", "kyb.syncOnWrite"))):
            self.host.require_own_process()
        self._pager = pager_command(config, self.terminal)
        if self.colour is None:
            self.colour = wants_colour(config, self.terminal)
        return memory

    def add_hints_by_meaning(self, result: Any) -> None:
        """A write that ran in this process compared its text by words. The warm process has the model."""
        if result.changed and self.memory.has_helper and not self.host.is_warm:
            from git_kyb.ops.remember.hints import duplicate_hints

            question = ["similar", "--json", "--quick", f"{result.scope}/{result.key}"]
            if answer := warm_client.ask(question, {}, Answer):
                told, hints = " ".join(result.hints), duplicate_hints(json.loads(answer.text))
                result.hints[:0] = [hint for key, hint in hints if f" {key}" not in told]

    def present(
        self, result: "Result", render: Callable[[Any, "Style"], Iterable[str]], *, paged: bool
    ) -> None:
        from git_kyb.cli.style import Style
        from git_kyb.registry.results import to_json

        if self.as_json:
            text = _json_line(to_json(result))
        else:
            if hints := getattr(result, "hints", None):
                from git_kyb.cli.advice import hints_to_show, with_short_keys

                hints[:] = [with_short_keys(self.memory, one) for one in hints_to_show(self.memory, hints)]
            if any("`git kyb " in notice for notice in result.notices):
                from git_kyb.cli.advice import with_short_keys

                result.notices[:] = [with_short_keys(self.memory, one) for one in result.notices]
            style = Style(self.terminal, bool(self.colour))
            text = style.finish("".join(f"{line}\n" for line in render(result, style)))
        self.leave(result, text, self._pager if paged and not self.as_json else None)

    def page(self, text: str) -> None:
        """Answer with a long text that has nothing to do with the memory."""
        self.needs_repository = False
        with suppress(KybError):
            self.memory  # noqa: B018 (it finds the pager)
        self.answer = Answer(text, pager=self._pager)

    def leave(self, result: "Result", text: str, pager: str | None = None) -> None:
        notices = "".join(_labelled("note", notice) for notice in result.notices)
        self.answer = Answer(text, notices, result.exit_code, pager)

    def fail(self, error: KybError) -> None:
        from git_kyb.registry.results import error_json

        told = error_json(error)
        if self.as_json:
            self.answer = Answer(_json_line({"error": told}), "", error.exit_code)
        else:
            self.answer = Answer(
                "", _labelled("error", told["message"]) + _labelled("hint", told["hint"]), error.exit_code
            )


def use_warm_setting(memory: "Memory", host: "Host") -> None:
    """Note whether the user wants a warm process for this repository. If not, one gives the command back."""
    memory.has_helper = warm_client.is_allowed() and memory.repository.config.flag("kyb.warm", True)
    if not memory.has_helper:
        host.require_own_process()


def report_unknown_outcome(arguments: list[str], terminal: Terminal) -> Answer:
    session = Session(terminal, OwnProcess())
    session.as_json = asks_for_json(arguments)
    session.fail(
        KybError(
            "the background process ended in the middle of this write, which may or may not have been made",
            "`git kyb log -n 1` shows the last write; run the command again if that is not yours",
            code="interrupted",
        )
    )
    return session.answer


def asks_for_json(arguments: list[str]) -> bool:
    """Known before parsing, so that a usage error is JSON too."""
    return "--json" in takewhile(lambda argument: argument != "--", arguments)


def _json_line(data: object) -> str:
    from git_kyb.text.plain import disarmed_json

    return disarmed_json(json.dumps(data, ensure_ascii=False)) + "\n"


def _labelled(label: str, text: str) -> str:
    from git_kyb.text.plain import disarmed

    return f"{label}: " + disarmed(text.replace("\0", "")).replace("\n", "\n    ") + "\n"
