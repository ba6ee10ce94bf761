"""From a commit to its pull request, and from that to the issues that it closes."""

import re
from collections.abc import Iterable

from git_kyb.sources.threads.local_copy import LocalCopy
from git_kyb.sources.threads.merges import pull_request_named, way_in
from git_kyb.sources.threads.records import Thread

_REFERENCE = r"https?://[^\s)>,]+/\d+|(?:[\w.-]+(?:/[\w.-]+)+)?[#!]\d{1,12}\b"
_CLOSING = re.compile(
    r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)"
    rf":? +(?:issues? +)?((?:(?:{_REFERENCE})(?:,? +and +|, *| +)?)+)",
    re.I,
)


def pull_request_of(copy: LocalCopy, commit: str, message: str) -> Thread | None:
    """By the site's record, by the commit's message, or by the merge that brought it. Takes a full id."""
    if not copy:
        return None
    if own := copy.merged_as(commit) or _merged(copy, pull_request_named(message)):
        return own
    for step in way_in(copy.repository, commit, read_only=copy.read_only):
        if carrying := copy.merged_as(step.commit) or _merged(copy, step.reference):
            return carrying
    # Some projects apply a pull request by hand, and have the commit close it.
    return next((one for one in _closed_by(copy, [message]) if one.is_pull_request), None)


def issues_closed(copy: LocalCopy, texts: Iterable[str]) -> list[Thread]:
    """The issues that a pull request's description, or a commit's message, says it closes."""
    return [one for one in _closed_by(copy, texts) if not one.is_pull_request]


def _closed_by(copy: LocalCopy, texts: Iterable[str]) -> list[Thread]:
    lists = (found for text in texts for found in _CLOSING.findall(text)) if copy else ()
    named = (_referred_to(copy, reference) for one in lists for reference in re.findall(_REFERENCE, one))
    return [*dict.fromkeys(filter(None, named))]


def _merged(copy: LocalCopy, reference: str) -> Thread | None:
    """A site calls a pull request closed, not merged, if its commits were pushed by hand."""
    thread = _referred_to(copy, reference) if reference else None
    return thread if thread and thread.is_pull_request and thread.state != "open" else None


def _referred_to(copy: LocalCopy, reference: str) -> Thread | None:
    """None for a thread of another project."""
    if not (found := re.fullmatch(r"([^:]*)([#!]\d+)", reference)):
        return copy.named(reference)
    thread = copy.thread(found[2])
    return thread if thread and f"/{found[1]}/".lower().replace("//", "/") in thread.url.lower() else None
