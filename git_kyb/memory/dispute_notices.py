"""Reporting, once, each dispute that a merge of two valid writes has caused."""

from git_kyb.entry.keys import digest
from git_kyb.memory.memory import REPO, Memory

_TOLD = "disputes-told"


def dispute_notice(address: str, cause: str) -> str:
    return (
        f"{address} is disputed: {cause}; `git kyb resolve {address}` keeps it,"
        f" `git kyb retract {address} --reason TEXT` rejects it"
    )


def tell_new_disputes(memory: Memory, scope: str) -> list[str]:
    """Add a notice of each dispute that this clone has not yet been told of, and return their keys."""
    index = memory.index(scope)
    repository = index.store.repository
    marks = {digest(f"{one.key} {one.cause}", 16): one for one in index.disputes.values()}
    told = set(repository.read_state(_TOLD).split())
    new = sorted((marks[mark].key, marks[mark].cause) for mark in marks.keys() - told)
    for key, cause in new:
        memory.notice(dispute_notice(key if scope == REPO else f"{scope}/{key}", cause))
    if told != marks.keys():
        repository.write_state(_TOLD, "\n".join(marks) or None)
    return [key for key, _ in new]
