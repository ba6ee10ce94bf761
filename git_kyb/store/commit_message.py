"""The message of a memory commit. Its trailers are the audit log."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from git_kyb.text.plain import counted, one_line

# The tree says which keys a bulk write touched; its message names this many.
MAX_KEY_TRAILERS = 1000
HAND_MADE = "commit"

_TRAILER = re.compile(r"^Kyb-(Op|Agent|Reason):[ \t]*(.*)$", re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Audit(NamedTuple):
    op: str
    agent: str | None = None
    reason: str | None = None


def compose(audit: Audit, keys: Sequence[str] = ()) -> str:
    subject = " ".join(
        ["kyb:", audit.op, *(keys if len(keys) < 2 else [counted(len(keys), "entry", "entries")])]
    )
    trailers = [
        ("Op", audit.op),
        *(("Key", key) for key in keys[:MAX_KEY_TRAILERS]),
        ("Agent", audit.agent),
        ("Reason", audit.reason),
    ]
    # One line each, so that no text can pose as another trailer.
    lines = (f"Kyb-{name}: {one_line(_CONTROL.sub(' ', value))}\n" for name, value in trailers if value)
    return f"{subject} [skip ci]\n\n{''.join(lines)}"


def read_audit(message: str) -> Audit:
    trailers = {name: value.strip() for name, value in _TRAILER.findall(message)}
    if "Op" not in trailers:
        return Audit(HAND_MADE, None, message.strip().partition("\n")[0] or None)
    return Audit(trailers["Op"], trailers.get("Agent"), trailers.get("Reason"))
