"""What became of an anchor's code between two states of the repository."""

from git_kyb.code.checkout import Checkout
from git_kyb.code.symbols import extent_of
from git_kyb.code.verdict import Verdict
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.repository import Repository


def anchor_change(repository: Repository, anchor: str, old: str, new: str | None) -> Verdict:
    """Judge an anchor from the commit `old` to the commit `new`, or to the work tree if that is None."""
    path, _, symbol = anchor.partition(":")

    def code(commit: str | None) -> str:
        content = PlumbingObjects(repository).read_if_here(f"{commit}:{path}") if commit else None
        text = (content or b"").decode(errors="replace") if commit else Checkout(repository).text(path) or ""
        lines = text.split("\n")
        return "\n".join(lines[at - 1] for at in extent_of(lines, symbol.split("."))) if symbol else text

    before, after = code(old), code(new)
    if not before:
        return Verdict(anchor, "unknown", anchor)
    if not after:
        return Verdict(anchor, "gone", None, before)
    if before.split() == after.split():
        return Verdict(anchor, "same", anchor)
    return Verdict(anchor, "changed", anchor, before, after) if symbol else Verdict(anchor, "unknown", anchor)
