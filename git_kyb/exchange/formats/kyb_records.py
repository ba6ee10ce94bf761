"""One file of a KYB canon as an entry: knowledge, an incident, a task or a record of the journal."""

import re

from git_kyb.entry.keys import parse_key
from git_kyb.entry.model import texts_in
from git_kyb.entry.record import as_value
from git_kyb.exchange import foreign
from git_kyb.exchange.foreign import Fields, records_in, take_list, take_text
from git_kyb.exchange.formats import jsonl
from git_kyb.exchange.incoming import SCOPE_MARK, Foreign, Incoming
from git_kyb.exchange.page import read_page
from git_kyb.text.plain import one_line

PREFIXES = {"incident": "inc-", "task": "task-"}
_JOURNAL_SECTIONS = ("situation", "options", "proposed", "tradeoff", "checked", "unchecked")
_MARK_IN_BODY = re.compile(rf"^- {SCOPE_MARK}: (private|global)$\n?", re.MULTILINE)
_APPROVALS = ("approve_plain", "approve_with_additions", "choose_option")


def record(key: str, path: str, text: str, date_order: str | None) -> Incoming:
    if path.lower().endswith(".json"):
        fields = foreign.tidy_fields({name: as_value(one) for name, one in jsonl.parse_object(text).items()})
        ours, body = _journal(fields)
        relations = []
    else:
        fields, body = read_page(text)
        if marked := _MARK_IN_BODY.search(body):
            fields[SCOPE_MARK], body = marked[1], _MARK_IN_BODY.sub("", body)
        ours = _page(key, fields)
        relations = [("parent", name) for name in take_list(fields, "parent_task")]
        relations += (("knowledge", name) for name in take_list(fields, "knowledge"))
    for name in ("key", "id"):
        if str(fields.get(name)).lower() == key:
            del fields[name]
    foreign.set_aside(fields, *foreign.RESERVED)
    entry = foreign.fitted(parse_key(key), fields, ours, body, date_order)
    return Incoming(path, entry, False, Foreign(key, [key], relations, key))


def _page(key: str, fields: Fields) -> Fields:
    by_prefix = next((kind for kind, prefix in PREFIXES.items() if key.startswith(prefix)), "note")
    kind = take_text(fields, "kind").lower().replace("knowledge", "note")
    ours: Fields = {"kind": kind or (by_prefix if "status" in fields else "note")}
    if (windows := records_in(fields.get("affected"))) and all("from" in window for window in windows):
        del fields["affected"]
        ours["affected"] = [
            (f"{window['scope']}: " if "scope" in window else "")
            + f"{window['from']}..{window.get('to', '')}"
            for window in windows
        ]
    return ours


def _journal(fields: Fields) -> tuple[Fields, str]:
    """A journal record as an entry. An approved record becomes a decision, and any other a question."""
    status = take_text(fields, "status").lower()
    decision = next(iter(records_in(fields.get("decision"))), {})
    verdict = str(decision.get("verdict", ""))
    said = ": ".join(str(decision[name]) for name in ("chosen", "quote") if name in decision)
    answer = f"{verdict.replace('_', ' ').capitalize()}, by the {decision.get('by', 'owner')}. {said}".strip()
    outcomes = records_in(fields.get("outcomes"))
    ours: Fields = {
        "title": take_text(fields, "gist"),
        "kind": "question",
        "journal_kind": take_text(fields, "kind"),
        "tags": ["journal"],
        "refs": [one["ref"] for one in (decision, *outcomes) if "ref" in one],
    }
    if status == "abandoned":
        ours |= {"status": "answered", "resolution": f"Abandoned. {take_text(fields, 'abandoned_why')}"}
    elif status == "decided" and verdict in _APPROVALS:
        ours |= {"kind": "decision", "rationale": answer}
        if outcomes and (result := outcomes[-1].get("result", "kept")) != "kept":
            ours |= {"standing": "stale", "reason": f"It was {result}. {outcomes[-1].get('why', '')}"}
    elif status == "decided":
        ours |= {"status": "answered", "resolution": answer, "resolved_at": decision.get("at", "")}
    sections = []
    for name in _JOURNAL_SECTIONS:
        if value := fields.pop(name, None):
            listed = "\n".join(f"- {one_line(text)}" for text in texts_in(value))
            sections.append(f"## {name.capitalize()}\n\n{value if isinstance(value, str) else listed}")
    return ours, "\n\n".join(sections)
