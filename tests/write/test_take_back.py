"""What is taken back before it is sent is never sent, by any kind of push."""

import pytest

import git_kyb as kyb
from tests.ops.trust import agent, entry, exchange, listed
from tests.team import refusal
from tests.team import team as team

WORD = "zq-regretted"


def proposed(clone):
    fields = {"captured": "proposal", "standing": "unreviewed"}
    return clone.add(WORD, f"The {WORD} words.", scope="private", fields=fields).key


def after_other_writes(clone, written):
    clone.add("later")
    return written.version


def moved_to_private(clone):
    clone.add(WORD, f"A {WORD} draft.")
    clone.edit(WORD, body=f"The {WORD} words.")
    kyb.comment(clone.memory, WORD, f"A {WORD} remark.")
    clone.add("later")
    return kyb.move(clone.memory, WORD, scope="private")


WAYS = {
    "add": lambda one: kyb.undo(one.memory, after_other_writes(one, one.add(WORD, WORD))),
    "edit": lambda one: kyb.undo(one.memory, after_other_writes(one, one.edit("first", body=WORD))),
    "comment": lambda one: kyb.undo(one.memory, kyb.comment(one.memory, "first", WORD).version),
    "reason": lambda one: kyb.undo(one.memory, kyb.retract(one.memory, "first", reason=WORD).version),
    "bulk": lambda one: kyb.undo(
        one.memory, kyb.write_entries(one.memory, [{"title": WORD}, {"title": f"{WORD} too"}]).version
    ),
    "ack": lambda one: kyb.undo(one.memory, kyb.ack(one.memory, [proposed(one)]).version),
    "widening": lambda one: kyb.undo(one.memory, kyb.move(one.memory, proposed(one), scope="repo").version),
    "move": moved_to_private,
    "an agent's": lambda one: kyb.undo(agent(one), kyb.add(agent(one), WORD).version),
}


def everything_in(repository):
    return repository.git("cat-file", "--batch-all-objects", "--batch")


def texts(memory):
    rows = kyb.list_entries(memory, all=True).entries
    return " ".join(str(entry(memory, f"repo/{row.key}")) for row in rows if row.scope == "repo")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.slow
def test_no_push_sends_it_and_it_can_be_had_back_after_a_gc(team, way):
    ann = team.founder()
    taken_back = WAYS[way](ann)
    ann.add("marker")
    ann.git("push", "-q", "--mirror")
    assert "marker" in team.hub.stored_keys() and WORD not in everything_in(team.hub)
    ann.git("reflog", "expire", "--expire-unreachable=now", "kyb-memory", "origin/kyb-memory")
    ann.git(
        "-c",
        "gc.reflogExpire=1.second.ago",
        "-c",
        "gc.reflogExpireUnreachable=1.second.ago",
        "gc",
        "--prune=now",
    )
    assert WORD not in texts(ann.memory)
    kyb.undo(ann.memory, taken_back.version[:8])
    assert WORD in texts(ann.memory)
    assert not kyb.doctor(ann.memory).has_problems


@pytest.mark.slow
def test_it_is_erased_from_below_a_merge_and_the_teammates_writes_stay(team):
    ann, bob = team.pair()
    slip = ann.edit("first", body=WORD).version
    bob.add("from-bob")
    bob.sync()
    ann.git("fetch")
    later = ann.add("later").version
    kyb.undo(ann.memory, slip)
    # The versions that were printed before still name their writes.
    ann.edit("later", body="More.", expect=later)
    exchange(ann, bob)
    assert bob.keys() == ["first", "from-bob", "later"] and WORD not in everything_in(team.hub)
    assert kyb.show(ann.memory, "first", as_of=slip).entry.body == WORD


@pytest.mark.slow
def test_a_sent_entry_that_is_made_private_keeps_its_unsent_edit_here(team):
    ann = team.founder()
    ann.edit("first", body=WORD)
    moved = kyb.move(ann.memory, "first", scope="private")
    assert "sent already" in moved.notices[0] and "git filter-repo" in moved.notices[0]
    ann.sync()
    assert team.hub.stored_keys() == [] and "The first words." in everything_in(team.hub)
    assert WORD not in everything_in(team.hub)
    kyb.undo(ann.memory, ann.tip())
    assert (listed(ann.memory, scope="private"), ann.entry("repo/first").body) == ([], WORD)


def test_a_scrub_does_not_bring_back_an_entry_that_was_moved_away(team):
    ann = team.founder()
    kyb.move(ann.memory, "first", scope="private")
    refusal("published", kyb.scrub, ann.memory, "repo/first")
    assert (ann.stored_keys(), ann.keys()) == ([], ["first"])


@pytest.mark.slow
def test_what_was_sent_is_said_to_stay(team):
    ann = team.founder()
    slip = ann.edit("first", body=WORD).version
    ann.git("push", "-q", "origin", "kyb-memory")
    [notice] = kyb.undo(ann.memory, slip).notices
    assert "sent already" in notice and "git kyb scrub repo/first" in notice
    assert ann.sync().sent == 1 and ann.entry("first").body == "The first words."


@pytest.mark.parametrize("has_later_writes", [False, True])
def test_a_push_that_left_no_trace_does_not_bring_it_back(team, has_later_writes):
    ann, bob = team.pair()
    slip = ann.add("slip").version
    later = [ann.add("later").key] if has_later_writes else []
    ann.git("push", "-q", team.hub.path, "kyb-memory")
    kyb.undo(ann.memory, slip)
    assert "had pushed what you took back from slip" in " ".join(ann.sync().notices)
    bob.sync()
    assert ann.keys() == bob.keys() == ["first", *later]


@pytest.mark.slow
def test_a_sync_on_write_comes_too_late_to_send_it(team):
    ann = team.founder()
    slip = ann.add(WORD).version
    ann.add("kept")
    ann.git("config", "kyb.syncOnWrite", "true")
    kyb.undo(ann.memory, slip)
    assert team.hub.stored_keys() == ["first", "kept"] and WORD not in everything_in(team.hub)


@pytest.mark.slow
def test_lost_writes_outlast_it_and_do_not_bring_it_back(team):
    ann = team.founder()
    slip = ann.add(WORD).version
    ann.add("lost")
    ann.git("branch", "-f", "kyb-memory", slip)
    kyb.undo(ann.memory, slip)
    ann.git("push", "-q", "--mirror")
    kyb.doctor(ann.memory, fix=True)
    ann.sync()
    assert team.hub.stored_keys() == ["first", "lost"] and WORD not in everything_in(team.hub)


def test_a_loss_is_noticed_although_a_backup_has_those_writes(team):
    ann = team.founder()
    ann.add("unsent")
    kyb.undo(ann.memory, ann.add("slip").version)
    ann.git("branch", "-D", "kyb-memory")
    assert kyb.doctor(ann.memory, fix=True).problems and ann.keys() == ["first", "unsent"]


@pytest.mark.slow
def test_a_repository_that_others_fetch_from_keeps_its_history(team):
    ann, _ = team.pair()
    slip = team.hub.add("slip").version
    ann.sync()
    kyb.undo(team.hub.memory, slip)
    assert ann.sync().received == 1 and ann.keys() == ["first"]


def test_scrub_erases_what_was_undone(team):
    ann = team.founder()
    undone = kyb.undo(ann.memory, ann.add("slip", WORD).version)
    kyb.scrub(ann.memory, "slip")
    assert "The first words." in everything_in(ann) and WORD not in everything_in(ann)
    refusal("not_found", kyb.undo, ann.memory, undone.version)
