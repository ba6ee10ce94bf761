"""The change to one entry that each rule of the write path receives, and the overrides of those rules."""

from typing import NamedTuple

from git_kyb.entry.fields import Value
from git_kyb.entry.model import Entry
from git_kyb.memory.memory import Memory
from git_kyb.write.draft_view import DraftView


class Overrides(NamedTuple):
    """What a person has expressly allowed."""

    secrets: bool = False
    revive: bool = False
    resolve: bool = False


class EntryChange(NamedTuple):
    draft: DraftView
    overrides: Overrides
    before: Entry | None
    after: Entry

    @property
    def memory(self) -> Memory:
        return self.draft.memory

    def old(self, name: str) -> Value | None:
        return self.before.value(name) if self.before else None

    def changes(self, *names: str) -> bool:
        return any(self.after.value(name) != self.old(name) for name in names)

    def added(self, name: str) -> list[str]:
        return [
            item for item in self.after.items(name) if not self.before or item not in self.before.items(name)
        ]
