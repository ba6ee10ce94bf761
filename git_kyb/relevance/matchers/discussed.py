"""What was said about some code on its way in: its pull request, the issues behind it, and its review."""

import os
from collections.abc import Container, Sequence
from functools import partial
from itertools import groupby

from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.question import Question
from git_kyb.sources.commits import ReadCommit, commits_by_id
from git_kyb.sources.document import Document, masked
from git_kyb.sources.table import COMMITS
from git_kyb.sources.thread_posts import description_of, document_of
from git_kyb.sources.threads.links import issues_closed, pull_request_of
from git_kyb.sources.threads.local_copy import LocalCopy
from git_kyb.sources.threads.records import Post, Thread
from git_kyb.text.decoding import as_text
from git_kyb.text.markup import without_markup
from git_kyb.text.reasons import reason_in, signs_of_a_reason

_MOST_COMMITS, _MOST_ISSUES = 20, 2
_WORDS_OF_A_REASON = 8
# So many characters of code in a row are seldom the same by chance.
_DISTINCTIVE = 20


def with_their_threads(known: Knowledge, commits: Sequence[Evidence]) -> list[Evidence]:
    """Each commit as one result with its pull request and the issues that they close.

    The one that best says why is shown. Where commits were not asked for, one without a thread is dropped.
    """
    assert known.view
    copy, until, found, seen = known.memory.sources.threads, known.view.until, [], set[str]()
    read = commits_by_id(copy.repository, {one.name for one in commits[:_MOST_COMMITS]})
    for one in commits:
        threads = _threads_of(copy, read[one.name], until) if one.name in read else []
        posts = (document_of(thread, _telling_post(copy, thread, until)) for thread in threads)
        parts = [*([one.passage] if COMMITS in known.sources else []), *map(Passage, posts)]
        issues = {thread.name for thread in threads if not thread.is_pull_request}
        if fresh := [part for part in parts if part.document.thread not in seen]:
            shown = max(fresh, key=partial(_worth_showing, issues=issues))
            seen.update(thread.name for thread in threads)
            found.append(one._replace(subject=shown, also=[part for part in parts if part is not shown]))
    return found


def _worth_showing(passage: Passage, issues: Container[str]) -> int:
    """An issue tells of the trouble but not of the choice, so it is the last resort."""
    text = _prose(passage.document.text)
    signs = signs_of_a_reason(text)
    if not signs and len(text.split()) < _WORDS_OF_A_REASON:
        return 0
    return 1 if passage.document.thread in issues else 2 + signs


def reason_from_threads(
    known: Knowledge, commit: ReadCommit, attempt: Document | None
) -> tuple[str, str] | None:
    """Why a revert or a fix was made, and the URL of the post that says so. Only insiders are heard."""
    copy, until = known.memory.sources.threads, known.corpus.moment.time
    posts = [post for one in _threads_of(copy, commit, until) for post in copy.posts(one.name, until)]
    # A review is about details, and what went wrong with an attempt is told after its merge.
    posts = [post for post in posts if post.kind != "review"]
    if attempt and (tried := pull_request_of(copy, attempt.id, attempt.title)):
        posts += [post for post in copy.posts(tried.name, until) if post.time > tried.closed]
    said = [
        (reason_in(masked(without_markup(post.text))), post) for post in posts if copy.is_by_insider(post)
    ]
    # A description is about the change, so it needs no sign of a reason.
    worth = [
        (signs_of_a_reason(reason) + 1.5 * (post.kind == "description"), -at, reason, post.url)
        for at, (reason, post) in enumerate(said)
        if reason and reason.rstrip(".") != commit.document.title
    ]
    best = max(worth, default=None)
    return best[2:] if best and best[0] else None


def reviews_at(question: Question, known: Knowledge, changes: Sequence[Evidence]) -> list[Evidence]:
    """The `review` exchanges on the lines, best first. `changes` are what `with_their_threads` gave."""
    assert known.view
    wrote_them = (one for one in changes if one.cue in ("line", "overwritten"))
    own = {part.document.thread for one in wrote_them for part in (one.passage, *one.also)}
    copy, until, found = known.memory.sources.threads, known.view.until, []
    for place in question.places:
        posts = [post for name in place.names for post in copy.reviews_of(as_text(os.fsencode(name)), until)]
        for file, ranges in place.parts if posts else ():
            code = _Code(file.lines)
            for _, group in groupby(sorted(posts, key=_exchange), _exchange):
                exchange = [*group]
                is_own = exchange[0].thread in own
                lines = code.place_of(exchange[0], may_have_changed=is_own)
                met = next((max(one[0], lines[0]) for one in ranges if lines and _overlap(one, lines)), None)
                if met and (post := _best_of(exchange)) and (thread := copy.thread(post.thread)):
                    document = document_of(thread, post)._replace(
                        paths=[as_text(os.fsencode(place.path))], line=met
                    )
                    worth = signs_of_a_reason(post.text) + is_own + (thread.at(until).state == "merged")
                    found.append(Evidence(Passage(document), "review", worth, through=document.paths[0]))
    return sorted(found, key=lambda one: (-one.strength, -one.passage.document.time))


def _threads_of(copy: LocalCopy, commit: ReadCommit, until: int | None) -> list[Thread]:
    pull = pull_request_of(copy, commit.document.id, commit.message)
    texts = [commit.message, *([description_of(pull, copy.posts(pull.name, until)).text] if pull else [])]
    threads = [*filter(None, [pull]), *issues_closed(copy, texts)[:_MOST_ISSUES]]
    return [one for one in threads if until is None or one.created <= until]


def _telling_post(copy: LocalCopy, thread: Thread, until: int | None) -> Post:
    """The description. If that says next to nothing, the first comment of an insider that gives a reason."""
    description = description_of(thread, posts := copy.posts(thread.name, until))
    if signs_of_a_reason(description.text) or len(description.text.split()) >= _WORDS_OF_A_REASON:
        return description
    statements = (post for post in posts if not (post.path or post.text.endswith("?")))
    reasons = (post for post in statements if signs_of_a_reason(post.text) > 1)
    return next(filter(copy.is_by_insider, reasons), description)


def _exchange(post: Post) -> str:
    return post.answers or post.id


def _best_of(exchange: Sequence[Post]) -> Post | None:
    """The post that says why, which is an answer rather than a question. None for a remark on a detail."""

    def worth(post: Post) -> tuple[int, bool]:
        return signs_of_a_reason(post.text), not post.text.endswith("?")

    said = [
        post for post in exchange if len(_prose(post.text).split()) >= _WORDS_OF_A_REASON or worth(post)[0]
    ]
    best = max(said, key=worth, default=None)
    return (
        None
        if best is None or (best.text.lower().startswith(("nit:", "nit ", "nitpick")) and worth(best)[0] < 2)
        else best
    )


def _prose(text: str) -> str:
    return " ".join(text.split("```")[::2])


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


class _Code:
    """A file in which the lines of a review are found again by their text, since their numbers change."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = [*map(_squeezed, lines)]
        self._places: dict[str, list[int]] = {}
        for at, line in enumerate(self._lines):
            self._places.setdefault(line, []).append(at)

    def place_of(self, post: Post, *, may_have_changed: bool) -> range:
        """Empty if they are gone, or could be in several places. A review often changes its own lines."""
        code, above = (
            [*map(_squeezed, text.split("\n"))] if text else [] for text in (post.code, post.above)
        )
        for before, lines in ((above, code), ([], code), (above, []))[: 3 if may_have_changed else 2]:
            if (lines or may_have_changed) and (
                start := self._only_place([*before, *lines], may_have_changed)
            ):
                return range(start + len(before), start + len(before) + max(len(lines), 1))
        return range(0)

    def _only_place(self, lines: list[str], is_likely: bool) -> int | None:
        if not lines or (len("".join(lines)) < _DISTINCTIVE and not (is_likely and any(lines))):
            return None
        places = [at for at in self._places.get(lines[0], ()) if self._lines[at : at + len(lines)] == lines]
        return places[0] + 1 if len(places) == 1 else None


def _squeezed(line: str) -> str:
    return "".join(line.split())
