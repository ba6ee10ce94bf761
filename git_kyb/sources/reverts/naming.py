"""How one commit's message names another, and whether it says that it takes that one back."""

import re
from typing import NamedTuple

from git_kyb.capture.message import plain_subject

_TAKES_BACK = r"\b(?:revert(?:s|ed|ing)?|undo(?:es)?|roll(?:s|ed|ing)? ?back|back(?:s|ed|ing)? ?out)\b"
_SAYS_SO = re.compile(_TAKES_BACK)
_ID = re.compile(r"(?<![\w#-])[0-9a-f]{7,64}\b")
_NUMBER = re.compile(r"(?:[#!]|\bgh-|/(?:pull|issues|merge_requests)/)(\d{1,9})\b")
_OWN_NUMBER = re.compile(
    r"\A[^\n]*\([#!](\d+)\)\s*$|\Amerge pull request #(\d+)|^(?:pr-url|closes|see merge request)\b.*\D(\d+)$",
    re.MULTILINE | re.IGNORECASE,
)
_QUOTED = re.compile(rf'{_TAKES_BACK}:? *"(.+)"|^revert: *(.+)', re.MULTILINE)
_STANDARD = re.compile(r"^\s*this reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)
_WITH_ITS_OBJECT = re.compile(rf'{_TAKES_BACK}:? *(?:commits? |pr |pull request )?(?:".+"|\S+)')
_OPENS_A_SENTENCE = re.compile(
    rf"(?:^|[.!] +)(?:this (?:\w+ ){{0,2}}|so |let'?s )?{_TAKES_BACK}", re.MULTILINE
)
_MAINLINE = re.compile(r"reversing\s+changes made to \w+")
_IN_PART = re.compile(r"\bpart(?:ial(?:ly)?|ly|s? of)\b")
# A list of commits may follow on the next lines.
_REACH = 300
_MOST_NAMES = 20


class Claim(NamedTuple):
    """What a message says that it takes back."""

    # The commits that it names near that word, as `names_of` gives them, and those right after the word.
    names: list[str]
    objects: list[str]
    # The ids in git's own line, which is believed even where the patches cannot be compared.
    ids: tuple[str, ...]
    is_partial: bool
    # Whether the subject or the start of a sentence says so, and not some passing remark.
    is_plain: bool


def names_of(commit: str, message: str) -> list[str]:
    """What a later message may call a commit: by its id, its subject, or a number that it mentions."""
    numbers = (f"#{number}" for number in _NUMBER.findall(message)[:3])
    return [commit[:7], _as_name(message.partition("\n")[0]), *numbers]


def claim_in(message: str) -> Claim | None:
    """None unless the message speaks of taking something back."""
    said = message.lower()
    # Most messages have none of these, and looking for a word is far quicker than for a pattern.
    if not ("revert" in said or "undo" in said or "roll" in said or ("back" in said and "out" in said)):
        return None
    said = _MAINLINE.sub("", said)
    places = [*_SAYS_SO.finditer(said)][:_MOST_NAMES]
    near = "\n".join(said[said.rfind("\n", 0, one.start()) + 1 : one.end() + _REACH] for one in places)
    if not near:
        return None
    return Claim(
        _names_in(near),
        _names_in("\n".join(_WITH_ITS_OBJECT.findall(near))),
        tuple(_STANDARD.findall(said)),
        bool(_IN_PART.search(near)),
        bool(_SAYS_SO.search(said.partition("\n")[0]) or _OPENS_A_SENTENCE.search(said)),
    )


def _names_in(said: str) -> list[str]:
    names = [
        *(one[:7] for one in _ID.findall(said)),
        *(_as_name(quoted or rest) for quoted, rest in _QUOTED.findall(said)),
        *(f"#{number}" for number in _NUMBER.findall(said)),
    ]
    return list(dict.fromkeys(names))[:_MOST_NAMES]


def is_named_in(text: str, commit: str, message: str) -> bool:
    """Whether a text shows that its author knows the commit. A copy of the commit's message does not."""
    own = {line.strip() for line in message.lower().split("\n")}
    said = "\n".join(line for line in text.lower().split("\n") if line.strip() not in own)
    numbers = {"".join(found) for found in _OWN_NUMBER.findall(message)}
    return (
        any(commit.startswith(one) for one in _ID.findall(said))
        or not numbers.isdisjoint(_NUMBER.findall(said))
        or _as_name(message.partition("\n")[0])[:-1] in said
    )


def _as_name(subject: str) -> str:
    return f'"{plain_subject(subject.lower())}"'
