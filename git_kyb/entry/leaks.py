"""Where in an entry a secret stands."""

from collections.abc import Iterator

from git_kyb.entry.model import Entry
from git_kyb.text.secrets import Finding, find_secrets, redact


def secrets_in(entry: Entry) -> Iterator[tuple[str, Finding]]:
    """Each secret that no person has declared harmless, with the name of its field."""
    allowed = entry.items("not_secrets")
    texts = [("body", entry.body)]
    for name, value in entry.fields.items():
        texts += ((name, text) for text in _with_names(name, value))
    for name, text in [*texts, ("key", entry.key)]:
        found = find_secrets(text)
        yield from ((name, finding) for finding in found if finding.fingerprint not in allowed)


def line_of(text: str, finding: Finding) -> int:
    return text.count("\n", 0, finding.start) + 1


def with_secrets_masked(entry: Entry) -> Entry:
    """The entry with "[secret]" for each secret in its texts. The title stays, since the key may spell it."""
    texts = {
        name: value for name, value in entry.fields.items() if isinstance(value, str) and name != "title"
    }
    masked = {name: redact(f"{name}: {text}").removeprefix(f"{name}: ") for name, text in texts.items()}
    return entry._replace(body=redact(entry.body), fields={**entry.fields, **masked})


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
