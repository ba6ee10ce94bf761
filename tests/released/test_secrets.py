"""What a release has stored stays usable where one of today's rules finds a secret in it."""

import pytest

from tests.released.program import CHECKOUT, Clone

COMMAND = "mysql -u root -p" + "aB3dE6gH9jK2"
PAIR = "curl -u password:" + "hunter2 example.com"


@pytest.mark.parametrize("release", ["a01577f"])
def test_stored_entries_can_be_edited_and_are_shared_only_once_allowed(released):
    remote, clone = released.create("remote.git", "--bare"), released.create("project")
    clone.git("commit", "--allow-empty", "-m", "Start")
    clone.git("remote", "add", "origin", remote.path)
    clone.git("push", "origin", "main")
    clone.kyb("init --no-hooks --no-model")
    clone.kyb(f"add Allowed -m '{PAIR}' --allow-secret")
    clone.kyb("sync --publish --scope repo")
    clone.kyb(f"add Unsent -m '{COMMAND}'")
    clone.kyb(f"add Mine -m '{COMMAND}' --scope private")

    released.install(CHECKOUT)
    for command in ("edit unsent --tag db", "ack unsent"):
        clone.kyb(command)
    for command in ("sync", "move mine --scope repo"):
        assert "looks like a secret" in clone.kyb(command, status=5)["error"]["message"]
    for command in (
        "sync --allow-secret",
        "edit mine --tag db --allow-secret",
        "move mine --scope repo",
        "sync",
    ):
        clone.kyb(command)
    assert remote.git("grep", "-l", COMMAND, "kyb-memory").count(".md") == 2

    by_hand = Clone(released, released.folder / "by-hand")
    clone.git("clone", "--branch", "kyb-memory", remote.path, by_hand.path)
    path = by_hand.path / by_hand.git("ls-files", "*unsent.md").strip()
    path.write_text(path.read_text() + f"\n{COMMAND}2\n")
    by_hand.git("commit", "-am", f"Mention {COMMAND}")
    by_hand.git("push")
    for command in ("edit unsent --tag old", "sync", "move unsent --scope private", "sync"):
        clone.kyb(command)
    assert f"{COMMAND}2" in clone.git("kyb", "cat-entry", "unsent")
    assert '"secret"' in (problems := clone.run("git", "kyb", "doctor", "--json", status=1).stdout)
    assert "allowed.md" not in problems
