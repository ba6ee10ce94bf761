"""A folder of Markdown: plain, an Obsidian vault, basic-memory's notes, or our own export."""

import re
from collections.abc import Iterator, Sequence

from git_kyb.entry.fields import STANDINGS
from git_kyb.entry.keys import is_key, key_from_title, parse_key
from git_kyb.entry.kinds import KINDS
from git_kyb.entry.model import Entry, texts_in
from git_kyb.exchange.dates import evident_order
from git_kyb.exchange.foreign import RESERVED, Fields, fitted, set_aside, take_list, take_text, tidy_fields
from git_kyb.exchange.incoming import Foreign, Incoming
from git_kyb.exchange.links import ATTACHMENT, WIKI_LINK
from git_kyb.exchange.outgoing import Outgoing
from git_kyb.exchange.page import render_page, split_page, stem_of, titled
from git_kyb.exchange.source import Source
from git_kyb.exchange.vault import SETTINGS, pages_without_templates
from git_kyb.text.prose import Prose, without_code_spans

_TAG = re.compile(r"(?<!\S)#((?=[\w/-]*[^\W\d])[\w/-]{1,100})")
_OBSERVATION = re.compile(r"\s*[-*]\s\[[^\[\]]{2,50}\]\s")
_RELATION = re.compile(rf"\s*[-*]\s(?P<verb>[a-z][a-z_]{{1,40}})\s{WIKI_LINK}(?:\s\(.*\))?\s*")
_PROPERTY_LINK = re.compile(WIKI_LINK)
_SHORTEST_KEY = 3


def read(source: Source) -> Iterator[Incoming]:
    is_vault = source.has(SETTINGS)
    pages = pages_without_templates(source)
    return source.read_each(pages, lambda name, text: _note(name, text, is_vault, source.date_order))


def write(entries: Sequence[Outgoing], notices: list[str]) -> dict[str, str]:
    """Files are named by key, so that Obsidian follows `[[key]]`; the alias lets it find the title."""
    files = {}
    for entry, *_ in entries:
        fields = dict(entry.fields)
        # As in JSON lines, fields with a name that the format needs go under `extra`.
        extra: Fields = {name: fields.pop(name) for name in ("key", "extra") if name in fields}
        if extra:
            fields["extra"] = extra
        lead: Fields = {"key": entry.key, "title": entry.title, "aliases": [entry.title]}
        files[f"{entry.key}.md"] = render_page(lead | fields, entry.body)
    return files


def take_key(fields: Fields) -> str:
    """The key that a file states. A very short `key` is ignored, since it is more likely a musical key."""
    key = str(fields.get("key", "")).strip().lower()
    if len(key) < _SHORTEST_KEY or not is_key(key):
        return ""
    del fields["key"]
    return key


def _note(name: str, text: str, is_vault: bool, date_order: str | None) -> Incoming:
    fields, body = split_page(text)
    stem = stem_of(name)
    if fields.get("standing") in STANDINGS and "kind" in fields and "title" in fields:
        return _own(name, fields, body)
    fields = tidy_fields(fields)
    set_aside(fields, *RESERVED)
    # Obsidian shows a note under its file's name, whatever its headings say.
    title, body = titled(body, take_text(fields, "title") or (stem if is_vault else ""), stem)
    lines = [line for line in body.split("\n") if _may_hold_tag_or_link(line, is_vault)]
    if lines:
        lines = [line for line in Prose(body).plain_lines().values() if _may_hold_tag_or_link(line, is_vault)]
    tagged = (without_code_spans(line) for line in lines if is_vault or _OBSERVATION.match(line))
    tags = [*_stated_tags(fields), *(tag for line in tagged for tag in _TAG.findall(line))]
    ours: Fields = {"title": title, "tags": [*tags]}
    if "kind" not in fields and str(fields.get("type")).lower() in KINDS:
        ours["kind"] = take_text(fields, "type")
    relations = [(found["verb"], found["name"]) for line in lines if (found := _RELATION.fullmatch(line))]
    for verb in ("supersedes", "superseded_by"):
        relations += ((verb, target.strip("[] ")) for target in take_list(fields, verb))
    for verb, value in fields.items():
        links = (_PROPERTY_LINK.fullmatch(text) for text in texts_in(value))
        relations += ((verb, link["name"]) for link in links if link and not ATTACHMENT.search(link["name"]))
    key, permalink = take_key(fields), fields.get("permalink", "")
    permalink = permalink.strip("/") if isinstance(permalink, str) else ""
    names = [stem, key, permalink, f"memory://{permalink}", title, *texts_in(fields.get("aliases", []))]
    order = date_order or evident_order(texts_in(fields))
    entry = fitted(key or key_from_title(stem), fields, ours, body, order)
    return Incoming(name, entry, False, Foreign(name, names, relations, name))


def _may_hold_tag_or_link(line: str, is_vault: bool) -> bool:
    """Whether a line may hold a tag or a relation. Only then does it matter whether the line is code."""
    if "#" in line and (is_vault or _OBSERVATION.match(line)):
        return True
    return "[[" in line and bool(_RELATION.fullmatch(line))


def _own(name: str, fields: Fields, body: str) -> Incoming:
    if fields.get("aliases") == [fields["title"]]:
        del fields["aliases"]
    key = take_text(fields, "key")
    if isinstance(extra := fields.get("extra"), dict) and extra and extra.keys() <= {"key", "extra"}:
        del fields["extra"]
        fields |= extra
    return Incoming(name, Entry.of(parse_key(key) if key else key_from_title(stem_of(name)), fields, body))


def _stated_tags(fields: Fields) -> list[str]:
    return [tag for text in take_list(fields, "tags") for tag in re.split(r"\s#", text)]
