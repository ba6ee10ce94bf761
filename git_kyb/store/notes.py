"""Writing `refs/notes/kyb`.

The notes are derived, so each state is a commit without parents. Unless the user signs commits, it is
the same in every clone.
"""

import hashlib
from collections.abc import Mapping

from git_kyb.git.gc_guard import Watch, despite_gc, secure
from git_kyb.git.objects_plumbing import fast_import
from git_kyb.git.refs import outlast_lock, read_ref, set_ref
from git_kyb.git.repository import Repository
from git_kyb.store.history import files_in
from git_kyb.store.store import Store

NOTES_REF = "refs/notes/kyb"
_MESSAGE = b"kyb: notes [skip ci]\n"
_HEADER = b"commit %b\nmark :1\ncommitter git kyb <> 0 +0000\ndata %d\n%b" % (
    NOTES_REF.encode(),
    len(_MESSAGE),
    _MESSAGE,
)


def write_notes(repository: Repository, notes: Mapping[str, str]) -> None:
    """Make the notes ref hold just these texts, by commit id. The caller keeps other writers out."""
    old = read_ref(repository, NOTES_REF)
    held = files_in(repository, old) if old else {}
    wanted = {f"{commit[:2]}/{commit[2:]}": text.encode() for commit, text in notes.items()}
    algorithm = repository.config.get("extensions.objectFormat") or "sha1"
    changes = [
        b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(text), text)
        for path, text in wanted.items()
        if held.get(path) != hashlib.new(algorithm, b"blob %d\0%b" % (len(text), text)).hexdigest()
    ]
    changes += (b"D %b\n" % path.encode(errors="surrogateescape") for path in held.keys() - wanted.keys())
    signs = repository.config.flag("commit.gpgSign")
    if changes or (signs and old and not _is_signed(repository, old)):
        tree = repository.git("rev-parse", f"{old}^{{tree}}").text if old else None
        start = f'M 040000 {tree} ""\n'.encode() if tree else b""
        stream = b"".join([_HEADER, start, *changes])
        despite_gc(repository, lambda: _import(repository, stream, old, signs))


def _is_signed(repository: Repository, commit: str) -> bool:
    return b"\ngpgsig" in repository.git("cat-file", "commit", commit).output


def _import(repository: Repository, stream: bytes, old: str | None, signs: bool) -> None:
    outlast_lock(repository, NOTES_REF)
    watch = Watch(repository)
    if signs:
        # fast-import cannot sign, so it only makes the tree, and leaves the ref where it was.
        back = f"from {old}\n" if old else ""
        unsigned = fast_import(
            repository, stream + f"\nget-mark :1\nreset {NOTES_REF}\n{back}".encode(), "--force"
        )
        signed = Store.of(repository).commit(f"{unsigned.strip()}^{{tree}}", [], _MESSAGE.decode())
        set_ref(repository, NOTES_REF, signed)
    else:
        fast_import(repository, stream, "--force")
    if watch.saw_gc():
        secure(repository, NOTES_REF, [old])
