"""What `ack` and `dismiss` share: choosing the entries, and writing a verdict on each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, TypeAlias, cast

from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE, REPO
from git_kyb.ops.remember.hints import undo_hint
from git_kyb.ops.review.review import is_capture, is_shared_by_ack, waiting_entries
from git_kyb.ops.review.shared_copy import joined
from git_kyb.read.corpus import Corpus
from git_kyb.read.filters import Filters, Narrowing
from git_kyb.read.rows import newest_first
from git_kyb.registry.parameters import Arg, listed
from git_kyb.registry.results import Result
from git_kyb.text.plain import counted
from git_kyb.write.checks import check_expected, existing
from git_kyb.write.relocation import relocate
from git_kyb.write.transaction import Draft, write

Judgement: TypeAlias = Callable[[Draft, Entry], Entry]
Keys: TypeAlias = Annotated[
    Sequence[str],
    Arg("The entries; with @VERSION, only if unchanged since that version.", metavar="KEY[@VERSION]..."),
]
Every: TypeAlias = Annotated[bool, Arg("Every unreviewed entry that matches the filters.")]


@dataclass
class Verdict:
    key: str
    scope: str
    version: str
    changed: bool
    standing: str


@dataclass
class Reviewed(Result):
    # The key, scope and version of the first entry; None if no entry was judged.
    key: str | None
    scope: str | None
    version: str | None
    changed: bool
    op: str
    entries: list[Verdict]
    hints: list[str]


def chosen_entries(
    memory: Memory, op: str, keys: Sequence[str], every: bool, filters: Narrowing
) -> Sequence[str]:
    if bool(keys) == every or (keys and any(filters.values())):
        raise InvalidInput(
            "give either keys, or --all with any filters",
            "`git kyb review` lists what is waiting",
            code="usage",
        )
    if not every:
        return keys
    selection, looks = waiting_entries(memory, cast(Filters, filters))
    chosen, left = [], 0
    for one in newest_first(selection):
        # An ack would make the entry of an abandoned branch hold on every branch.
        if one.entry.standing == "unreviewed" and not (op == "ack" and looks.abandoned_branch(one)):
            chosen.append(f"{one.scope}/{one.entry.key}@{one.version.id}")
        elif looks.cause(one):
            left += 1
    if left:
        memory.notice(
            f"--all left out {counted(left, 'entry', 'entries')} whose code changed or whose branch was"
            " abandoned; `git kyb review` shows each"
        )
    return chosen


def require_no_clash(entry: Entry) -> None:
    if entry.conflicts:
        raise Conflict(
            f"{entry.key} has a conflict",
            f"resolve it first with `git kyb resolve {entry.key}`",
            code="disputed",
        )


def _may_leave(draft: Draft, entry: Entry) -> bool:
    """Whether an ack takes this capture out of the private scope. If not, a notice says why."""
    key, shared = entry.key, draft.corpus.snapshots[REPO]
    move = f"git kyb move {PRIVATE}/{key} --scope {REPO}"
    if not is_shared_by_ack(draft.scope, draft.snapshot, entry):
        draft.memory.notice(f"{key} was kept private, and stays so; `{move}` shares it")
        return False
    held = shared.entry(shared.version(key))
    if held and joined(draft.snapshot, entry, held) is None:
        draft.memory.notice(
            f"{key} was shared already and has changed there, so your copy stays private;"
            f" `{move} --replace` puts yours in its place"
        )
        return False
    return True


def judge(
    memory: Memory,
    op: str,
    addresses: Sequence[str],
    judge: Judgement,
    *,
    reason: str | None = None,
    shares: bool = False,
) -> Reviewed:
    """Write a verdict on each entry, in one commit for each store. All are checked before any is written."""
    corpus = Corpus(memory)
    wanted: dict[str, dict[str, str]] = {}
    for address, at, version in (text.partition("@") for text in listed(addresses)):
        located = corpus.locate(address)
        wanted.setdefault(located.scope, {})[located.version.key] = version if at else located.version.id

    def plan(draft: Draft) -> list[Entry]:
        draft.load(wanted[draft.scope])
        leaving = []
        for key, version in wanted[draft.scope].items():
            check_expected(draft, key, version, after_key=True)
            entry = existing(draft, key)
            judged = judge(draft, entry)
            if shares and is_capture(draft.scope, entry) and _may_leave(draft, entry):
                leaving.append(entry)
            else:
                draft.put(judged)
        return leaving

    def arriving(draft: Draft, entry: Entry) -> Entry:
        """Return the entry to share, allowing for a teammate who has shared the same capture already."""
        held = draft.get(entry.key)
        if held is None:
            return judge(draft, entry)
        both = joined(draft.corpus.snapshots[PRIVATE], entry, held)
        if both is None:
            raise Conflict(f"{REPO}/{entry.key} was changed meanwhile", "run the command again")
        if held.standing in ("unreviewed", "active") and both.wording == entry.wording:
            return judge(draft, both)
        fate = "stays as it is there" if both == held else "your changes were added to it"
        memory.notice(f"{entry.key} was shared already, and {fate}")
        return both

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
