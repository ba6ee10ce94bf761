"""What became of the code that an anchor names."""

from typing import Literal, NamedTuple, TypeAlias

State: TypeAlias = Literal["same", "moved", "changed", "gone", "unknown"]


class Verdict(NamedTuple):
    anchor: str
    state: State
    # The anchor as it reads today; None where the code is gone. Changed code may have moved as well.
    now: str | None
    # The anchored code then and now, where it has changed or is gone.
    before: str = ""
    after: str = ""

    @property
    def has_moved(self) -> bool:
        return self.now not in (None, self.anchor)

    def diff(self) -> str:
        """The unified diff of the anchored code; empty unless it has changed or is gone."""
        from difflib import unified_diff

        sides = (self.before.splitlines(), self.after.splitlines())
        lines = unified_diff(*sides, self.anchor, self.now or "/dev/null", lineterm="")
        return "".join(f"{line}\n" for line in lines)
