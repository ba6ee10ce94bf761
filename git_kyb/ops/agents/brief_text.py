"""Building the text of a brief while keeping count of its size.

What no person has vouched for stands in a fence, and nothing in it can close that fence. Every line
of an entry after its first is indented, so that no text can pose as a heading or as another entry.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from git_kyb.agents.proposals import FENCE_LABEL
from git_kyb.text.plain import disarmed

_BACKTICKS = re.compile(r"`{3,}")


class Item(NamedTuple):
    text: str
    is_fenced: bool

    @classmethod
    def of(cls, line: str, more: Sequence[str] = (), *, is_fenced: bool) -> "Item":
        rest = (f"    {part}".rstrip() for text in more for part in text.splitlines())
        return cls(disarmed("\n".join([f"- {' '.join(line.split())}", *rest, ""])), is_fenced)


def size_of(text: str) -> int:
    return len(text.encode())


class _Section(NamedTuple):
    """The bytes of a section's plain and fenced items, and the length of its fence."""

    plain: int = 0
    fenced: int = 0
    fence: int = 3

    def with_item(self, item: Item, sign: int = 1) -> "_Section":
        size = sign * size_of(item.text)
        if not item.is_fenced:
            return self._replace(plain=self.plain + size)
        longest = max(map(len, _BACKTICKS.findall(item.text)), default=0)
        return self._replace(fenced=self.fenced + size, fence=max(self.fence, longest + 1))

    def around(self, heading: str, plain: str, fenced: str) -> str:
        fence, gap = "`" * self.fence, "\n" if self.plain else ""
        data = f"{gap}{FENCE_LABEL}\n{fence}text\n{fenced}{fence}\n" if self.fenced else ""
        return f"\n## {heading}\n{plain}{data}" if self.plain or self.fenced else ""

    def size(self, heading: str) -> int:
        return size_of(self.around(heading, "", "")) + self.plain + self.fenced


class Page:
    def __init__(self, headings: Sequence[str], room: float) -> None:
        self._room = room
        self._sections = dict.fromkeys(headings, _Section())
        self._items: dict[str, dict[str, Item]] = {heading: {} for heading in headings}

    def put(self, heading: str, name: str, item: Item) -> bool:
        """Add an item, or replace the one of that name. False if it does not fit."""
        old = new = self._sections[heading]
        if held := self._items[heading].get(name):
            new = new.with_item(held, -1)
        new = new.with_item(item)
        growth = new.size(heading) - old.size(heading)
        if growth > self._room:
            return False
        self._room -= growth
        self._sections[heading], self._items[heading][name] = new, item
        return True

    def narrow_to(self, room: float) -> None:
        """Let what is added from now on take at most this many bytes."""
        self._room = min(self._room, room)

    def text(self) -> str:
        return "".join(
            self._sections[heading].around(
                heading,
                "".join(item.text for item in items.values() if not item.is_fenced),
                "".join(item.text for item in items.values() if item.is_fenced),
            )
            for heading, items in self._items.items()
        )
