"""A source in full, for `show`."""

import re

from git_kyb.code.commits import abandoned, full_ids
from git_kyb.code.edits import lines_of, texts_at
from git_kyb.errors import NotFound
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.read.filters import Selection
from git_kyb.read.source_choice import code_at, why_no_sources
from git_kyb.read.source_rows import source_row
from git_kyb.read.source_types import ShownPost, ShownSource
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.sources.commits import commits_by_id
from git_kyb.sources.docs import text_of
from git_kyb.sources.document import documents_in, masked
from git_kyb.sources.table import COMMENT, DOCS, SOURCES, source_reading
from git_kyb.sources.thread_posts import description_of, document_of
from git_kyb.sources.tracked_files import named_documents
from git_kyb.text.plain import quoted
from git_kyb.text.times import iso

_LONGEST_PATCH, _SECONDS_FOR_A_PATCH = 300_000, 10
_LINES_UNDER_A_COMMENT = 8


def source_shown(selection: Selection, name: str, *, with_patch: bool) -> ShownSource | None:
    """None if no source has that id."""
    memory = selection.corpus.memory
    if why_no_sources(memory) or "\0" in name or not (tip := code_at(memory, selection.corpus.moment)):
        return None
    known = Knowledge(selection, list(SOURCES))
    if commit := full_ids(memory.repository, [name.lower()]).get(name.lower()):
        return _commit(known, commit, tip, with_patch)
    if re.match(r"https?://|[#!]\d+$", name):
        return _thread(known, name)
    numbered = re.fullmatch(r"(.+):(\d{1,9})", name, re.DOTALL)
    return _part_of_file(known, numbered[1] if numbered else name, numbered and int(numbered[2]), tip)


def _commit(known: Knowledge, commit: str, tip: str, with_patch: bool) -> ShownSource | None:
    repository = known.memory.repository
    found = commits_by_id(repository, [commit])[commit]
    # The memory's own commits may hold what was taken back, and so may those that no branch has.
    if "\nKyb-Op: " in found.message or abandoned(repository, [commit]):
        return None
    row = source_row(found.document, revert=known.reverts_at(tip).of(commit))
    shown = ShownSource(**vars(row), text=found.message.strip(), paths=found.paths)
    if with_patch:
        listing = ("diff-tree", "-p", "-M", "--root", "--no-commit-id", "--diff-merges=first-parent", commit)
        done = repository.git(*listing, check=False, environment=OFFLINE, timeout=_SECONDS_FOR_A_PATCH)
        patch = done.output[: 2 * _LONGEST_PATCH].decode(errors="replace")
        shown.patch = _masked_patch(patch)[:_LONGEST_PATCH]
        if len(done.output) > _LONGEST_PATCH or not done.ok:
            known.memory.notice(f"this is not the whole patch; `{row.open}` has it")
    return shown


def _thread(known: Knowledge, name: str) -> ShownSource:
    whole = known.view and known.memory.sources.threads.whole_thread(name, known.view.until)
    if not whole:
        raise NotFound(
            f"this clone has no thread {quoted(name)}", "a person can run `git kyb index --threads`"
        )
    thread, posts = whole
    asked = next((one for one in posts if one.url == name), description_of(thread, posts))
    row = known.row(Evidence(Passage(document_of(thread, asked)), "shown"))
    shown = [
        ShownPost(one.url, one.author, iso(one.time), one.text, one.path or None, one.line) for one in posts
    ]
    return ShownSource(**vars(row), text=asked.text, posts=shown)


def _masked_patch(patch: str) -> str:
    """The rules for secrets know files, so the signs before the lines are taken off for them."""
    rows = patch.split("\n")
    plain = masked("\n".join(row[1:] for row in rows)).split("\n")
    return "\n".join(row[:1] + text for row, text in zip(rows, plain, strict=True))


def _part_of_file(known: Knowledge, name: str, line: int | None, tip: str) -> ShownSource | None:
    repository = known.memory.repository
    named = named_documents(repository)
    paths = [
        one
        for one in dict.fromkeys([name, repository.path_from_top(name)])
        if one and source_reading(one, named)
    ]
    texts = texts_at(repository, tip, [one for one in paths if not one.startswith(("/", "../"))])
    path = next((one for one in paths if texts.get(one)), None)
    source = path and source_reading(path, named)
    if not (path and source):
        return None
    content = texts[path].encode(errors="replace")
    documents = sorted(documents_in(source, path, content), key=lambda one: one[0])
    lines = lines_of(text_of(content) if source.name == DOCS else masked(texts[path]))
    starts = [start for start, _ in documents]
    if not documents or (line is None and documents[0][1].kind == COMMENT):
        raise NotFound(
            f"{quoted(name)} names no document or comment", f"`git kyb why {path}` explains a file"
        )
    at = max(sum(start <= (line or 0) for start in starts) - 1, 0)
    first, document = documents[at]
    if document.kind == COMMENT:
        last = first + document.text.count("\n") + _LINES_UNDER_A_COMMENT
    else:
        # A long section is several documents.
        same = [
            one[0]
            for one in documents
            if (one[1].title, one[1].headings) == (document.title, document.headings)
        ]
        first = min(one for one in same if all(start in same for start in starts if one <= start <= first))
        last = next((start - 1 for start in starts if start > first and start not in same), len(lines))
    if line and not first <= line <= min(last, len(lines)):
        raise NotFound(f"no {source.type} is at {quoted(name)}", f"`git kyb why {name}` explains that line")
    row = known.row(Evidence(Passage(document, line=first), "shown"))
    return ShownSource(**vars(row), text="\n".join(lines[first - 1 : last] if line else lines).strip("\n"))
