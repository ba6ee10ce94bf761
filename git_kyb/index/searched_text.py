"""The parts of an entry that are searched: its weighted terms, and its text for the model."""

from collections import Counter
from collections.abc import Iterator

from git_kyb.entry.fields import CODE_SEEN
from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry
from git_kyb.text.tokenizer import LONGEST_TERM, terms

HEADING_WEIGHT = 3
# Were this field searched, `markdown` would match every note imported from such a file.
_NOT_SEARCHED = ("imported_from",)


def searched_fields(entry: Entry, *levels: str) -> Iterator[tuple[str, str]]:
    """The name and text of each field searched at one of these levels. Unknown fields count as `words`."""
    known = fields_of(entry.kind)
    for name in sorted(entry.fields):
        if name in _NOT_SEARCHED or name.startswith(CODE_SEEN):
            continue
        if (known[name].searched if name in known else "words") in levels:
            yield from ((name, text) for text in entry.items(name))


def term_counts(entry: Entry) -> Counter[str]:
    heading = terms(" ".join([entry.title, *entry.items("tags")]))
    # A key mostly repeats its title, which should not count twice for that.
    seen = set(heading)
    heading += [term for term in _key_terms(entry.key) if term not in seen]
    rest = [entry.body, *(text for _, text in searched_fields(entry, "words", "meaning"))]
    return Counter(heading * HEADING_WEIGHT + terms(" ".join(rest)))


def meaning_text(entry: Entry) -> str:
    """The text that the model embeds: the title, a line break, and the prose."""
    prose = [entry.body, *(text for _, text in searched_fields(entry, "meaning"))]
    return f"{entry.title}\n{' '.join(filter(None, prose))}"


def _key_terms(key: str) -> list[str]:
    """A key's words and the key itself. Each key is new, so splitting it as an identifier would be slow."""
    return terms(key.replace("-", " ")) + ([key[:LONGEST_TERM]] if "-" in key else [])
