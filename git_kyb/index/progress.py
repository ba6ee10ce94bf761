"""The callbacks by which a long task reports its progress and asks whether to go on."""

from collections.abc import Callable
from typing import TypeAlias

# Called with what is being done, how many items are done, and how many there are. A step that cannot
# be counted is announced once, with a label that ends in an ellipsis.
Progress: TypeAlias = Callable[[str, int, int], None]
# Asked between steps by work that can stop and be taken up later.
KeepGoing: TypeAlias = Callable[[], bool]


def no_progress(label: str, done: int, total: int) -> None:
    pass
