"""strauss-kb: one `TYPE.SLUG.md` for each record. The commands that records hold stay text."""

import re
from collections.abc import Iterator

from git_kyb.entry.keys import key_from_title
from git_kyb.entry.kinds import KINDS
from git_kyb.errors import InvalidInput
from git_kyb.exchange import foreign
from git_kyb.exchange.foreign import Fields, records_in, take_list, take_text
from git_kyb.exchange.incoming import Foreign, Incoming
from git_kyb.exchange.page import read_page, stem_of, titled
from git_kyb.exchange.source import Source
from git_kyb.text.prose import Prose

_KINDS = {
    **{kind: kind for kind in KINDS},
    "open-question": "question",
    "affected-system": "system",
    "source-note": "source",
    "test-obligation": "requirement",
}
_PLACEHOLDER = "decision.none"


def locate(source: Source) -> Source | None:
    if inner := source.within(".strauss/kb"):
        return inner
    names = _record_names(source)[:20]
    records = sum(_is_record(name, source.peek(name)) for name in names)
    if records * 2 <= len(names):
        return None
    return source.within("kb") if all(name.startswith("kb/") for name in names) else source


def read(source: Source) -> Iterator[Incoming]:
    return source.read_each(_record_names(source), lambda name, text: _record(name, text, source.date_order))


def _record_names(source: Source) -> list[str]:
    return [name for name in source.pages if stem_of(name).lower() not in ("index", "readme", "license")]


def _is_record(name: str, head: str) -> bool:
    sort, dot, _ = stem_of(name).lower().partition(".")
    pattern = rf"(?im)^strauss_\w+:|^type:\W*{re.escape(sort)}\b" if dot else r"(?im)^strauss_\w+:"
    return bool(re.search(pattern, head))


def _record(name: str, text: str, date_order: str | None) -> Incoming:
    fields, body = read_page(text)
    record_id, sort = stem_of(name), str(fields.get("type", "")).strip().lower()
    if not sort:
        raise InvalidInput("the record has no type", "give it one, as in `type: fact`")
    kind = _KINDS.get(sort, "note")
    if kind == sort or sort == "open-question":
        del fields["type"]
    foreign.set_aside(fields, *foreign.RESERVED)
    title, body = titled(body, take_text(fields, "title"), "")
    status = fields["strauss_status"] = take_text(fields, "strauss_status").strip().lower() or "draft"
    sources = [source.get("resource", "") for source in records_in(fields.get("sources"))]
    ours: Fields = {
        "title": title or take_text(fields, "description") or record_id,
        "kind": kind,
        "tags": [*take_list(fields, "tags"), *(["placeholder"] if record_id == _PLACEHOLDER else [])],
        "refs": [*filter(None, [*take_list(fields, "resource"), *sources])],
        "anchors": [_anchor(anchor) for anchor in records_in(fields.get("strauss_anchors"))],
        **foreign.standing_for(status),
    }
    if kind == "decision":
        ours["confidence"] = take_text(fields, "strauss_confidence")
    if kind == "question" and status == "resolved":
        answered = next(iter(records_in(fields.get("strauss_answered"))), {})
        answer = Prose(body).section("answer").partition("\n\n")[0]
        ours |= {"status": "answered", "resolution": answer, "resolved_at": answered.get("at", "")}
    relations = [
        (str(link.get("rel", "related_to")).lower(), str(link["target"]))
        for link in records_in(fields.get("strauss_links"))
        if "target" in link
    ]
    if isinstance(links := fields.get("strauss_links"), list) and len(links) == len(relations):
        del fields["strauss_links"]
    for verb in ("supersedes", "superseded_by"):
        relations += ((verb, target) for target in take_list(fields, f"strauss_{verb}"))
    entry = foreign.fitted(key_from_title(record_id), fields, ours, body, date_order)
    return Incoming(name, entry, False, Foreign(name, [record_id], relations, name))


def _anchor(anchor: Fields) -> str:
    return ":".join(str(anchor[part]) for part in ("file", "symbol") if part in anchor)
