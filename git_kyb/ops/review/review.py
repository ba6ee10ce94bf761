"""A person's judgement of what agents and hooks wrote: `review`, `ack`, `dismiss` and `dispute`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Annotated, TypeAlias, Unpack, cast

from git_kyb.entry.fields import BOOKKEEPING, CURRENT, NOT_CURRENT, REVIEWED
from git_kyb.entry.file import render
from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry
from git_kyb.entry.text import paragraphs
from git_kyb.entry.work_fields import WORK_STATE
from git_kyb.errors import Conflict, InvalidInput
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE, REPO
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.log import unified_diff
from git_kyb.ops.find.show import Key
from git_kyb.ops.remember.add import Expect, Written, change_one, check_expected, existing, standing_entry
from git_kyb.ops.remember.hints import undo_hint
from git_kyb.ops.share.move import relocate
from git_kyb.read.corpus import Corpus
from git_kyb.read.filters import Filters, Narrowing, Selection
from git_kyb.read.rows import Row, check_limit, newest_first, row_of
from git_kyb.registry.parameters import Arg, listed
from git_kyb.registry.results import Result
from git_kyb.write.field_options import AllowSecret
from git_kyb.write.rules import Leave
from git_kyb.write.transaction import Draft, write

Judgement: TypeAlias = Callable[[Draft, Entry], Entry]
Keys: TypeAlias = Annotated[
    Sequence[str],
    Arg("The entries; with @VERSION, only if it is still as it was then.", metavar="KEY[@VERSION]..."),
]
Every: TypeAlias = Annotated[bool, Arg("Every unreviewed entry that passes the filters.")]
_AWAITING = ("unreviewed", "disputed", "stale")


@dataclass
class Awaiting(Row):
    agent: str | None
    # Why it is disputed or stale.
    reason: str | None
    # For an edit: what changed since the last reviewed version.
    diff: str | None
    # Whether `ack` would share it: so it is with what was captured from a commit or an agent's reply.
    shares: bool


@dataclass
class Queue(Result):
    entries: list[Awaiting]
    total: int
    tips: dict[str, str | None]


@dataclass
class Verdict:
    key: str
    scope: str
    version: str
    changed: bool
    standing: str


@dataclass
class Reviewed(Result):
    # Those of the first entry; None where there was none.
    key: str | None
    scope: str | None
    version: str | None
    changed: bool
    op: str
    entries: list[Verdict]
    hints: list[str]


@operation
def review(
    memory: Memory,
    *,
    limit: Annotated[int | None, Arg("Take at most this many.", "-n --limit", "N")] = None,
    **filters: Unpack[Filters],
) -> Queue:
    """Go through what waits for a person: the unreviewed, the disputed and the stale.

    On a terminal, one key press settles each entry. Otherwise they are listed.

    Example:
        git kyb review --kind decision
    """
    check_limit(limit)
    selection = _waiting(memory, filters, _AWAITING)
    rows = [
        Awaiting(
            **vars(row_of(selection.corpus, found)),
            agent=found.version.agent,
            reason=found.entry.text("reason") or None,
            diff=_since_review(found.snapshot, found.entry),
            shares=_is_capture(found.scope, found.entry),
        )
        for found in newest_first(selection, limit)
    ]
    return Queue(rows, selection.total, selection.corpus.tips)


@operation
def ack(
    memory: Memory,
    keys: Keys = (),
    *,
    verified: Annotated[bool, Arg("You have checked it against the world, not just read it.")] = False,
    all: Every = False,
    keep_private: Annotated[bool, Arg("Do not share what was captured or proposed.")] = False,
    **filters: Unpack[Narrowing],
) -> Reviewed:
    """Vouch for entries, so that --trusted serves them. A capture or a proposal is shared too.

    Example:
        git kyb ack retry-limit@3f2a9c1e --verified
        git kyb ack --all --kind lesson
    """
    keys = _chosen(memory, keys, all, filters)

    def vouched(draft: Draft, entry: Entry) -> Entry:
        if entry.standing in NOT_CURRENT:
            raise Conflict(f"{entry.key} is {entry.standing}", f"see `git kyb show {entry.key}`")
        _require_no_clash(entry)
        return entry.changed(
            {"standing": "verified" if verified or entry.standing == "verified" else "active", "reason": None}
        )

    reason = "verified" if verified else None
    return _judge(memory, "ack", keys, vouched, reason=reason, shares=not (keep_private or memory.guest))


@operation
def dismiss(
    memory: Memory,
    keys: Keys = (),
    *,
    reason: Annotated[str | None, Arg("Why, for whoever proposes it again.", metavar="TEXT")] = None,
    all: Every = False,
    **filters: Unpack[Narrowing],
) -> Reviewed:
    """Turn down what waits for review. An edit gives way to the reviewed text; all else is retracted.

    A retracted statement is not captured or accepted again.

    Example:
        git kyb dismiss flaky-test-3f2a9c1e --reason "Not worth keeping."
        git kyb dismiss --all --where captured=guess
    """
    keys = _chosen(memory, keys, all, filters)

    def turned_down(draft: Draft, entry: Entry) -> Entry:
        if entry.standing in REVIEWED:
            raise InvalidInput(
                f"{entry.key} is {entry.standing}, so there is nothing to dismiss",
                f"if it is wrong: git kyb retract {entry.key} --reason TEXT",
            )
        if entry.standing in NOT_CURRENT:
            return entry
        _require_no_clash(entry)
        why = (reason or "").strip() or entry.text("reason") or "dismissed in review"
        return _as_last_reviewed(draft.snapshot, entry) or entry.tombstone(why)

    return _judge(memory, "dismiss", keys, turned_down, reason=reason)


@operation
def dispute(
    memory: Memory,
    key: Key,
    *,
    reason: Annotated[str, Arg("What speaks against it.", metavar="TEXT")],
    expect: Expect = None,
    allow_secret: AllowSecret = False,
) -> Written:
    """Flag an entry as doubtful. It stays in view, with the reason, until a person settles it.

    Example:
        git kyb dispute retry-limit --reason "The client config says five."
    """
    if not reason.strip():
        raise InvalidInput("a dispute needs a reason", "say what speaks against it with --reason")

    def disputed(draft: Draft, key: str) -> Entry:
        entry = standing_entry(draft, key)
        if entry.standing == "superseded":
            raise Conflict(
                f"{key} is superseded", f"dispute what replaced it; `git kyb show {key}` names that"
            )
        earlier = entry.text("reason") if entry.standing == "disputed" else ""
        is_said = f"\n{paragraphs(reason).strip()}\n" in f"\n{earlier}\n"
        return entry.changed(
            {"standing": "disputed", "reason": earlier if is_said else f"{earlier}\n{reason}"}
        )

    return change_one(
        memory, key, "dispute", disputed, expect=expect, reason=reason, leave=Leave(allow_secret)
    )


def _waiting(memory: Memory, filters: Filters, standings: Sequence[str]) -> Selection:
    """Whatever its dates, or an entry would come into force unseen."""
    selection = Selection(memory, {**filters, "all": True})
    selection.keep(lambda snapshot: snapshot.with_standing(standings))
    return selection


def _chosen(memory: Memory, keys: Sequence[str], every: bool, filters: Narrowing) -> Sequence[str]:
    if bool(keys) == every or (keys and any(filters.values())):
        raise InvalidInput(
            "give either keys, or --all with any filters", "`git kyb review` lists what waits", code="usage"
        )
    if not every:
        return keys
    waiting = newest_first(_waiting(memory, cast(Filters, filters), ["unreviewed"]))
    return [f"{one.scope}/{one.entry.key}@{one.version.id}" for one in waiting]


def _is_capture(scope: str, entry: Entry) -> bool:
    return scope == PRIVATE and bool(entry.text("captured"))


def _require_no_clash(entry: Entry) -> None:
    if entry.conflicts:
        raise Conflict(
            f"{entry.key} has a clash", f"`git kyb resolve {entry.key}` settles it", code="disputed"
        )


def _since_review(snapshot: Snapshot, entry: Entry) -> str | None:
    """Also for one that was edited and then disputed, since an ack vouches for that edit too."""
    earlier = _as_last_reviewed(snapshot, entry)
    if earlier is None or entry.conflicts:
        return None
    comparable = earlier.changed({"standing": entry.standing})
    return unified_diff(render(comparable), render(entry), "reviewed", "proposed") or None


def _as_last_reviewed(snapshot: Snapshot, entry: Entry) -> Entry | None:
    """An edit taken back: the reviewed wording, with what has been noted or doubted about it since."""
    life = takewhile(lambda one: snapshot.standing(one.doc) in CURRENT, snapshot.history(entry.key))
    earlier = snapshot.entry(next((one for one in life if snapshot.standing(one.doc) in REVIEWED), None))
    if earlier is None:
        return None
    state = WORK_STATE & fields_of(entry.kind).keys() if earlier.kind == entry.kind else set()
    notes = (BOOKKEEPING | state) - ({"standing"} if entry.standing == "unreviewed" else set())
    restored = earlier.changed({name: entry.fields.get(name) for name in notes})
    return None if restored == entry else restored


def _judge(
    memory: Memory,
    op: str,
    addresses: Sequence[str],
    judge: Judgement,
    *,
    reason: str | None = None,
    shares: bool = False,
) -> Reviewed:
    """One commit a store. Every entry is tried before any is written."""
    corpus = Corpus(memory)
    wanted: dict[str, dict[str, str]] = {}
    for address, at, version in (text.partition("@") for text in listed(addresses)):
        located = corpus.locate(address)
        wanted.setdefault(located.scope, {})[located.version.key] = version if at else located.version.id

    def plan(draft: Draft) -> list[Entry]:
        draft.load(wanted[draft.scope])
        leaving = []
        for key, version in wanted[draft.scope].items():
            check_expected(draft, key, version)
            entry = existing(draft, key)
            judged = judge(draft, entry)
            if shares and _is_capture(draft.scope, entry):
                leaving.append(entry)
            else:
                draft.put(judged)
        return leaving

    def arriving(draft: Draft, entry: Entry) -> Entry:
        """A teammate may have shared the same capture already."""
        held = draft.get(entry.key)
        if held and (held.standing != "unreviewed" or held.wording != entry.wording):
            memory.notice(f"{entry.key} was shared already, and stays as it is there")
            return held
        return judge(draft, held or entry)

    for scope in wanted if len(wanted) > 1 else ():
        write(memory, scope, op, plan, reason=reason, dry_run=True)
    versions, shared = [], set()
    for scope in wanted:
        leaving, new = write(memory, scope, op, plan, reason=reason)
        versions += [new] if new else []
        if leaving:
            tips = {own: memory.index(own).tip for own in (REPO, PRIVATE)}
            relocate(memory, leaving, PRIVATE, REPO, op, arriving)
            # Undoing either commit undoes both. If a teammate's copy stayed, there is only the second.
            versions += [tip for own in tips if (tip := memory.index(own).tip) and tip != tips[own]][:1]
            shared = {entry.key for entry in leaving}
    now = Corpus(memory)
    found = [
        now.locate(f"{REPO if scope == PRIVATE and key in shared else scope}/{key}")
        for scope, keys in wanted.items()
        for key in keys
    ]
    verdicts = [
        Verdict(one.version.key, one.scope, one.version.id, one.version.id in versions, one.standing or "")
        for one in found
    ]
    hints = list(map(undo_hint, versions))
    if not verdicts:
        return Reviewed(None, None, None, False, op, [], hints)
    first = verdicts[0]
    return Reviewed(first.key, first.scope, first.version, bool(versions), op, verdicts, hints)
