"""Telling a decision record from a note, an index and a template, by its name and by what it holds."""

import posixpath
import re
from functools import cached_property

from git_kyb.entry.fields import STANDINGS
from git_kyb.exchange.adr_layout import plain, stated_in, status_of, title_hints
from git_kyb.exchange.adr_status import ACTIVE, Status
from git_kyb.exchange.page import read_page, stem_of, top_heading
from git_kyb.text.prose import Prose

FOLDER_NAME = re.compile(
    r"(?:architectur(?:e|al)[-_ ])?(?:adrs?|decisions|decision[-_ ](?:records?|log))", re.I
)
_NUMBERED_NAME = re.compile(r"(\d{1,5})[-_ ](?!\d\d-\d\d\b).+")
_ADR_NAME = re.compile(r"(?:[a-z\d]+[-_ ]){0,2}adr[-_ ]?(?:[a-z]+[-_]){0,2}(\d{1,5})(?:[-_ .].*)?", re.I)
_DATED_NAME = re.compile(r"(?:19|20)\d\d-?\d\d-?\d\d[-_ ].+")
_OTHER_NUMBERED_NAME = re.compile(r"[a-z]{1,10}[-_]?\d{1,5}(?:[-_ ].*)?", re.IGNORECASE)
_INDEX = re.compile(r"readme|_?index|toc|license", re.IGNORECASE)
_TEMPLATE = re.compile(
    r"(?:(?:\w+[-_ ])?(?:m?adr|decision|record)[-_ ]?|(?:\d+|[nx]+|y+m+d+)[-_ ]|_){0,4}template"
    r"(?:[-_ .](?:m?adr|bare|minimal|short|long|full|v?\d+))*",
    re.IGNORECASE,
)
# `0012-use-adr-template` is a decision.
_ABOUT_A_TEMPLATE = re.compile(r"0*[1-9]\d*[-_ ](?!m?adr|template)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\W*(?:adr\W*)?(?:\d+|n+|x+|number)?\W*(?:short )?title\b(?:\W*$| of\b)|\{.*\}$")
_DECISION = re.compile(r"[\W\d]*(?:the )?decision(?: outcome)?\W*")
_MADR_PART = re.compile(r"[\W\d]*(?:decision outcome|considered options|context and problem statement)\W*")
_VERDICT = re.compile(r"accepted|approved|proposed|rejected|declined|deprecated|superseded|withdrawn")
_STATUS_FOLDERS = ("rejected", "superseded", "deprecated", "obsolete", "withdrawn", "proposed", "draft")


def number_of(path: str) -> str:
    """The name by which other records refer to this one, such as `adr-0007`."""
    stem = _own_name(path)
    found = _NUMBERED_NAME.fullmatch(stem) or _ADR_NAME.fullmatch(stem)
    return f"adr-{int(found[1]):04}" if found else ""


def is_index(path: str) -> bool:
    return bool(_INDEX.fullmatch(stem_of(path)))


def is_named_template(path: str) -> bool:
    stem = stem_of(path)
    return bool(_TEMPLATE.fullmatch(stem)) and not _ABOUT_A_TEMPLATE.match(stem)


def has_record_name(path: str) -> bool:
    return bool(number_of(path) or _DATED_NAME.fullmatch(_own_name(path)))


def _own_name(path: str) -> str:
    """A record with a folder to itself is called `index.md` or `README.md`, and goes by the folder's name."""
    return posixpath.basename(posixpath.dirname(path)) if is_index(path) else stem_of(path)


class Candidate:
    """A Markdown file that may be a decision record. `folder` is the one that its path starts from."""

    def __init__(self, path: str, text: str, folder: str = "", date_order: str | None = None) -> None:
        self.path, self.name = path, _own_name(path)
        self.fields, body = read_page(text)
        self.prose = Prose(body)
        self.heading = top_heading(self.prose)
        self.stated = stated_in(self.fields, self.prose)
        self._title = self.heading.text if self.heading else str(self.fields.get("title", ""))
        self._parts = [plain(heading.text) for heading in self.prose.headings]
        self._folders = [posixpath.basename(folder), *path.lower().split("/")[:-1]]
        self._date_order = date_order

    @cached_property
    def labelled_status(self) -> Status | None:
        return status_of(self.stated.places, self._date_order)

    @cached_property
    def status(self) -> Status | None:
        """The status of a record, which a banner, its title or its folder may give as well."""
        hints = [*self.stated.hints, *title_hints(self._title)]
        if not self.labelled_status and self._folders[-1] in _STATUS_FOLDERS:
            hints.append([self._folders[-1]])
        return status_of([*self.stated.places, *hints], self._date_order)

    @property
    def verdict_against(self) -> Status | None:
        """A status by which any page, record or not, says that it was turned down or is only proposed."""
        status = self.labelled_status
        return status if status and status.standing != ACTIVE and _VERDICT.search(status.word) else None

    @property
    def is_template(self) -> bool:
        if is_named_template(self.path):
            return True
        if _PLACEHOLDER.match(self._title[:200].lower()):
            return not (self.status and self.status.word and number_of(self.path))
        is_called_so = "template" in self.name.lower() or {"template", "templates"} & {*self._folders[1:]}
        is_filled = self.status.word if self.status else has_record_name(self.path)
        return bool(is_called_so and not is_filled)

    @property
    def may_be_record(self) -> bool:
        """Whether the file counts as a record among other records."""
        if is_index(self.path):
            return self.is_record or bool(self.name and self.labelled_status and self.labelled_status.word)
        return bool(number_of(self.path) or self.stated.places or self._has_decision or self.is_record)

    @property
    def looks_numbered(self) -> bool:
        """Whether the file has a record's number and one of its parts, which is enough if most files do."""
        has_status = self.stated.places and "status" not in self.fields
        return bool(number_of(self.path) and not self._is_ours and (has_status or self._has_decision))

    @property
    def is_record(self) -> bool:
        """Whether the file is a record wherever it lies."""
        is_stated = bool(self.stated.places or self.status)
        if is_index(self.path) and not (is_stated and self.name and not FOLDER_NAME.fullmatch(self.name)):
            return False
        if self._is_ours:
            return False
        has_context = any("context" in part for part in self._parts)
        if self._has_decision and (is_stated or has_context):
            return is_stated or any(re.search("consequences|outcome|options", part) for part in self._parts)
        is_called_so = (
            _ADR_NAME.fullmatch(self.name)
            or re.match(r"(?:adr|(?:architectur\w+ )?decision record)\b", plain(self._title))
            or str(self.fields.get("type")).lower() == "adr"
            or (any(map(FOLDER_NAME.fullmatch, self._folders)) and not is_index(self.path))
        )
        if is_called_so:
            return is_stated or self._has_decision
        is_numbered = has_record_name(self.path) or _OTHER_NUMBERED_NAME.fullmatch(self.name)
        return bool(self.status and _VERDICT.search(self.status.word) and (is_numbered or has_context))

    @property
    def _has_decision(self) -> bool:
        return any(_DECISION.fullmatch(part) or _MADR_PART.fullmatch(part) for part in self._parts)

    @property
    def _is_ours(self) -> bool:
        """Whether the file is of our own Markdown export, which states its standing itself."""
        return self.fields.get("standing") in STANDINGS and {"kind", "title"} <= self.fields.keys()
