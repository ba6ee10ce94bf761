"""Finding where a decision record states its status: frontmatter, lines, tables, badges and headings."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from git_kyb.entry.fields import Value
from git_kyb.entry.model import texts_in
from git_kyb.exchange.adr_status import (
    ACTIVE,
    LEAST_TRUSTED_LAST,
    STALE,
    SUPERSEDED,
    Status,
    starts_with_status,
    status_in,
)
from git_kyb.exchange.foreign import Fields
from git_kyb.exchange.links import MARKDOWN_LINK
from git_kyb.text.prose import Prose
from git_kyb.text.secrets import redact

_STATUS = "status|state|statut|estado|stato|статус|ステータス|状态|狀態|상태"
_LABEL = rf"(?:(?:adr|decision|current|document|approval)[ _-]?)?(?:{_STATUS})(?:[ _-](?:history|log))?"
_HAS_LABEL = re.compile(_STATUS)
_IS_LABEL = re.compile(rf"[\W\d]*{_LABEL}(?: (?:and|&|/) date)?\W*")
_PAIR = re.compile(rf"(?:^[\W\d]*|[|·•,;(.—–] ?|\d | - ){_LABEL} ?(?:[:=]+|[-–—] )(?P<value>.*)")
_BARE_PAIR = re.compile(rf"\W*{_LABEL} (?:is )?(?P<value>.*)")
_NEXT_PAIR = re.compile(r"[|·•,;] ?(?!super[sc]e)[a-z][a-z -]{1,20}:(?!//).*")
_RELATION = re.compile(r"\W*(?:super[sc]ee?de|replace)(?:s|d[ _-]by)\b")
_ABOUT_THE_RECORD = re.compile(r"[\W\d]*(?:meta ?data|meta|header|(?:document )?info(?:rmation)?|adr\b.*)\W*")
_ABOUT_A_PART = re.compile(r"option|alternative|pros and cons|example|template|appendix")
_LISTS_OTHERS = re.compile(r"\b(?:adr|id|title|name|option|feature|task|item|component|phase|\w+[ev]er)\b")
_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_STRUCK = re.compile(r"~~[^~]{1,500}~~|~[^~\s]{1,40}~|<(del|s|strike)>.{0,500}?</\1>", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.{0,5000}?-->", re.DOTALL)
_IMAGE = re.compile(r"!\[([^\[\]]{0,100})\]\(([^()]{0,500})\)|<img [^<>]{0,200}?src=\"([^\"]{0,500})[^<>]*>")
_BADGE = re.compile(r"status[-/]([^-/?]+)[-/]|[?&]message=([^&]+)|/badge/-?([^-/?]+)-\w+(?:$|[.?])", re.I)
_HTML_CELLS = re.compile(r"</t[dh]>(\s*)<t[dh]\b[^<>]*>", re.IGNORECASE)
_MARKUP = re.compile(r"</?[a-z][a-z\d]*(?: [^<>]*)?/?>|(?<!\w):[a-z_]+:(?!\w)|\[x\]|[*`\"]|\b_+|_+\b|\ufe0f")
_LINK = re.compile(MARKDOWN_LINK)
_BREAK = re.compile(r"<br ?/?>")
_UNTICKED = re.compile(r"(?:\[ \]|☐|⬜)[^\[☐☑☒⬜✅]*")
_LEADING_SIGNS = re.compile(r"\A\W+")
_IS_UNFINISHED = re.compile(r"[^|]*[\w,`)\]*] ?")
_GOES_ON = re.compile(r"[\s>]*+(?=[*_]{0,2}[a-z])(?![\w *-]{1,30}:|.*\|)")
_TITLE_MARK = re.compile(r"[\[(]([a-z][^\[\]()]*)[\])]|^(\w+):| [-–—] (\w+)$")
# Text beyond these limits is prose, which stays in the body.
LONGEST_LINE, _MOST_LINES = 2000, 100


class Stated(NamedTuple):
    # The lines of each place that states a status, as written.
    places: list[list[str]]
    # The lines that may link to other records, as written.
    links: list[str]
    # Places with a status that may be about something else, unless the file is known to be a record.
    hints: list[list[str]]


@lru_cache(512)
def plain(line: str) -> str:
    """A line in lower case, without markup, emoji and what was struck through or left unticked."""
    line = line[:LONGEST_LINE]
    if "~" in line or "<" in line or "[" in line:
        line = _LINK.sub(r"[\g<label>]", _IMAGE.sub(_badge, _STRUCK.sub("", line)))
    line = _UNTICKED.sub("", _BREAK.sub("; ", line.lower().replace("：", ":")))
    words = " ".join(_MARKUP.sub("", line).replace("&nbsp;", " ").split())
    return _LEADING_SIGNS.sub("", words).rstrip(". |")


def stated_in(fields: Fields, prose: Prose) -> Stated:
    stated = Stated(list(_in_fields(fields)), [], [])
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), _without_code(prose))
    # A status is put in lower case and cut, after which a secret in it would not be recognised.
    lines = redact(text, keep_lines=True).split("\n")
    is_head, outer = True, ""
    for position, (heading, following) in enumerate(pairwise([None, *prose.headings, None])):
        name = plain(heading.text) if heading else ""
        span = lines[heading.end if heading else 0 : following.start if following else len(lines)]
        span = _HTML_CELLS.sub(" | ", "\n".join(_unwrapped(span))).split("\n")
        outer = name if heading and heading.level <= 2 and position > 1 else outer
        if heading and position > 1 and _ABOUT_A_PART.search(outer):
            continue
        # A heading such as `Status: Accepted` is a line of the record's head, and does not end it.
        own = [] if _IS_LABEL.fullmatch(name) or not heading else list(_labelled([heading.text]))
        is_title = position <= 1 and not (heading and heading.level > 1 and name.startswith("context"))
        is_head = is_head and (is_title or bool(own) or bool(re.match(r"\w+:", name)))
        if heading and _IS_LABEL.fullmatch(name):
            if not any(map(str.strip, span)) and following and following.level > heading.level:
                span = [following.text]
            # A section called "Current state" describes the system, not the record.
            is_status = "state" not in name or (name == "state" and starts_with_status(plain(" ".join(span))))
            place = _section(span) if is_status else []
            if is_head or heading.level <= 2:
                stated.places.append(place)
            elif place and not any(stated.places):
                stated.hints.append(place)
        elif is_head or own or _ABOUT_THE_RECORD.fullmatch(name):
            stated.places.append([value for place in (*own, *_labelled(span)) for value in place])
            stated.links.extend(line for line in span if _RELATION.match(plain(line)))
            stated.hints.extend([line] for line in span if _is_banner(line))
        elif not any(stated.places):
            stated.hints.extend(place for place in _labelled(span) if starts_with_status(plain(place[0])))
    places = [place[:_MOST_LINES] for place in stated.places if place][:_MOST_LINES]
    links = [line[:LONGEST_LINE] for place in (*places, stated.links) for line in place]
    return Stated(places, links, stated.hints[:_MOST_LINES])


def title_hints(title: str) -> list[list[str]]:
    """What a title says of the status, as in `Use XML (rejected)`."""
    if _STRUCK.fullmatch(title):
        return [["withdrawn"]]
    marks = ("".join(groups) for groups in _TITLE_MARK.findall(title[:LONGEST_LINE].lower()))
    return [[mark] for mark in marks if _is_banner(mark)]


def status_of(places: list[list[str]], date_order: str | None) -> Status | None:
    """The status that the places state. Where they disagree, the least trusted one counts."""
    found = [status for place in places if (status := _status_at(place, date_order))]
    if not found:
        return None
    # Prose under a heading does not overrule a clear status elsewhere.
    clear = [one for one in found if one.word or len(one.text.split()) <= 3] or found
    status = max(clear, key=lambda one: LEAST_TRUSTED_LAST.index(one.standing))
    doubts = [one.doubt for one in clear if one.doubt]
    if status.standing == ACTIVE:
        doubts += [f'also says "{one.text[:80]}"' for one in found if one not in clear]
    if other := next((one for one in clear if one.standing != status.standing), None):
        doubts.append(f'says both "{other.text[:80]}" and "{status.text[:80]}"')
    return status._replace(doubt=status.doubt or next(iter(doubts), ""))


def _status_at(place: list[str], date_order: str | None) -> Status | None:
    lines = [re.sub(r"^\d\d?[.)] ", "", line) for line in map(plain, place) if line]
    if not lines and any(re.search(r"[^\s|:*>_-]", line) for line in place):
        # All of it is struck through, unticked or a picture.
        return Status("", "unreviewed", doubt="has a status that cannot be read")
    # adr-tools writes links with any verb under Status.
    said = [
        line
        for line in lines
        if not re.fullmatch(r"[a-z ]{1,30} \[\d+\. [^\[\]]*\]", line) or starts_with_status(line)
    ]
    return status_in(said, date_order)


def _in_fields(fields: Fields) -> Iterator[list[str]]:
    for name, value in fields.items():
        if _IS_LABEL.fullmatch(name.lower()):
            yield [_as_line(one) for one in (value if isinstance(value, list) else [value])]
        elif isinstance(value, dict):
            yield from _in_fields(value)


def _as_line(value: Value) -> str:
    return redact(", ".join(texts_in(value))).replace("\n", "; ")


def _without_code(prose: Prose) -> str:
    return "\n".join("" if number in prose.code else line for number, line in enumerate(prose.lines))


def _unwrapped(lines: list[str]) -> list[str]:
    """The lines with each wrapped sentence on one, so that no word from its middle passes for a status."""
    joined: list[list[str]] = []
    for above, line in pairwise(["", *lines]):
        if (goes_on := _GOES_ON.match(line)) and len(above.split()) > 5 and _IS_UNFINISHED.fullmatch(above):
            joined[-1].append(line[goes_on.end() :])
        else:
            joined.append([line])
    return [" ".join(parts) for parts in joined]


def _section(lines: list[str]) -> list[str]:
    """The lines under a Status heading, with labels and the frame of a table taken off."""
    labelled = [value for place in _labelled(lines) for value in place]
    rest = [
        line
        for line, below in pairwise([*lines, ""])
        if line.strip() and not _RULE.fullmatch(line) and not ("|" in below and _RULE.fullmatch(below))
    ]
    return [*labelled, *(line for line in rest if not labelled or _is_step(line))]


def _is_step(line: str) -> bool:
    return "|" not in line and not _PAIR.search(plain(line)) and not _IS_LABEL.fullmatch(plain(line))


def _labelled(lines: list[str]) -> Iterator[list[str]]:
    """The value or values of each label `Status` in these lines."""
    for number, line in enumerate(lines):
        if not _HAS_LABEL.search(line[:LONGEST_LINE].lower()):
            continue
        below, text = lines[number + 1 : number + _MOST_LINES], plain(line)
        cells = _cells(line)
        column = next((at for at, cell in enumerate(cells) if _IS_LABEL.fullmatch(plain(cell))), None)
        if column is not None and len(cells) > 1:
            values = _in_table(cells, column, below)
        elif column is not None and not line.partition(":")[2].strip("*_ \t"):
            values = _block(below)
        elif pair := _PAIR.search(text):
            values = [_value(line, pair["value"]), *_block(below, only_steps=True)]
        else:
            bare = _BARE_PAIR.fullmatch(text)
            is_pair = bare and (starts_with_status(bare["value"]) or re.match(r"\W*\*\*\w+\*\*", line))
            values = [_value(line, bare["value"])] if bare and is_pair else []
        if values:
            yield values


def _value(line: str, value: str) -> str:
    """A pair's value, with the line's links put back so that they can be followed."""
    # What is struck through or a picture has no plain text, and must not pass for a missing status.
    value = _NEXT_PAIR.sub("", value).strip()
    if not re.search(r"\w", value):
        return re.split("[:=]", line[:LONGEST_LINE], maxsplit=1)[-1] if "|" not in line else value
    for link in re.finditer(MARKDOWN_LINK, line[:LONGEST_LINE]):
        value = value.replace(f"[{link['label'].lower()}]", link[0], 1)
    return value


def _block(lines: list[str], *, only_steps: bool = False) -> list[str]:
    """The paragraph or list that follows a label."""
    block: list[str] = []
    for line in lines:
        if not line.strip() and (block or only_steps):
            break
        if only_steps and not starts_with_status(plain(line)):
            break
        block += [line] if line.strip() else []
    return block


def _cells(line: str) -> list[str]:
    return re.split(r"(?<!\\)\|", line[:LONGEST_LINE].strip(" >\t").removeprefix("|").removesuffix("|"))


def _in_table(cells: list[str], column: int, below: list[str]) -> list[str]:
    beside = cells[column + 1 : column + 2]
    is_header = below and "|" in below[0] and _RULE.fullmatch(below[0].lstrip("> "))
    if not is_header or (beside and starts_with_status(plain(beside[0]))):
        return beside
    rows = [_cells(line) for line in _block(below[1:]) if "|" in line]
    names = [plain(cell) for cell in cells]
    when = next((at for at, name in enumerate(names) if re.search("date|when|since", name)), len(names))
    # Several rows are a history only if they have dates; otherwise they list other things, or explain words.
    lists_others = any(map(_LISTS_OTHERS.fullmatch, names)) and min(when, column) > 0
    if len(rows) > 1 and (when == len(names) or lists_others):
        return []
    rows = [row for row in rows if len(row) > column]
    return [" ".join([row[column], *(row[when : when + 1] if len(rows) > 1 else [])]) for row in rows]


def _is_banner(line: str) -> bool:
    """Whether a line says by itself that the record no longer holds."""
    text = plain(line)
    status = status_in([text]) if starts_with_status(text) else None
    return bool(status and status.standing in (STALE, SUPERSEDED))


def _badge(image: re.Match[str]) -> str:
    address = unquote(image[2] or image[3] or "")
    found = _BADGE.search(address)
    words = "".join(found.groups("")).replace("_", " ") if found else ""
    if words and "status" in f"{image[1]} {address}".lower():
        return f"status: {words}"
    # A picture that is only called "status" is more likely that of a build.
    return words or ("" if _IS_LABEL.fullmatch((image[1] or "").lower()) else image[1] or "")
