"""What `doctor` checks across entries: links, chains of supersession, and parents."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.keys import is_key
from git_kyb.entry.model import Entry
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.supersession import beside, breaks_after, breaks_before
from git_kyb.write.link_rules import CHAINS, hidden_from


class Fault(NamedTuple):
    code: str
    key: str
    message: str
    hint: str


def link_faults(corpus: Corpus, scope: str, entries: Mapping[str, Entry]) -> Iterator[Fault]:
    """Yield the broken links, chains and cycles of a scope. Two valid writes can merge into any of these."""
    snapshot = corpus.snapshots[scope]
    for key, entry in sorted(entries.items()):
        if (entry.links or entry.standing == "superseded") and (version := snapshot.version(key)):
            located = Located(scope, snapshot, version)
            for cause, cure in (*breaks_after(corpus, located), *breaks_before(corpus, located)):
                yield Fault("broken_chain", key, cause, f"`{cure}` fixes it")
            if entry.standing not in NOT_CURRENT:
                yield from _links(corpus, located, entry)
    yield from _cycles(entries)


def _links(corpus: Corpus, located: Located, entry: Entry) -> Iterator[Fault]:
    key, hidden = entry.key, hidden_from(located.scope)
    parent = entry.text("parent") if entry.kind == "task" else ""
    for other in sorted(filter(is_key, {*entry.mentions, parent})):
        held = [one for scope in corpus.snapshots if (one := corpus.find(f"{scope}/{other}"))]
        found = beside(corpus, located, other)
        naming = f"{key} {'is part of' if other == parent else 'links to'} {other}"
        mend = f"`git kyb edit {key}`"
        if not held:
            alike = corpus.keys_like(other, 0.8)
            guess = next((f"; did it mean {one}?" for one in alike if one not in (key, other)), "")
            yield Fault(
                "dangling_link", key, f"{naming}, which does not exist", f"add that, or {mend}{guess}"
            )
        elif all(one.scope in hidden for one in held):
            share = f"`git kyb move {other} --scope {located.scope}`"
            yield Fault("private_link", key, f"{naming}, which is {held[0].scope}", f"{share}, or {mend}")
        elif other == parent and found and found.standing == "retracted":
            yield Fault(
                "bad_parent", key, f"{naming}, which is retracted", f"git kyb edit {key} --unset parent"
            )


def _cycles(entries: Mapping[str, Entry]) -> Iterator[Fault]:
    for name, what in CHAINS.items():
        onward = {
            key: entry.text(name)
            for key, entry in entries.items()
            if name in entry.fields and name not in entry.extra and not entry.is_retracted
        }
        for key in sorted(onward):
            path = []
            while key in onward:
                path.append(key)
                key = onward.pop(key)
            if key in path:
                ring = " -> ".join([*path[path.index(key) :], key])
                revival = " --set standing=active" if name == "superseded_by" else ""
                hint = f"break the cycle, as in: git kyb edit {key} --unset {name}{revival}"
                yield Fault("cycle", key, f"there is a cycle of {what}: {ring}", hint)
