"""Asking a hosting site through the user's own `gh` or `glab`, which hold the login. Only GET is sent."""

import json
import math
import os
import re
import subprocess
import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from git_kyb.errors import KybError
from git_kyb.git.repository import Repository
from git_kyb.git.run import LOCATING_VARIABLES
from git_kyb.index.progress import Progress
from git_kyb.text.plain import one_line, printable
from git_kyb.text.secrets import redact

GH, GLAB = "gh", "glab"
PAGE = {"per_page": "100"}
_HOMES = {GH: "https://cli.github.com", GLAB: "https://gitlab.com/gitlab-org/cli"}
# Later versions of GitHub's API leave out a pull request's merge commit.
_HEADERS = {GH: ("-H", "X-GitHub-Api-Version: 2022-11-28"), GLAB: ()}
# By default both look for updates and send telemetry. Some variables would also change what they print.
_ENVIRONMENT = {
    **dict.fromkeys(("GH_NO_UPDATE_NOTIFIER", "GH_NO_EXTENSION_UPDATE_NOTIFIER", "DO_NOT_TRACK"), "1"),
    **dict.fromkeys(("GH_TELEMETRY", "GLAB_SEND_TELEMETRY", "GLAB_CHECK_UPDATE", "CHECK_UPDATE"), "false"),
    **dict.fromkeys(("GH_PROMPT_DISABLED", "GLAB_NO_PROMPT", "NO_COLOR"), "1"),
    **dict.fromkeys(("GH_PAGER", "GLAB_PAGER", "PAGER"), "cat"),
    **dict.fromkeys(("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GLAB_DEBUG", "GLAB_DEBUG_HTTP")),
    **dict.fromkeys(LOCATING_VARIABLES),
}
_SECONDS_FOR_AN_ANSWER = 120
_PAUSES_AFTER_A_FAILURE = (1, 4)
# A longer wait is left to the user. GitHub asks for a minute where it names no time.
_LONGEST_WAIT, _USUAL_WAIT, _MOST_WAITS = 120, 60, 4
# This share of the hourly limit is left for the user's other work.
_RESERVE = 0.02
_GH_HAS_NO_LOGIN = 4
GO_ON = "run `git kyb index` to go on from there"


class Page(NamedTuple):
    items: Any
    # The query for the following page, if there is one.
    following: dict[str, str] | None


class _Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes
    # What the site or the client said of a failure.
    complaint: str

    def number(self, name: str) -> int | None:
        """GitHub's headers have a prefix that GitLab's lack."""
        value = self.headers.get(name) or self.headers.get(f"x-{name}", "")
        return int(value) if value.isdecimal() else None


def run_client(repository: Repository, program: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    variables = {name: value for name, value in {**os.environ, **_ENVIRONMENT}.items() if value is not None}
    return subprocess.run(
        [program, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=repository.work_tree or repository.git_dir,
        env=variables,
        timeout=_SECONDS_FOR_AN_ANSWER,
    )


class Client:
    """A caller that is about something else gives `most_requests`, and is then never made to wait."""

    def __init__(
        self, repository: Repository, program: str, host: str, progress: Progress, most_requests: float
    ) -> None:
        self._repository, self._program, self._host, self._progress = repository, program, host, progress
        self._requests_left = most_requests
        self._not_before = 0.0

    def every(self, path: str) -> Iterator[Any]:
        query: dict[str, str] | None = PAGE
        while query:
            items, query = self.get(path, query)
            yield from items

    def get(self, path: str, query: Mapping[str, str] | None = None) -> Page:
        """The error's code is `not_found` or `site_failed` where only this path may be at fault."""
        address, pauses, waits = (
            f"{path}?{urlencode(query)}" if query else path,
            [*_PAUSES_AFTER_A_FAILURE],
            0,
        )
        while True:
            self._await_turn()
            answer = self._ask(address)
            if self._note_limits(answer, waits):
                waits += 1
            elif answer.status >= 500 and pauses:
                time.sleep(pauses.pop(0))
            else:
                return self._page(answer, path)

    def _await_turn(self) -> None:
        if self._requests_left <= 0:
            raise KybError("there is more to download", GO_ON, code="unfinished")
        self._requests_left -= 1
        wait = math.ceil(self._not_before - time.time())
        if wait > (_LONGEST_WAIT if self._requests_left == math.inf else 0):
            moment = time.strftime("%H:%M", time.localtime(self._not_before + 59))
            raise KybError(
                f"the rate limit of {self._host} has been reached",
                f"after {moment}, {GO_ON}",
                code="rate_limit",
            )
        if wait > 0:
            self._progress(f"Waiting {wait} s for the rate limit of {self._host}…", 0, 0)
            time.sleep(wait)

    def _note_limits(self, answer: _Answer, waits: int) -> bool:
        """Set when the next request may be sent. True if this one was refused for coming too soon."""
        after, left = answer.number("retry-after"), answer.number("ratelimit-remaining")
        is_spent = left is not None and left <= (answer.number("ratelimit-limit") or 0) * _RESERVE
        is_refused = answer.status == 429 or (
            answer.status == 403
            and (after is not None or left == 0 or "rate limit" in answer.complaint.lower())
        )
        if is_refused and waits >= _MOST_WAITS:
            self._not_before = time.time() + max(after or 0, 2 * _LONGEST_WAIT)
        elif is_refused and after is not None:
            self._not_before = time.time() + after
        elif is_spent and (reset := answer.number("ratelimit-reset")):
            self._not_before = reset + 1
        elif is_refused:
            self._not_before = time.time() + _USUAL_WAIT * 2**waits
        return is_refused

    def _ask(self, address: str) -> _Answer:
        program = self._program
        options = ("--hostname", self._host, "--method", "GET", "--include", *_HEADERS[program])
        try:
            done = run_client(self._repository, program, "api", *options, address)
        except FileNotFoundError:
            raise KybError(
                f"threads are downloaded with {program}, which is not on the PATH",
                f"install it from {_HOMES[program]}, then run: {self._login}",
                code="no_client",
            ) from None
        except subprocess.TimeoutExpired:
            return _Answer(0, {}, b"", f"no answer came in {_SECONDS_FOR_AN_ANSWER} seconds")
        complaint = redact(one_line(printable(done.stderr.decode(errors="replace"))))[:300]
        complaint = complaint.removeprefix("ERROR").removeprefix(f"{program}:").strip()
        found = re.search(rb"^HTTP/\S+ (\d{3})((?s:.*?))\r?\n\r?\n", done.stdout, re.M)
        if found is None:
            has_no_login = done.returncode == _GH_HAS_NO_LOGIN or "unauthenticated" in complaint.lower()
            return _Answer(401 if has_no_login else 0, {}, b"", complaint)
        lines = (line.partition(":") for line in found[2].decode(errors="replace").splitlines()[1:])
        headers = {name.lower(): value.strip() for name, _, value in lines}
        return _Answer(int(found[1]), headers, done.stdout[found.end() :], complaint)

    def _page(self, answer: _Answer, path: str) -> Page:
        host, status = self._host, answer.status
        if status == 200:
            # Only the query is taken from the link, so no answer can lead to another address.
            link = re.search(r'<([^>]*)>; *rel="next"', answer.headers.get("link", ""))
            following = dict(parse_qsl(urlsplit(link[1]).query)) if link else None
            return Page(json.loads(answer.body), following)
        if status == 401:
            raise KybError(
                f"{self._program} is not logged in to {host}", f"run: {self._login}", code="no_login"
            )
        if not status:
            message = f"{self._program} could not reach {host}: {answer.complaint}"
            raise KybError(message, f"check the connection, and {GO_ON}", code="unreachable")
        raise KybError(
            f"{host} answered {path} with {answer.complaint or f'HTTP {status}'}",
            f"later, {GO_ON}"
            if status >= 500
            else f"check what your login may read: {self._program} auth status",
            code="site_failed" if status >= 500 else "not_found" if status in (404, 410) else "forbidden",
        )

    @property
    def _login(self) -> str:
        return f"{self._program} auth login --hostname {self._host}"
