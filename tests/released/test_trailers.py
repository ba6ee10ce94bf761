"""A merged trailer ends up approved in a team in which someone still runs a release."""

import pytest

from tests.capture.code import MARKED, MARKED_TITLE
from tests.released.program import Clone, Program


@pytest.mark.parametrize("first", ["old", "new"])
def test_a_release_captures_a_merged_trailer_too(released_tree, tmp_path, first):
    release = Program(tmp_path / "released", released_tree("911442e"))
    hub = release.create("hub.git", "--bare")
    old = release.clone(str(hub.path), "old")
    old.git("commit", "-q", "--allow-empty", "-m", "Start")
    old.git("push", "-q", "origin", "main")
    old.kyb("add First")
    old.kyb("sync --publish")
    host = {"GIT_COMMITTER_NAME": "GitHub", "GIT_COMMITTER_EMAIL": "noreply@github.com"}
    old.git("commit", "-q", "--allow-empty", "-m", MARKED, env=host)
    old.git("push", "-q", "origin", "main")
    new = Program(tmp_path / "today").clone(str(hub.path), "new")

    def trusted(clone: Clone):
        return sorted(row["title"] for row in clone.kyb("list --trusted")["entries"])

    for clone in (old, new):
        clone.kyb("capture")
    for clone in (old, new) if first == "old" else (new, old, new):
        clone.kyb("sync")
    # The release's merge takes the lower standing, and the next capture raises it again.
    assert new.kyb("capture")["updated"] == (first == "new")
    for clone in (new, old):
        clone.kyb("sync")
    assert trusted(old) == trusted(new) == ["First", MARKED_TITLE]
    assert [row["standing"] for row in old.kyb("list")["entries"]] == ["active"] * 2
