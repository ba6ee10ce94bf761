"""One memory: a branch in a repository."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property

from git_kyb.errors import InvalidInput, KybError, Refused
from git_kyb.git.gc_guard import shielding
from git_kyb.git.locks import lock_file, locked
from git_kyb.git.objects import FILE_MODE, Node, Objects
from git_kyb.git.objects_choice import open_objects
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.ref_files import may_be_checked_out
from git_kyb.git.refs import read_refs, swap_ref
from git_kyb.git.repository import Repository
from git_kyb.git.run import failure
from git_kyb.git.trees import TreeView
from git_kyb.store import layout
from git_kyb.store.commit_message import Audit, compose
from git_kyb.store.divergence import Position, find_position
from git_kyb.store.layout import DEFAULT_BRANCH
from git_kyb.store.remote import chosen_remote
from git_kyb.store.written import find_loss, last_written_ref, shield_from_mirroring, written_folder
from git_kyb.text.plain import quoted

_NOT_A_BRANCH_NAME = re.compile(
    r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|(^|/)\.|\.lock(/|$)|^[-/]|[./]$|^HEAD$"
)
_FEW_OBJECTS = 100
_WRITE_LOCK = "write"
_NO_IDENTITY = re.compile(rb"tell me who you are|empty ident name|auto-detect|no (email|name) was given")


def check_branch_name(branch: str, hint: str) -> None:
    if not branch or _NOT_A_BRANCH_NAME.search(branch):
        raise InvalidInput(f"{quoted(branch)} is not a valid branch name", hint)


class Store:
    def __init__(self, repository: Repository, branch: str = DEFAULT_BRANCH) -> None:
        check_branch_name(branch, f"run: git config kyb.branch {DEFAULT_BRANCH}")
        self.repository = repository
        self.branch = branch
        self.ref = f"refs/heads/{branch}"
        self.remote = chosen_remote(repository, branch)
        # How the store stands towards its remote, as of the last call of `tip`.
        self.position = Position()
        # The refs of the tips written here, as of the last time that the branch was read.
        self.written: dict[str, str] = {}

    @classmethod
    def of(cls, repository: Repository) -> "Store":
        """A repository's own memory, as its settings name it."""
        return cls(repository, repository.config.get("kyb.branch") or DEFAULT_BRANCH)

    @cached_property
    def objects(self) -> Objects:
        return open_objects(self.repository)

    def reader_for(self, count: int) -> Objects:
        """The quickest way to read that many objects. Importing pygit2 would cost more than starting git."""
        is_open = "objects" in self.__dict__
        return self.objects if is_open and count <= _FEW_OBJECTS else PlumbingObjects(self.repository)

    def local_tip(self) -> str | None:
        return self.read_refs().get(self.ref)

    def read_refs(self, *patterns: str) -> dict[str, str]:
        """Read the branch, the written tips and any other refs in one go."""
        folder = written_folder(self.branch)
        refs = read_refs(self.repository, self.ref, folder, *patterns)
        self.written = {name: commit for name, commit in refs.items() if name.startswith(f"{folder}/")}
        return refs

    def tip(self) -> str | None:
        """The commit that reads answer from."""
        self.position = find_position(self) if self.repository.exists else Position()
        return self.position.tip

    def check_format(self, commit: str, where: str | None = None) -> None:
        names = [f"{commit}:{layout.FORMAT_PATH}", f"{commit}:{layout.ENTRIES_FOLDER}"]
        number, entries = self.reader_for(len(names)).read_named(names)
        layout.check_format(number, entries is not None, where or f"the branch {self.branch}")

    def writing(self, *, waits: bool = True) -> AbstractContextManager[None]:
        """The lock by which local writers take turns. It only spares retries; safety rests on `advance`."""
        return locked(self.repository, _WRITE_LOCK) if waits else locked(self.repository, _WRITE_LOCK, 0)

    @property
    def lock_file(self) -> str:
        return lock_file(self.repository, _WRITE_LOCK)

    def write_files(self, view: TreeView, files: Mapping[str, bytes | None]) -> str:
        """The id of a tree with these files written or (None) removed."""
        if not view.file(layout.FORMAT_PATH):
            missing = {path: content for path, content in layout.ROOT_FILES.items() if not view.file(path)}
            files = {**missing, **files}
        written = {path: content for path, content in files.items() if content is not None}
        blobs = self.objects.write_blobs(list(written.values()))
        nodes = {path: Node(FILE_MODE, blob) for path, blob in zip(written, blobs, strict=True)}
        changes = {path: nodes.get(path) for path in files}
        if len(changes) <= _FEW_OBJECTS:
            return view.write(changes)
        from git_kyb.git.tree_pack import TreePack

        tree = view.write(changes, (pack := TreePack(self.repository)).write_tree)
        pack.save()
        return tree

    def commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        environment: Mapping[str, str | None] | None = None,
    ) -> str:
        """Git makes the commit, so that the user's identity, dates and signing apply."""
        signed = self.repository.config.flag("commit.gpgSign")
        made = self.repository.git_durably(
            *("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *(["-S"] if signed else [])),
            *(part for parent in parents for part in ("-p", parent)),
            tree,
            stdin=message.encode(errors="replace"),
            check=False,
            environment=environment,
        )
        if made.ok:
            return made.text
        if _NO_IDENTITY.search(made.errors):
            raise KybError(
                "git does not know who you are, so nothing was written",
                'run: git config --global user.name "Your Name";'
                " git config --global user.email you@example.com",
                code="no_identity",
            )
        if signed:
            raise KybError(
                f"the commit could not be signed: {made.complaint}",
                "commit.gpgSign is on; fix signing until `git commit` works, then try again",
                code="signing",
            )
        raise failure(made)

    def commit_empty(self) -> str:
        """Make a first commit, with no entries."""
        return self.commit(self.write_files(TreeView(self.objects, None), {}), [], compose(Audit("init")))

    def advance(self, old: str | None, new: str, reason: str, *reached: str | None) -> bool:
        """Move the branch, if it is still at `old`. `reached` are commits of `new` that other refs hold."""
        if worktree := self.checked_out_at():
            raise Refused(
                f"{self.branch} is checked out in {worktree}, whose next commit would undo this write",
                "switch that worktree to another branch, or remove it with `git worktree remove`",
                code="checked_out",
            )
        shield_from_mirroring(self.repository, self.branch)
        last = last_written_ref(self.branch)
        also = {last: new}
        earlier = self.written.get(last)
        if earlier and find_loss(self.repository, self.branch, {last: earlier}, old, new).writes:
            also = {f"{written_folder(self.branch)}/{earlier}": earlier, **also}
        with shielding(self.repository, new, (old, *reached)):
            has_moved = swap_ref(self.repository, self.ref, old, new, reason, also)
        self.written |= also if has_moved else {}
        return has_moved

    def checked_out_at(self) -> str | None:
        if not may_be_checked_out(self.repository.common_dir, self.ref):
            return None
        for block in self.repository.git("worktree", "list", "--porcelain").text.split("\n\n"):
            rows = block.split("\n")
            if f"branch {self.ref}" in rows and not any(row.startswith("prunable") for row in rows):
                return rows[0].removeprefix("worktree ")
        return None
