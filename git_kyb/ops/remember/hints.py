"""Hints about an entry that was just written. A failure to find them never fails the write."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from git_kyb.entry.fields import ANY_BRANCH, NOT_CURRENT, REVIEWED, WRITTEN_ON
from git_kyb.entry.kinds import fields_of, status_of
from git_kyb.entry.model import Entry
from git_kyb.entry.work import follow_ups, is_closed, is_formality
from git_kyb.errors import KybError
from git_kyb.index.facets import STATEMENT_FACET
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import INDEX_ERRORS
from git_kyb.memory.scopes import GROUP
from git_kyb.read.corpus import Corpus
from git_kyb.read.filters import Selection
from git_kyb.registry.results import Advice, to_json
from git_kyb.relevance.policies.duplicates import close_entries
from git_kyb.relevance.policies.precedents import Precedent, precedents
from git_kyb.text.plain import closest, counted, one_line, quoted
from git_kyb.write.anchor_hints import missing_anchors

ALIKE_KEYS = 0.85


def hints_for(memory: Memory, scope: str, before: Entry | None, after: Entry) -> list[str]:
    hints: list[str] = []
    with suppress(KybError, OSError, *INDEX_ERRORS):
        corpus = Corpus(memory)
        hints += _mistyped_fields(before, after)
        if (shown := corpus.locate(after.key)).scope != scope and after.standing in NOT_CURRENT:
            hints += [f"this key now refers to {shown.address}"] if shown.is_current else []
        if before is None and not is_formality(after):
            hints += _alike_keys(corpus, scope, after.key)
        if not (after.is_retracted or is_formality(after)) and (
            before is None or (before.title, before.body) != (after.title, after.body)
        ):
            alike = dict(_alike_texts(memory, f"{scope}/{after.key}"))
            hints += [*alike.values(), *close_entries(memory, after, alike)]
        elif (
            before and after.standing not in NOT_CURRENT and before.value("anchors") != after.value("anchors")
        ):
            hints += close_entries(memory, after)
        hints += missing_anchors(corpus, scope, after, before.items("anchors") if before else ())
        hints += _about_the_branch(before, after)
        hints += _about_links(corpus, before, after)
        hints += _about_standing(corpus, before, after)
        if before and is_closed(after) and not is_closed(before):
            hints += _left_open(corpus, after)
        hints += publication_hints(memory, scope) if before is None else []
    return hints


def publication_hints(memory: Memory, scope: str) -> list[str]:
    """A hint for a write to an unpublished group, since the writer expects the team to see it."""
    store = memory.scopes[scope]
    if not scope.startswith(GROUP) or store.position.is_published:
        return []
    return [f"the team sees this once a person has run `{store.repository.sync_command('publish')}`"]


def undo_hint(version: str) -> str:
    return Advice.named("undo", f"`git kyb undo {version[:8]}` reverses this")


def earlier_incidents(memory: Memory, scope: str, incident: Entry) -> list[Precedent]:
    with suppress(KybError, OSError, *INDEX_ERRORS):
        return precedents(Selection(memory, {"kinds": ["incident"]}), scope, incident)
    return []


def _mistyped_fields(before: Entry | None, after: Entry) -> Iterator[str]:
    """Hints for new fields that resemble known ones. Any name is allowed, so a typo would pass unseen."""
    for name in after.extra:
        is_new = before is None or name not in before.fields
        if is_new and (similar := closest(name.lower(), fields_of(after.kind), 0.75)):
            yield (
                f"{quoted(name)} is not a known field, and was kept as a custom one;"
                f" did you mean {similar[0]}?"
            )


def _about_the_branch(before: Entry | None, after: Entry) -> Iterator[str]:
    """Tell the writer, who sees no label on their own branch, what the others will see."""
    known = before.items(WRITTEN_ON) if before else []
    for text in after.items(WRITTEN_ON):
        if text != ANY_BRANCH and text not in known:
            yield Advice.named(
                "pending",
                f"on other branches this is pending until {text.partition(' ')[0]} is merged;"
                f" if it applies regardless, run `git kyb edit {after.key} --any-branch`",
            )


def _about_links(corpus: Corpus, before: Entry | None, after: Entry) -> Iterator[str]:
    for key in sorted(after.links - (before.links if before else set())):
        found = corpus.find(key)
        is_earlier, is_later = key in after.items("supersedes"), key == after.text("superseded_by")
        if found is None:
            yield f"it links to {key}, which does not exist"
        elif is_earlier and found.is_current:
            yield f"{key} still applies; `git kyb supersede {key} {after.key}` replaces it"
        elif is_later and after.standing != "superseded":
            yield f"it still applies; `git kyb supersede {after.key} {key}` replaces it"
        elif found.standing in NOT_CURRENT and not is_earlier:
            yield f"it links to {key}, which is {found.standing}"


def _about_standing(corpus: Corpus, before: Entry | None, after: Entry) -> Iterator[str]:
    if before is None:
        return
    if after.is_retracted:
        twins = corpus.having(STATEMENT_FACET, [after.statement_hash])
        if standing := [one.version.key for one in twins if one.is_current]:
            yield f"the same statement is still in {', '.join(standing[:3])}"
    elif before.wording != after.wording and before.standing != after.standing:
        if after.standing == "unreviewed" and before.standing in REVIEWED:
            yield "this edit waits for review; until then --trusted shows the earlier text"
        elif (before.standing, after.standing) == ("verified", "active"):
            yield f"the new text is not verified; `git kyb ack {after.key} --verified` marks it as verified"
    elif before.wording != after.wording and after.standing not in REVIEWED:
        if after.standing == "superseded":
            yield "it is superseded, so searches and lists leave it out"
        elif not (corpus.memory.agent or after.conflicts):
            yield f"it stays {after.standing} until `git kyb ack {after.key}`"


def _left_open(corpus: Corpus, closed: Entry) -> Iterator[str]:
    parts = (one.entry() for one in corpus.having("parent", [closed.key]) if one.is_current)
    if keys := sorted(part.key for part in parts if part.kind == "task" and not is_closed(part)):
        yield f"{counted(len(keys), 'subtask is', 'subtasks are')} still open: {', '.join(keys[:5])}"
    if lines := follow_ups(closed.body):
        yield f"{counted(len(lines), 'follow-up stays', 'follow-ups stay')} in `git kyb followups`"


def _alike_keys(corpus: Corpus, scope: str, key: str) -> Iterator[str]:
    for other, snapshot in corpus.snapshots.items():
        if other != scope and any(doc in snapshot.current_docs for doc in snapshot.holders("key", [key])):
            yield (
                f"{other}/{key} has the same key; without a scope,"
                f" the key refers to {corpus.locate(key).address}"
            )
    alike = [other for other in corpus.keys_like(key, ALIKE_KEYS) if other != key][:3]
    fates = ((other, corpus.locate(other, deleted=True).standing or "deleted") for other in alike)
    if named := [other if fate == "active" else f"{other} ({fate})" for other, fate in fates]:
        yield f"its key is much like {', '.join(named)}"


def _alike_texts(memory: Memory, address: str) -> Iterator[tuple[str, str]]:
    from git_kyb.ops.find.similar import similar

    return duplicate_hints(to_json(similar(memory, address, quick=True)))


def duplicate_hints(answer: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """From the JSON of `similar`: the key of each entry that says nearly the same, and the hint about it."""
    for row in answer["entries"][:3]:
        if row["standing"] == "retracted":
            yield row["key"], f"it is close to {row['key']}, which was retracted: {one_line(row['snippet'])}"
        # Closed work may happen again, so an entry like it is not a duplicate.
        elif not ((status := status_of(row["kind"], row["status"])) and status.closes):
            yield row["key"], f"it is nearly a duplicate of {row['key']}: {row['title']}"
