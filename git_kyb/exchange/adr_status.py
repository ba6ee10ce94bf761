"""What the words of a decision record's status mean, and which step of a history holds today."""

import calendar
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_kyb.text.times import numeric_date

ACTIVE, UNREVIEWED, STALE, SUPERSEDED = LEAST_TRUSTED_LAST = ("active", "unreviewed", "stale", "superseded")
_FIRST_STEPS = "proposed|proposal|draft|drafted|rfc|wip|work in progress|open|idea|submitted"
_WORDS = {
    ACTIVE: "accepted|approved|adopted|active|decided|implemented|done|final|resolved|agreed|ratified"
    "|part(?:ly|ially) implemented"
    "|completed?|in effect|in force|valid|reinstated|re-?accepted|akzeptiert|angenommen|acceptée?"
    "|aceptad[oa]|aceit[oa]|принято|承認済み|已接受",
    UNREVIEWED: f"{_FIRST_STEPS}|pending|on hold|deferred|postponed|paused|suspended|reopened|undecided|tbd"
    "|(?:in|under|needs|awaiting) (?:review|discussion|progress|consideration|approval)|experimental"
    "|review(?=\\W*$)",
    # A rejected decision is stale, not retracted, since a tombstone would lose the reasons for rejecting it.
    STALE: "rejected|declined|deprecated|obsoleted?|withdrawn|abandoned|cancell?ed|retired|revoked|reverted"
    "|reversed|rescinded|retracted|overturned|dropped|discarded|denied|refused|archived|outdated|expired"
    "|inactive|invalid|rolled back|won['’]?t (?:do|fix|implement)|wontfix|no longer \\w+|abgelehnt"
    "|verworfen|veraltet|rejetée?|rechazad[oa]|rejeitad[oa]|obsolet[oa]|отклонено|却下|已拒绝",
    SUPERSEDED: "super[sc]ee?ded|replaced|ersetzt",
}
_ANY_WORD = "|".join(f"(?P<{standing}>{words})" for standing, words in _WORDS.items())
_FILLERS = (
    "this|the|adr|decision|record|document|it|is|was|has|been|now|later|then|since|currently|subsequently"
    "|finally|fully|formally|but|and|on|in|as|of|status|note|warning|caution|important|update"
)
# `@` stands for a date. A word such as `alternatives` after the status word shows that it is no status.
_LEAD = re.compile(
    rf"\W*(?:(?:{_FILLERS})\b\W*){{0,8}}?(?P<word>(?P<no>(?:not|never) (?:yet |been |be ){{0,2}})?"
    rf"(?:{_ANY_WORD}))(?![\w-])(?P<rest>.*)"
)
_ENDS_A_STATUS = re.compile(r"\s*(?:$|[^\w\s]|(?:by|in|on|as|at|for|with|because|since|due|see|per|via)\b)")
_CONDITION = re.compile(r"\W*?\?|\W*(?:no|not|false|if|once|when|unless|pending|subject to)\b")
_NOTHING = r"(?:n/?a|none|nothing|null|tbd|not applicable)?\W*"
_UNFILLED = re.compile(rf"(?: (?:by|on))? ?[:|]\W*{_NOTHING}| (?:by|on)\W*{_NOTHING}")
# Steps and remarks that leave the status as it was.
_REMARK = re.compile(
    r"\W*(?:amend|updat|revis|review|extend|clarif|relat|refin|complement|depend|creat|last\b|see\b|date\b"
    r"|notes?\b|super[sc]ee?des|replaces|deprecates|https?:)|[^:@]*\w ?:"
)
_LINK_ALONE = re.compile(rf"amend|super[sc]ee?des|replaces|super[sc]ee?ded by\W*{_NOTHING}$")
_DOUBT = re.compile(rf"\b(?:{_WORDS[STALE]}|{_WORDS[SUPERSEDED]}|(?:not|never) (?:accepted|approved))\b")
_SUPERSEDED_BY = re.compile(r"\bsuper[sc]ee?ded by\W+(?!n/?a\b|none\b)\w")
PARTLY = re.compile(r"\b(?:part(?:s|ly|ially)?|some|sections?)\b")
_ARROW = r"-+>|=>|[→⇒➡⟶]"
_BREAK = re.compile(r"[,;(/]|\b(?:but|then|and|or)\b")
_NEW_SENTENCE = re.compile(rf"{_ARROW}|[|]|\.\s|\s[-–—]\s")
# How a sentence names the record that it stands in.
_THIS_RECORD = re.compile(
    r"\b(?:this|the present) (?:adr|decision|record|document|proposal|rfc)\b(?! ?['’]s)"
    r"|\b(?:described|recorded) here\b"
)
_BY_THIS_RECORD = re.compile(
    rf"(?:{_WORDS[SUPERSEDED]}|deprecated|obsoleted) by (?:this (?!\[)|this$|the present|it\b)"
)
# A clause that stays with the record: "this approach was ...", or a note of when something happened.
_IS_OF_THIS = re.compile(
    r"\W*(?:this (?:\w+ )?(?:is|was|has)\b|(?:updated?|edit(?:ed)?|revised)\b[\W\d]*(?:on\W*)?(?:$|:))"
)
_CHOICE = re.compile(r"[|/]|\bor\b")
_MONTHS = [name[:3].lower() for name in calendar.month_name[1:]]
_DATE = re.compile(
    r"\b(?:(?P<numeric>\d\d?[-/.]\d\d?[-/.]\d{4})"
    r"|(?P<year>(?:19|20)\d\d)(?:[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?)(?:t[\d:.]+z?)?)?)?"
    rf"|(?:(?P<before>\d\d?)(?:st|nd|rd|th)?[ -])?(?P<name>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?[ -]"
    r"(?:(?P<after>\d\d?)(?:st|nd|rd|th)?,? )?(?P<its_year>\d{4}))\b"
)


class Status(NamedTuple):
    text: str
    standing: str
    # The word that decided; empty if none was understood.
    word: str = ""
    # Why a person should look at the record.
    doubt: str = ""


class _Step(NamedTuple):
    word: str
    standing: str
    line: str
    date: tuple[int, ...] = ()
    is_known: bool = True
    # Whether it stands in a sentence that may be about something other than the record.
    is_aside: bool = False


def starts_with_status(text: str) -> bool:
    """Whether a plain text opens with a status, as `this adr is deprecated` does and `draft beer` doesn't."""
    found = _LEAD.match(_DATE.sub("@", text))
    return bool(found and _ENDS_A_STATUS.match(found["rest"]) and not _UNFILLED.fullmatch(found["rest"]))


def status_in(lines: Sequence[str], date_order: str | None = None) -> Status | None:
    """The status that these plain lines state together, or None if they hold only remarks."""
    steps: list[_Step] = []
    passed_over: list[str] = []
    for line in lines:
        found = list(_steps(line, all(step.is_aside for step in steps), date_order, passed_over))
        undated = {step.standing for step in found if not (step.date or step.is_aside)}
        if len(undated) > 1 and _CHOICE.search(line) and not re.search(_ARROW, line):
            return _unclear(line)
        steps += found
    if any(step.is_known and not step.is_aside for step in steps):
        passed_over += (step.line for step in steps if step.is_aside)
        steps = [step for step in steps if not step.is_aside]
    if not steps:
        prose = next((line for line in lines if not _LINK_ALONE.match(line)), "")
        return _unclear(prose) if prose else None
    step = _latest(steps)
    if not (step and step.is_known):
        return _unclear(step.line if step else ", ".join(lines))
    doubted = (line for line in passed_over if _DOUBT.search(line) or _DATE.match(line))
    doubt = next(doubted, "") if step.standing == ACTIVE else ""
    is_whole = len(steps) == 1 and step.line.startswith(step.word)
    text = step.line if is_whole and step.standing != SUPERSEDED else step.word
    return Status(text, step.standing, step.word, doubt and f'also says "{doubt[:80]}"')


def _unclear(text: str) -> Status:
    return Status(text, UNREVIEWED, doubt=f'has the status "{text[:80]}", which is not understood')


def _steps(line: str, is_first: bool, date_order: str | None, passed_over: list[str]) -> Iterator[_Step]:
    """The steps of a history that one line names. A line with other words is added to `passed_over`."""
    dates = [_day(found, date_order) for found in _DATE.finditer(line)]
    text = _DATE.sub("@", line)
    whole = _LEAD.match(text)
    if whole and _UNFILLED.fullmatch(whole["rest"]) and "@" not in text and not is_first:
        return
    steps: list[_Step] = []
    seen = 0
    for clause, is_aside in _clauses(text):
        date = dates[seen] if "@" in clause and seen < len(dates) else ()
        seen += clause.count("@")
        if meaning := _meaning(clause.strip(), is_first and not steps):
            steps.append(_Step(*meaning, line, date, is_aside=is_aside))
        elif re.search(r"\w", clause) and not (_REMARK.match(clause) and not _DOUBT.search(clause)):
            # A few words on a line of their own, or with a date, are a step that has an unknown name.
            words = re.findall(r"[^\W\d]+", clause if date or re.search(_ARROW, text) else text)
            is_step = (
                len(words) <= 2 and not _REMARK.match(text) and (not steps or date or re.search(_ARROW, text))
            )
            if is_step and words and not re.match(r"\W*(?:on|by|in|as|since|from|at)\b", clause):
                steps.append(_Step(" ".join(words), UNREVIEWED, line, date, is_known=False))
            elif not _REMARK.match(text) or _DOUBT.search(text):
                passed_over.append(line)
    if len(steps) == len(dates):
        steps = [step._replace(date=date) for step, date in zip(steps, dates, strict=True)]
    yield from steps


def _clauses(text: str) -> Iterator[tuple[str, bool]]:
    """Each clause of a line, and whether a status word in it may be said of something else.

    That is so once the line has turned to another subject, until a sentence opens with a status word or a
    clause names the record.
    """
    is_off_subject = False
    for sentence in _NEW_SENTENCE.split(text):
        clauses = _BREAK.split(sentence)
        opening = _LEAD.match(clauses[0].strip())
        is_off_subject &= not opening or bool(re.match(r"\W*it\b", sentence))
        for clause in clauses:
            words = re.findall(r"[^\W\d]+", clause)
            if _THIS_RECORD.search(clause.partition(" by ")[0]) or (opening and words[:1] == ["later"]):
                is_off_subject = False
            elif not _LEAD.match(clause.strip()) and not _IS_OF_THIS.match(clause):
                is_off_subject |= not all(re.fullmatch(_FILLERS, word) for word in words)
            yield clause, is_off_subject


def _meaning(clause: str, is_first: bool) -> tuple[str, str] | None:
    """The status word that a clause opens with, and its standing."""
    found = _LEAD.match(clause)
    if not found:
        if _BY_THIS_RECORD.search(clause):
            return None
        is_superseded = _SUPERSEDED_BY.search(clause) and not (PARTLY.search(clause) or "not " in clause)
        return (SUPERSEDED, SUPERSEDED) if is_superseded else None
    word, rest = found["word"], found["rest"]
    standing = next(standing for standing in _WORDS if found[standing])
    if not (is_first or _ENDS_A_STATUS.match(rest)) or (not is_first and rest.startswith(" by:")):
        return (SUPERSEDED, SUPERSEDED) if _SUPERSEDED_BY.search(clause) else None
    if found["no"]:
        # "Not yet implemented" takes nothing from an acceptance before it.
        is_progress = re.search("implemented|done|complete|final|decided|resolved", word)
        if standing != ACTIVE or (is_progress and not is_first):
            return None
        return word, UNREVIEWED if is_progress or "yet" in clause else STALE
    if standing == ACTIVE and _CONDITION.match(rest):
        return clause, UNREVIEWED
    if standing == SUPERSEDED or (_SUPERSEDED_BY.search(rest) and not PARTLY.search(rest)):
        return None if PARTLY.match(rest.removeprefix(" in").strip()) else (SUPERSEDED, SUPERSEDED)
    return word, standing


def _latest(steps: list[_Step]) -> _Step | None:
    """The step that holds today: by date, by arrows, or else by the usual life of a decision."""
    if all(step.date for step in steps):
        last = max(step.date for step in steps)
        # A date without a day is as late as any in its month.
        steps = [step for step in steps if step.date == last[: len(step.date)]]
    if re.search(_ARROW, steps[0].line) and steps[0].line == steps[-1].line:
        return steps[-1]
    standings = {step.standing for step in steps}
    if len(standings) == len(_WORDS) and not any(step.date for step in steps):
        return None
    for standing in (SUPERSEDED, STALE):
        if standing in standings:
            return next(step for step in steps if step.standing == standing)
    later = [step for step in steps if not re.fullmatch(_FIRST_STEPS, step.word)]
    known = [step for step in steps if step.is_known]
    return known[0] if known and ACTIVE not in standings else (later or steps)[-1]


def _day(found: re.Match[str], date_order: str | None) -> tuple[int, ...]:
    """Year, month and day, as far as they are certain."""
    if numeric := found["numeric"] and numeric_date(found["numeric"]):
        return int(numeric.year), *(numeric.month_and_day(date_order) or ())
    if found["name"]:
        parts = [found["its_year"], _MONTHS.index(found["name"]) + 1, found["before"] or found["after"]]
    else:
        parts = [found["year"], found["month"], found["day"]]
    return tuple(int(part) for part in parts if part)
