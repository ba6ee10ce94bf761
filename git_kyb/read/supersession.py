"""Walking a chain of supersession, which a merge or a hand may have broken."""

from collections.abc import Iterator
from typing import NamedTuple

from git_kyb.entry.keys import is_key
from git_kyb.read.corpus import Corpus, Located


class Break(NamedTuple):
    cause: str
    cure: str


def follow(corpus: Corpus, start: Located, broken: list[str]) -> list[Located]:
    """The successors of an entry, in order. Where the chain breaks off, `broken` gets the cause."""
    line, last = {start.address: start}, start
    while True:
        key = last.version.key
        broken += (fault.cause for fault in breaks_after(corpus, last))
        found = beside(corpus, last, last.entry().text("superseded_by"))
        if found is None:
            if last.standing == "retracted" and last is not start:
                broken.append(f"the chain ends in {key}, which is retracted")
            break
        if found.address in line:
            broken.append(f"the chain runs in a cycle, from {key} back to {found.version.key}")
            break
        line[found.address] = last = found
    return list(line.values())[1:]


def predecessors(corpus: Corpus, start: Located, broken: list[str]) -> list[Located]:
    """All that an entry replaces, directly or not, the most distant first."""
    seen = {start.address: start}
    waiting = [start]
    while waiting:
        later = waiting.pop(0)
        broken += (fault.cause for fault in breaks_before(corpus, later))
        naming = (one.version.key for one in corpus.having("superseded_by", [later.version.key]))
        for name in sorted({*later.entry().items("supersedes"), *naming}):
            found = beside(corpus, later, name)
            if found and found.address not in seen:
                broken += (fault.cause for fault in breaks_after(corpus, found))
                seen[found.address] = found
                waiting.append(found)
    return list(seen.values())[:0:-1]


def breaks_after(corpus: Corpus, located: Located) -> Iterator[Break]:
    """What is wrong between an entry and the one that it names as its successor."""
    entry = located.entry()
    key, successor = entry.key, entry.text("superseded_by")
    found = beside(corpus, located, successor)
    if entry.is_retracted:
        return
    if not successor and entry.standing == "superseded":
        yield Break(f"{key} is superseded, but names no successor", f"git kyb supersede {key} NEW")
    elif successor and found is None:
        yield Break(
            f"{key} is superseded by {successor}, which does not exist", f"git kyb supersede {key} NEW"
        )
    elif found and located.is_current:
        cause = f"{key} names {successor} as its successor, but is still {entry.standing}"
        yield Break(cause, f"git kyb supersede {key} {successor}")
    elif found and found.is_current and key not in found.entry().items("supersedes"):
        cause = f"{key} is superseded by {successor}, which does not say so"
        yield Break(cause, f"git kyb supersede {key} {successor}")


def breaks_before(corpus: Corpus, located: Located) -> Iterator[Break]:
    """What is wrong between an entry and those that it claims to replace."""
    entry = located.entry()
    key, names = entry.key, entry.items("supersedes")
    for name in () if entry.is_retracted else names:
        found = beside(corpus, located, name)
        earlier = found and found.entry()
        rest = "".join(f" --set supersedes={other}" for other in names if other != name)
        unlink = f"git kyb edit {key}{rest or ' --unset supersedes'}"
        if found is None or earlier is None:
            yield Break(f"{key} supersedes {name}, which does not exist", unlink)
        elif found.is_current:
            # The claim is history if a person has since chosen the other entry over this one.
            if found.address in (later.address for later in follow(corpus, located, [])):
                continue
            cause = f"{key} supersedes {name}, which is still {found.standing}"
            yield Break(cause, f"git kyb supersede {name} {key}")
        elif (named := earlier.text("superseded_by")) not in ("", key):
            cure = f"git kyb resolve {name}" if earlier.conflicts else unlink
            yield Break(f"{key} supersedes {name}, which is superseded by {named}", cure)


def beside(corpus: Corpus, origin: Located, key: str) -> Located | None:
    """The readable entry that `origin` means by a key: the one in its own scope, else the nearest."""
    found = (corpus.find(f"{origin.scope}/{key}") or corpus.find(key)) if is_key(key) else None
    return found if found and found.standing else None
