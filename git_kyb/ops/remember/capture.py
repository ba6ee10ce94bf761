"""`capture`: taking entries from commit messages, on request and for the hooks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from git_kyb.capture import rewrites
from git_kyb.capture.drafts import Skip, read_messages
from git_kyb.capture.progress import Tips, current_tips, ever_pushed, last_seen, note_seen
from git_kyb.capture.skip_log import note_skips, read_skips
from git_kyb.capture.squashes import left_out_trailers
from git_kyb.capture.untracked_tip import ask_for_untracked_tip
from git_kyb.code.commits import OFFLINE, CodeCommit, full_ids, read_commits
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput
from git_kyb.git.locks import locked
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE, REPO, is_frozen
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.hints import undo_hint
from git_kyb.read.corpus import Corpus
from git_kyb.registry.parameters import Arg, listed
from git_kyb.registry.results import Result
from git_kyb.store import binding
from git_kyb.store.remote import usual_remote
from git_kyb.text.plain import quoted
from git_kyb.write.apply_commits import CommitApplier, Tally, linked_commits
from git_kyb.write.landings import record_landings
from git_kyb.write.notes import refresh_notes
from git_kyb.write.private_drafts import waiting_trailers

# The most commits that a hook reads at once, and that `init` looks through.
_MOST_UNASKED = 5000


@dataclass
class Drafted:
    key: str
    title: str
    kind: str
    standing: str
    scope: str
    # `trailer`, `guess`, `revert` or `proposal`.
    captured: str
    commits: list[str]
    anchors: list[str]


@dataclass
class PassedOver:
    place: str
    cause: str


@dataclass
class Captured(Result):
    # How many commits were read.
    commits: int
    created: int
    updated: int
    dropped: int
    # The new entries.
    entries: list[Drafted]
    skipped: list[PassedOver]
    changed: bool
    dry_run: bool
    # The commit made in each scope.
    versions: dict[str, str]
    hints: list[str]


@dataclass
class Forecast:
    """What `capture` would find in the latest commits."""

    commits: int
    entries: int


@operation
def capture_commits(
    memory: Memory,
    revisions: Annotated[
        Sequence[str], Arg("The commits, as for `git log`; by default all of HEAD.", metavar="REVISIONS...")
    ] = (),
    *,
    dry_run: Annotated[bool, Arg("List what would be captured; write nothing.")] = False,
    eager: Annotated[bool, Arg("Also capture less certain cases: about twice as many entries.")] = False,
    proposals: str | None = None,
) -> Captured:
    """Turn the explanations in commit messages into entries. The hooks do this for new commits.

    A trailer such as `Kyb: TEXT` or `Kyb-Decision: TEXT` is always captured, and is shared once its
    commit is on the remote's default branch; a merged pull request counts as its review. Other messages
    are captured if they seem to state a lasting decision, constraint or lesson with its reason, and stay
    private until you approve them in `git kyb review`.

    With --proposals, standard input is an agent's reply with a fenced `knowledge-proposals` block, or
    that block's JSON array of kind, title, body and when. Up to ten become private entries for review.

    Example:
        git kyb capture --dry-run
        git kyb capture v1.2..HEAD --eager
    """
    if proposals is not None:
        if revisions or eager:
            raise InvalidInput(
                "--proposals reads no commits", "leave out the revisions and --eager", code="usage"
            )
        return _from_proposals(memory, proposals, dry_run)
    repository = memory.repository
    commits = read_commits(repository, _resolved(memory, listed(revisions)))
    captures, skips = read_messages(commits, lambda commit: True, eager)
    waiting = waiting_trailers(memory)
    pushed = ever_pushed(repository, _commits_of(waiting), remember=not dry_run)
    found = list(rewrites.recognised(repository, _tips(memory).all, linked_commits(memory), commits, pushed))
    captures += left_out_trailers(repository, found, waiting, pushed)
    if not dry_run and (remote := _code_remote(memory)):
        ask_for_untracked_tip(repository, remote)
    applier = CommitApplier(memory, _tips(memory), commits, captures, found, again=True)
    tallies = applier.run(dry_run=dry_run)
    skips += _skips_of(applier, tallies)
    if not dry_run:
        note_skips(repository, skips)
        refresh_notes(memory)
    entries = [_drafted(scope, one) for scope, tally in tallies.items() for one in tally.created]
    versions = {scope: tally.version for scope, tally in tallies.items() if tally.version}
    return Captured(
        commits=len(commits),
        created=len(entries),
        updated=sum(len(tally.updated) for tally in tallies.values()),
        dropped=sum(len(tally.dropped) for tally in tallies.values()),
        entries=entries,
        skipped=[PassedOver(*skip) for skip in skips],
        changed=bool(versions),
        dry_run=dry_run,
        versions=versions,
        hints=list(map(undo_hint, versions.values())),
    )


def start_watching(memory: Memory) -> Forecast:
    """Note where the hooks start to capture, and forecast what `capture` would find in earlier commits."""
    repository = memory.repository
    if last_seen(repository) is None:
        note_seen(repository, _tips(memory))
    refresh_notes(memory)
    commits = read_commits(repository, ["HEAD"], f"--max-count={_MOST_UNASKED}")
    keys = {one.entry.key for one in read_messages(commits, lambda commit: True)[0]}
    snapshots = Corpus(memory).snapshots.values()
    return Forecast(len(commits), sum(not any(own.version(key) for own in snapshots) for key in keys))


def capture_new_commits(memory: Memory, rewritten: Sequence[str], may_write: Callable[[], object]) -> None:
    """Capture from all that the branches have gained since the last run, so a missed hook loses nothing."""
    repository = memory.repository
    may_write()
    with locked(repository, "capture"):
        tips = _tips(memory)
        seen = last_seen(repository) or tips
        if repository.config.flag("kyb.capture", True):
            _capture_between(memory, seen, tips, rewritten, may_write)
        note_seen(repository, tips)
        record_landings(memory, may_write)
    refresh_notes(memory)


def _drafted(scope: str, entry: Entry) -> Drafted:
    return Drafted(
        *(entry.key, entry.title, entry.kind, entry.standing, scope, entry.text("captured")),
        *(entry.items("commits"), entry.items("anchors")),
    )


def _from_proposals(memory: Memory, text: str, dry_run: bool) -> Captured:
    from git_kyb.agents.proposals import FENCE, read_proposals
    from git_kyb.write.agent_proposals import Learned, keep_proposals

    proposals = read_proposals(text)
    if not proposals:
        memory.notice(f"nothing is proposed; give a JSON array, or a reply with a fenced {FENCE} block")
    kept, skipped, version = (
        keep_proposals(memory, proposals, dry_run=dry_run) if proposals else Learned([], [], None)
    )
    return Captured(
        commits=0,
        created=len(kept),
        updated=0,
        dropped=0,
        entries=[_drafted(PRIVATE, entry) for entry in kept],
        skipped=[PassedOver(one.place, one.cause) for one in skipped],
        changed=bool(version),
        dry_run=dry_run,
        versions={PRIVATE: version} if version else {},
        hints=[undo_hint(version)] if version else [],
    )


def _capture_between(
    memory: Memory, seen: Tips, tips: Tips, rewritten: Sequence[str], may_write: Callable[[], object]
) -> None:
    repository = memory.repository

    def gained(now: Sequence[str | None], then: Sequence[str | None]) -> list[CodeCommit]:
        revisions = [*filter(None, now), *(f"^{commit}" for commit in then if commit)]
        newest = read_commits(repository, revisions, f"--max-count={_MOST_UNASKED}") if now != then else []
        # A trailer was asked for, so it is found however many commits came after it.
        marked = len(newest) == _MOST_UNASKED and read_commits(repository, revisions, "-i", "--grep=^ *kyb")
        return list({one.id: one for one in (*newest, *(marked or ()))}.values())

    told = rewrites.reported(rewritten)
    new = [*gained(tips.all, seen.all), *read_commits(repository, [one.new for one in told], "--no-walk")]
    waiting = waiting_trailers(memory)
    # A trailer may have landed while it could not be shared: under an agent, or in a frozen scope.
    drafted = {*full_ids(repository, _commits_of(waiting)).values()}
    overdue = read_commits(repository, sorted(drafted - tips.not_landed(repository, drafted)), "--no-walk")
    commits = list({one.id: one for one in (*new, *gained([tips.landed], [seen.landed]), *overdue)}.values())
    pushed = ever_pushed(repository, drafted, remember=True)
    known = {one.old for one in told}
    found = [
        *told,
        *rewrites.recognised(repository, tips.all, linked_commits(memory) - known, commits, pushed),
    ]
    # A teammate's message is for that teammate to judge.
    own = repository.git("var", "GIT_COMMITTER_IDENT", check=False).text
    name, _, address = own.partition(">")[0].partition(" <")
    guessed = {one.new for one in found if not one.is_copy} | {
        one.id
        for one in new
        if any(
            who.startswith(f"{name} <") or who.endswith(f"<{address}>") for who in (one.author, one.committer)
        )
    }
    eager = repository.config.flag("kyb.eager")
    captures, skips = read_messages(commits, lambda commit: commit.id in guessed, eager)
    captures += left_out_trailers(repository, found, waiting, pushed)
    applier = CommitApplier(memory, tips, commits, captures, found)
    skips += _skips_of(applier, applier.run(may_write=may_write))
    asked = {one.id for one in commits if one.id in guessed and _has_trailer(one)}
    for commit, cause in skips:
        if commit in asked and commit not in dict(read_skips(repository)):
            memory.notice(f"the Kyb trailer of {commit[:12]} made no entry: {cause}")
    note_skips(repository, skips)


def _has_trailer(commit: CodeCommit) -> bool:
    return bool(re.search(r"(?im)^ *kyb(?!-reviewed)(-\w+)?:(?! *skip$)", commit.message))


def _skips_of(applier: CommitApplier, tallies: dict[str, Tally]) -> list[Skip]:
    return list(
        dict.fromkeys([*applier.skips, *(skip for tally in tallies.values() for skip in tally.skips)])
    )


def _commits_of(entries: Sequence[Entry]) -> set[str]:
    return {commit for entry in entries for commit in entry.items("commits")}


def why_trailers_wait(memory: Memory) -> str | None:
    """Say what keeps trailers from being shared when their commits land, for `status`."""
    repository = memory.repository
    if not repository.config.flag("kyb.capture", True):
        return "the hooks capture nothing, since kyb.capture is false; run `git kyb capture` yourself"
    if not (waiting := waiting_trailers(memory)):
        return None
    if not (remote := _code_remote(memory)):
        cause = "git kyb does not know which remote has the code; add one, then run `git kyb init`"
    elif is_frozen(repository, REPO):
        cause = f"the scope {REPO} is frozen; `git kyb unfreeze {REPO}` allows writes again"
    elif not _tips(memory).landed:
        cause = (
            f"this clone has not seen the default branch of {remote};"
            " push or fetch that branch, or name it in kyb.defaultBranch"
        )
    else:
        return None
    return f"{len(waiting):,} cannot be shared: {cause}"


def _code_remote(memory: Memory) -> str | None:
    try:
        return binding.read_own(memory.stores[REPO]).code_remote
    except binding.Unbound:
        return usual_remote(memory.repository)


def _tips(memory: Memory) -> Tips:
    return current_tips(memory.repository, memory.stores[REPO].ref, _code_remote(memory))


def _resolved(memory: Memory, revisions: Sequence[str]) -> list[str]:
    """Return the revisions as commit ids, so that none can be taken for an option or a path."""
    found = [] if revisions else ["HEAD"]
    for revision in revisions:
        is_plain = revision and not revision.startswith("-") and revision.isprintable()
        parsed = is_plain and memory.repository.git(
            "rev-parse", revision, "--", check=False, environment=OFFLINE
        )
        if not (parsed and parsed.ok):
            raise InvalidInput(
                f"{quoted(revision)} names no commits", "give a revision or a range, as in v1.2..HEAD"
            )
        found += parsed.text.split()[:-1]
    return found
