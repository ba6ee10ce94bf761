"""A short description of a branch's work, by which a clone that never had its commits can know it.

A squash or a rebase makes new commits, so the description holds digests of what those keep: the author,
the last subject, and a sample of the changed lines.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from git_kyb.code.branches import Branches
from git_kyb.code.commits import OFFLINE
from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository

_SAMPLE = 6
_PATH_DIGITS, _TEXT_DIGITS = 3, 5
_SHORT_ID = 12
_SHORTEST_LINE = 4
_DIFF_SECONDS = 2
_ID = re.compile(r"[0-9a-f]{7,64}")
# Settings that make a patch the same in every clone, and leave out files too large to be code.
PATCH_CONFIG = ("-c", "core.quotePath=false", "-c", "core.bigFileThreshold=512k")
PATCH_OPTIONS = ("-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix")


class Work(NamedTuple):
    branch: str
    # The default branch's tip at the write, and its time. The work can arrive only after it.
    since: str
    time: str = ""
    # The branch's last commit, if it had one of its own, and whether a remote had the branch.
    head: str = ""
    pushed: str = ""
    # The rest are digests, with commas between them. First the writer's name and address.
    by: str = ""
    subject: str = ""
    # Added lines, and the weaker traces that outlast an amendment: see `Patch`.
    lines: str = ""
    traces: str = ""
    # The added lines of the last commit, where there are earlier ones too.
    last: str = ""
    # Another branch's commit on which this one stood, without any of its own. That is not its work.
    base: str = ""

    @classmethod
    def parse(cls, text: str) -> "Work | None":
        """None for a text that describes no work. Parts that a later release has added are passed over."""
        branch, *parts = text.split(" ")
        given = {name: value for name, _, value in (part.partition("=") for part in parts)}
        work = cls(branch, *(given.get(name, "") for name in cls._fields[1:]))
        commits = [work.since, *filter(None, (work.head, work.base))]
        return work if all(map(_ID.fullmatch, commits)) else None

    @property
    def text(self) -> str:
        parts = (f"{name}={value}" for name, value in self._asdict().items() if value and name != "branch")
        return " ".join([self.branch, *parts])


class Patch(NamedTuple):
    """The digests of a patch, each with its file's path."""

    lines: dict[str, str]
    # Removed lines, new files, and added lines without their numbers.
    traces: dict[str, str]

    @classmethod
    def of(cls, text: str) -> "Patch":
        patch = cls({}, {})
        for section in f"\n{text}".split("\ndiff --git ")[1:]:
            header, _, hunks = section.partition("\n@@")
            names = header.partition("\n")[0]
            path = names[: len(names) // 2]
            start = path_mark(path)
            if "\nnew file" in header or "\ndeleted file" in header:
                patch.traces[start + mark("")] = path
            rows = [(row[:1], "".join(row[1:].split())) for row in hunks.split("\n")]
            added, removed = ({line for own, line in rows if own == sign} for sign in "+-")
            for line in added ^ removed:
                if len(line) >= _SHORTEST_LINE:
                    if line in added:
                        patch.lines[start + mark(line)] = path
                    trace = f"-{line}" if line in removed else re.sub(r"\d+", "0", line)
                    patch.traces[start + mark(trace)] = path
        return patch


def mark(text: str) -> str:
    return digest(text.encode(errors="replace").decode(), _TEXT_DIGITS)


def path_mark(path: str) -> str:
    return mark(path)[:_PATH_DIGITS]


def marks_in(listing: str) -> set[str]:
    return set(filter(None, listing.split(",")))


def paths_of(work: Work) -> set[str]:
    return {one[:_PATH_DIGITS] for one in marks_in(f"{work.lines},{work.traces}")}


def subject_mark(line: str) -> str:
    """The digest of a subject, also as a forge quotes it in a squash."""
    return mark(re.sub(r"^[\s*-]+|\s*\([#!]\d+\)\s*$", "", line).strip())


def person_marks(text: str) -> Iterator[str]:
    """The digests of the name and address in each `Name <address>` that ends a line."""
    for name, address in re.findall(r"(?m)(?:^|: )([^:<>\n]+) <([^<>\n]*)>", text):
        yield from (mark(part.strip().casefold()) for part in (name, address) if part.strip())


def with_changes(
    repository: Repository, work: Work, tip: str | None, bases: Sequence[str], first: Collection[str] = ()
) -> Work:
    """Add what a commit, or (None) the work tree, has changed that none of `bases` has.

    Lines in the files of `first` are preferred.
    """

    def git(*arguments: str) -> str:
        return repository.git(*arguments, check=False, environment=OFFLINE, timeout=_DIFF_SECONDS).text

    def sample(marks: dict[str, str]) -> str:
        preferred = [one for one, path in marks.items() if path in first]
        return _listed(sorted(preferred or marks, key=lambda one: one[_PATH_DIGITS:])[:_SAMPLE])

    base = git("merge-base", tip or "HEAD", *bases)
    if not base:
        return work
    own = git("rev-list", "-1", "--no-merges", "--format=%s", tip or "HEAD", "--not", *bases, "--")
    head, _, subject = own.removeprefix("commit ").partition("\n")
    ends = [base, tip] if tip else [base]
    # `git diff` would refresh git's index.
    command = ("diff-tree", "-r") if tip else ("diff-index",)
    located = () if tip else (f"--work-tree={repository.work_tree}",)
    patch = Patch.of(git(*located, *PATCH_CONFIG, *command, "-p", *PATCH_OPTIONS, *ends, "--"))
    last = Patch.of(git(*PATCH_CONFIG, "diff-tree", "-r", "-p", *PATCH_OPTIONS, head, "--") if head else "")
    lasting = {one: path for one, path in last.lines.items() if one in patch.lines}
    return work._replace(
        last=sample(lasting) if lasting != patch.lines else "",
        head=head[:_SHORT_ID],
        subject=subject_mark(subject) if head else "",
        lines=sample(patch.lines),
        traces=sample(patch.traces),
    )


def work_under_way(repository: Repository, branches: Branches, branch: str, paths: Collection[str]) -> Work:
    """Describe the checked-out branch for an entry about these files."""
    writer, since = repository.git("var", "GIT_AUTHOR_IDENT", check=False).text, branches.default_tips[0]
    work = Work(branch, since[:_SHORT_ID], str(repository.commit_time(since)))
    work = work._replace(pushed="yes" * branches.is_pushed(branch), by=_listed(person_marks(writer)))
    head, bases = branches.head, branches.default_tips
    if (
        head
        and head not in bases
        and branches.is_shared(head, branch)
        and head not in branches.made_on(branch)
    ):
        work, bases = work._replace(base=head[:_SHORT_ID]), [*bases, head]
    return with_changes(repository, work, None, bases, paths)


def as_landed(work: Work, commit: str) -> Work:
    """The work with the commit that brought it to the default branch, which any clone can then look for."""
    return work._replace(head=commit[:_SHORT_ID])


def _listed(marks: Iterable[str]) -> str:
    return ",".join(sorted(marks))
