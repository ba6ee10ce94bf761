"""Walking a chain of supersession, which a merge or a hand may have broken."""

from git_kyb.entry.keys import is_key
from git_kyb.ops.corpus import Corpus, Located


def follow(corpus: Corpus, start: Located, broken: list[str]) -> list[Located]:
    """The successors of an entry, in order. Where the chain breaks off, `broken` gets the cause."""
    line = [start]
    while True:
        last = line[-1]
        key, successor = last.version.key, last.entry().text("superseded_by")
        if not successor:
            if last.standing == "superseded":
                broken.append(f"{key} is superseded, but names no successor")
            elif last.standing == "retracted" and last is not start:
                broken.append(f"the chain ends in {key}, which is retracted")
            break
        found = _beside(corpus, last, successor)
        if found is None:
            broken.append(f"{key} is superseded by {successor}, which does not exist")
            break
        if any(one.address == found.address for one in line):
            broken.append(f"the chain runs in a cycle, from {key} back to {successor}")
            break
        if key not in found.entry().items("supersedes"):
            broken.append(f"{key} is superseded by {successor}, which does not say so")
        line.append(found)
    return line[1:]


def predecessors(corpus: Corpus, start: Located, broken: list[str]) -> list[Located]:
    """All that an entry replaces, directly or not, the most distant first."""
    seen = {start.address: start}
    waiting = [start]
    while waiting:
        later = waiting.pop(0)
        key = later.version.key
        naming = (one.version.key for one in corpus.having("superseded_by", [key]))
        for name in sorted({*later.entry().items("supersedes"), *naming}):
            found = _beside(corpus, later, name)
            if found is None:
                broken.append(f"{key} supersedes {name}, which does not exist")
            elif found.is_current:
                broken.append(f"{key} supersedes {name}, which is still {found.standing}")
            if found and found.address not in seen:
                seen[found.address] = found
                waiting.append(found)
    return list(seen.values())[:0:-1]


def _beside(corpus: Corpus, origin: Located, key: str) -> Located | None:
    found = (corpus.find(f"{origin.scope}/{key}") or corpus.find(key)) if is_key(key) else None
    return found if found and found.standing else None
