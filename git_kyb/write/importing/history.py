"""Importing a source with a history: one commit here for each of its own, with that author and time."""

from collections import defaultdict
from collections.abc import Iterable

from git_kyb.entry.model import Entry
from git_kyb.errors import KybError
from git_kyb.exchange.incoming import History, Incoming, Step, entries_of
from git_kyb.write.importing.bulk import IMPORT, Imported, Overwrite, versions_of
from git_kyb.write.importing.origins import Origins
from git_kyb.write.importing.places import reason_for, source_of
from git_kyb.write.transaction import Draft


def latest_of(history: History) -> list[Incoming]:
    """The last version of each record."""
    return list({item.foreign.id: item for item, _ in entries_of(history.items) if item.foreign}.values())


def replay(
    draft: Draft, history: History, origins: Origins, overwrite: Overwrite, result: Imported
) -> Imported:
    timelines: dict[str, list[tuple[Step, Incoming]]] = defaultdict(list)
    for step in history.steps:
        for item, _ in entries_of(step.items):
            item = origins.settled(item)
            timelines[_entry(item).key].append((step, item))
    draft.expect(timelines)
    existing = {key for key in timelines if draft.get(key, broken_as_none=True)}

    due: dict[str, list[Incoming]] = defaultdict(list)
    refused = set()
    for key, timeline in timelines.items():
        try:
            for step, item in _unwritten_versions(draft, key, timeline, overwrite):
                due[step.id].append(item)
        except KybError as error:
            result.skip(timeline[-1][1], error)
            refused.add(key)

    written: set[str] = set()
    done = _steps_done(draft, history, timelines)
    for number, step in enumerate(history.steps):
        draft.memory.progress("Replaying history", number, len(history.steps))
        for item in step.items:
            # A broken version is told once, unless the file is broken still.
            if isinstance(item.entry, KybError) and (number >= done or item.place in history.broken):
                result.skip(item, item.entry)
        for item in due[step.id]:
            entry = _entry(item)
            try:
                if draft.put(entry, revive=_may_revive(draft, entry.key, written)):
                    written.add(entry.key)
            except KybError as error:
                result.skip(item, error)
                refused.add(entry.key)
        draft.end_version(reason_for(history.name, step.id), _authorship(step))
    draft.memory.progress("Replaying history", len(history.steps), len(history.steps))
    for key in timelines.keys() - (refused - written):
        result.count(was_there=key in existing, is_written=key in written)
    return result


def _unwritten_versions(
    draft: Draft, key: str, timeline: list[tuple[Step, Incoming]], overwrite: Overwrite
) -> list[tuple[Step, Incoming]]:
    """The versions of a key that have yet to be written."""
    versions = versions_of(draft, key)
    if not versions:
        return timeline
    imported = next((version for version in versions if version.op == IMPORT), None)
    ids = [step.id[:12] for step, _ in timeline]
    if imported and imported.doc == versions[0].doc and (last := source_of(imported)[1]) in ids:
        return timeline[ids.index(last) + 1 :]
    # Changed here, or the source's history was rewritten: only its present state can follow on ours.
    return timeline[-1:] if overwrite(draft, _entry(timeline[-1][1])) else []


def _may_revive(draft: Draft, key: str, written: set[str]) -> bool:
    """Whether the source itself retracted the key. An import may undo no other retraction."""
    last, entry = draft.snapshot.version(key), draft.get(key, broken_as_none=True)
    return bool(entry and entry.is_retracted and (key in written or (last and source_of(last)[1])))


def _steps_done(draft: Draft, history: History, keys: Iterable[str]) -> int:
    seen = {source_of(version)[1] for key in keys for version in versions_of(draft, key)}
    return max((number for number, step in enumerate(history.steps, 1) if step.id[:12] in seen), default=0)


def _authorship(step: Step) -> dict[str, str]:
    return {
        "GIT_AUTHOR_NAME": step.author,
        "GIT_AUTHOR_EMAIL": step.email,
        "GIT_AUTHOR_DATE": f"@{step.time} +0000",
    }


def _entry(item: Incoming) -> Entry:
    assert isinstance(item.entry, Entry)
    return item.entry
