"""`task`: recording work to be done."""

from typing import Annotated, Unpack

from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written
from git_kyb.ops.work.new_work import OpeningOptions, Title, add_as, field_option
from git_kyb.registry.parameters import Arg


class TaskOptions(OpeningOptions, total=False):
    status: Annotated[str | None, field_option("task", "status")]
    priority: Annotated[str | None, field_option("task", "priority")]
    assignee: Annotated[str | None, field_option("task", "assignee", "NAME")]
    parent: Annotated[str | None, field_option("task", "parent", "KEY")]
    due: Annotated[str | None, field_option("task", "due", "TIME")]
    hard: Annotated[bool, Arg("The due date cannot slip.")]
    remind_days: Annotated[int | None, field_option("task", "remind_days", "N")]
    waits_on: Annotated[str | None, field_option("task", "waits_on")]
    expected: Annotated[str | None, field_option("task", "expected", "TIME")]
    blocked_reason: Annotated[str | None, field_option("task", "blocked_reason")]
    resolution: Annotated[str | None, field_option("task", "resolution")]


@operation
def task(memory: Memory, title: Title, **options: Unpack[TaskOptions]) -> Written:
    """Record work to be done.

    Example:
        git kyb task "Renew the gateway certificate" --due 2027-03-01 --hard --priority high
    """
    return add_as(memory, "task", title, options)
