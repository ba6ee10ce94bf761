"""Whether a message without a trailer holds a lasting decision, constraint or lesson, with its reason.

Every commit can be searched anyway, so a good account of one bug fix is not worth a person's review.
"""

import re

from git_kyb.capture.message import Item

_LEAST_WORDS = 20
_WORDS_OF_A_REVERT = 8
# A long message meets more of the phrases by chance, so it loses a point for each run of this many words.
_WORDS_FOR_A_POINT = 200
_WORDS_OF_AN_ESSAY = 50
_POINTS, _EAGER_POINTS = 5, 4

_BOT = re.compile(r"\[bot\]|\b(?:bot|dependabot|renovate|github-actions|weblate|pre-commit-ci)\b", re.I)
_CHORE = re.compile(
    r"^(?:fixup|squash|amend)! |^wip\b|^merged? (?:branch|remote|tag|pull request|pr\b|\S+ into )"
    r"|^(?:style|release|chore\((?:deps|release)[^)]*\)|build\(deps[^)]*\))!?:"
    r"|^(?:\S+: |\[[^]]*\] )*(?:"
    r"(?:prepare (?:for )?|cut |tag )?(?:release|version) v?\d|prepare (?:for |the )?release|v?\d+\.\d+\S*$"
    r"|bump|(?:update|upgrade) (?:\S+ (?:from \S+ )?to v?\d|dep|lock|translation)"
    r"|(?:move|rename|reformat|format|reindent|lint)[sd]?\b|(?:run|apply) (?:black|prettier|\S*fmt|\S*format)"
    r")|\b(?:change ?log|release notes|typos?|spelling|(?:fix|code) (?:formatting|whitespace|style))\b",
    re.I,
)
# Subjects of work whose explanation is seldom needed again.
_REPAIR = re.compile(
    r"\b(?:(?:bug|hot)?fix\w*|bugs?|correct|repair|regression|crash|leaks?|warnings?)\b", re.I
)
_SIDE_WORK = re.compile(
    r"\b(?:\w*tests?\d*|testsuite|docs?|document\w*|readme|man ?pages?|examples?|comments?|ci|gha|travis"
    r"|appveyor|todo|known_bugs|tidy\S*|clean ?ups?|clean up|refactor\w*)\b|\.(?:md|rst|\d)\b",
    re.I,
)
# A subject that sets how things are to be.
_POLICY = re.compile(
    r"\b(?:by default|deprecate\w*|drop\w*|disallow|forbid|never|always|no longer|prefer|require"
    r"|switch to)\b",
    re.I,
)
# A revert for one of these causes is undone again soon, or says nothing about the design.
_TEMPORARY_CAUSE = re.compile(
    r"\b(?:tests?|builds?|ci|mistake\w*|accident\w*|for now|temporar\w+|differently|later|next|follow\w*"
    r"|upcoming|wrong|fixed|no longer|not needed|release|problems?|issues?|reopens|warnings?)\b",
    re.I,
)
# A list of what was changed is long without explaining anything.
_LIST_ITEM = re.compile(r"^ *(?:[-*+•]|\d+[.)]) .*(?:\n +\S.*)*", re.M)
_REVERT_OF = re.compile(r'^(?:[^"]*"|revert\w* )', re.I)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n")
_WORD = re.compile(r"[^\W\d_]+(?:['’]\w+)?")


def _phrases(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


_REASON = _phrases(
    r"because|since (?:it|we|they|th\w+|there|a|an|some|most|all|no)|otherwise|so that|therefore|hence|thus"
    r"|in order to|to (?:avoid|prevent)|the reason|rationale|(?:this|which) (?:means|meant|caused)"
    r"|as (?:it|they|this|that)|, so"
)
_ARGUED_CHOICE = re.compile(r"\b(?:instead of|rather than|in favou?r of)\b.{0,200}\bbecause\b")
# What marks knowledge that outlasts its commit, with the points that each row gives once.
_MARKS = [
    # A choice that is called one.
    (3, _phrases(
        r"deliberate(?:ly)?|intentional(?:ly)?|on purpose|by design|design (?:decision|choice)|rationale"
        r"|(?:we|i)(?: have|'ve)? (?:chose|chosen|decided|opted|settled)|(?:was|been) (?:decided|chosen)"
        r"|from now on|going forward|our policy"
    )),
    # A way that was not taken.
    (3, _phrases(
        r"(?:an|the|one) alternative (?:\w+ )?(?:would|is|was)|alternatives? considered|alternatively"
        r"|another (?:option|approach|solution)|(?:we|i) (?:also )?considered"
        r"|(?:we|one) could (?:also|have|instead|just)|tempting"
    )),
    # A price that is accepted.
    (3, _phrases(
        r"trade-?\s?offs?|downsides?|drawbacks?|at the (?:cost|expense|price) of|outweighs?"
        r"|(?:not|n't|isn't|hardly) (?:\w+ )?worth|(?:maintenance|support) burden|is acceptable"
    )),
    # A rule for later changes.
    (1, _phrases(r"(?:must|should) (?:never|always)|must(?: not|n't)?|(?:is|are) not allowed|invariant")),
    # What cannot be counted on.
    (3, _phrases(
        r"(?:cannot|can't|can not|must not|should not|shouldn't) (?:safely|reliably|rely|assume|trust|depend)"
        r"|(?:no|not) guaranteed?|(?:not|isn't|aren't) (?:thread-?\s?safe|safe|portable|reliable)"
        r"|no (?:\w+ )?way (?:to|of|for)"
    )),
    # What the world outside demands.
    (1, _phrases(
        r"(?:rfc ?\d*|spec|specification|standard|posix)(?: \S+){0,3}"
        r" (?:says|states|requires|mandates|forbids)"
        r"|(?:according to|per|violates?) (?:the )?(?:rfc ?\d*|spec|specification|standard|posix)"
    )),
    (1, _phrases(r"backwards?[ -]compatib\w+|breaking change|break (?:existing|the a[bp]i)|historical\w*")),
    (1, _phrases(r"work-?\s?arounds?|(?:does not|doesn't|do not|don't) support|limitation")),
    # What was learned.
    (1, _phrases(r"(?:turns|turned) out|in practice|gotcha|footgun|pitfall|subtle\w*|surprising\w*")),
    # A judgement.
    (1, _phrases(
        r"(?:is|it's|seems|be) (?:\w+ )?(?:better|safer|simpler|preferable|best) to|(?:we|i) prefer"
        r"|we (?:do not|don't) want|(?:no|little) (?:good )?(?:point|reason|need) (?:in|to)|error[- ]prone"
    )),
    (1, _phrases(r"instead of|rather than|in favou?r of")),
    (1, _phrases(r"ideally|in theory|in principle|arguably|on the other hand|side[- ]effects?")),
]  # fmt: skip

# The first of these signals that matches decides the kind. Clones on different versions must make the
# same entry of a commit, so this table must not change.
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


def is_worth_reading(message: str) -> bool:
    """A quick test that rules out most messages before they are parsed."""
    if "\n" not in message.strip():
        return False
    text = _plain(message)
    return "revert" in text or bool(_REASON.search(text))


def is_reasoned_revert(item: Item) -> bool:
    """Whether a revert says what was wrong with the idea, not only that something broke."""
    reverted = _REVERT_OF.sub("", item.subject)
    is_plain = not any(one.search(reverted) for one in (_CHORE, _REPAIR, _SIDE_WORK))
    if is_plain and not _TEMPORARY_CAUSE.search(_plain(item.prose)):
        return len(_WORD.findall(item.prose)) >= _WORDS_OF_A_REVERT
    return _points(item) >= _POINTS


def guessed_kind(item: Item, eager: bool) -> str | None:
    """The kind of entry that a message suggests; None if it is not worth an entry."""
    if _CHORE.search(item.subject) or _points(item) < (_EAGER_POINTS if eager else _POINTS):
        return None
    fired = {found.lastgroup for found in _ANY_SIGNAL.finditer(_plain(f"{item.subject} {item.prose}"))}
    return next((kind for name, (kind, _) in _SIGNALS.items() if name in fired), "note")


def _points(item: Item) -> int:
    prose = _LIST_ITEM.sub("", item.prose)
    text = _plain(f"{item.subject} {prose}")
    words = len(_WORD.findall(text))
    if words < _LEAST_WORDS or not _REASON.search(text):
        return 0
    points = 1 + sum(worth for worth, phrases in _MARKS if phrases.search(text))
    points += 3 * any(_ARGUED_CHOICE.search(_plain(sentence)) for sentence in _SENTENCE_END.split(prose))
    points += bool(_POLICY.search(item.subject)) + (words >= _WORDS_OF_AN_ESSAY) - words // _WORDS_FOR_A_POINT
    return points - bool(_REPAIR.search(item.subject)) - 2 * bool(_SIDE_WORK.search(item.subject))


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())
