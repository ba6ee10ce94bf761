"""What became of the code that an anchor names."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from git_kyb.git.line_diff import unified_diff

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
        return unified_diff(self.before, self.after, self.anchor, self.now or "/dev/null", masks=True)


def code_warnings(gone: Sequence[str], changed: Sequence[str], *, names: bool = True) -> list[str]:
    """The labels of an entry whose code is in doubt. Without `names`, they hold no text of the entry's."""
    told = []
    if changed:
        told.append(f"code changed in {changed[0]}" if names and len(changed) == 1 else "code changed")
    if gone and names:
        told.append(f"{gone[0]} is gone" if len(gone) == 1 else f"{len(gone)} anchors are gone")
    return [*told, "code gone"] if gone and not names else told
