"""The fields that every entry may have, and the shapes that a field's value can take."""

import re
import time
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from git_kyb.entry.keys import parse_key
from git_kyb.errors import InvalidInput
from git_kyb.text.plain import one_line, paragraphs, quoted, secret_kind
from git_kyb.text.times import parse_time

Value: TypeAlias = str | list["Value"] | dict[str, "Value"]

STANDINGS = ("unreviewed", "active", "verified", "disputed", "stale", "superseded", "retracted")
REVIEWED = ("active", "verified")
NOT_CURRENT = ("superseded", "retracted")
CURRENT = tuple(name for name in STANDINGS if name not in NOT_CURRENT)
# The field that names the branch on which an entry was written, and its value for one that holds on all.
WRITTEN_ON, ANY_BRANCH = "written_on", "any branch"
# Fields that record what was said and done about an entry, as against what it states.
BOOKKEEPING = frozenset(
    ("standing", "reason", "comments", "commits", "pin", "supersedes", "superseded_by", "not_secrets")
) | {"kept_despite", WRITTEN_ON}
# How the names of the fields start that record the anchored code; see `code_seen.py`.
CODE_SEEN = "code_seen_"
# How the `reason` of a trailer starts when a commit only looks as if someone had accepted it.
NO_REVIEW = "not approved by commit"
# The values of `captured` for what no person asked to keep.
GUESSED = ("guess", "revert", "proposal")


class Field(NamedTuple):
    name: str
    help: str
    shape: Literal["line", "text", "set", "any"] = "line"
    choices: tuple[str, ...] = ()
    # Normalizes a value on reading. It never fails: a file made by hand must still open.
    tidy: Callable[[str], str] | None = None
    # Normalizes a value on writing, or refuses it.
    check: Callable[[str], str] | None = None
    # Whether the items of a set are single words, so that commas may separate them.
    commas: bool = False
    # How a value is found: by its words, by its meaning too, or by filters alone.
    searched: Literal["words", "meaning", "no"] = "no"

    def shaped(self, value: Value) -> Value:
        """The value in this field's shape and spelling."""
        if self.shape == "any":
            return value
        if self.shape != "set":
            return self._item(value)
        items: list[Value] = value if isinstance(value, list) else [value]
        if self.commas:
            items = [*",".join(map(self._item, items)).split(",")]
        return [*sorted({text for item in items if (text := self._item(item))})]

    def checked(self, value: Value) -> Value:
        if self.shape == "any":
            return value
        if isinstance(value, list):
            return self.shaped([self.checked(item) for item in value])
        text = self._item(value)
        if self.choices and text not in self.choices:
            raise InvalidInput(
                f"{quoted(text)} is not a valid {self.name}", f"use one of: {', '.join(self.choices)}"
            )
        try:
            return self.check(text) if self.check else text
        except InvalidInput as error:
            raise InvalidInput(f"{self.name}: {error.message}", error.hint) from None

    @property
    def holds_keys(self) -> bool:
        return self.check is parse_key

    def _item(self, value: Value) -> str:
        if not isinstance(value, str):
            wanted = "a list of texts" if self.shape == "set" else "one text"
            raise InvalidInput(
                f"{self.name} must be {wanted}", "put quotes around a value that contains brackets or a colon"
            )
        text = paragraphs(value).lstrip() if self.shape == "text" else one_line(value)
        tidy = choice_spelling if self.choices else self.tidy
        spelled = tidy(text) if tidy else text
        # In lower case a token would no longer be recognised, though it could be recovered.
        return text if spelled != text and secret_kind(text) else spelled


def choice_spelling(text: str) -> str:
    return text.lower().replace("-", "_").replace(" ", "_")


def checked_time(text: str) -> str:
    return parse_time(text, int(time.time())).text


def _tag(text: str) -> str:
    return text.lower().lstrip("# ")


def _anchor(text: str) -> str:
    anchor = re.sub(r"^(\./+)+", "", text)
    if not anchor or anchor.startswith("/") or ".." in anchor.partition(":")[0].split("/"):
        raise InvalidInput(
            f"{quoted(text)} is not a path inside the repository",
            "write it from the repository's top, as in src/db.py or src/db.py:connect",
        )
    return anchor


def _lower_if_hex(text: str) -> str:
    """Lower-case a commit id. A revision such as HEAD keeps its case until a write has looked it up."""
    return text if text.strip("0123456789abcdefABCDEF") else text.lower()


def _commit_id(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{7,64}", text):
        raise InvalidInput(
            f"{quoted(text)} is not a commit", "give a revision of this repository, or a full commit id"
        )
    return text


def key_field(name: str, help: str, shape: Literal["line", "set"] = "line") -> Field:
    return Field(name, help, shape, tidy=str.lower, check=parse_key, commas=True)


COMMON_FIELDS = {
    field.name: field
    for field in (
        Field("title", "the statement, in one line"),
        Field("kind", "what sort of entry this is", tidy=str.lower),
        Field("standing", "how far it can be trusted", choices=STANDINGS),
        Field("status", "the work state of an incident, task or question", tidy=choice_spelling),
        Field("tags", "words to filter by", "set", tidy=_tag, commas=True),
        Field("refs", "URLs, tickets and other sources", "set", searched="words"),
        Field("basis", "how it came to be known", choices=("observed", "told", "inferred")),
        Field("when", "the situation in which it applies", "text", searched="meaning"),
        Field(
            "anchors",
            "the code it is about: path[:symbol or :lines]",
            "set",
            check=_anchor,
            searched="words",
        ),
        Field(
            "commits",
            "the code commits linked to it",
            "set",
            tidy=_lower_if_hex,
            check=_commit_id,
            commas=True,
        ),
        Field(
            "captured",
            "how it was taken from a commit, or from an agent",
            choices=("trailer", "guess", "revert", "proposal"),
        ),
        Field(WRITTEN_ON, "the branch whose work it describes, or: any branch", "set"),
        Field("valid_from", "when it began to apply", check=checked_time),
        Field("valid_until", "when it last applied", check=checked_time),
        key_field("supersedes", "the entries that it replaces", "set"),
        key_field("superseded_by", "the entry that replaces it"),
        key_field(
            "kept_despite",
            "retracted entries that say the same; a person chose to keep this one anyway",
            "set",
        ),
        Field("reason", "why it is disputed, stale, superseded or retracted", "text"),
        Field("statement_hash", "a hash of the retracted statement, so that it is not added again"),
        Field("not_secrets", "fingerprints of texts that only look like secrets", "set"),
        Field("pin", "the briefs in which it is always shown", "any"),
        Field("comments", "dated comments", "set", searched="words"),
        Field("conflicts", "both sides' values for each field that has a conflict", "any", searched="words"),
    )
}
