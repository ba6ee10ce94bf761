"""The entry: a key, a body and fields, all of them text."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from git_kyb.entry.fields import BOOKKEEPING, CODE_SEEN, COMMON_FIELDS, GUESSED, REVIEWED, Value
from git_kyb.entry.keys import digest, is_key, links_in
from git_kyb.entry.kinds import DEFAULT_KIND, fields_of
from git_kyb.entry.work_fields import WORK_STATE
from git_kyb.errors import InvalidInput
from git_kyb.text.plain import folded, paragraphs

# A shorter body ("yes", "see the wiki") states nothing without its title.
_WORDS_OF_A_STATEMENT = 4
_HEADING = re.compile(r"^#+ .*", re.MULTILINE)


class Entry(NamedTuple):
    key: str
    fields: Mapping[str, Value]
    body: str

    @classmethod
    def of(cls, key: str, fields: Mapping[str, Value | None], body: str = "") -> "Entry":
        """An entry in canonical form, so that equal content compares equal."""
        kind = next((value for name, value in fields.items() if name.lower() == "kind" and value), "")
        known = fields_of(str(COMMON_FIELDS["kind"].shaped(kind)) or DEFAULT_KIND)
        shaped: dict[str, Value] = {"kind": DEFAULT_KIND, "standing": "active"}
        for name, value in fields.items():
            field = known.get(name) or known.get(name.lower())
            if field is None and value is not None:
                shaped[name] = value
            elif field and value and (value := field.shaped(value)):
                shaped[field.name] = value
        if "title" not in shaped:
            raise InvalidInput("the entry has no title", "give it one line that states what it says")
        COMMON_FIELDS["standing"].checked(shaped["standing"])
        return cls(key, shaped, paragraphs(body))

    def changed(self, fields: Mapping[str, Value | None], body: str | None = None) -> "Entry":
        """A copy with other values; None removes a field."""
        return Entry.of(self.key, {**self.fields, **fields}, self.body if body is None else body)

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    def items(self, name: str) -> list[str]:
        return list(texts_in(self.fields[name])) if name in self.fields else []

    @property
    def title(self) -> str:
        return self.text("title")

    @property
    def kind(self) -> str:
        return self.text("kind")

    @property
    def standing(self) -> str:
        """The standing that readers see: `disputed` during a clash. The field keeps the one to return to."""
        stated, clashes = self.text("standing"), self.conflicts
        hides_a_clash = stated == "retracted" or (stated == "superseded" and "superseded_by" not in clashes)
        return "disputed" if self.dispute or (clashes and not hides_a_clash) else stated

    @property
    def dispute(self) -> str:
        """The rule that a merge has broken with this entry, in words; empty if there is none."""
        return ""

    @property
    def conflicts(self) -> dict[str, list[Value]]:
        """The candidates of each field on which a merge clashed."""
        found = self.fields.get("conflicts")
        clashes = found.items() if isinstance(found, dict) else ()
        return {name: values for name, values in clashes if isinstance(values, list) and values}

    @property
    def wording(self) -> tuple[str, dict[str, Value]]:
        """The body and fields that a reviewer vouches for: all but bookkeeping and work state."""
        notes = BOOKKEEPING | (WORK_STATE & fields_of(self.kind).keys())
        stated = (name for name in self.fields if name not in notes and not name.startswith(CODE_SEEN))
        return self.body, {name: self.fields[name] for name in stated}

    def value(self, name: str) -> Value | None:
        """The value of a field; the name `body` gives the body."""
        return (self.body or None) if name == "body" else self.fields.get(name)

    @property
    def is_retracted(self) -> bool:
        return self.standing == "retracted"

    @property
    def is_guess(self) -> bool:
        """Whether a program drew the entry from a commit or a conversation, and no person has acked it."""
        return self.standing not in REVIEWED and self.text("captured") in GUESSED

    @property
    def extra(self) -> dict[str, Value]:
        """The fields that this release does not know."""
        known = fields_of(self.kind)
        return {name: value for name, value in self.fields.items() if name not in known}

    @property
    def statement_hash(self) -> str:
        """A hash of what the entry states, whatever its key, letter case or spacing."""
        if self.is_retracted and self.text("statement_hash"):
            return self.text("statement_hash")
        # The trailers of one commit all have its message for a body, and two tasks may well share one.
        needs_title = self.text("captured") == "trailer" or self.text("status")
        return digest(self._statements[0 if needs_title else -1], 32)

    @property
    def statement_hashes(self) -> list[str]:
        return [digest(text, 32) for text in self._statements]

    @property
    def _statements(self) -> list[str]:
        """The title and body together, then the body if it states something on its own."""
        body = folded(self.body)
        prose = _HEADING.sub("", self.body) if "#" in body else body
        stands_alone = len(prose.split(None, _WORDS_OF_A_STATEMENT)) >= _WORDS_OF_A_STATEMENT
        return [f"{folded(self.title)}\n{body}", *([body] if stands_alone else [])]

    @property
    def mentions(self) -> list[str]:
        """The keys that the body links to, and those in the typed `relations` that an import brought."""
        relations = self.items("relations") if isinstance(self.fields.get("relations"), dict) else ()
        return sorted({*links_in(self.body), *filter(is_key, relations)})

    @property
    def links(self) -> set[str]:
        """The keys that the entry names, in its body or in a field."""
        named = (
            key
            for name in ("supersedes", "superseded_by", "parent")
            if name in fields_of(self.kind)
            for key in self.items(name)
        )
        return {*self.mentions, *filter(is_key, named)} - {self.key}

    def tombstone(self, reason: str) -> "Entry":
        fields = {"standing": "retracted", "reason": reason, "statement_hash": self.statement_hash}
        return self.changed({**fields, "conflicts": None}, body="")


class DisputedEntry(Entry):
    """An entry that reads as disputed though its file does not say so. A changed copy is a plain entry."""

    _cause = ""

    @classmethod
    def because(cls, entry: Entry, cause: str) -> Entry:
        disputed = cls(*entry)
        disputed._cause = cause
        return disputed

    @property
    def dispute(self) -> str:
        return self._cause


def texts_in(value: Value, *, names: bool = False) -> Iterator[str]:
    """Every text in a value, however nested; with `names`, the names of nested fields too."""
    if isinstance(value, str):
        yield value
        return
    if names and isinstance(value, dict):
        yield from value
    for item in value.values() if isinstance(value, dict) else value:
        yield from texts_in(item, names=names)
