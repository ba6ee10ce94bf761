"""The warnings that an entry carries beside its standing, in the words that every face shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from git_kyb.code.verdict import code_warnings
from git_kyb.entry.branch_labels import branch_labels
from git_kyb.entry.fields import NOT_CURRENT

_SHORT = 8


@dataclass
class WarningLabel:
    # `past`, `changed_since`, `later_edit`, `pending`, `holds_until`, `lapse`, `shadows`, `hidden`,
    # `code_changed` or `gone`.
    name: str
    text: str


def warning_labels(
    *,
    past_version: str | None = None,
    since_then: str | None = None,
    later_edit: Sequence[str] = (),
    pending: str | None,
    holds_until: str | None,
    lapse: str | None,
    standing: str,
    shadows: Mapping[str, str],
    hider: str | None,
    code_changed: Sequence[str],
    gone: Sequence[str],
) -> list[WarningLabel]:
    texts: dict[str, Sequence[str]] = {
        "past": [f"past version {past_version[:_SHORT]}"] if past_version else [],
        "changed_since": [f"{since_then} since"] if since_then else [],
        "later_edit": later_edit,
        "pending": branch_labels(pending, None),
        "holds_until": branch_labels(None, holds_until),
        "lapse": [lapse] if lapse else [],
        "shadows": shadow_labels(standing, shadows),
        "hidden": [f"hidden by {hider}"] if hider else [],
        "code_changed": code_warnings([], code_changed),
        "gone": code_warnings(gone, []),
    }
    return [WarningLabel(name, text) for name, own in texts.items() for text in own]


def shadow_labels(standing: str, shadows: Mapping[str, str]) -> list[str]:
    """What an entry says of those with its key in farther scopes. Only a current one hides or is hidden."""
    return [
        f"{other} in {scope}" if {standing, other} & {*NOT_CURRENT} else f"hides the {other} entry in {scope}"
        for scope, other in shadows.items()
    ]
