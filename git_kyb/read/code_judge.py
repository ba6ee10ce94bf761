"""The one judge of an entry's code. Every command that says gone, moved or changed asks it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

from git_kyb.code.verdict import Verdict
from git_kyb.entry.model import Entry
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.memory.memory import REPO
from git_kyb.memory.scopes import PRIVATE

if TYPE_CHECKING:
    from collections.abc import Mapping

    from git_kyb.code.checkout import Checkout
    from git_kyb.git.repository import Repository
    from git_kyb.index.search.bm25 import Part


class Selected(Protocol):
    @property
    def parts(self) -> Mapping[str, Part]: ...


class Waiting(NamedTuple):
    scope: str
    snapshot: Snapshot
    version: Version
    entry: Entry


class CodeLabels(NamedTuple):
    gone: list[str]
    code_changed: list[str]
    moved: dict[str, str]


class CodeJudge:
    def __init__(
        self, repository: Repository, checkout: Checkout, snapshots: Mapping[str, Snapshot], is_present: bool
    ) -> None:
        self._repository, self._checkout = repository, checkout
        self._snapshots, self._is_present = snapshots, is_present

    def verdicts(self, scope: str, entry: Entry, version: Version) -> list[Verdict]:
        """A verdict on each anchor; none in a wider scope, which may be about another repository."""
        if scope not in (PRIVATE, REPO) or not self._is_present or entry.is_retracted:
            return []
        gone = self._checkout.gone(entry.items("anchors"))
        return [
            Verdict(anchor, "gone", None) if anchor in gone else Verdict(anchor, "unknown", anchor)
            for anchor in entry.items("anchors")
        ]

    def labels(self, scope: str, entry: Entry, version: Version) -> CodeLabels:
        verdicts = self.verdicts(scope, entry, version)
        return CodeLabels(
            [one.anchor for one in verdicts if one.state == "gone"],
            [one.anchor for one in verdicts if one.state == "changed"],
            {one.anchor: one.now for one in verdicts if one.now and one.has_moved},
        )

    def waiting(self, selection: Selected) -> list[Waiting]:
        """The selected entries whose code has changed or is gone, newest first."""
        found = []
        for scope, part in selection.parts.items():
            snapshot = part.snapshot
            docs = list(part.candidates & snapshot.with_facet(ANCHOR_FACET) & snapshot.current_docs)
            versions = snapshot.versions(docs)
            for doc, entry in snapshot.entries(docs):
                if any(
                    one.state in ("changed", "gone") for one in self.verdicts(scope, entry, versions[doc])
                ):
                    found.append(Waiting(scope, snapshot, versions[doc], entry))
        return sorted(found, key=lambda one: (-one.version.time, one.version.key))
