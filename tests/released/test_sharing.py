"""What a release knew of its remotes still holds after the upgrade, in every scope."""

import pytest

from git_kyb.store.backups import BACKUP_REFS
from tests.released import sample_memory
from tests.released.program import HERE, Clone, Program
from tests.support import BRANCH

REMOTES = {"repo": "remote.git", "group:platform": "platform.git", "global": "personal.git"}
OLD_REFS = "refs/kyb/synced"


@pytest.fixture
def clone(tmp_path):
    return sample_memory.restore(HERE / "911442e/memory", Program(tmp_path))


@pytest.fixture(params=["with ids", "by name alone"])
def stores(request, clone):
    """Each shared store, by scope. The first release kept nothing but the ref under the remote's name."""
    data = clone.program.home / ".local/share/kyb"
    folders = (clone.path / ".git", *data.glob("groups/*.git"), data / "global.git")
    stores = {scope: Clone(clone.program, folder) for scope, folder in zip(REMOTES, folders, strict=True)}
    for store in stores.values() if request.param == "by name alone" else ():
        store.git("update-ref", "-d", *refs(store, f"{OLD_REFS}-url"))
        (store.path / "kyb/remote-names").unlink()
    return stores


def refs(store, folder):
    return store.git("for-each-ref", "--format=%(refname)", folder).split()


def rewind(clone, scope):
    Clone(clone.program, clone.path.parent / REMOTES[scope]).git("branch", "-f", BRANCH, f"{BRANCH}~")


def refusal(clone, scope):
    return clone.kyb(f"sync --scope {scope}", status=None)["error"]["code"]


@pytest.mark.slow
def test_a_sync_converts_the_records_and_a_later_purge_is_noticed(clone, stores):
    clone.kyb("status")
    clone.kyb("sync --dry-run")
    assert [refs(store, OLD_REFS) for store in stores.values()] == [[f"{OLD_REFS}/origin"]] * 3
    assert [store["sent"] for store in clone.kyb("sync")["stores"]] == [1, 0, 0]
    for scope, store in stores.items():
        assert (refs(store, OLD_REFS), (store.path / "kyb/remote-names").exists()) == ([], False)
        assert store.git("rev-parse", *refs(store, f"{OLD_REFS}-url")) == store.git("rev-parse", BRANCH)
        rewind(clone, scope)
        assert refusal(clone, scope) == "rewritten"


@pytest.mark.slow
def test_a_purge_before_the_first_sync_is_noticed_and_leaves_no_ref_once_adopted(clone, stores):
    for scope, store in stores.items():
        purged = store.git("rev-parse", f"origin/{BRANCH}").strip()
        rewind(clone, scope)
        # As after a fetch, so that the tracking ref cannot tell of the purge.
        store.git("update-ref", f"refs/remotes/origin/{BRANCH}", f"{purged}~")
        assert refusal(clone, scope) == "rewritten"
        clone.kyb(f"sync --adopt --scope {scope}")
        assert refs(store, f"--contains={purged}") == []


@pytest.mark.parametrize("way", ["rename", "rename and fork", "re-add", "move"])
@pytest.mark.slow
def test_a_purge_is_noticed_under_another_name_or_address(clone, stores, way):
    rewind(clone, "repo")
    clone.git("fetch")
    clone.git("reflog", "expire", "--expire=now", "--all")
    if way == "move":
        moved = (clone.path.parent / "remote.git").rename(clone.path.parent / "moved.git")
        clone.git("remote", "set-url", "origin", moved)
    elif way == "re-add":
        clone.git("remote", "add", "upstream", "example.invalid:remote.git")
        clone.git("remote", "remove", "origin")
    else:
        clone.git("remote", "rename", "origin", "upstream")
    if way == "rename and fork":
        clone.git("remote", "add", "origin", clone.program.create("fork.git", "--bare").path)
        assert refusal(clone, "repo") == "unpublished"
        clone.git("config", "kyb.remote", "upstream")
    assert refusal(clone, "repo") == "rewritten"


@pytest.mark.slow
def test_a_new_remote_for_the_global_memory_is_not_taken_for_the_old_one(clone, stores):
    clone.git("config", "--global", "kyb.globalRemote", clone.program.create("new.git", "--bare").path)
    assert refusal(clone, "global") == "unpublished"
    assert clone.kyb("sync --publish --scope global")["stores"][0]["sent"] > 0


def test_a_backup_keeps_its_history_where_no_push_sends_it_and_the_purge_holds(clone):
    (backup,) = refs(clone, f"{BACKUP_REFS}/*")
    kept = clone.git("rev-parse", backup).strip()
    assert "purged.md" in clone.git("ls-tree", "-r", kept)
    clone.kyb("sync")
    assert refs(clone, f"--contains={kept}") == []
    assert clone.git("rev-parse", f"{backup}@{{1}}").strip() == kept
    clone.git("push", "origin", f"{kept}:refs/heads/old")
    assert clone.kyb("sync --from old", status=None)["error"]["code"] == "rewritten"
