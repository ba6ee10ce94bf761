"""Reading architecture decision records, in the styles of MADR and of Nygard."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from git_kyb.entry.keys import key_from_title
from git_kyb.entry.model import Entry
from git_kyb.entry.text import folded, one_line
from git_kyb.exchange import foreign
from git_kyb.exchange.adr_folders import RECORD_NAME, find_adr_folder
from git_kyb.exchange.dates import evident_order
from git_kyb.exchange.foreign import Fields, take_list, take_text
from git_kyb.exchange.formats.markdown import take_key
from git_kyb.exchange.incoming import Foreign, Incoming
from git_kyb.exchange.links import MARKDOWN_LINK
from git_kyb.exchange.page import read_page, stem_of, top_heading
from git_kyb.exchange.prose import Prose
from git_kyb.exchange.source import Source

_NOT_A_RECORD = re.compile(r"readme|index|toc|license|(?:\d+[-_])?(?:m?adr[-_]?)?template.*", re.IGNORECASE)
_SIGN = re.compile(
    r"^(?:#+ *(?:status|decision|decision outcome|considered options|context and problem statement)\W*$"
    r"|[-*] \**status\**:)",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBERED = re.compile(r"(?:adr[- ]?\d+\s*[.:–—-]?|\d+[.:])\s+(?=\S)", re.IGNORECASE)
_PEOPLE = {
    "deciders": "deciders",
    "decision-makers": "deciders",
    "consulted": "consulted",
    "informed": "informed",
}
_FIELD_LINE = re.compile(
    rf"([-*] +)?\**(status|date|supersedes|{'|'.join(_PEOPLE)})\**:\**\s*(.*)", re.IGNORECASE
)
_DATE = re.compile(r"^\W*date\W+(.+)", re.IGNORECASE | re.MULTILINE)
_TARGET = re.compile(
    rf"{MARKDOWN_LINK}|\[\[(?P<name>[^\]|]{{1,200}})[^\]]{{0,200}}\]\]|\badr[- ]?(?P<number>\d{{1,5}})\b",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"\b(super[sc]ede(?:s|d by):? )#?(?=\d{1,5}\b(?![-/]\d))", re.IGNORECASE)
_SUPERSESSION = re.compile(r"\b(?:super[sc]ede|replace)(s|d(?: by)?)$")
_CHOSEN = re.compile(r"chosen option:?\W*[\"“](.+?)[\"”]", re.IGNORECASE)
# Text under Status beyond these limits is prose, which stays in the body.
_LONGEST_STATUS, _MOST_STATUS_LINES = 2000, 100
_COMMENT = re.compile(r"<!--.*?-->")


def locate(source: Source) -> Source | None:
    if source.has(".obsidian"):
        return None
    if source.is_folder and (folder := find_adr_folder(source.path)):
        others = [name for name in _record_names(source) if not name.startswith(f"{folder}/")]
        # Outside a repository, a folder with other notes is meant as a whole, not for its records alone.
        if source.has(".git") or source.has(".adr-dir") or not others:
            return source.within(folder)
    names = _record_names(source)[:40]
    records = sum(bool(_number(name) and _SIGN.search(source.peek(name))) for name in names)
    return source if records * 2 > len(names) else None


def read(source: Source) -> Iterator[Incoming]:
    names = _record_names(source)
    dates = (date for name in names for date in _DATE.findall(source.peek(name))[:1])
    order = source.date_order or evident_order(dates)
    return source.read_each(names, lambda name, text: _record(name, text, order, source.notices))


def stated_status(path: str, text: str) -> tuple[str, bool, str]:
    """What a file says of itself if it is a decision record: its status, whether it no longer holds, and
    the link or number of the record that supersedes it."""
    record = None if _NOT_A_RECORD.fullmatch(stem_of(path)) else _record(path, text, None, [])
    if not (record and record.foreign and isinstance(record.entry, Entry)):
        return "", False, ""
    successor = next((name for verb, name in record.foreign.relations if verb == "superseded_by"), "")
    is_outdated = record.entry.standing in ("superseded", "stale")
    status = record.entry.text("adr_status")
    # Many other documents have a section called Status, which holds prose.
    return (status[:60] if is_outdated or len(status.split()) == 1 else ""), is_outdated, successor


def _record_names(source: Source) -> list[str]:
    return [name for name in source.pages if not _NOT_A_RECORD.fullmatch(stem_of(name))]


def _number(name: str) -> str:
    found = RECORD_NAME.fullmatch(posixpath.basename(name))
    return f"adr-{int(found[1]):04}" if found else ""


def _record(name: str, text: str, date_order: str | None, notices: list[str]) -> Incoming | None:
    fields, body = read_page(text)
    if not (_number(name) or _SIGN.search(body) or "status" in fields):
        notices.append(f"left out {name}, which is no decision record")
        return None
    foreign.set_aside(fields, *foreign.RESERVED)
    prose = Prose(body)
    heading = top_heading(prose)
    title = heading.text if heading else take_text(fields, "title") or stem_of(name)
    taken = set(range(heading.start, heading.end)) if heading else set()
    subheadings = (one.start for one in prose.headings if one != heading)
    for number, line in prose.plain_lines(range(next(subheadings, len(prose.lines)))).items():
        found = len(line) <= _LONGEST_STATUS and _FIELD_LINE.fullmatch(line.strip())
        if found and found[2].lower() not in fields:
            fields[found[2].lower()] = _COMMENT.sub("", found[3]).strip()
            # A line with a link stays in the body, so that the link is kept.
            taken |= set() if "](" in line else {number}
    under_status = [line.strip("-* \t") for line in prose.plain_lines(prose.span_of("status")).values()]
    # adr-tools wrote the day first before it took up ISO dates.
    date_order = date_order or ("dmy" if under_status else None)
    stated = [", ".join(take_list(fields, "status")), *under_status]
    stated = [line for text in stated if (line := _COMMENT.sub("", text[:_LONGEST_STATUS]).strip())]
    stated = stated[:_MOST_STATUS_LINES]
    relations = [relation for line in stated for relation in _relations(line)]
    for verb in ("supersedes", "superseded_by", "superseded-by"):
        for target in take_list(fields, verb):
            relations += _relations(f"{verb.replace('_', ' ').replace('-', ' ')} {target}") or [
                (verb.replace("-", "_"), target)
            ]
    status = _status(stated)
    ours: Fields = {
        "title": _NUMBERED.sub("", title, 1) if _NUMBERED.match(title) else title,
        "kind": "decision",
        "adr_status": status,
        **foreign.standing_for(status),
        **({} if "rejected" in fields else {"rejected": [*_rejected(prose)]}),
    }
    for written, field in _PEOPLE.items():
        people = [person.strip() for text in take_list(fields, written) for person in text.split(",")]
        ours[field] = [*filter(None, people)] or ours.get(field, [])
    key = take_key(fields)
    body = prose.without(taken)
    entry = foreign.fitted(key or key_from_title(stem_of(name)), fields, ours, body, date_order)
    return Incoming(
        name, entry, bool(key), Foreign(name, [stem_of(name), _number(name), key], relations, name)
    )


def _status(lines: list[str]) -> str:
    """The status in lower case. adr-tools puts links where it stood, and a supersession outranks it."""
    texts = [folded(re.sub(MARKDOWN_LINK, r"\g<label>", line)).strip("*_. ") for line in lines]
    if any(re.search(r"\bsuper[sc]eded by\b", text) for text in texts):
        return "superseded"
    verbs = ("supersedes", "supercedes", "replaces")
    for line, text in zip(lines, texts, strict=True):
        is_link = _TARGET.search(line) and foreign.standing_for(text)["standing"] == "unreviewed"
        if not text.startswith(verbs) and (not is_link or text.startswith(("proposed", "draft"))):
            return "" if text.startswith("amend") else text
    return ""


def _relations(line: str) -> list[tuple[str, str]]:
    """Each link, with the words before it as its verb: `Amended by [9. Help](0009-help.md)`."""
    line = _BARE_NUMBER.sub(r"\1ADR-", line)
    relations, verb, start = [], "", 0
    for found in _TARGET.finditer(line):
        clause = re.split(r"[,;.(]", line[start : found.start()])[-1]
        words, start = " ".join(re.findall(r"[^\W\d_]+", clause.lower())), found.end()
        if supersession := _SUPERSESSION.search(words):
            verb = "supersedes" if supersession[1] == "s" else "superseded_by"
        elif words not in ("", "and"):
            verb = "_".join(words.split()[-3:])[:50]
        target = unquote(found["target"] or found["name"] or "").partition("#")[0]
        if verb and ":" not in target and (target or found["number"]):
            relations.append((verb, target or f"adr-{int(found['number']):04}"))
    return relations


def _rejected(prose: Prose) -> list[str]:
    """The considered options without the chosen one; empty unless it is certain which was chosen."""
    lines = prose.plain_lines(prose.span_of("considered options")).values()
    listed = (line[2:] for line in lines if line.startswith(("* ", "- ")))
    options = [one_line(re.sub(MARKDOWN_LINK, r"\g<label>", option)) for option in listed]
    chosen = _CHOSEN.search(prose.section("decision outcome"))
    others = [option for option in options if chosen and key_from_title(option) != key_from_title(chosen[1])]
    return others if chosen and len(others) == len(options) - 1 else []
