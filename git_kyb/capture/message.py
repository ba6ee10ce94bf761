"""Taking a commit message apart: the items of a squash, the trailers, and the prose."""

import re
import textwrap
from typing import NamedTuple

from git_kyb.entry.kinds import DEFAULT_KIND, KINDS
from git_kyb.text.plain import one_line, paragraphs

# A Kyb trailer may stand anywhere, since a squash leaves trailers in the middle of the message.
# Its value may continue on indented lines.
_OUR_TRAILER = re.compile(r"^kyb(?:-([a-z]+|reviewed-key))?[ \t]*:(.*(?:\n[ \t]+\S.*)*)\n?", re.I | re.M)
_OTHER_TRAILER = re.compile(
    r"^(?:[a-z-]+-by|change-id|message-id|reviewed-on|git-svn-id|[a-z]+-revid|differential revision|cc):.*\n?"
    r"|^(?:fixes|closes|resolves|refs?|see-also|link|bug|issue|pr-url):? +(?:\S+,? ?){1,3}$\n?"
    r"|^fixes: [0-9a-f]{7,} .*\n?|^\(cherry picked from commit \w+\)\n?|^-{3,}$\n?"
    r"|^#? ?conflicts:\n(?:#?\t.*\n?)+",
    re.I | re.M,
)
_FENCE = re.compile(r"^ *(```|~~~).*?(?:^ *\1.*?$|\Z)", re.M | re.S)
_NOT_PROSE = re.compile(
    r"<!--.*?(?:-->|\Z)|`[^`\n]*`|\bhttps?://\S+|^(?: {4}|\t|[>#|$]| *[-*] \[[ x]\])[^\n]*", re.M | re.S
)
_FORGE_NUMBER = re.compile(r"\s*\([#!]\d+\)$")
_FORGE_ITEM = re.compile(r"(?:\A|(?<=\n\n))\* (?=[^\n]+(?:\n\n|\Z))")
_GIT_ITEM = re.compile(r"^commit ([0-9a-f]{40,64})\n(?:\w+:.*\n)+", re.M)
_COPIED_FROM = re.compile(r"^\(cherry picked from commit ([0-9a-f]{40,64})\)", re.M)
_REVERTS = re.compile(
    r"^(?:This reverts commit ([0-9a-f]{7,64})(?: \(.*\))?(?:, reversing\s+changes made to \w+)?[.,]?"
    r"|Reverts \S*#\d+)",
    re.M,
)
# These name entries that a reviewer has looked at, and state nothing. Older commits have the longer spelling.
_REVIEWED = ("reviewed", "reviewed-key")
# Nobody writes a longer message by hand.
READ_OF_EACH_END = 100_000
_OPTING_OUT = ("skip", "none", "no")


class Trailer(NamedTuple):
    kind: str
    text: str


class Item(NamedTuple):
    """What one commit said: a whole message, or its part of a squash."""

    subject: str
    # The body of the message, without its trailers.
    text: str
    trailers: list[Trailer]
    opts_out: bool
    # The keys that its Kyb-Reviewed trailers name.
    reviewed: list[str]

    @property
    def prose(self) -> str:
        """What the author wrote in sentences: no code, URLs, quotations, headings or tick boxes."""
        return _NOT_PROSE.sub(" ", _REVERTS.sub("", _FENCE.sub("", self.text)))


def items_of(message: str) -> list[Item]:
    """The parts of a message: the commit's own first, then one for each commit that it squashed."""
    if len(message) > 2 * READ_OF_EACH_END:
        message = f"{message[:READ_OF_EACH_END]}\n\n…{message[-READ_OF_EACH_END:]}"
    subject, _, body = paragraphs(message).partition("\n")
    body = body.lstrip("\n")
    if subject.startswith("Merge ") and (" into " in subject or " from " in subject) and "\n\n" in body:
        # A forge puts the pull request's title under a subject of its own.
        title, _, rest = body.partition("\n\n")
        subject, body = (subject, body) if "\n" in title else (title, rest)
    own, *squashed = _split_squash(subject, body)
    return [_item(subject, own), *(_item(*paragraphs(text).partition("\n")[::2]) for text in squashed)]


def has_our_trailer(message: str) -> bool:
    return "\nkyb" in message.lower() or "    kyb" in message.lower()


def plain_subject(subject: str) -> str:
    return _FORGE_NUMBER.sub("", one_line(subject))


def has_forge_number(subject: str) -> bool:
    return bool(_FORGE_NUMBER.search(subject))


def reverted_commits(message: str) -> list[str]:
    return [commit for commit in _REVERTS.findall(message) if commit] if "This reverts" in message else []


def named_origins(message: str) -> list[str]:
    """The commits that git says this one was made from, by `cherry-pick -x` or `merge --squash`."""
    squashed = _GIT_ITEM.findall(message) if "Squashed commit of the following:" in message else []
    return [*_COPIED_FROM.findall(message), *squashed]


def _split_squash(subject: str, body: str) -> list[str]:
    if "Squashed commit of the following:" in f"{subject}\n{body}":
        own, *rest = _GIT_ITEM.split(body)
        return [own.replace("Squashed commit of the following:", ""), *map(textwrap.dedent, rest[1::2])]
    parts = _FORGE_ITEM.split(body)
    return parts if len(parts) > 2 and (not parts[0] or _FORGE_NUMBER.search(subject)) else [body]


def _item(subject: str, text: str) -> Item:
    fenced = [found.span() for found in _FENCE.finditer(text)]
    trailers: list[Trailer] = []
    reviewed: list[str] = []

    def take(found: re.Match[str]) -> str:
        if any(start <= found.start() < end for start, end in fenced):
            return found[0]
        kind = (found[1] or "").lower()
        if kind in _REVIEWED:
            reviewed.extend(_named_keys(found[2]))
        else:
            trailers.append(Trailer(kind if kind in KINDS else DEFAULT_KIND, one_line(found[2])))
        return ""

    text = paragraphs(_OTHER_TRAILER.sub("", _OUR_TRAILER.sub(take, text)))
    meant = [one for one in trailers if one.text and one.text.lower() not in _OPTING_OUT]
    opts_out = any(one.text.lower() in _OPTING_OUT for one in trailers)
    return Item(one_line(subject), re.sub(r"\n{3,}", "\n\n", text), meant, opts_out, reviewed)


def _named_keys(value: str) -> list[str]:
    """The keys in `KEY, KEY (a remark)`. The words of the remark are not keys."""
    return re.findall(r"[^\s,;`]+", value.partition("(")[0].casefold())
