"""One clone that a release and today's program use in turn."""

from tests.released.program import Clone


def test_what_the_release_does_on_purpose_raises_no_alarm(released, today):
    remote = today.create("remote.git", "--bare")
    new = today.clone(remote, "project")
    old = Clone(released, new.path)

    def keys_if_healthy():
        assert new.kyb("doctor")["problems"] == []
        for clone in (new, old):
            clone.kyb("sync")
        return sorted(row["key"] for row in new.kyb("list")["entries"])

    old.kyb("add First")
    old.kyb("sync --publish")
    new.kyb("add Slip -m xyzzy")
    old.kyb("scrub slip")
    assert "xyzzy" not in new.git("log", "-p", "--all", "--reflog")
    assert keys_if_healthy() == ["first"]
    for number, adopting in enumerate((old, new)):
        new.kyb("add Purged")
        new.kyb("sync")
        new.kyb(f"add Unsent{number}")
        remote.git("update-ref", "refs/heads/kyb-memory", "kyb-memory~")
        adopting.kyb("sync --adopt")
        assert keys_if_healthy() == ["first", "unsent0", "unsent1"][: number + 2]
