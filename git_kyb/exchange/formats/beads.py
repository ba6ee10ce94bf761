"""beads: the `issues.jsonl` that `bd export` writes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from git_kyb.entry.keys import key_from_title
from git_kyb.entry.record import as_value
from git_kyb.errors import InvalidInput, KybError, NotFound
from git_kyb.exchange import foreign
from git_kyb.exchange.dates import iso_date
from git_kyb.exchange.foreign import Fields, records_in, shortened, take_list, take_text
from git_kyb.exchange.formats import jsonl
from git_kyb.exchange.incoming import Foreign, Incoming
from git_kyb.exchange.source import Source
from git_kyb.text.plain import counted, one_line

_STATUSES = {"open": "open", "in_progress": "in_progress", "blocked": "blocked", "closed": "done"}
_NEAREST_STATUSES = {"hooked": "in_progress"}
_PRIORITIES = {"0": "critical", "1": "high", "2": "medium", "3": "low"}
_SECTIONS = {"design": "Design", "acceptance_criteria": "Done when", "notes": "Notes"}
# beads records each dependency on the issue that waits, is the child, or was replaced.
_VERBS = {"blocks": "blocked_by", "parent_child": "parent", "supersedes": "superseded_by"}
_PARTS = {
    "comments": {"id", "issue_id", "author", "text", "created_at"},
    "dependencies": {"issue_id", "depends_on_id", "type", "created_at", "created_by"},
}
_LONGEST_HEADLINE = 120


def locate(source: Source) -> Source | None:
    if source.is_folder:
        inner = source.within(".beads/issues.jsonl") or source.within("issues.jsonl")
        return inner and (inner if source.has(".beads") else locate(inner))
    lines = islice(jsonl.records(source.data, source.encoding), 20)
    return source if any(isinstance(record, dict) and _is_beads(record) for _, record in lines) else None


def read(source: Source) -> Iterator[Incoming]:
    if source.is_folder:
        raise NotFound(f"{source.path} has no issues.jsonl", "run: bd export | git kyb import -")
    left_out: Counter[str] = Counter()
    for place, record in jsonl.records(source.take_data(), source.encoding):
        try:
            fields = _fields(record)
            if str(fields.get("status")).lower() == "tombstone":
                left_out["deleted issue"] += 1
            elif str(fields.get("ephemeral")).lower() == "true":
                left_out["ephemeral issue"] += 1
            else:
                reader = _memory if take_text(fields, "_type").lower() == "memory" else _issue
                yield reader(place, fields, source.date_order)
        except KybError as error:
            yield Incoming(place, error)
    source.notices.extend(f"left out {counted(count, what)}" for what, count in left_out.items())


def _is_beads(record: Mapping[str, object]) -> bool:
    names = {name.lower() for name in record}
    if "_type" in names:
        return "value" in names or "id" in names
    return (
        "id" in names and not names & {"key", "body", "kind"} and bool(names & {"issue_type", "dependencies"})
    )


def _fields(record: object) -> Fields:
    if isinstance(record, KybError):
        raise record
    if not isinstance(record, dict):
        raise InvalidInput("not an object with fields", "write the file again with `bd export`")
    return foreign.tidy_fields({name: as_value(value) for name, value in record.items()})


def _memory(place: str, fields: Fields, date_order: str | None) -> Incoming:
    name, text = take_text(fields, "key"), take_text(fields, "value").strip()
    if not (name and text):
        raise InvalidInput("the memory has no key or no value", "write the file again with `bd export`")
    title = _headline(text)
    entry = foreign.fitted(key_from_title(name), fields, {"title": title}, text * (title != text), date_order)
    return Incoming(place, entry, False, Foreign(f"memory/{name}"))


def _issue(place: str, fields: Fields, date_order: str | None) -> Incoming:
    issue_id = take_text(fields, "id").strip()
    if not issue_id:
        raise InvalidInput("the issue has no id", "write the file again with `bd export`")
    foreign.set_aside(fields, *foreign.RESERVED)
    parts = [take_text(fields, "description")]
    parts += (f"## {head}\n\n{text}" for name, head in _SECTIONS.items() if (text := take_text(fields, name)))
    comments = [_comment(comment, parts, date_order) for comment in _take_records(fields, "comments")]
    relations = [
        (_VERBS.get(verb, verb), str(link["depends_on_id"]))
        for link in _take_records(fields, "dependencies")
        if "depends_on_id" in link and (verb := str(link.get("type", "blocks")).lower().replace("-", "_"))
    ]
    ours: Fields = {
        "title": take_text(fields, "title"),
        "tags": [*take_list(fields, "labels")],
        "refs": [*take_list(fields, "external_ref")],
        "comments": [*comments],
    }
    if str(fields.get("issue_type")).lower() == "decision":
        ours |= {"kind": "decision"}
    else:
        ours |= _work(fields, [name for verb, name in relations if verb == "blocked_by"])
    body = "\n\n".join(part.rstrip() for part in parts if part.strip())
    entry = foreign.fitted(key_from_title(issue_id), fields, ours, body, date_order)
    return Incoming(place, entry, False, Foreign(issue_id, [issue_id], relations))


def _take_records(fields: Fields, name: str) -> list[Fields]:
    """Take a list of records out of the fields. If it has unusual parts, the field also stays as it came."""
    listed = fields.get(name)
    records = records_in(listed)
    is_usual = all(part in _PARTS[name] or one[part] == "{}" for one in records for part in one)
    if is_usual and isinstance(listed, list) and len(listed) == len(records):
        del fields[name]
    return records


def _work(fields: Fields, blockers: list[str]) -> Fields:
    """The fields of a task. A status or a priority with no equal here is kept beside the nearest one."""
    status = str(fields.get("status", "open")).strip().lower().replace(" ", "_").replace("-", "_")
    priority = str(fields.get("priority", "")).strip().lower().removeprefix("p").removesuffix(".0")
    for name, is_equalled in (("status", status in _STATUSES), ("priority", priority in _PRIORITIES)):
        if is_equalled:
            fields.pop(name, None)
    ours: Fields = {
        "kind": "task",
        "status": _STATUSES.get(status) or _NEAREST_STATUSES.get(status, "open"),
        "priority": _PRIORITIES.get(priority, "low" if priority.isdecimal() else ""),
        "due": take_text(fields, "due_at"),
    }
    if status == "closed":
        ours |= {
            "resolution": take_text(fields, "close_reason"),
            "resolved_at": take_text(fields, "closed_at"),
        }
    if status == "blocked" and blockers:
        ours["blocked_reason"] = f"Waits for {', '.join(blockers)}."
    return ours


def _comment(comment: Fields, parts: list[str], date_order: str | None) -> str:
    """A comment as one line. A longer comment also goes into the body, where it keeps its layout."""
    time, author = iso_date(take_text(comment, "created_at"), date_order), take_text(comment, "author")
    text = take_text(comment, "text").strip()
    if "\n" in text:
        parts.append(f"## Comment by {author or 'unknown'}, {time}\n\n{text}")
        text = f"{_headline(text)} (in full in the body)"
    return f"{time} {author or 'unknown'}: {text}"


def _headline(text: str) -> str:
    return shortened(one_line(text.partition("\n")[0]).lstrip("# "), _LONGEST_HEADLINE)
