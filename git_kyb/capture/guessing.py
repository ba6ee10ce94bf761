"""Whether a message without a trailer explains something that is worth keeping."""

import re

from git_kyb.capture.message import Item

_LEAST_WORDS = 20
_WORDS_OF_AN_ESSAY = 60
_WORDS_OF_A_REVERT = 8

_BOT = re.compile(r"\[bot\]|\b(?:bot|dependabot|renovate|github-actions|weblate|pre-commit-ci)\b", re.I)
_CHORE = re.compile(
    r"^(?:fixup|squash|amend)! |^wip\b"
    r"|^(?:style|release|chore\((?:deps|release)[^)]*\)|build\(deps[^)]*\))!?:"
    r"|^(?:\S+: |\[[^]]*\] )*(?:"
    r"(?:prepare (?:for )?|cut |tag )?(?:release|version) v?\d|prepare (?:for |the )?release|v?\d+\.\d+\S*$"
    r"|bump|(?:update|upgrade) (?:\S+ (?:from \S+ )?to v?\d|dep|lock|translation)"
    r"|(?:move|rename|reformat|format|reindent|lint)[sd]?\b|(?:run|apply) (?:black|prettier|\S*fmt|\S*format)"
    r")|\b(?:change ?log|release notes|typos?|spelling|(?:fix|code) (?:formatting|whitespace|style))\b",
    re.I,
)
# A list of what was changed is long without explaining anything.
_LIST_ITEM = re.compile(r"^ *(?:[-*+•]|\d+[.)]) .*(?:\n +\S.*)*", re.M)
_WORD = re.compile(r"[^\W\d_]+(?:['’]\w+)?")

# Each signal, with the kind of entry that it suggests. The first signal that matches decides the kind.
_SIGNALS = {
    "alternative": (
        "decision",
        r"instead of|rather than|deliberate(?:ly)?|intentionally|on purpose|trade-?\s?offs?|work-?\s?arounds?"
        r"|alternative(?:ly|s)?|we (?:chose|considered|tried|decided)|i (?:chose|considered|tried|decided)",
    ),
    "trap": (
        "lesson",
        r"silent(?:ly)?|regress(?:ions?|ed)|races?|racy|deadlock\w*|corrupt\w*|data loss|leak(?:s|ed|ing)?"
        r"|outages?|use-after-free|(?:turns|turned) out|gotcha|footgun",
    ),
    "reason": (
        "note",
        r"because|otherwise|so that|to avoid|to prevent|the reason|root cause"
        r"|(?:this|which) (?:caused|meant)",
    ),
}
_ANY_SIGNAL = re.compile(
    r"\b(?:{})\b".format("|".join(f"(?P<{name}>{words})" for name, (_, words) in _SIGNALS.items()))
)


def is_bot(author: str) -> bool:
    return bool(_BOT.search(author))


def is_worth_reading(message: str, eager: bool) -> bool:
    """A quick test that rules out most messages before they are parsed."""
    if "\n" not in message.strip():
        return False
    text = " ".join(message.lower().split())
    return eager or "revert" in text or bool(_ANY_SIGNAL.search(text))


def is_reasoned_revert(item: Item) -> bool:
    return len(_WORD.findall(item.prose)) >= _WORDS_OF_A_REVERT


def guessed_kind(item: Item, eager: bool) -> str | None:
    """The kind of entry that a message suggests; None if it is not worth an entry."""
    prose, needed = item.prose, 1 if eager else 2
    if not prose.strip() or _CHORE.search(item.subject):
        return None
    text = " ".join(f"{item.subject} {prose}".lower().split())
    fired = {found.lastgroup for found in _ANY_SIGNAL.finditer(text)}
    is_essay = len(_WORD.findall(f"{item.subject} {_LIST_ITEM.sub('', prose)}")) >= _WORDS_OF_AN_ESSAY
    if len(fired) + is_essay < needed or len(_WORD.findall(text)) < _LEAST_WORDS:
        return None
    return next((kind for name, (kind, _) in _SIGNALS.items() if name in fired), "note")
