"""Recording the commit by which an entry's branch has landed, where only this clone can tell.

An entry describes its branch as it was at the write. If the work came later or was rewritten, teammates
have no evidence that it has landed, and this clone has it only while its reflog lasts.
"""

from collections.abc import Callable
from functools import partial

from git_kyb.code.branch_work import Work, as_landed
from git_kyb.code.branches import Branches
from git_kyb.code.landing import known_landings
from git_kyb.entry.fields import WRITTEN_ON
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import is_frozen
from git_kyb.read.corpus import Corpus
from git_kyb.read.pending import OWN_SCOPES
from git_kyb.write.transaction import Draft, write


def record_landings(memory: Memory, may_write: Callable[[], object]) -> bool:
    """True if there was any to record."""
    repository, has_written = memory.repository, False
    for scope in OWN_SCOPES:
        unseen = {} if is_frozen(repository, scope) else Corpus(memory).pending.landed_unseen(scope)
        if not unseen:
            continue
        branches = Branches(repository)
        parsed = {text: Work.parse(text) for texts in unseen.values() for text in texts}
        works = {text: work for text, work in parsed.items() if work and branches.has_had(work.branch)}
        # A merge into this clone's own default branch may yet be taken back.
        commits = known_landings(repository, branches.seen_from(branches.default_tips[0]), {*works.values()})
        texts = {text: as_landed(work, commits[work]).text for text, work in works.items() if work in commits}
        if texts:
            plan = partial(_replace, keys=list(unseen), texts=texts)
            write(memory, scope, "capture", plan, reason="its branch has landed", may_write=may_write)
            has_written = True
    return has_written


def _replace(draft: Draft, keys: list[str], texts: dict[str, str]) -> None:
    for key in keys:
        if (entry := draft.get(key, broken_as_none=True)) and not entry.conflicts:
            draft.put(
                entry.changed({WRITTEN_ON: [texts.get(text, text) for text in entry.items(WRITTEN_ON)]})
            )
