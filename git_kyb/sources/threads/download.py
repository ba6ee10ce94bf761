"""Bringing the local copy up to date: the newest first, and saved after every request."""

import json
import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from typing import TypeVar

from git_kyb.errors import KybError
from git_kyb.git.config_changes import OwnSettings
from git_kyb.git.locks import locked
from git_kyb.git.repository import Repository
from git_kyb.index.progress import Progress
from git_kyb.sources.threads.client import GH, GO_ON, PAGE, Client
from git_kyb.sources.threads.copy_writer import ALL_POSTS, UNLISTED_POSTS, CopyWriter, is_copy_of
from git_kyb.sources.threads.github import GitHub
from git_kyb.sources.threads.gitlab import GitLab
from git_kyb.sources.threads.local_copy import SETTING, is_switched_on
from git_kyb.sources.threads.project import Project, find_project, named_in_setting
from git_kyb.sources.threads.records import Post, Thread, Withdrawn
from git_kyb.sources.threads.site import Listing, Site, seconds
from git_kyb.text.times import iso

Answer = TypeVar("Answer")
_LOCK = "threads"
# Sites end a list after some hundred pages. What lies beyond is read from its other end.
_DEEPEST_PAGE = 250
_MOST_FAILURES = 3
_SECONDS_BETWEEN_MEMBERS = 24 * 3600


@dataclass(eq=False)
class _Stretch:
    """What is still to be read of a listing: the items that were last updated between two moments."""

    listing: str
    oldest: int
    newest: float = math.inf
    # The next request, and how many were made from the newest end.
    query: dict[str, str] | None = None
    pages: int = 0


def download(
    repository: Repository, progress: Progress, *, is_asked_for: bool = False, most_requests: float = math.inf
) -> None:
    """`is_asked_for` also sets `kyb.threads`. Nothing is changed until the site has answered."""
    with locked(repository, _LOCK, patience=0), _understood():
        project = own = find_project(repository)
        client = Client(repository, project.client, project.host, progress, most_requests)
        if is_new := not is_copy_of(repository, str(project), checks_for_damage=is_asked_for):
            project = _with_pull_requests(repository, client, project)
            is_new = project == own or not is_copy_of(repository, str(project))
        if project != own or not is_switched_on(repository):
            OwnSettings(repository).set(SETTING, "true" if project == own else str(project))
        with closing(CopyWriter(repository, str(project), is_new=is_new)) as writer:
            _Download(_site(repository, client, project), writer, progress).run()


class _Download:
    def __init__(self, site: Site, writer: CopyWriter, progress: Progress) -> None:
        self._site, self._writer, self._progress = site, writer, progress
        self._meta, self._failures = writer.database.meta(), list[KybError]()
        fresh = (_Stretch(name, int(self._meta.get(f"newest {name}", 0))) for name in site.listings)
        self._stretches = [
            *fresh,
            *(_Stretch(**one) for one in json.loads(self._meta.get("stretches", "[]"))),
        ]

    def run(self) -> None:
        self._read_members()
        self._read_listings()
        self._read_threads()
        if self._failures:
            raise self._failures[0]
        with self._writer.writing():
            self._writer.database.set_meta(checked=str(int(time.time())), unfinished="")

    def _read_listings(self) -> None:
        """All go back in time together."""
        waiting, total = [*self._stretches], 0
        while waiting:
            stretch = max(waiting, key=lambda one: one.newest)
            waiting.remove(stretch)
            with self._going_on():
                self._read_page(stretch)
                waiting += [stretch] if stretch in self._stretches else []
            # A site does not say how long a list is, but it numbers its threads in order.
            if "checked" not in self._meta and all(one.query for one in waiting):
                held, highest = self._writer.threads_so_far()
                total = total or highest
                self._progress("Downloading threads", min(held, total - 1) if waiting else total, total)

    def _read_page(self, stretch: _Stretch) -> None:
        listing, query = self._site.listings[stretch.listing], stretch.query
        ask = partial(self._site.client.get, listing.path, query or _query(listing, "desc", stretch.oldest))
        # A project may have its issues switched off.
        may_be_off = stretch.listing == "issues" and not query
        items, following = (_unless_absent(ask) if may_be_off else ask()) or ([], None)
        times = [seconds(item.get("updated_at") or item["created_at"]) for item in items]
        records = [record for item in items for record in self._site.records(stretch.listing, item)]
        if not (times and _advance(stretch, listing, times, following)):
            self._stretches.remove(stretch)
        begun = [asdict(one) for one in self._stretches if one.query]
        with self._writer.writing():
            self._writer.put(records)
            self._writer.database.set_meta(
                stretches=json.dumps(begun), **({"unfinished": "1"} if begun else {})
            )
            if times and not query:
                self._writer.database.set_meta(**{f"newest {stretch.listing}": str(max(times))})

    def _read_threads(self) -> None:
        """What takes a request for each thread, such as finding the deleted posts of one that changed."""
        writer = self._writer
        changed, new = writer.lacking(ALL_POSTS), writer.lacking(UNLISTED_POSTS)
        wanted = [*changed, *self._site.worth_asking(new, writer.review_counts())] if changed or new else []
        with writer.writing():
            for one in {*new}.difference(wanted):
                writer.replace_posts(one.name, (), ())
            writer.database.set_meta(**({"unfinished": "1"} if wanted else {}))
        are_new = {one.name for one in new}
        for done, thread in enumerate(sorted(wanted, key=lambda one: -one.updated)):
            self._progress("Downloading discussions", done, len(wanted))
            held = [] if thread.name in are_new else writer.posts(thread.name)
            with self._going_on():
                self._read_thread(thread, held)
        self._progress("Downloading discussions", len(wanted), len(wanted))

    def _read_thread(self, thread: Thread, held: list[Post]) -> None:
        try:
            kinds, posts = self._site.unlisted_posts(thread, held)
        except KybError as error:
            if error.code != "not_found":
                raise
            with self._writer.writing():
                self._writer.put([Withdrawn(thread.name)])
        else:
            with self._writer.writing():
                self._writer.replace_posts(thread.name, kinds, posts)

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """A list or a thread that the site fails on does not hold up the others, unless many fail."""
        try:
            yield
        except KybError as error:
            self._failures.append(error)
            if error.code != "site_failed" or len(self._failures) >= _MOST_FAILURES:
                raise

    def _read_members(self) -> None:
        now = int(time.time())
        if abs(now - int(self._meta.get("members", 0))) >= _SECONDS_BETWEEN_MEMBERS:
            names = _unless_absent(self._site.members) or []
            with self._writer.writing():
                self._writer.set_members(names)
                self._writer.database.set_meta(members=str(now))


def _query(listing: Listing, direction: str, oldest: int) -> dict[str, str]:
    since = {listing.since: iso(oldest)} if listing.since and oldest else {}
    return {**listing.query, listing.direction: direction, **since, **PAGE}


def _advance(stretch: _Stretch, listing: Listing, times: list[int], following: dict[str, str] | None) -> bool:
    """Move past a page whose items have these times. False if the stretch is done."""
    if listing.since and stretch.pages >= _DEEPEST_PAGE:
        has_moved, stretch.oldest = max(times) > stretch.oldest, max(times)
        stretch.query = _query(listing, "asc", stretch.oldest) if has_moved else following
    else:
        stretch.newest, stretch.pages = min(times), stretch.pages + 1
        is_deep = listing.since and stretch.pages == _DEEPEST_PAGE
        stretch.query = _query(listing, "asc", stretch.oldest) if is_deep else following
    return bool(following) and stretch.oldest <= stretch.newest


def _site(repository: Repository, client: Client, project: Project) -> Site:
    return GitHub(client, project.path) if project.client == GH else GitLab(client, project.path, repository)


def _with_pull_requests(repository: Repository, client: Client, project: Project) -> Project:
    """The project, or its parent if it is a fork that has no pull request of its own."""
    site = _site(repository, client, project)
    pulls = next(iter(site.listings.values()))
    try:
        has_any = client.get(pulls.path, {**pulls.query, "per_page": "1"}).items
    except KybError as error:
        if error.code != "not_found":
            raise
        raise KybError(
            f"{project.host} has no project {project.path} that your login may read",
            f"check `{project.client} auth status`, or name the project: git config {SETTING} OWNER/NAME",
            code="no_site",
        ) from None
    parent = None if has_any or named_in_setting(repository) else _unless_absent(site.parent)
    return project._replace(path=parent.lower()) if parent else project


def _unless_absent(ask: Callable[[], Answer]) -> Answer | None:
    """None if the site does not have it, or does not show it to this login."""
    try:
        return ask()
    except KybError as error:
        if error.code not in ("not_found", "forbidden"):
            raise
        return None


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise KybError(
            f"the site's answer is not what its API should give ({type(error).__name__})",
            f"check that no proxy or sign-in page answers in its place, and {GO_ON}",
            code="bad_answer",
        ) from error
