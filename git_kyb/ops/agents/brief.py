"""`brief`: what an agent should know before it starts, within a budget."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Unpack, cast

from git_kyb.agents.proposals import TITLE
from git_kyb.entry.fields import REVIEWED
from git_kyb.entry.keys import key_from_title
from git_kyb.entry.kinds import DEFAULT_KIND
from git_kyb.errors import InvalidInput, Refused
from git_kyb.memory.memory import REPO, Memory
from git_kyb.ops.agents import brief_sections
from git_kyb.ops.agents.brief_profiles import FULL, PROFILES, Profile, own_pins, profile_named
from git_kyb.ops.agents.brief_sections import Candidate
from git_kyb.ops.agents.brief_text import Item, Page, size_of
from git_kyb.ops.decorator import operation
from git_kyb.read.corpus import Located
from git_kyb.read.filters import AsOf, Filters, Narrowing, Selection
from git_kyb.read.labels import shadow_labels
from git_kyb.read.rows import Found, later_edit
from git_kyb.read.supersession import follow
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.text.plain import counted, disarmed, one_line

BYTES_A_TOKEN = 4
_FULL_TOKENS = 25_000
_LEAST_TOKENS = 100
# Every conversation pays for the brief, and recall brings the rest when it is needed. So all but the pins
# stay within this many tokens, unless the budget was raised above the usual one.
_UNPINNED_TOKENS = 800
_USUAL_TOKENS = PROFILES["session-start"].tokens
# Each urgent section gets this many entries before any gets more.
_FAIR_SHARE = 5
_HEADINGS = {
    "pinned": "Pinned",
    "incidents": "Open incidents",
    "deadlines": "Deadlines",
    "branch": "About the files changed on this branch",
    "index": "Index",
    "superseded": "Superseded",
}
_OPENING = (
    f"{TITLE}`git kyb show KEY` reads an entry; `git kyb search WORDS` finds more."
    ' A "Quoted title" has the key quoted-title.\n'
)
# A key that is mostly a hash is short, and cannot be read off its title.
_SHORT_WITH_A_HASH = re.compile(r"(.{0,40}-)?[0-9a-f]{8}")
_EMPTY = f"{TITLE}There are no entries to show.\n"
_WITH_THE_BODY = ("when", "rationale", "rejected", "resolution", "blocked_reason")


@dataclass
class Briefed:
    key: str
    scope: str
    standing: str
    section: str
    # Whether the brief includes the entry's body.
    whole: bool
    # As in a row of `list`.
    pending: str | None = None
    holds_until: str | None = None


@dataclass
class Brief(Result):
    text: str
    profile: str
    # In tokens, counted as four bytes each.
    budget: int
    tokens: int
    entries: list[Briefed]
    # How many current entries the brief does not name.
    left_out: int
    tips: dict[str, str | None]


@operation
def brief(
    memory: Memory,
    *,
    full: Annotated[
        bool, Arg("Give every entry with its body, or refuse if that is over the budget.")
    ] = False,
    budget: Annotated[
        int | None, Arg("At most this many tokens, counted as four bytes each.", metavar="TOKENS")
    ] = None,
    profile: Annotated[
        str,
        Arg(
            "When the brief is used: session-start (the default),"
            " compact (after the conversation is compacted) or turn (with every prompt).",
            metavar="P",
        ),
    ] = "session-start",
    trusted: Annotated[bool, Arg("Only what a person wrote or approved.")] = False,
    as_of: AsOf = None,
    is_for_others: bool = False,
    with_notices: bool = False,
    reword: Callable[[str], str] = str,
    **narrowing: Unpack[Narrowing],
) -> Brief:
    """Print what an agent should know before it starts, as Markdown within a budget of tokens.

    Pinned entries come first, then open incidents, deadlines, entries about the files changed on this
    branch, and an index of the rest. Apart from pinned entries it takes at most 800 tokens, unless the
    budget is raised above 2,000. No entry is cut short; the last line counts those left out.

    Example:
        git kyb brief
        git kyb brief --full --kind decision
    """
    chosen = profile_named(profile)
    tokens = budget_of(memory, "full" if full else chosen.name, budget)
    filters = cast(Filters, {**narrowing, "trusted": trusted, "as_of": as_of})
    selection = Selection(memory, filters, as_approved=True)
    total = selection.total
    opening = reword(_OPENING)
    for notice in memory.notices if with_notices else ():
        noted = f"{opening}Note: {disarmed(one_line(notice))}\n"
        opening = noted if size_of(noted) <= tokens else opening
    frame = size_of(opening + reword(_closing(total)))
    unpinned = tokens if tokens > _USUAL_TOKENS else _UNPINNED_TOKENS
    rooms = (math.inf if full else most * BYTES_A_TOKEN - frame for most in (tokens, unpinned))
    draft = _Draft(selection, *rooms, full=full)
    draft.fill(chosen, filters, is_personal=not (is_for_others or memory.guest))
    left_out = total - sum(
        one.standing != "superseded" or bool(one.holds_until) for one in draft.entries.values()
    )
    text = opening + draft.page.text() + reword(_closing(left_out)) if total or draft.entries else _EMPTY
    needed = -(-size_of(text) // BYTES_A_TOKEN)
    if needed > tokens:
        raise Refused(
            f"the full brief takes {needed:,} tokens; the budget is {tokens:,}",
            f"give --budget {needed}, narrow it with --kind or --tag, or leave out --full",
            code="budget",
            details={"tokens": needed, "budget": tokens},
        )
    entries = sorted(draft.entries.values(), key=lambda one: list(_HEADINGS).index(one.section))
    return Brief(text, chosen.name, tokens, needed, entries, left_out, selection.corpus.tips)


def budget_of(memory: Memory, name: str, given: int | None = None) -> int:
    """Return the budget in tokens of a profile, or of `full`: as given, as configured, or the default."""
    default = PROFILES[name].tokens if name in PROFILES else _FULL_TOKENS
    setting = f"kyb.budget.{name}"
    tokens = memory.repository.config.number(setting, default) if given is None else given
    if tokens < _LEAST_TOKENS:
        source = setting if given is None else "--budget"
        raise InvalidInput(f"no brief fits in {tokens} tokens", f"set {source} to {_LEAST_TOKENS} or more")
    return tokens


def _closing(left_out: int) -> str:
    more = counted(left_out, "more entry is", "more entries are")
    return f"\n{more} left out; `git kyb list` names them all.\n" if left_out else ""


class _Draft:
    def __init__(self, selection: Selection, room: float, unpinned_room: float, *, full: bool) -> None:
        self._unpinned_room = unpinned_room
        self.page = Page(list(_HEADINGS.values()), room)
        self.entries: dict[str, Briefed] = {}
        self._selection = selection
        self._full = full

    def fill(self, profile: Profile, filters: Filters, *, is_personal: bool) -> None:
        selection, lists_the_rest = self._selection, profile.lists_the_rest or self._full
        memory = selection.corpus.memory
        own = own_pins(memory.repository.config, profile.name) if is_personal else {}
        replaced = self._superseded(filters)
        # A person may have pinned or unpinned an entry after it was edited.
        has_edits = any(part.snapshot.unapproved_edits for part in selection.parts.values())
        as_edited = Selection(memory, filters) if has_edits else selection
        pins = [
            (brief_sections.as_approved(found), mode)
            for source in (as_edited, *replaced)
            for found, mode in brief_sections.pinned(source, profile.name, own)
        ]
        # Every pin is named before any gets its body.
        unfit = [one for one, _ in pins if not self._put("pinned", one, whole=self._full)]
        unfit += [one for one, mode in pins if mode == FULL and not self._put("pinned", one, whole=True)]
        if keys := list(dict.fromkeys(one.found.entry.key for one in unfit)):
            memory.notice(f"no room for all of what is pinned: {', '.join(keys[:10])}; raise --budget")
        self.page.narrow_to(self._unpinned_room)
        open_work = selection
        if filters.get("trusted"):
            open_work = Selection(memory, filters, as_approved=True)
            open_work.keep_open()
        if not (self._full or selection.names("standing") or selection.names("captured")):
            selection.keep(brief_sections.without_guesses)
        urgent = {
            "incidents": brief_sections.open_incidents(open_work),
            "deadlines": brief_sections.near_deadlines(open_work),
            "branch": brief_sections.about_this_branch(selection)
            if is_personal and lists_the_rest
            else iter(()),
        }
        for most in (_FAIR_SHARE, None):
            for section, candidates in urgent.items():
                self._take(section, islice(self._unseen(candidates), most))
        if lists_the_rest:
            self._take("index", self._unseen(brief_sections.the_rest(selection)))
            for source in replaced:
                self._take("superseded", self._unseen(brief_sections.the_rest(source)))

    def _superseded(self, filters: Filters) -> list[Selection]:
        parts = self._selection.parts.values()
        if self._selection.names("standing") or not any(
            part.snapshot.docs & part.snapshot.with_standing(["superseded"]) for part in parts
        ):
            return []
        where = {**filters.get("where", {}), "standing": "superseded"}
        return [Selection(self._selection.corpus.memory, {**filters, "where": where, "trusted": False})]

    def _unseen(self, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        return (one for one in candidates if _address(one.found) not in self.entries)

    def _take(self, section: str, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            if not self._put(section, candidate, whole=self._full):
                return

    def _put(self, section: str, candidate: Candidate, *, whole: bool) -> bool:
        found = candidate.found
        entry, pending = found.entry, self._selection.corpus.pending
        is_replaced = entry.standing == "superseded" and not pending.holds_until(found.scope, entry)
        item = self._superseded_item(found) if is_replaced else self._item(candidate, whole)
        fits = self.page.put(_HEADINGS[section], _address(found), item)
        if fits:
            self.entries[_address(found)] = Briefed(
                entry.key,
                found.scope,
                entry.standing,
                section,
                whole and not is_replaced,
                pending.branch(found.scope, entry),
                pending.holds_until(found.scope, entry),
            )
        return fits

    def _superseded_item(self, found: Found) -> Item:
        line = follow(self._selection.corpus, Located(*found[:3]), [])
        last = line[-1] if line and line[-1].is_current and line[-1].scope == found.scope else None
        fate = f"superseded by {last.version.key}" if last else "superseded"
        return Item.of(f"{found.entry.key}: {fate}", is_fenced=False)

    def _item(self, candidate: Candidate, whole: bool) -> Item:
        (scope, snapshot, version, entry), remark = candidate
        shadows = self._selection.corpus.shadows(scope, entry.key) if scope != REPO else {}
        labels = [
            entry.standing if entry.standing != "active" else "",
            entry.kind if entry.kind != DEFAULT_KIND else "",
            entry.text("status"),
            *self._selection.corpus.pending.labels(scope, entry),
            *self._selection.corpus.judge.warnings(scope, entry, version),
            *later_edit(candidate.found),
            remark,
            scope if scope != REPO else "",
            *shadow_labels(entry.standing, shadows),
        ]
        is_fenced = entry.standing not in REVIEWED
        more = []
        if whole:
            names = (*_WITH_THE_BODY, "reason") if is_fenced else _WITH_THE_BODY
            more = [entry.body, *(f"{name}: {text}" for name in names for text in entry.items(name))]
            # An agent may close or block reviewed work, in words of its own.
            has_outcome = entry.text("resolution") or entry.text("blocked_reason")
            if has_outcome and not is_fenced and any(one.agent for one in snapshot.history(entry.key)):
                is_fenced = True
                labels.append("marked by an agent")
        told = ", ".join(filter(None, labels))
        return Item.of(_line(entry.key, f" ({told})" if told else "", entry.title), more, is_fenced=is_fenced)


def _line(key: str, labels: str, title: str) -> str:
    """An entry's line, without the key if that only says the title again."""
    if key == key_from_title(title) and not _SHORT_WITH_A_HASH.fullmatch(key):
        return f'"{title}"{labels}'
    return f"{key}{labels}: {title}"


def _address(found: Found) -> str:
    return f"{found.scope}/{found.entry.key}"
