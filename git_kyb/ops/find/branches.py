"""The route `branches`: the branches of the code, and what history and the memory say about one."""

from dataclasses import dataclass, field
from typing import Annotated

from git_kyb.code.default_branch import DefaultBranch
from git_kyb.errors import NotFound
from git_kyb.memory.memory import REPO, Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.why import Why, why
from git_kyb.ops.find.why_markdown import EFFECTS, all_clear, trailer_wanted
from git_kyb.read.filters import AsOf
from git_kyb.read.source_choice import require_sources
from git_kyb.read.source_rows import source_row
from git_kyb.read.source_types import Source
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.sources.commits import commits_by_id
from git_kyb.sources.document import masked
from git_kyb.store.remote import usual_remote
from git_kyb.text.plain import quoted
from git_kyb.text.times import iso

# In place of a branch: what the owner has not committed.
_UNCOMMITTED = "HEAD"
_MOST_BRANCHES, _MOST_COMMITS = 500, 30
_FORMAT = "--format=%(refname)%00%(symref)%00%(HEAD)%00%(committerdate:unix)%00%(subject)"


@dataclass
class Branch:
    name: str
    # Of its last commit.
    title: str
    time: str
    checked_out: bool


@dataclass
class Judged:
    # What `why --diff --check` answers.
    answer: Why
    # The newest of its commits, and how many there are.
    commits: list[Source]
    commits_total: int
    # The check in words: that all is clear, what the change does to each entry's code, and the trailer that
    # would confirm those entries.
    all_clear: str | None
    effects: dict[str, str]
    trailer: str


@dataclass
class Branches(Result):
    # The latest first.
    branches: list[Branch] = field(default_factory=list)
    base: str | None = None
    judged: Judged | None = None


@operation
def branches(
    memory: Memory,
    name: Annotated[str | None, Arg("Judge this branch; HEAD means the uncommitted work.")] = None,
    *,
    base: Annotated[str | None, Arg("The branch to merge it into; by default the default branch.")] = None,
    as_of: AsOf = None,
) -> Branches:
    """List the branches of the code, and give the warnings and the check for one of them."""
    require_sources(memory)
    listed, default = _listed(memory)
    answer = Branches(list(listed.values())[:_MOST_BRANCHES], base or default)
    refs = {one.name: ref for ref, one in reversed(listed.items())}
    if name == _UNCOMMITTED and not memory.guest:
        answer.judged = _judged(memory, "HEAD", None, as_of)
    elif name:
        for one in (name, answer.base):
            if one not in refs:
                cause = f"there is no branch {quoted(one)}" if one else "no default branch is known"
                raise NotFound(cause, "choose the branch and its base among those of this clone")
        answer.judged = _judged(memory, refs[answer.base or ""], refs[name], as_of)
    return answer


def _listed(memory: Memory) -> tuple[dict[str, Branch], str | None]:
    """The branches by their refs, without the memory's own, and the name of the default one."""
    repository, own = memory.repository, f"/{memory.scopes[REPO].branch}"
    default = DefaultBranch(repository, usual_remote(repository)).ref
    listing = repository.git("for-each-ref", "--sort=-committerdate", _FORMAT, "refs/heads/", "refs/remotes/")
    found = {}
    for ref, target, star, time, title in (row.split("\0") for row in listing.text.split("\n") if row):
        default = target if target and ref == default else default
        if not (target or ref.endswith(own)):
            found[ref] = Branch(ref.split("/", 2)[2], masked(title), iso(int(time or 0)), star == "*")
    return found, found[default].name if default in found else None


def _judged(memory: Memory, base: str, tip: str | None, as_of: str | None) -> Judged:
    answer = why(memory, diff=f"{base}...{tip}" if tip else base, check=True, as_of=as_of)
    review, repository = answer.review, memory.repository
    assert review
    ids = repository.git("rev-list", f"{base}..{tip}", "--").text.split() if tip else []
    found = commits_by_id(repository, ids[:_MOST_COMMITS])
    return Judged(
        answer,
        [source_row(found[one].document, rank=_MOST_COMMITS) for one in ids[:_MOST_COMMITS]],
        len(ids),
        None if review.may_break or review.unseen else all_clear(review),
        {one.key: EFFECTS[one.effect].format(one.anchor) for one in (*review.may_break, *review.also)},
        trailer_wanted(review.may_break),
    )
