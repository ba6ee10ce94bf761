"""`incident`: opening an incident."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written
from git_kyb.ops.work.new_work import OpeningOptions, Title, add_as, field_option


class IncidentOptions(OpeningOptions, total=False):
    service: Annotated[str | None, field_option("incident", "service", "NAME")]
    hosts: Annotated[Sequence[str], field_option("incident", "hosts", "HOST", "--host --hosts")]
    severity: Annotated[str | None, field_option("incident", "severity")]
    status: Annotated[str | None, field_option("incident", "status")]
    detection: Annotated[str | None, field_option("incident", "detection")]
    affected: Annotated[Sequence[str], field_option("incident", "affected", "WINDOW")]
    started_at: Annotated[str | None, field_option("incident", "started_at", "TIME")]
    detected_at: Annotated[str | None, field_option("incident", "detected_at", "TIME")]
    resolution: Annotated[str | None, field_option("incident", "resolution")]


@operation
def incident(memory: Memory, title: Title, **options: Unpack[IncidentOptions]) -> Written:
    """Open an incident, and see the earlier ones like it with how they were resolved.

    Lines of the body that start with `- [ ]` are its follow-ups.

    Example:
        git kyb incident "Checkout answers 502" --service checkout --severity high
        git kyb mark checkout-answers-502 resolved -m "Rolled back the pool size."
    """
    return add_as(memory, "incident", title, options)
