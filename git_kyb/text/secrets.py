"""Find secrets in text, without ever handing one back.

One Aho-Corasick pass finds the places where a secret could start; only there is a rule's pattern tried.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from git_kyb.text.secret_rules.commands import COMMANDS
from git_kyb.text.secret_rules.pairs import PAIRS
from git_kyb.text.secret_rules.rule import Rule, compiled
from git_kyb.text.secret_rules.settings import SETTINGS
from git_kyb.text.secret_rules.tables import TABLES
from git_kyb.text.secret_rules.tokens import MORE_TOKENS, TOKENS

# Every version has checked its writes by these. Stored entries and their fingerprints rely on them, so they
# may come to match less, but never more or another stretch of text.
_BASIC = (*TOKENS, *PAIRS)
# Where findings overlap, the earlier row names the kind: specific rules come first.
RULES = (*_BASIC, *MORE_TOKENS, *COMMANDS, *SETTINGS, *TABLES)

_LONGEST_LEAD = 32
_SHORT = 24


class Finding(NamedTuple):
    kind: str
    start: int
    end: int
    fingerprint: str  # of the secret's text: names a false alarm that a person has allowed


class _Span(NamedTuple):
    start: int
    end: int
    row: int


def find_secrets(text: str) -> list[Finding]:
    """The secrets in `text`, in order and without overlaps."""
    if not (spans := _spans(text)):
        return []
    # A basic finding keeps its extent, and with it the fingerprint that a person may have allowed.
    basic = _joined(span for span in spans if span.row < len(_BASIC))
    found = sorted([*basic, *_joined(span for span in spans if not _overlaps(span, basic))])
    return [Finding(RULES[row].kind, start, end, _fingerprint(text[start:end])) for start, end, row in found]


def _overlaps(span: _Span, ordered: list[_Span]) -> bool:
    earlier = bisect_left(ordered, (span.end,))
    return earlier > 0 and ordered[earlier - 1].end > span.start


def redact(text: str, *, keep_lines: bool = False) -> str:
    """`text` with "[secret]" in place of each secret. With `keep_lines`, no line changes its number.

    Call this before the text is cut, joined or respelled: a part of a secret is not recognised as one.
    """
    if not (spans := _spans(text)):
        return text
    kept = []
    position = 0
    for span in _joined(spans):
        breaks = "\n" * text.count("\n", span.start, span.end) if keep_lines else ""
        kept += [text[position : span.start], "[secret]", breaks]
        position = span.end
    return "".join([*kept, text[position:]])


def _spans(text: str) -> Sequence[_Span]:
    return _spans_of_short(text) if len(text) <= _SHORT else list(_confirmed_spans(text))


# The names of fields, and values such as `kind: note`, come again with every entry.
@lru_cache(64)
def _spans_of_short(text: str) -> Sequence[_Span]:
    return tuple(_confirmed_spans(text))


@cache
def _trigger_automaton() -> Any:
    import ahocorasick

    rows_by_trigger: dict[str, list[int]] = {}
    for row, rule in enumerate(RULES):
        for trigger in rule.trigger_words:
            rows_by_trigger.setdefault(trigger, []).append(row)
    automaton = ahocorasick.Automaton()
    for trigger, rows in rows_by_trigger.items():
        automaton.add_word(trigger, (len(trigger), rows))
    automaton.make_automaton()
    return automaton


def _confirmed_spans(text: str) -> Iterator[_Span]:
    # "İ" is the one letter that str.lower() lengthens, which would shift every later offset.
    folded = text.replace("İ", "?").lower()
    # No rule reads a stretch of text twice: that keeps the scan linear.
    read_until: dict[int, int] = {}
    for last, (length, rows) in _trigger_automaton().iter(folded):
        position = last + 1 - length
        for row in rows:
            if position < read_until.get(row, 0):
                continue
            rule = RULES[row]
            match = compiled(rule.pattern).match(text, position)
            if match is None:
                continue
            has_context = "secret" in match.re.groupindex
            start, end = match.span("secret" if has_context else 0)
            lead_start = _lead_start(rule, text, start)
            if lead_start is not None and rule.confirm(match):
                rest = compiled(rule.rest).match(text, end)
                end = rest.end() if rest else end
                parts = rule.parts(match) if rule.parts else [(lead_start, end)]
                yield from (_Span(begin, stop, row) for begin, stop in parts)
            elif rule.rest:
                continue  # only a short beginning was read, and another secret may start inside it
            read_until[row] = end


def _lead_start(rule: Rule, text: str, position: int) -> int | None:
    if not rule.lead:
        return position
    lead = compiled(rule.lead + r"\Z").search(text, max(0, position - _LONGEST_LEAD), position)
    return lead.start() if lead else None


def _joined(spans: Iterable[_Span]) -> list[_Span]:
    """Join overlapping spans, so that no part of either escapes redaction."""
    joined: list[_Span] = []
    for span in sorted(spans):
        if joined and span.start < joined[-1].end:
            previous = joined[-1]
            joined[-1] = _Span(previous.start, max(previous.end, span.end), min(previous.row, span.row))
        else:
            joined.append(span)
    return joined


def _fingerprint(secret: str) -> str:
    import hashlib  # loads OpenSSL, which a clean text has no need of

    return hashlib.sha256(secret.encode("utf-8", "surrogatepass")).hexdigest()[:12]
