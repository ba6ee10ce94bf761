"""The (name, value) pairs by which filters and look-ups find an entry."""

from git_kyb.entry.fields import CODE_SEEN
from git_kyb.entry.keys import digest
from git_kyb.entry.model import Entry, texts_in

# Facets that are worked out from an entry. The NUL keeps them apart from any field.
LINK_FACET = "\0link"
STATEMENT_FACET = "\0statement"
# Anchors as they are spelled, since paths differ by letter case.
ANCHOR_FACET = "\0anchor"
# The day from which an open task may be worth a reminder.
REMINDER_FACET = "\0reminder"
FOLLOW_UP_FACET = "\0follow-up"
CLOSED_FACET = "\0closed"
_LONGEST_FACET = 200


def facet_value(text: str) -> str:
    return text.casefold() if len(text) <= _LONGEST_FACET else digest(text.casefold(), 32)


def facets_of(entry: Entry) -> set[tuple[str, str]]:
    from git_kyb.entry.work import follow_ups, is_closed, reminder_marks

    fields = {name: value for name, value in entry.fields.items() if not name.startswith(CODE_SEEN)}
    fields["standing"] = entry.standing
    found = {(name.casefold(), facet_value(text)) for name in fields for text in texts_in(fields[name])}
    found.update((LINK_FACET, key) for key in entry.mentions)
    found.update((("key", entry.key), (STATEMENT_FACET, entry.statement_hash)))
    found.update((ANCHOR_FACET, anchor) for anchor in entry.items("anchors"))
    found.update((REMINDER_FACET, mark) for mark in reminder_marks(entry))
    marks = {FOLLOW_UP_FACET: bool(follow_ups(entry.body)), CLOSED_FACET: is_closed(entry)}
    return found | {(name, "") for name, is_so in marks.items() if is_so}
