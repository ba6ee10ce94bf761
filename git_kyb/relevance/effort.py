"""How hard to try for an answer. A face chooses this once, and nothing below decides it again."""

from typing import NamedTuple


class Effort(NamedTuple):
    # Whether to load the model, and whether to use it at all. One that is loaded costs little.
    loads_model: bool
    uses_model: bool
    # How long to index commits and documents that are new; without `may_index`, only to look them up.
    seconds_for_sources: float
    may_index: bool
    # How many missing vectors of entries to make, within how many seconds.
    vectors: int
    seconds_for_vectors: float
    # How long to compare anchored code for the labels.
    seconds_for_labels: float | None
    # How many new commits to read for their reverts: for a label, and for the warnings about a change.
    commits_for_labels: int
    commits_for_warnings: int
    # How long to trace the lines that a change removes.
    seconds_for_blame: float
    # Whether to walk a file's history, to weigh the lines around those that are asked about, and to look
    # behind a commit that gives no reason. Without that, one blame of the whole file serves every question.
    traces_lines: bool = True
    # Whether to open the index of the sources at all.
    reads_index: bool = True


FULL = Effort(True, True, 1.2, True, 1000, 3.0, None, 2000, 50_000, 20.0)
# For an agent's hook and the hints of a write, whose callers are waiting for something else.
QUICK = Effort(False, True, 0.05, False, 3, 0.5, 1.0, 1000, 1000, 2.0)
# For an editor, which asks at every pause. Commits are found by blame alone, so none is looked up.
WHILE_TYPING = Effort(
    False, False, 0, False, 0, 0, 1.0, 1000, 1000, 20.0, traces_lines=False, reads_index=False
)
BY_WORDS = FULL._replace(loads_model=False, uses_model=False)
