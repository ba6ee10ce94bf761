"""What the default branch's history shows of a review: who, other than its author, let a commit in."""

import re
from collections.abc import Collection, Iterator

from git_kyb.capture.guessing import is_bot
from git_kyb.code.commits import OFFLINE, CodeCommit, read_commits
from git_kyb.code.default_branch import USUAL_NAMES
from git_kyb.git.objects_plumbing import lines
from git_kyb.git.repository import Repository

_HOST = re.compile(r"Git(?:Hub(?: Enterprise)?|Lab) <no-?reply@")
_AGENT = re.compile(
    r"^(?:claude(?: code)?|codex|copilot|cursor(?: agent)?|gemini(?: cli)?|opencode|openhands) <"
    r"|\(aider\b|<noreply@(?:anthropic|openai)\.com>",
    re.I,
)
# GitLab commits a merge in the name of whoever pressed the button, so only this line shows its hand.
_GITLAB_MERGE = re.compile(r"^See merge request \S*(?:!|/merge_requests/)\d+\s*$", re.M)
_REQUEST = re.compile(r"\A.*[#!]\d|^(?:PR-URL|Pull-Request|Reviewed-on|Part-of):", re.M)
_TARGET = re.compile(r" (?:into|to) '?([^\s']+)'?")
_RELEASE_BRANCH = re.compile(r"(?:branch|tag) '(?:[^/']+/)?(?:v?\d+\.[\dx]|(?:stable|release|maint\w*)\b)")
# What git calls the merge of a bare commit, or of another repository's HEAD.
_NO_BRANCH = re.compile(r"Merge (?:commit '[0-9a-f]+'|\S*[:/]\S*(?:\.git|/)?$)")


def is_program(who: str) -> bool:
    """Whether `Name <address>` is that of a bot or a coding agent."""
    return is_bot(who) or bool(_AGENT.search(who))


def acceptances(
    repository: Repository, tip: str, commits: Collection[CodeCommit], default_name: str
) -> dict[str, set[str]]:
    """For each of these landed commits, the merges, squashes and rebases by which it was accepted.

    A commit that the host or someone else committed is its own acceptance.
    """
    by_id = {one.id: one for one in commits}
    brought = list(_bringing_merges(repository, tip, sorted(by_id)))
    merges = {one.id: one for one in read_commits(repository, [merge for merge, _ in brought], "--no-walk")}
    found = {one.id: {one.id} if _was_applied(one) else set() for one in commits}
    for merge, commit in brought:
        if merge in merges and _accepts(merges[merge], by_id[commit], default_name):
            found[commit].add(merge)
    return found


def _was_applied(commit: CodeCommit) -> bool:
    if _merges_a_request(commit):
        return True
    if _HOST.match(commit.committer):
        # The host also commits what an app sends straight to a branch.
        return not is_program(commit.author)
    # An agent that names itself as the author commits in the same instant, as whoever git is set up for.
    is_own_work = is_program(commit.author) and commit.time == commit.committed
    return not (is_own_work or is_program(commit.committer) or _is_same(commit.committer, commit.author))


def _accepts(merge: CodeCommit, commit: CodeCommit, default_name: str) -> bool:
    if _merges_a_request(merge):
        return True
    if _catches_up(merge, default_name):
        return False
    if _HOST.match(merge.committer):
        return not is_program(merge.author)
    is_own = any(_is_same(merge.committer, who) for who in (commit.author, commit.committer))
    return not (is_own or is_program(merge.committer))


def _merges_a_request(commit: CodeCommit) -> bool:
    """Whether the host, or a bot that merges for it, made this commit of a pull request."""
    if len(commit.parents) > 1 and _GITLAB_MERGE.search(commit.message):
        return True
    is_merge_bot = len(commit.parents) > 1 and is_bot(commit.committer)
    return bool((is_merge_bot or _HOST.match(commit.committer)) and _REQUEST.search(commit.message))


def _catches_up(merge: CodeCommit, default_name: str) -> bool:
    """Whether it only takes in a shared branch, as `git pull` or a release does. That judges nothing."""
    shared = {default_name, *USUAL_NAMES, "upstream", "HEAD", *_TARGET.findall(merge.subject)} - {""}
    source = _TARGET.sub("", merge.subject)
    words = re.findall(r"[^\s'\",:]+", source)
    is_named = any(word in shared or word.partition("/")[2] in shared for word in words)
    return is_named or bool(_RELEASE_BRANCH.search(source) or _NO_BRANCH.match(source))


def _is_same(first: str, second: str) -> bool:
    """People keep their name across addresses, and their address across spellings of the name."""
    parts = (who.casefold().rpartition(" <")[::2] for who in (first, second))
    return any(one == other for one, other in zip(*parts, strict=True))


def _bringing_merges(repository: Repository, tip: str, commits: list[str]) -> Iterator[tuple[str, str]]:
    """Yield (merge, commit) for each merge on the way by which one of the commits came to `tip`."""
    parents = _graph(repository, tip, commits)
    cuts = sorted(repository.shallow_commits() & parents.keys() - {*commits})
    bits = {commit: 1 << number for number, commit in enumerate([*commits, *cuts])}
    cut_bits = sum(bits.get(commit, 0) for commit in repository.shallow_commits())
    # For each commit, the bits of the commits that it reaches.
    reaches: dict[str, int] = {}
    for commit, own in parents.items():
        reaches[commit] = bits.get(commit, 0)
        for parent in own:
            reaches[commit] |= reaches.get(parent, 0)
    waiting = [(tip, (1 << len(commits)) - 1)]
    while waiting:
        at, wanted = waiting.pop()
        while reaches.get(at, 0) & wanted and parents[at]:
            first, *others = parents[at]
            had = reaches.get(first, 0)
            for other in others:
                if brought := reaches.get(other, 0) & wanted & ~had:
                    waiting.append((other, brought))
                    for commit in (one for one in commits if bits[one] & brought):
                        # Beyond the end of a shallow history, the first parent may have had it already.
                        if not had & cut_bits & ~reaches[commit]:
                            yield at, commit
            at = first


def _graph(repository: Repository, tip: str, commits: list[str]) -> dict[str, list[str]]:
    """The parents of each commit since these, oldest first."""
    if not commits:
        return {}
    base = commits[0]
    # A few hundred at a time, to stay within the length of a command line.
    for start in range(1, len(commits), 500):
        shared = ("merge-base", "--octopus", base, *commits[start : start + 500])
        base = base and repository.git(*shared, check=False, environment=OFFLINE).text.partition("\n")[0]
    listing = repository.git(
        *("rev-list", "--parents", "--topo-order", "--reverse", "--stdin"),
        stdin=lines([tip, *([f"^{base}^@"] if base else [])]),
        check=False,
        environment=OFFLINE,
    )
    return {row[0]: row[1:] for row in map(str.split, listing.text.splitlines())}
