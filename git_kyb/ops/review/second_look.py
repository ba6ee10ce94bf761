"""The entries that wait for a person whatever their standing, because the code has left them behind."""

from git_kyb.code.verdict import Verdict
from git_kyb.read.doubt_mark import doubt_mark, doubted_code
from git_kyb.read.filters import Selection
from git_kyb.read.pending import abandoned
from git_kyb.read.rows import Found
from git_kyb.text.plain import counted

# A longer diff would push the entry off the screen.
_MOST_DIFF_LINES = 120


class SecondLooks:
    """Of a selection, the entries whose code has changed or is gone, and those of an abandoned branch."""

    def __init__(self, selection: Selection, *, hurried: bool, needs_one: bool) -> None:
        self._corpus = selection.corpus
        changed = self._corpus.judge.waiting(selection, hurried=hurried, needs_one=needs_one)
        self._changed = {(one.scope, one.version.doc) for one in changed}
        self._branches = {(one.scope, one.version.doc): one.branch for one in abandoned(selection)}
        self._code: dict[tuple[str, int | None], list[Verdict]] = {}

    def docs(self, scope: str) -> list[int]:
        return [doc or 0 for own, doc in self._changed | self._branches.keys() if own == scope]

    def abandoned_branch(self, found: Found) -> str | None:
        return self._branches.get((found.scope, found.version.doc))

    def cause(self, found: Found) -> str | None:
        """Why the entry needs a second look, in words that also serve as the reason to retract it."""
        causes = [
            f"{one.anchor} {'is gone' if one.state == 'gone' else 'has changed'}"
            for one in self._verdicts(found)
        ]
        if branch := self.abandoned_branch(found):
            causes.insert(0, f"the branch {branch} was abandoned")
        return "; ".join(causes) or None

    def mark(self, found: Found) -> str:
        return doubt_mark(self._verdicts(found), self.abandoned_branch(found))

    def code_diffs(self, found: Found, *, whole: bool) -> dict[str, str]:
        memory, verdicts = self._corpus.memory, self._verdicts(found)
        if verdicts and not memory.sees_sources:
            memory.notice("the code is not shown: this server was started without --sources")
            return {}
        return {one.anchor: diff if whole else _shortened(diff) for one in verdicts if (diff := one.diff())}

    def _verdicts(self, found: Found) -> list[Verdict]:
        name = (found.scope, found.version.doc)
        if name in self._changed and name not in self._code:
            self._code[name] = doubted_code(self._corpus, found.scope, found.entry, found.version)
        return self._code.get(name, [])


def _shortened(diff: str) -> str:
    lines = diff.split("\n")[:-1]
    if len(lines) <= _MOST_DIFF_LINES:
        return diff
    return "\n".join(
        [*lines[:_MOST_DIFF_LINES], f"@@ {counted(len(lines) - _MOST_DIFF_LINES, 'more line')} @@", ""]
    )
