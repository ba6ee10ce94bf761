"""Which post stands for its thread in an answer, and which posts may be given unasked."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from git_kyb.index.searchable import Searched
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.measures import Words
from git_kyb.relevance.question import Question
from git_kyb.sources.table import COMMIT, THREAD, THREADS
from git_kyb.sources.threads.records import Post
from git_kyb.text.reasons import asks_why

_POSTS_JUDGED, _POSTS_REORDERED, _SPARE_POSTS = 25, 100, 100
# Every post has its thread's title, so a short one scores well without saying anything.
_SHORT, _LESS_IF_SHORT = 100, 0.1
# For a question that asks why. tests/bench/threads.py scores a change to them.
_REFUSAL, _FOR_AN_ANSWER, _FOR_THE_LAST_WORD = 1.1, 0.1, 0.05
# The comment that explains a closing may follow it by this long.
_SECONDS_TO_CLOSE = 600


def one_for_each_thread(
    question: Question, known: Knowledge, ranked: Iterable[Evidence]
) -> Iterator[Evidence]:
    """A thread has the place of its best post. A commit is given the name of its pull request."""
    if not (THREADS in known.sources and (copy := known.memory.sources.threads)):
        yield from ranked
        return
    from git_kyb.sources.threads.links import pull_request_of

    seen: set[str] = set()
    for hit in _refusals_first(known, iter(ranked)) if _asks_why_not(question.text) else ranked:
        document = hit.passage.document
        if document.kind == COMMIT and (pull := pull_request_of(copy, document.id, document.title)):
            yield hit._replace(subject=hit.passage._replace(document=document._replace(thread=pull.name)))
        elif document.kind != THREAD:
            yield hit
        elif document.thread not in seen:
            seen.add(document.thread)
            shown, *others = _standing_for(question, known, hit.passage)
            yield hit._replace(subject=shown, also=others)


def _asks_why_not(text: str) -> bool:
    return asks_why(text) and bool(re.search(r"(?i)n['’]t\b|\b(?:no|not|never|cannot)\b", text))


def _refusals_first(known: Knowledge, ranked: Iterator[Evidence]) -> Iterator[Evidence]:
    """What a project does not do has left no commit, but often a thread that was closed."""
    assert known.view
    best, until = [*islice(ranked, _POSTS_REORDERED)], known.view.until
    threads = map(known.memory.sources.threads.thread, {one.passage.document.thread for one in best})
    closed = {one.name for one in threads if one and one.at(until).state == "closed"}

    def weighed(one: Evidence) -> Evidence:
        return one._replace(
            strength=one.strength * (_REFUSAL if one.passage.document.thread in closed else 1)
        )

    return chain(sorted(map(weighed, best), key=lambda one: -one.strength), ranked)


def _standing_for(question: Question, known: Knowledge, best: Passage) -> list[Passage]:
    """The post to show, and then the proposal if that post turned it down."""
    from git_kyb.sources.thread_posts import description_of, docs_of_threads, document_of

    index, name = known.memory.sources, best.document.thread
    if not (asks_why(question.text) and known.view and (thread := index.threads.thread(name))):
        return [best]
    own, thread = docs_of_threads(index, [name]), thread.at(known.view.until)
    ranked = [one for one in known.rankings[False].best if one.doc in own][:_POSTS_JUDGED]
    documents = index.documents([one.doc for one in ranked])
    scores = {documents[one.doc].id: one.score for one in ranked}
    posts = index.threads.posts(name, known.view.until)
    others = {
        post.author: post for post in posts if post.author != thread.author and thread.state == "closed"
    }
    judges = {author for author, post in others.items() if index.threads.is_by_insider(post)}
    answers = [post for post in posts if post.author in judges and not post.path]
    last_word = [post for post in answers if post.time <= thread.closed + _SECONDS_TO_CLOSE][-1:]

    def worth(post: Post) -> float:
        return (
            scores.get(post.url, 0)
            + _FOR_AN_ANSWER * (post.author in judges)
            + _FOR_THE_LAST_WORD * (post in last_word)
            - _LESS_IF_SHORT * (len(post.text) < _SHORT)
        )

    # A proposal says why it is wanted, and never why it was not taken.
    if thread.is_pull_request and answers:
        heard = [
            post for post in posts if post.kind != "description" and post.author in {*judges, thread.author}
        ]
        chosen = [max([post for post in heard if post.url in scores] + last_word or answers, key=worth)]
        chosen.append(description_of(thread, posts))
    else:
        chosen = sorted((post for post in posts if post.url in scores), key=worth)[-1:]
    return [Passage(document_of(thread, post)) for post in chosen] or [best]


def best_to_give(known: Knowledge, part: Searched, text: str, limit: int) -> list[tuple[Passage, float]]:
    """The sources with the greatest share of a text's words, of those that may be given unasked.

    Anyone can write in a public thread, so a thread is heard only through its best post by an insider.
    """
    index, seen, given = known.memory.sources, set[str](), list[tuple[Passage, float]]()
    for (_, doc), share in Words([part], text).best(limit + _SPARE_POSTS * bool(index.threads)).items():
        one = Passage(document := index.documents([doc])[doc], doc)
        if document.kind != THREAD:
            given.append((one, share))
        elif document.thread not in seen and (fit := _by_an_insider(known, one)):
            seen.add(document.thread)
            given.append((fit, share))
        if len(given) == limit:
            break
    return given


def _by_an_insider(known: Knowledge, passage: Passage) -> Passage | None:
    """Without the title and the path, if an outsider chose those."""
    from git_kyb.sources.thread_posts import description_of

    copy, document = known.memory.sources.threads, passage.document
    thread, posts = copy.thread(document.thread), copy.posts(document.thread)
    if not (thread and any(one.url == document.id and copy.is_by_insider(one) for one in posts)):
        return None
    if copy.is_by_insider(description_of(thread, posts)):
        return passage
    return passage._replace(document=document._replace(title=thread.label.capitalize(), paths=(), context=""))
