"""Reading architecture decision records, in the styles of MADR, of Nygard and of their relatives."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from git_kyb.entry.keys import key_from_title
from git_kyb.entry.model import Entry, texts_in
from git_kyb.errors import KybError
from git_kyb.exchange import foreign
from git_kyb.exchange.adr_folders import find_adr_folder
from git_kyb.exchange.adr_layout import LONGEST_LINE, plain, status_of
from git_kyb.exchange.adr_signs import Candidate, is_index, is_named_template, number_of
from git_kyb.exchange.adr_status import ACTIVE, PARTLY, STALE, SUPERSEDED, Status
from git_kyb.exchange.dates import evident_order
from git_kyb.exchange.foreign import Fields, take_list, take_text
from git_kyb.exchange.formats.markdown import take_key
from git_kyb.exchange.incoming import Foreign, Incoming
from git_kyb.exchange.links import MARKDOWN_LINK
from git_kyb.exchange.page import stem_of
from git_kyb.exchange.source import Source
from git_kyb.text.plain import counted, one_line
from git_kyb.text.prose import Prose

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
    rf"{MARKDOWN_LINK}|\[\[(?P<name>[^\]|]{{1,200}})[^\]]{{0,200}}\]\]"
    r"|\b(?:[a-z]{1,20}-)?adr[- ]?(?P<number>\d{1,5})\b",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"\b(super[sc]ede(?:s|d by):? )#?(?=\d{1,5}\b(?![-/]\d))", re.IGNORECASE)
_SUPERSESSION = re.compile(r"\b(?:super[sc]ede|replace)(s|d(?: by)?)$")
_CHOSEN = re.compile(r"chosen option:?\W*[\"“](.+?)[\"”]", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?-->")
_SUPERSESSION_FIELD = re.compile(r"(?:super[sc]ede)(s|d[ _-]?by)", re.IGNORECASE)
# A note without any of these words, or "ADR", is not worth parsing a second time.
_RECORD_WORDS = ("status", "decision", "superseded", "superceded")
_NO_STATUS = Status("", ACTIVE)
_FILES_TO_TELL_BY, _FILES_TO_NAME = 40, 5


def locate(source: Source) -> Source | None:
    if source.has(".obsidian"):
        return None
    if source.is_folder and (folder := find_adr_folder(source.path)):
        others = [name for name in _record_names(source) if not name.startswith(f"{folder}/")]
        # Outside a repository, a folder with other notes is meant as a whole, not for its records alone.
        if source.has(".git") or source.has(".adr-dir") or not others:
            return source.within(folder)
    names = _record_names(source)
    names = names[:: len(names) // _FILES_TO_TELL_BY + 1]
    files = filter(None, (_peeked(source, name) for name in names))
    records = sum(file.is_record or file.looks_numbered for file in files)
    return source if records * 2 > len(names) else None


def read(source: Source) -> Iterator[Incoming]:
    names = _record_names(source)
    dates = (date for name in names for date in _DATE.findall(source.peek(name))[:1])
    order = source.date_order or evident_order(dates)
    statuses: dict[str, Status] = {}

    def read_one(name: str, text: str) -> Incoming | None:
        file = Candidate(name, text, source.folder, order)
        if file.is_template or not file.may_be_record:
            what = "a template" if file.is_template else "no decision record"
            source.notices.append(f"left out {name}, which is {what}")
            return None
        statuses[name] = _status(file)
        return _record(file, statuses[name], order)

    yield from source.read_each(names, read_one)
    source.notices[:0] = _notices(statuses)


def among_notes(source: Source, notes: Iterable[Incoming]) -> Iterator[Incoming]:
    """The notes of a folder, with the decision records among them made decisions of the stated standing."""
    statuses: dict[str, Status] = {}
    without_effect: list[str] = []
    for note in notes:
        entry, known = note.entry, note.foreign
        is_plain = known and isinstance(entry, Entry) and entry.kind in ("note", "decision")
        file = _among_notes(source, note.place) if is_plain else None
        if not (file and known and isinstance(entry, Entry)):
            yield note
        elif file.is_template and (file.is_record or re.search(r"adr\b|decision", file.name.lower())):
            source.notices.append(f"left out {note.place}, which is a template")
        elif not file.is_record and (verdict := file.verdict_against):
            yield note._replace(entry=entry.changed(_standing(verdict)))
        elif not file.is_record:
            # A status in the frontmatter has its notice as a field that does not fit.
            if "status" not in file.fields and (file.labelled_status or _NO_STATUS).standing != ACTIVE:
                without_effect.append(note.place)
            yield note
        else:
            status = statuses[note.place] = _status(file)
            known = known._replace(
                names=[*known.names, number_of(note.place)],
                relations=list(dict.fromkeys([*known.relations, *_stated_relations(file)])),
            )
            yield note._replace(entry=entry.changed(_decision(status)), foreign=known)
    source.notices[:0] = _notices(statuses)
    if without_effect:
        source.notices.append(
            f"found a status in {counted(len(without_effect), 'note')}, where it has no effect:"
            f" {_listed(without_effect)}; --format adr reads such notes as decisions"
        )


def _among_notes(source: Source, name: str) -> Candidate | None:
    with suppress(KybError):
        text = source.text_again(name)
        low = f"{name} {text}".lower()
        if any(word in low for word in _RECORD_WORDS) or ("adr" in low and re.search(r"\badr", low)):
            return Candidate(name, text, source.folder, source.date_order)
    return None


def stated_status(path: str, text: str) -> tuple[str, bool, str]:
    """What a file says of itself if it is a decision record: its status, whether it no longer holds, and
    the link or number of the record that supersedes it."""
    file = Candidate(path, text)
    if file.is_template or not file.may_be_record:
        return "", False, ""
    # In other documents, what follows the first line is often a list of the statuses that something can have.
    first_lines = [place[:1] for place in file.stated.places]
    is_record = file.is_record or file.looks_numbered
    status = _status(file) if is_record else status_of(first_lines, None) or _NO_STATUS
    successor = next((name for verb, name in _stated_relations(file) if verb == "superseded_by"), "")
    is_outdated = status.standing in (SUPERSEDED, STALE)
    # Many other documents have a section called Status, which holds prose.
    is_status = is_outdated or len(status.text.split()) == 1
    return (status.text[:60] if is_status else status.word if is_record else ""), is_outdated, successor


def _record_names(source: Source) -> list[str]:
    """The pages, less the templates and the indexes. An `index.md` alone in a subfolder is a page."""
    folders = Counter(posixpath.dirname(name) for name in source.pages if not is_index(name))

    def is_listing(name: str) -> bool:
        if not is_index(name) or ("/" in name and not folders[posixpath.dirname(name)]):
            return False
        return not ((file := _peeked(source, name)) and file.is_record)

    return [name for name in source.pages if not (is_named_template(name) or is_listing(name))]


def _peeked(source: Source, name: str) -> Candidate | None:
    with suppress(KybError):
        return Candidate(name, source.peek(name), source.folder, source.date_order)
    return None


def _status(file: Candidate) -> Status:
    status = file.status or _NO_STATUS
    if status.standing == ACTIVE and any(verb == "superseded_by" for verb, _ in _field_relations(file)):
        return Status(SUPERSEDED, SUPERSEDED, SUPERSEDED)
    return status


def _decision(status: Status) -> Fields:
    return {"kind": "decision", **({"adr_status": status.text} if status.text else {}), **_standing(status)}


def _standing(status: Status) -> Fields:
    reason: Fields = {"reason": f"The source has it as {status.word}."} if status.standing == STALE else {}
    return {"standing": status.standing, **reason}


def _notices(statuses: dict[str, Status]) -> list[str]:
    """What a person should check. The records that became active come first, as notices may be cut short."""
    silent = [name for name, status in statuses.items() if status == _NO_STATUS]
    notices = [f"found no status in {counted(len(silent), 'record')}, taken as active: {_listed(silent)}"]
    doubted = sorted(statuses.items(), key=lambda named: named[1].standing != ACTIVE)
    return (notices if silent else []) + [
        f"{name} {status.doubt}; it is taken as {status.standing}" for name, status in doubted if status.doubt
    ]


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_FILES_TO_NAME]) + (", …" if names[_FILES_TO_NAME:] else "")


def _record(file: Candidate, status: Status, date_order: str | None) -> Incoming:
    name, fields, prose, heading = file.path, dict(file.fields), file.prose, file.heading
    foreign.set_aside(fields, *foreign.RESERVED)
    title = heading.text if heading else take_text(fields, "title") or file.name or stem_of(name)
    taken = set(range(heading.start, heading.end)) if heading else set()
    subheadings = (one.start for one in prose.headings if one != heading)
    for number, line in prose.plain_lines(range(next(subheadings, len(prose.lines)))).items():
        found = len(line) <= LONGEST_LINE and _FIELD_LINE.fullmatch(line.strip())
        if not found or (label := found[2].lower()) in fields or "|" in line:
            continue
        value = _COMMENT.sub("", found[3]).strip()
        if label != "status" or _is_covered(value, status):
            fields[label] = value
            # A line with a link stays in the body, so that the link is kept.
            taken |= set() if "](" in line else {number}
    if _is_covered(", ".join(texts_in(fields.get("status", ""))), status):
        fields.pop("status", None)
    foreign.set_aside(fields, "status")
    fields = {label: value for label, value in fields.items() if not _SUPERSESSION_FIELD.fullmatch(label)}
    # adr-tools wrote the day first before it took up ISO dates.
    date_order = date_order or ("dmy" if prose.span_of("status") else None)
    ours: Fields = {
        "title": _NUMBERED.sub("", title, 1) if _NUMBERED.match(title) else title,
        **_decision(status),
        **({} if "rejected" in fields else {"rejected": [*_rejected(prose)]}),
    }
    for written, field in _PEOPLE.items():
        people = [person.strip() for text in take_list(fields, written) for person in text.split(",")]
        ours[field] = [*filter(None, people)] or ours.get(field, [])
    key, stem = take_key(fields), file.name or stem_of(name)
    entry = foreign.fitted(key or key_from_title(stem), fields, ours, prose.without(taken), date_order)
    known = Foreign(name, [stem, number_of(name), key], _stated_relations(file), name)
    return Incoming(name, entry, bool(key), known)


def _is_covered(written: str, status: Status) -> bool:
    """Whether the entry's fields say all that this status does, so that it need not be kept."""
    text = plain(written)
    return text == status.text or (status.standing == SUPERSEDED and text.startswith("super"))


def _stated_relations(file: Candidate) -> list[tuple[str, str]]:
    lines = (line for line in file.stated.links if "~~" not in line and "[ ]" not in line)
    is_outdated = file.status and file.status.standing in (STALE, SUPERSEDED)
    banners = [line for place in file.stated.hints for line in place] if is_outdated else []
    relations = [relation for line in (*lines, *banners) for relation in _relations(line[:LONGEST_LINE])]
    # A list of possible statuses, or a supersession that was undone, names no successor.
    relations = [one for one in relations if one[0] != "superseded_by" or is_outdated]
    return list(dict.fromkeys([*relations, *_field_relations(file)]))


def _field_relations(file: Candidate) -> Iterator[tuple[str, str]]:
    for name, value in file.fields.items():
        if found := _SUPERSESSION_FIELD.fullmatch(name):
            verb = "supersedes" if found[1].lower() == "s" else "superseded_by"
            for target in texts_in(value):
                if plain(target) not in ("", "n/a", "none", "null", "false"):
                    yield from _relations(f"{verb.replace('_', ' ')} {target}") or [(verb, target)]


def _relations(line: str) -> list[tuple[str, str]]:
    """Each link, with the words before it as its verb: `Amended by [9. Help](0009-help.md)`."""
    line = _BARE_NUMBER.sub(r"\1ADR-", _COMMENT.sub("", line))
    relations, verb, start = [], "", 0
    for found in _TARGET.finditer(line):
        clause = re.split(r"[,;.(]", line[start : found.start()])[-1]
        words, start = " ".join(re.findall(r"[^\W\d_]+", clause.lower())), found.end()
        if supersession := _SUPERSESSION.search(words):
            verb = "supersedes" if supersession[1] == "s" else "superseded_by"
            verb = f"partly_{verb}" if PARTLY.search(words) else verb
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
