"""A clone on a release and a clone on today's program share one memory."""

import json

from tests.released import sample_memory
from tests.released.program import CHECKOUT, HERE, RELEASES, Clone


def exported(clone):
    lines = clone.git("kyb", "export", "--format", "jsonl", "--all", "--scope", "repo").splitlines()
    return {entry["key"]: entry for entry in map(json.loads, lines)}


def test_each_program_imports_its_own_source(released, today):
    for program, tree in ((released, released.tree), (today, CHECKOUT)):
        imports = Clone(program, program.folder).run(program.path, "--version", env={"PYTHONVERBOSE": "1"})
        sources = [line for line in imports.stderr.splitlines() if line.endswith("/git_kyb/__init__.py")]
        assert sources
        assert all(line.endswith(f" {tree}/git_kyb/__init__.py") for line in sources)


def test_sync_in_both_directions_loses_no_field(released, today):
    remote = released.create("remote.git", "--bare")
    old = sample_memory.restore(HERE / RELEASES[0] / "memory", released)
    original = exported(old)
    old.git("remote", "add", "origin", remote.path)
    old.git("push", "origin", "main")
    new = today.clone(remote, "project")
    old.kyb("sync --publish --scope repo")
    new.kyb("sync --scope repo")
    assert sample_memory.without_additions(exported(new), original) == original

    # Each program changes entries that the other has changed too, and each makes one of the merges.
    changed = ("incident", "unknown-fields", "unknown-kind")
    for number, (first, merging) in enumerate(((old, new), (new, old))):
        for key in changed:
            first.kyb(f"edit {key} --tag tag-{number}")
            merging.kyb(f"edit {key} --set field-{number}=kept")
        first.kyb(f"task 'Task {number}' --due 2030-01-01 --priority low --set colour=red")
        for clone in (first, merging, first):
            clone.kyb("sync --scope repo")

    assert old.git("rev-parse", "kyb-memory") == new.git("rev-parse", "kyb-memory")
    expected = {key: sample_memory.content(entry) for key, entry in original.items()}
    for key in changed:
        extra = expected[key].get("extra", {}) | {"field-0": "kept", "field-1": "kept"}
        expected[key] |= {"tags": ["tag-0", "tag-1"], "extra": extra}
    for key in ("task-0", "task-1"):
        expected[key] = {"kind": "task", "due": "2030-01-01", "priority": "low", "extra": {"colour": "red"}}
    for clone in (old, new):
        assert sample_memory.without_additions(exported(clone), expected) == expected
        assert clone.kyb("doctor")["problems"] == []


def test_the_release_keeps_what_an_entry_records_of_the_code(released, today):
    remote = released.create("remote.git", "--bare")
    new = today.clone(remote, "project")

    def commit(least):
        (new.path / "partition.py").write_text(f"def least():\n    return {least}\n")
        new.git("add", ".")
        new.git("commit", "-m", f"Hold {least} files")

    def stored(clone):
        """Each entry's fields, whether or not the program knows them."""
        return {
            key: {name: value for name, value in (entry | entry.get("extra", {})).items() if is_new(name)}
            for key, entry in exported(clone).items()
        }

    def is_new(name):
        return name == "written_on" or name.startswith("code_seen")

    commit(4)
    new.git("push", "origin", "HEAD:main")
    new.git("switch", "-c", "feature")
    commit(8)
    keys = ("waits", "released")
    for key in keys:
        new.kyb(f"decide 'Partitions are large ({key})' --key {key} --anchor partition.py:least")
    new.kyb("sync --publish")
    old = released.clone(remote, "project")
    assert stored(old) == stored(new)
    assert all(len(fields) == 2 for fields in stored(new).values())
    again = old.kyb("decide 'Partitions are large (waits)' --key waits --anchor partition.py:least")
    assert not again["changed"]

    # Today's program rewrites the fields while the release edits the same entries. Each makes one merge.
    for number, (first, merging) in enumerate(((old, new), (new, old))):
        earlier = stored(new)
        commit(16 + number)
        new.kyb(f"edit waits -m 'Now {16 + number} files.'")
        new.kyb("edit released --any-branch" if number else "ack released")
        written = stored(new)
        assert all(written[key] != earlier[key] for key in keys)
        for key in keys:
            old.kyb(f"edit {key} --tag tag-{number}")
        for clone in (first, merging, first):
            assert clone.kyb("sync")["clashes"] == []
        assert stored(old) == stored(new) == written

    new.git("switch", "main")
    rows = {row["key"]: (row["pending"], row["standing"], row["tags"]) for row in new.kyb("list")["entries"]}
    tags = ["tag-0", "tag-1"]
    assert rows == {"waits": ("feature", "active", tags), "released": (None, "active", tags)}
    assert old.kyb("doctor")["problems"] == []


def test_a_cycle_that_the_release_merged_is_a_dispute(released, today):
    remote = released.create("remote.git", "--bare")
    old = released.clone(remote, "project")
    for command in ("add A --key a", "add B --key b", "sync --publish"):
        old.kyb(command)
    new = today.clone(remote, "project")
    for clone, pair in ((new, "a b"), (old, "b a")):
        clone.kyb(f"supersede {pair}")
    for clone in (new, old):
        clone.kyb("sync")
    assert new.kyb("sync")["clashes"] == ["a", "b"]
    new.kyb("resolve b")
    for clone in (new, old):
        clone.kyb("sync")
        assert [row["key"] for row in clone.kyb("list")["entries"]] == ["b"]


def test_the_release_merges_two_records_of_the_code_without_a_clash(released, today):
    remote = released.create("remote.git", "--bare")
    old = released.clone(remote, "project")
    ann, bob = (today.clone(remote, name) for name in ("ann", "bob"))
    for clone in (ann, bob):
        (clone.path / "run.py").write_text("def cap():\n    return 128\n")
    ann.kyb("add Cap --key cap --anchor run.py:cap")
    ann.kyb("sync --publish --scope repo")
    bob.kyb("sync --scope repo")
    for clone, value in ((ann, 256), (bob, 512)):
        (clone.path / "run.py").write_text(f"def cap():\n    return {value}\n")
        clone.kyb("edit cap --tag limits")
    # The release takes Ann's version as its own, and so is the one that merges Bob's.
    old.git("fetch", ann.path, "kyb-memory:kyb-memory")
    for clone in (bob, old, ann):
        clone.kyb("sync --scope repo")
    for clone in (old, ann):
        merged = clone.kyb("show cap")
        assert (merged["standing"], len(merged["extra"])) == ("active", 2)
    assert ann.kyb("show cap")["code_changed"] == []
