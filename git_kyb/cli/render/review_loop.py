"""`review` on a terminal: one entry at a time, one key press each."""

import os
import select
import termios
import tty
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from git_kyb.cli import editing
from git_kyb.cli.output import write
from git_kyb.cli.render.common import diff_lines, facts, indented, second_look
from git_kyb.cli.render.find import shown as shown_lines
from git_kyb.cli.render.writes import undone, verdicts, written
from git_kyb.cli.session import Session
from git_kyb.cli.style import Style
from git_kyb.entry.fields import REVIEWED
from git_kyb.errors import KybError
from git_kyb.ops.find.show import Shown, show
from git_kyb.ops.remember.edit import edit
from git_kyb.ops.remember.retract import retract
from git_kyb.ops.remember.single_write import Written
from git_kyb.ops.remember.undo import undo
from git_kyb.ops.review.ack import ack
from git_kyb.ops.review.dismiss import dismiss
from git_kyb.ops.review.review import Awaiting, Queue, review
from git_kyb.ops.review.verdicts import Reviewed
from git_kyb.ops.share.resolve import resolve
from git_kyb.read.code_judge import UNFINISHED
from git_kyb.read.rows import check_limit
from git_kyb.registry.results import error_json

_SKIP, _UNDO, _QUIT = "s", "u", "q"
# Enter is no answer: pressed from habit after a letter, it would pass over the next entry.
_SYNONYMS = {" ": _SKIP, "\x04": _QUIT, "": _QUIT}
_ESCAPE_SECONDS = 0.05


class _Action(NamedTuple):
    label: str
    run: Callable[[], Reviewed | Written]
    # The word under which the summary counts the action; empty if the entry is to be shown again.
    outcome: str = ""


class _Done(NamedTuple):
    position: int
    version: str
    outcome: str


class ReviewLoop:
    def __init__(self, session: Session, call: editing.Call, arguments: Mapping[str, Any]) -> None:
        self._session, self._memory = session, session.memory
        self._style = Style(session.terminal, bool(session.colour))
        self._ask = partial(call, self._memory, **{**arguments, "limit": 1})
        self._limit: int | None = arguments.get("limit")
        check_limit(self._limit)
        self._is_whole = bool(arguments.get("patch"))
        self._done: list[_Done] = []
        # The entries that have been found so far, and how many there are in all.
        self._listed: list[Awaiting] = []
        self._total = ""

    def find_next(self) -> Queue:
        """One at a time, since after a long absence checking all the code takes many seconds."""
        queue: Queue = self._ask(besides=[f"{one.scope}/{one.key}" for one in self._listed])
        total = len(self._listed) + queue.total
        self._total = f"{self._limit:,}" if self._limit and total >= self._limit else _count(total, queue)
        self._listed += queue.entries
        queue.notices = [one for one in queue.notices if one != UNFINISHED]
        return queue

    def go_through(self) -> str:
        """Ask about each entry; return a summary. Verdicts are committed at once, so quitting loses none."""
        position: int | None = 0
        while position is not None and position != self._limit:
            if position == len(self._listed) and not self.find_next().entries:
                break
            position = self._visit(self._listed[position], position)
        counts = Counter(done.outcome for done in self._done if done.outcome)
        told = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items()) or "Nothing changed"
        left = review(self._memory, limit=1, besides=())
        return f"\n{told}; {_count(left.total, left)} still waiting.\n"

    def _visit(self, listed: Awaiting, position: int) -> int | None:
        """Show one entry and act on the key pressed. Return the next position, or None to stop."""
        # Read afresh, since the review may have begun long ago.
        waiting = review(
            self._memory, scope=listed.scope, where={"key": listed.key}, patch=self._is_whole
        ).entries
        shown = show(self._memory, f"{listed.scope}/{listed.key}") if waiting else None
        if not isinstance(shown, Shown):
            if self._done and self._done[-1].position == position:
                # The edit has settled the entry.
                self._done[-1] = self._done[-1]._replace(outcome="edited")
            return position + 1
        if shown.version != waiting[0].version:
            return position
        self._say(
            ["", self._style(f"[{position + 1}/{self._total}]", "hunk"), *self._text(waiting[0], shown)]
        )
        actions = dict(self._actions(waiting[0], shown))
        labels = {key: action.label for key, action in actions.items()}
        labels |= {_SKIP: "skip", **({_UNDO: "undo"} if self._done else {}), _QUIT: "quit"}
        prompt = "  ".join(f"{self._style(f'[{key}]', 'key')} {label}" for key, label in labels.items())
        key = _read_key(self._style.finish(f"\n{prompt} > "), labels)
        if key in (_SKIP, _QUIT):
            return position + 1 if key == _SKIP else None
        try:
            return self._take_back() if key == _UNDO else self._act(actions[key], position)
        except KybError as error:
            told = error_json(error)
            self._say([f"{self._style('error', 'bad')}: {told['message']}", f"hint: {told['hint']}"])
            return position

    def _text(self, row: Awaiting, shown: Shown) -> Iterator[str]:
        style = self._style
        if row.diff and row.standing == "unreviewed":
            yield f"{style(row.key, 'key')}  {row.title}  {facts(row, style)}"
            yield style(f"edited by {row.author}{f' through {row.agent}' if row.agent else ''}", "faint")
        else:
            yield from shown_lines(shown, style)
        if row.diff:
            yield from ("", *indented(list(diff_lines(row.diff, style))))
        if row.second_look:
            yield from ("", *second_look(row, style))

    def _actions(self, row: Awaiting, shown: Shown) -> Iterator[tuple[str, _Action]]:
        """Yield each key with its action, which applies only to the text and code on the screen."""
        memory, address = self._memory, f"{row.scope}/{row.key}"
        seen = [f"{address}@{row.expect}"]
        for side in shown.sides[:9]:
            keep = partial(resolve, memory, address, side=side.number, expect=row.version)
            yield str(side.number), _Action(f"keep side {side.number}", keep, "resolved")
        if shown.sides:
            return
        sharing = " and share" if row.shares else ""
        is_reviewed = row.standing in REVIEWED
        keeping = "keep" if is_reviewed else "approve"
        yield "a", _Action(f"{keeping}{sharing}", partial(ack, memory, seen), "approved")
        yield "v", _Action(f"verify{sharing}", partial(ack, memory, seen, verified=True), "verified")
        if row.shares:
            yield (
                "p",
                _Action("approve, keep private", partial(ack, memory, seen, keep_private=True), "approved"),
            )
        if is_reviewed and row.second_look:
            withdraw = partial(retract, memory, address, reason=row.second_look, expect=row.expect)
            yield "d", _Action("retract", withdraw, "retracted")
        else:
            what = "dismiss" if row.standing == "unreviewed" else "dismiss and retract"
            what = "dismiss the edit" if row.diff else what
            yield "d", _Action(what, partial(dismiss, memory, seen), "dismissed")
        # A new wording confirms the code too.
        named = {"key": address, "expect": row.expect}
        yield "e", _Action("edit", partial(editing.edit, self._session, edit, named, None))

    def _act(self, action: _Action, position: int) -> int:
        result = action.run()
        if isinstance(result, Reviewed):
            self._say(verdicts(result, self._style))
        else:
            self._say(written(result, self._style))
        self._say(f"note: {notice}" for notice in result.notices)
        if result.changed and result.version:
            self._done.append(_Done(position, result.version, action.outcome))
        return position + 1 if action.outcome else position

    def _take_back(self) -> int:
        result = undo(self._memory, self._done[-1].version)
        result.hints = []
        self._say(undone(result, self._style))
        return self._done.pop().position

    def _say(self, lines: Iterable[str]) -> None:
        write(1, self._style.finish("".join(f"{line}\n" for line in lines)))


def _count(total: int, queue: Queue) -> str:
    return f"{total:,}{' or more' * (UNFINISHED in queue.notices)}"


def _read_key(prompt: str, known: Collection[str]) -> str:
    saved = termios.tcgetattr(0)
    try:
        tty.setcbreak(0, termios.TCSANOW)
        write(1, prompt)
        key = None
        while key not in known:
            pressed = os.read(0, 1).decode(errors="replace").lower()
            # An arrow key ends in A or D, which must not pass for an answer.
            while pressed == "\x1b" and select.select([0], [], [], _ESCAPE_SECONDS)[0] and os.read(0, 64):
                pass
            key = _SYNONYMS.get(pressed, pressed)
        write(1, f"{key}\n")
        return str(key)
    finally:
        termios.tcsetattr(0, termios.TCSANOW, saved)
