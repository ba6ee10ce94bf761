"""Writing decisions as MADR records."""

import re
from collections.abc import Sequence
from itertools import count

from git_kyb.entry.model import Entry
from git_kyb.exchange.adr_layout import status_of
from git_kyb.exchange.foreign import ORIGIN, Fields
from git_kyb.exchange.outgoing import Outgoing, relinked
from git_kyb.exchange.page import render_page
from git_kyb.text.prose import Prose
from git_kyb.text.times import iso

_STATUSES = {"active": "accepted", "verified": "accepted", "stale": "deprecated", "unreviewed": "proposed"}
_WRITTEN = ("title", "kind", "standing", "adr_status", "date", "deciders", "supersedes", "superseded_by")
_NUMBERED = re.compile(r"(\d{4})-(?!\d\d-\d\d\b)(.+)")


def write(entries: Sequence[Outgoing], notices: list[str]) -> dict[str, str]:
    names = _file_names(entries)
    return {names[one.entry.key]: _record(one, names) for one in entries}


def _file_names(entries: Sequence[Outgoing]) -> dict[str, str]:
    """Each record's file name. Imported records keep their numbers; the others are numbered by age."""
    keys = [one.entry.key for one in sorted(entries, key=lambda one: (one.created, one.entry.key))]
    numbered: dict[int, str] = {}
    for key in keys:
        if found := _NUMBERED.fullmatch(key):
            numbered.setdefault(int(found[1]), key)
    names = {key: f"{key}.md" for key in numbered.values()}
    free = count(max(numbered, default=0) + 1)
    for key in keys:
        if key not in names:
            slug = _NUMBERED.sub(r"\2", key) if _NUMBERED.match(key) else key
            names[key] = f"{next(free):04}-{slug}.md"
    return names


def _record(outgoing: Outgoing, names: dict[str, str]) -> str:
    entry = outgoing.entry
    fields: Fields = {
        "status": _status(entry, names),
        "date": entry.text("date") or iso(outgoing.changed)[:10],
        "decision-makers": [*entry.items("deciders")],
        "supersedes": [names.get(key, key) for key in entry.items("supersedes")],
        "key": entry.key,
    }
    prose = Prose(entry.body)
    has_layout = bool(prose.span_of("decision outcome") or prose.span_of("decision"))
    in_body = ("rejected",) if prose.span_of("considered options") else ()
    written = {*_WRITTEN, ORIGIN, "not_secrets", *(in_body if has_layout else ("rejected", "rationale"))}
    others = {name: value for name, value in entry.fields.items() if name not in {*written, *fields}}

    def link(key: str, part: str, label: str) -> str | None:
        return f"[{label or key}]({names[key]}{part.replace(' ', '%20')})" if key in names else None

    body = relinked(entry.body if has_layout else _laid_out(entry, prose), link)
    return render_page(
        {name: value for name, value in fields.items() if value} | others, f"# {entry.title}\n\n{body}"
    )


def _status(entry: Entry, names: dict[str, str]) -> str:
    if successor := entry.text("superseded_by"):
        return (
            f"superseded by ADR-{names[successor].partition('-')[0]}" if successor in names else "superseded"
        )
    stated = entry.text("adr_status")
    status = status_of([[stated]], None)
    is_still_so = status and status.standing == entry.standing
    return stated if is_still_so else _STATUSES.get(entry.standing, entry.standing)


def _laid_out(entry: Entry, prose: Prose) -> str:
    """The body in MADR's layout: its opening text is the context, and other sections follow the outcome."""
    first = next(iter(prose.headings), None)
    opens = first and first.start == 0 and first.text.lower().startswith("context")
    later = prose.headings[1:] if opens else prose.headings
    end = later[0].start if later else len(prose.lines)
    context = "\n".join(prose.lines[first.end if first and opens else 0 : end]).strip("\n")
    options = [entry.title, *entry.items("rejected")]
    why = f"\n\n{entry.text('rationale')}" if entry.text("rationale") else ""
    sections = [
        f"## Context and Problem Statement\n\n{context}".rstrip(),
        "## Considered Options\n\n" + "\n".join(f"* {option}" for option in options),
        f'## Decision Outcome\n\nChosen option: "{entry.title}".{why}',
        "\n".join(prose.lines[end:]),
    ]
    return "\n\n".join(filter(None, sections))
