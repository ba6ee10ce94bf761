"""The rule of the write path that records the code which a person has seen."""

from git_kyb.code.anchors import lines_in
from git_kyb.entry.code_seen import ABSENT, Seen, seen_in, with_seen
from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.model import Entry
from git_kyb.read.code_judge import CodeJudge, records_the_past
from git_kyb.write.entry_change import EntryChange


def with_code_seen(change: EntryChange) -> Entry:
    """Record the code anew when a person rewords or acks an entry. What a writer supplies does not count."""
    draft, before, after = change.draft, change.before, change.after
    if not ("anchors" in after.fields or (before and "anchors" in before.fields) or seen_in(after)):
        return after
    operation, is_person = draft.operation, not change.memory.agent
    is_copy = operation.copies or draft.op == "move"
    if draft.op == "consolidate" or (is_copy and before is None):
        return after
    if is_person and (operation.restores or (is_copy and seen_in(after))):
        return after
    kept = with_seen(after, seen_in(before))
    if is_copy and not seen_in(before):
        return kept
    judge = draft.corpus.judge
    if not judge.judges(draft.scope) or records_the_past(after) or after.standing in NOT_CURRENT:
        return kept
    # A capture must be the same in every clone.
    if draft.op == "capture" or not (is_person or before is None):
        return kept
    version = draft.snapshot.version(after.key) if before else None
    is_reworded = before is None or before.wording != after.wording
    if not is_reworded and not (
        draft.op == "ack" and version and (kept != before or judge.doubts(draft.scope, kept, version))
    ):
        return kept
    verdicts = judge.verdicts(draft.scope, before, version, diffs=False) if before and version else []
    places = {one.anchor: one.now for one in verdicts}
    # Where recorded lines cannot be located, other lines may have their numbers.
    recorded = {one.anchor for one in seen_in(before) if lines_in(one.anchor.partition(":")[2])}
    places |= {one.anchor: "" for one in verdicts if one.state == "unknown" and one.anchor in recorded}
    records = []
    for anchor in after.items("anchors"):
        place = places.get(anchor, anchor)
        if place is None and draft.op == "ack":
            records.append(Seen(anchor, text=ABSENT))
        elif place and (record := seen_now(judge, anchor, place)):
            records.append(record)
        else:
            records += [one for one in seen_in(before) if one.anchor == anchor]
    return with_seen(after, records)


def seen_now(judge: CodeJudge, anchor: str, place: str, *, committed: bool = False) -> Seen | None:
    """A record of an anchor's code, which lies at `place`. None if it has no text, as a folder has none."""
    from git_kyb.code.fingerprints import Fingerprints

    states = judge.baselines.states
    return Fingerprints(states.at(states.head if committed else None), place).record(anchor, states.head)
