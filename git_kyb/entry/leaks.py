"""Where in an entry a secret stands."""

from collections.abc import Iterator

from git_kyb.entry.model import Entry
from git_kyb.entry.secrets import Finding, find_secrets


def secrets_in(entry: Entry) -> Iterator[tuple[str, Finding]]:
    """Each secret that no person has declared harmless, with the name of its field."""
    allowed = entry.items("not_secrets")
    texts = [("body", entry.body)]
    for name, value in entry.fields.items():
        texts += ((name, text) for text in _with_names(name, value))
    for name, text in [*texts, ("key", entry.key)]:
        yield from ((name, finding) for finding in find_secrets(text) if finding.fingerprint not in allowed)


def _with_names(name: str, value: object) -> Iterator[str]:
    """Each text in a value as `name: text`, since `password: ...` is a secret only as a pair."""
    if isinstance(value, dict):
        yield name
        for inner, item in value.items():
            yield from _with_names(inner, item)
    elif isinstance(value, list):
        yield name
        for item in value:
            yield from _with_names(name, item)
    else:
        yield f"{name}: {value}"
