"""Looking for secrets in commits before they leave this machine."""

from collections.abc import Iterator, Sequence

from git_kyb.entry import file
from git_kyb.entry.leaks import secrets_in
from git_kyb.errors import KybError, Refused
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.repository import Repository
from git_kyb.store.commit_message import HAND_MADE
from git_kyb.store.history import walk
from git_kyb.store.layout import key_at
from git_kyb.text.secrets import Finding, find_secrets, redact

_FILES_AT_ONCE = 1000


def refuse_secrets(repository: Repository, tip: str, published: Sequence[str], way_round: str) -> None:
    """Raise if an unpublished commit adds a secret. Every version counts, since a push carries them all."""
    objects = PlumbingObjects(repository)
    commits = walk(repository, tip, *published)
    if not commits:
        return
    # A merge differs from one parent in all that the other brought, which is mostly published.
    listing = ("rev-list", "--objects", "--no-object-names", "--missing=allow-promisor", "--ignore-missing")
    leaving = {*repository.git(*listing, tip, *(f"^{commit}" for commit in published), "--").text.split()}
    changes = (change for commit in commits for change in commit.changes.items())
    files = list({(path, blob): None for path, blob in changes if blob and blob in leaving})
    built_on = {parent for commit in commits for parent in commit.parents} - {commit.id for commit in commits}
    for start in range(0, len(files), _FILES_AT_ONCE):
        batch = files[start : start + _FILES_AT_ONCE]
        for (path, _), content in zip(batch, objects.read_blobs([one for _, one in batch]), strict=True):
            if found := list(_secrets_in_file(path, content)):
                names = [f"{commit}:{path}" for commit in {*published, *built_on} if "\n" not in path]
                known = {
                    one.fingerprint
                    for old in objects.read_named(names)
                    for one in _secrets_in_file(path, old or b"")
                }
                for finding in found:
                    if finding.fingerprint not in known:
                        key = key_at(path)
                        cure = (
                            f"erase it with `git kyb scrub {repository.scope}/{key}`"
                            if key
                            else "rewrite the commit that added it"
                        )
                        raise _refusal(path, finding, f"{cure}; {way_round}")
    for commit in commits:
        if commit.audit.op == HAND_MADE:
            for finding in find_secrets(repository.git("cat-file", "commit", commit.id).text):
                raise _refusal(f"the message of {commit.id[:8]}", finding, f"reword that commit; {way_round}")


def _secrets_in_file(path: str, content: bytes) -> Iterator[Finding]:
    """The secrets in a file. It is scanned as plain text too, since a YAML comment may hold one."""
    text = content.decode(errors="replace")
    try:
        entry = file.parse(key_at(path) or "", content)
    except KybError:
        yield from find_secrets(f"{path}\n{text}")
        return
    yield from (finding for _, finding in secrets_in(entry))
    if text != file.render(entry):
        found = find_secrets(text)
        yield from (one for one in found if one.fingerprint not in entry.items("not_secrets"))


def _refusal(place: str, finding: Finding, hint: str) -> Refused:
    return Refused(
        f"nothing was sent: {redact(place)} contains what looks like a secret ({finding.kind})",
        hint,
        code="secret",
    )
