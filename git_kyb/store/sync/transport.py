"""Fetching and pushing one branch, with the user's own git. Nothing here forces."""

import time

from git_kyb.errors import KybError
from git_kyb.git.gc_guard import Watch, despite_gc, secure
from git_kyb.git.refs import outlast_lock, read_ref, set_ref
from git_kyb.git.run import GitResult, failure
from git_kyb.store.divergence import is_cut
from git_kyb.store.remote import FETCH_STAMP, Remote

_FETCH = (
    *("fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules"),
    *("--no-write-fetch-head", "--no-auto-gc", "--refmap="),
)
# One less than what git takes for "unshallow everything", which would deepen the code as well.
_WHOLE_HISTORY = f"--depth={2**31 - 2}"
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_UNATTENDED_SECONDS = 120
_LOST_RACE = (
    b"fetch first",
    b"non-fast-forward",
    b"cannot lock ref",
    b"failed to update ref",
    b"incorrect old value",
    b"reference already exists",
)


class Transport:
    def __init__(self, remote: Remote, *, attended: bool = True) -> None:
        self.remote = remote
        self._repository = remote.repository
        self._attended = attended

    def fetch(self) -> str | None:
        """Bring the tracking ref up to date, with the branch's whole history. None if there is no branch."""
        name = self.remote.tracking_ref
        old = read_ref(self._repository, name)

        def attempt() -> str | None:
            watch = Watch(self._repository)
            try:
                tip = self._fetch_branch()
                if tip and watch.saw_gc():
                    secure(self._repository, tip, [old])
            except KybError:
                # Git would not fetch again what the ref claims to have.
                if watch.saw_gc():
                    set_ref(self._repository, name, old)
                raise
            return tip

        return despite_gc(self._repository, attempt, codes=("git", "unreachable"))

    def _fetch_branch(self) -> str | None:
        remote = self.remote
        refspec = f"+{remote.ref}:{remote.tracking_ref}"
        done = self._fetch(refspec)
        if not done.ok and (
            outlast_lock(self._repository, remote.tracking_ref) or b"cannot lock" in done.errors
        ):
            done = self._fetch(refspec)
        tip = None
        if b"couldn't find remote ref" in done.errors:
            set_ref(self._repository, remote.tracking_ref, None)
        else:
            self._check(done)
            tip = read_ref(self._repository, remote.tracking_ref)
            if tip and is_cut(self._repository, tip):
                self._check(self._fetch(refspec, _WHOLE_HISTORY))
                tip = read_ref(self._repository, remote.tracking_ref)
        self._repository.write_state(FETCH_STAMP, f"{int(time.time())}\n")
        return tip

    def peek(self) -> str | None:
        """Fetch the branch's commits without moving any ref, and return its tip."""
        tip = self.list_refs(self.remote.ref).get(self.remote.ref)
        if tip:
            self._check(self._fetch(self.remote.ref))
            if is_cut(self._repository, tip):
                self._check(self._fetch(self.remote.ref, _WHOLE_HISTORY))
        return tip

    def list_refs(self, *patterns: str, at_push_url: bool = False) -> dict[str, str]:
        name = self.remote.name
        # By a setting rather than as an argument, where a credential in it would show in `ps`.
        url = None if self.remote.exists else name
        if at_push_url and not url:
            url = self._repository.git("remote", "get-url", "--push", "--", name).text
        options = ["--config-env=remote.kyb-push-url.url=kyb_push_url"] if url else []
        done = self._git(
            *options, "ls-remote", "--", "kyb-push-url" if url else name, *patterns, kyb_push_url=url
        )
        self._check(done)
        return {ref: commit for commit, ref in (line.split("\t") for line in done.text.splitlines())}

    def common_commits(self, tip: str) -> list[str]:
        """The newest commits of `tip` that the remote holds, on a branch or not. An old git names none."""
        done = self._git(
            *("-c", "protocol.version=2", "-c", "fetch.negotiationAlgorithm=default", "fetch"),
            *("--no-recurse-submodules", "--negotiate-only", f"--negotiation-tip={tip}"),
            *("--", self.remote.name),
        )
        return done.text.split() if done.ok else []

    def push(self, commit: str) -> KybError | None:
        """Send a commit. Returns the error of a race that may be won next time, and raises any other."""
        remote = self.remote
        # The user's pre-push hook is for their code, and ours would start this very push again.
        done = self._git(
            *(
                "-c",
                f"remote.{remote.name}.mirror=false",
                "push",
                "--quiet",
                "--no-verify",
                "--no-follow-tags",
            ),
            *("--recurse-submodules=no", "--", remote.name, f"{commit}:{remote.ref}"),
        )
        if done.ok:
            return None
        lost_race = any(words in done.errors for words in _LOST_RACE)
        error = KybError(
            f"{remote.label} did not take {remote.branch}:\n{done.complaint}",
            "your writes are safe here; if a rule on the server blocks the push, exempt this branch,"
            f" choose another kyb.branch, or use `{self._repository.sync_command('to BRANCH')}`",
            code="rejected",
        )
        if lost_race:
            return error
        raise error

    def _fetch(self, refspec: str, *options: str) -> GitResult:
        whole_blobs = ["--no-filter"] if self._repository.promisor else []
        return self._git(*_FETCH, *whole_blobs, *options, "--", self.remote.name, refspec)

    def _git(self, *arguments: str, **variables: str | None) -> GitResult:
        return self._repository.git(
            *arguments,
            check=False,
            environment={**variables, **({} if self._attended else _NO_PROMPTS)},
            timeout=None if self._attended else _UNATTENDED_SECONDS,
        )

    def _check(self, done: GitResult) -> None:
        if done.lacks_room:
            raise failure(done)
        if not done.ok:
            raise KybError(
                f"cannot reach {self.remote.label}:\n{done.complaint}",
                f"your writes are safe here; run `git kyb sync` once `git fetch {self.remote.label}` works",
                code="unreachable",
            )
