"""Secrets in the source of an import: saying on which lines they stand, or masking them."""

import os
from collections.abc import Sequence

from git_kyb.entry.leaks import line_of, with_secrets_masked
from git_kyb.entry.model import Entry
from git_kyb.exchange.incoming import Incoming
from git_kyb.git.files import read_text
from git_kyb.text.secrets import find_secrets, redact
from git_kyb.write.importing.bulk import Skipped

_MOST_LINES = 10
_HINT = (
    "put a placeholder such as <token> in its place, or add --mask-secrets to import the text around it;"
    " if it is not a secret, a person can add --allow-secret"
)


def masked(items: Sequence[Incoming], notices: list[str]) -> list[Incoming]:
    result = []
    for item in items:
        if isinstance(item.entry, Entry) and (entry := with_secrets_masked(item.entry)) != item.entry:
            notices.append(f"{redact(item.place)}: what looks like a secret was replaced with [secret]")
            item = item._replace(entry=entry)
        result.append(item)
    return result


def explain_secrets(skipped: Sequence[Skipped], source: str) -> None:
    """Name the lines of each refused file, which differ from those of its entry's body, and the ways on."""
    for one in skipped:
        if one.code != "secret":
            continue
        one.hint = _HINT
        is_the_source = os.path.isfile(source) and one.place.endswith(os.path.basename(source))
        if lines := _secret_lines(source if is_the_source else os.path.join(source, one.place)):
            listed = ", ".join(map(str, lines[:_MOST_LINES])) + (", …" if lines[_MOST_LINES:] else "")
            field = one.cause[one.cause.find("the field") :] if one.cause.startswith("line ") else one.cause
            one.cause = f"{'lines' if lines[1:] else 'line'} {listed}: {field}"


def _secret_lines(path: str) -> list[int]:
    text = read_text(path) if os.path.isfile(path) else ""
    return sorted({line_of(text, finding) for finding in find_secrets(text)[: _MOST_LINES * 10]})
