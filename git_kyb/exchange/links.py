"""Turning another tool's links into links between keys."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from urllib.parse import unquote

from git_kyb.entry.fields import Value
from git_kyb.entry.keys import key_from_title
from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry
from git_kyb.exchange.foreign import set_aside
from git_kyb.exchange.incoming import Incoming, entries_of
from git_kyb.text.plain import folded, one_line, secret_kind
from git_kyb.text.prose import CODE_SPAN, Prose

WIKI_LINK = (
    r"\[\[(?P<name>[^\s\[\]|#][^\[\]|#\n]{0,300}?)(?P<part>#[^\[\]|\n]{0,200}?)?"
    r"(?:(?P<bar>\\?\|)(?P<alias>[^\[\]\n]{0,200}))?\]\]"
)
MARKDOWN_LINK = (
    r"(?<![!\\])\[(?P<label>[^\[\]]{0,300})\]\(<?(?P<target>[^()<>\n\"]{1,500}?)>?(?: \"[^\"\n]{0,200}\")?\)"
)
_REFERENCE = r"(?<![!\\\]\[])\[(?P<text>[^\[\]\n]{1,200})\](?:\[(?P<id>[^\[\]\n]{0,200})\])?(?![:(\]])"
_LINK = re.compile("|".join((CODE_SPAN, WIKI_LINK, MARKDOWN_LINK, _REFERENCE)))
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,200})\]:[ \t]*<?([^\s<>]+)", re.MULTILINE)
_SIGNS_OF_LINKS = ("[[", "](", "]:")
_PAGE_ENDING = re.compile(r"\.(?:md|markdown|mdx)$", re.IGNORECASE)
ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|bmp|pdf|mp[34]|wav|mov|canvas|base)$", re.IGNORECASE)
_WORD_GAP = re.compile(r"[\s._-]+")
_KYB_ROUTE = "#/knowledge/"
_LONGEST_TAIL = 200


class Links:
    """Knows which key each name of a source stands for."""

    def __init__(self, items: Iterable[Incoming]) -> None:
        # Read at the first link, since many sources have none.
        self._items = items

    @cached_property
    def _records(self) -> list[tuple[str, Sequence[str], str]]:
        """The path, names and key of each record."""
        return [
            (_plain(item.foreign.path), item.foreign.names, entry.key)
            if item.foreign
            else (_plain(item.place), [entry.key, entry.title], entry.key)
            for item, entry in entries_of(self._items)
        ]

    @cached_property
    def _paths(self) -> dict[str, str]:
        return {path: key for path, _, key in self._records}

    @cached_property
    def _names(self) -> dict[str, list[tuple[int, str, str]]]:
        found = defaultdict(list)
        for path, names, key in self._records:
            for rank, name in enumerate(names):
                found[_plain(name)].append((rank, path, key))
        return found

    def resolved(self, item: Incoming) -> Incoming:
        """The item with keys in its body's links and in its relations."""
        entry, foreign = item.entry, item.foreign
        if not (foreign and isinstance(entry, Entry)):
            return item
        related: dict[str, list[str]] = defaultdict(list)
        for verb, name in foreign.relations:
            if (key := self._named(name, foreign.path) or _future_key(name)) != entry.key:
                related[verb].append(key)
        body = entry.body
        if foreign.path and any(sign in body for sign in _SIGNS_OF_LINKS):
            targets = {folded(name): target for name, target in _DEFINITION.findall(body)}
            body = Prose(body).rewritten(
                lambda text: _LINK.sub(lambda link: self._rewritten(link, foreign.path, targets), text)
            )
        if foreign.path:
            linked = {name: self._in_field(one, foreign.path) for name, one in entry.extra.items()}
            entry = entry if linked == entry.extra else entry.changed(linked)
        if not related and entry is item.entry and body == entry.body:
            return item
        return item._replace(entry=_with_relations(entry, related, body))

    def _in_field(self, value: Value, path: str) -> Value:
        """A field's value with its links rewritten.

        Obsidian's properties hold links, as in `up: "[[Note]]"`.
        """
        if isinstance(value, list):
            return [self._in_field(one, path) for one in value]
        link = isinstance(value, str) and _LINK.fullmatch(value)
        return self._rewritten(link, path, {}) if link and link["name"] else value

    def _rewritten(self, link: re.Match[str], path: str, targets: dict[str, str]) -> str:
        if link["ticks"] or secret_kind(link[0]):
            return link[0]
        if name := link["name"]:
            key = self._named(name, path) or (None if ATTACHMENT.search(name) else _future_key(name))
            label, part = link["alias"] or posixpath.basename(name), link["part"] or ""
        else:
            target = link["target"] or targets.get(folded(link["id"] or link["text"] or ""), "")
            key, part = self._target(unquote(target.strip()), path)
            label = one_line(link["label"] or link["text"] or "")
        # A label that only spells the key would say it twice.
        keeps_label = label and _WORD_GAP.sub("-", _PAGE_ENDING.sub("", label).lower()) != key
        tail = part + (f"{link['bar'] or '|'}{label}" if keeps_label else "")
        return f"[[{key}{tail}]]" if key and len(tail) <= _LONGEST_TAIL else link[0]

    def _target(self, target: str, path: str) -> tuple[str | None, str]:
        if target.startswith(_KYB_ROUTE):
            name = target.removeprefix(_KYB_ROUTE)
            return self._named(name, path) or _future_key(name), ""
        name, mark, part = target.replace("\\", "/").partition("#")
        if not name or ":" in name or name.startswith("//"):
            return None, ""
        key = self._at(name, path)
        if not key and "/" not in name.removeprefix("./"):
            is_page = _PAGE_ENDING.search(name)
            key = self._named(name.removeprefix("./"), path) or (_future_key(name) if is_page else None)
        return key, mark + part

    def _at(self, name: str, path: str) -> str | None:
        places = (posixpath.join(posixpath.dirname(path), name), name.lstrip("/"))
        return next(filter(None, (self._paths.get(_plain(posixpath.normpath(one))) for one in places)), None)

    def _named(self, name: str, path: str) -> str | None:
        """The key of the record with this name. If several have it, the one nearest to `path` is taken."""
        if key := self._at(name, path):
            return key
        wanted, here = _plain(name), _plain(path)
        found = self._names.get(wanted) or [
            one for one in self._names.get(posixpath.basename(wanted), ()) if one[1].endswith(f"/{wanted}")
        ]
        ranked = [(rank, -len(posixpath.commonprefix([own, here])), own, key) for rank, own, key in found]
        return min(ranked)[-1] if ranked else None


def with_both_directions(items: Sequence[Incoming]) -> list[Incoming]:
    """The items with each supersession stated on both entries, whichever of them stated it in the source."""
    successors: dict[str, str] = {}
    for _, entry in entries_of(items):
        # A proposal replaces nothing yet, and a rejected one never will.
        if entry.standing not in ("unreviewed", "stale", "retracted"):
            successors.update(dict.fromkeys(entry.items("supersedes"), entry.key))
    successors.update((one.key, new) for _, one in entries_of(items) if (new := one.text("superseded_by")))
    replaced: dict[str, list[Value]] = defaultdict(list)
    for old, new in successors.items():
        replaced[new].append(old)

    def completed(item: Incoming) -> Incoming:
        entry = item.entry
        if not (item.foreign and isinstance(entry, Entry)) or entry.is_retracted:
            return item
        if entry.key in successors:
            entry = entry.changed({"superseded_by": successors[entry.key], "standing": "superseded"})
        if entry.key in replaced:
            entry = entry.changed({"supersedes": [*entry.items("supersedes"), *replaced[entry.key]]})
        return item._replace(entry=entry)

    return [completed(item) for item in items]


def _with_relations(entry: Entry, related: dict[str, list[str]], body: str) -> Entry:
    """The entry with its relations: each in its own field if there is one, else under `relations`."""
    fields, known = dict(entry.fields), fields_of(entry.kind)
    others: dict[str, Value] = {}
    for verb, keys in related.items():
        if verb == "supersedes":
            fields[verb], keys = [*entry.items(verb), *keys], []
        elif verb in ("superseded_by", "parent") and verb in known:
            fields[verb], keys = keys[0], [key for key in keys if key != keys[0]]
        if keys:
            others[verb] = [*sorted(set(keys))]
    if others:
        set_aside(fields, "relations")
        fields["relations"] = others
    return Entry.of(entry.key, fields, body)


def _plain(name: str) -> str:
    return folded(_PAGE_ENDING.sub("", name.strip())) if "." in name else folded(name)


def _future_key(name: str) -> str:
    """The key that a record of this name would get, were it imported later."""
    return key_from_title(_PAGE_ENDING.sub("", posixpath.basename(name.strip())))
