"""Claude Code's auto-memory: topic files, and an index that may hold notes of its own."""

import re
from collections.abc import Iterator

from git_kyb.entry.keys import is_key, key_from_title
from git_kyb.exchange.foreign import RESERVED, Fields, fitted, set_aside, take_text
from git_kyb.exchange.incoming import Foreign, Incoming
from git_kyb.exchange.links import MARKDOWN_LINK
from git_kyb.exchange.page import read_page, stem_of, titled
from git_kyb.exchange.source import Source
from git_kyb.text.plain import counted
from git_kyb.text.prose import Prose

INDEX = "MEMORY.md"
_KINDS = {"user": "pref", "feedback": "lesson", "project": "note", "reference": "pointer"}
_TYPE = re.compile(rf"^\s*type:\s*[\"']?(?:{'|'.join(_KINDS)})\b", re.MULTILINE | re.IGNORECASE)
_INDEX_LINE = re.compile(rf"\s*(?:[-*+]|\d+\.)?\s*\**(?:{MARKDOWN_LINK}|\[\[(?P<name>[^\]|]{{1,200}}))")


def locate(source: Source) -> Source | None:
    if source.has(f"memory/{INDEX}") and not source.has(".git"):
        return source.within("memory")
    if source.has(".obsidian"):
        return None
    heads = [source.peek(name) for name in source.pages[:20]]
    typed = sum(bool(_TYPE.search(head) and re.search(r"(?im)^name:", head)) for head in heads)
    return source if INDEX in source.names or typed * 2 > len(heads) else None


def read(source: Source) -> Iterator[Incoming]:
    personal: list[str] = []
    index = source.peek(INDEX) if INDEX in source.names else ""
    labels = {found["target"]: found["label"] for found in re.finditer(MARKDOWN_LINK, index)}

    def note(name: str, text: str) -> Incoming | None:
        fields, body = read_page(text)
        if name == INDEX:
            return _notes_in_index(source, fields, body)
        sort = _take_type(fields, name)
        if sort == "user" and not source.is_personal:
            personal.append(name)
            return None
        set_aside(fields, *RESERVED)
        stem, called = stem_of(name), str(fields.get("name", ""))
        if is_key(called) or "description" not in fields:
            take_text(fields, "name")
        stated = take_text(fields, "title", "description") or ("" if is_key(called) else called)
        title, body = titled(body, stated, labels.get(name) or called or stem)
        key = called if is_key(called) else key_from_title(stem)
        ours: Fields = {"title": title, "kind": _KINDS.get(sort, "")}
        entry = fitted(key, fields, ours, body, source.date_order)
        return Incoming(name, entry, False, Foreign(name, [stem, called, title], path=name))

    yield from source.read_each(source.pages, note)
    if personal:
        source.notices.append(
            f"left out {counted(len(personal), 'note')} about the user; --scope private imports them"
        )


def _take_type(fields: Fields, name: str) -> str:
    """A note's type, from `metadata.type` or `type`, or else from a file name such as `user_role.md`."""
    metadata = fields.get("metadata")
    for holder in (metadata if isinstance(metadata, dict) else {}, fields):
        if str(holder.get("type")).strip().lower() in _KINDS:
            sort = take_text(holder, "type").strip().lower()
            if fields.get("metadata") == {}:
                del fields["metadata"]
            return sort
    return stem_of(name).partition("_")[0].lower()


def _notes_in_index(source: Source, fields: Fields, body: str) -> Incoming | None:
    prose = Prose(body)
    stems = {stem_of(name) for name in source.pages}
    pointers = {
        number
        for number, line in prose.plain_lines().items()
        if (found := _INDEX_LINE.match(line)) and stem_of(found["target"] or found["name"]) in stems
    }
    headings = {number for heading in prose.headings for number in range(heading.start, heading.end)}
    if not prose.without(pointers | headings):
        return None
    title, body = titled(prose.without(pointers), take_text(fields, "title"), "Notes of Claude Code")
    entry = fitted("claude-memory", fields, {"title": title}, body, source.date_order)
    return Incoming(INDEX, entry, False, Foreign(INDEX, [stem_of(INDEX)], path=INDEX))
