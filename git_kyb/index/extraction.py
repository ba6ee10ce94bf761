"""Parsing entry files into what the index keeps. This needs no database, so any process can do it."""

import json
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from git_kyb.entry import file
from git_kyb.entry.fields import STANDINGS
from git_kyb.entry.keys import digest
from git_kyb.entry.validation import validity
from git_kyb.errors import KybError
from git_kyb.index.database import sealed
from git_kyb.index.facets import facets_of
from git_kyb.index.searched_text import meaning_text, term_counts
from git_kyb.index.words.postings import PostingsBatch

# The codes in the `standing` column. 0 marks a file that cannot be read.
BROKEN = 0
STANDING_CODES = {name: code for code, name in enumerate(STANDINGS, 1)}

# A document's number, key, blob and content.
File: TypeAlias = tuple[int, str, str, bytes]


class Extract(NamedTuple):
    """What the index keeps of a batch of files, in plain types that `marshal` can carry."""

    rows: list[tuple[object, ...]]
    facets: list[tuple[str, str, int]]
    # Each document's number, length and code of standing.
    measures: list[tuple[int, int, int]]
    postings: dict[str, bytes]


def extract(files: Sequence[File]) -> Extract:
    found = Extract([], [], [], {})
    postings = PostingsBatch()
    for doc, key, blob, content in files:
        try:
            entry = file.parse(key, content)
        except KybError as error:
            found.rows.append((doc, key, blob, None, None, None, error.message, None))
            found.measures.append((doc, 0, BROKEN))
            continue
        counts = term_counts(entry)
        length = postings.add(doc, counts)
        found.measures.append((doc, length, STANDING_CODES[entry.standing]))
        found.facets.extend((name, value, doc) for name, value in facets_of(entry))
        stored = sealed(f"{json.dumps(entry.fields)}\n{entry.body}".encode())
        found.rows.append((doc, key, blob, digest(meaning_text(entry), 32), *validity(entry), None, stored))
    found.facets.sort()
    found.postings.update(postings.packed())
    return found
