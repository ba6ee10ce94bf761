"""Sharing between clones, in every shape that a clone comes in."""

import os
import shutil
import time

import pytest

import git_kyb
from tests.support import BRANCH
from tests.team import Team, refusal
from tests.team import team as team
from tests.team import use as use


def notices(clone):
    return " ".join(git_kyb.list_entries(clone.memory).notices)


def clash_and_settle(ann, bob):
    ann.edit("first", body="By ann.")
    bob.edit("first", body="By bob.")
    bob.add("second")
    ann.sync()
    assert bob.sync().clashes == ["first"]
    ann.sync()
    assert ann.tip() == bob.tip()
    assert ann.entry("first").conflicts == {"body": ["By ann.", "By bob."]}
    assert ann.keys() == bob.keys() == ["first", "second"]


@pytest.mark.slow
def test_the_first_publication_is_a_persons_act(team):
    ann = team.clone("ann")
    ann.add("first")
    assert "--publish" in ann.json("sync", status=5)["error"]["hint"]
    ann.kyb("sync", "--publish", env={"KYB_AGENT": "bot"}, status=5)
    assert ann.sync(publish=True, dry_run=True).published
    assert team.hub.tip() is None
    assert "Published" in ann.kyb("sync", "--publish").stdout
    assert team.hub.tip() == ann.tip()
    assert team.hub.git("for-each-ref", "--format=%(refname:short)").split() == [BRANCH, "main"]


@pytest.mark.slow
def test_a_plain_fetch_is_enough_to_read_and_reading_moves_no_ref(team):
    ann, bob = team.pair()
    assert bob.keys() == ["first"]
    ann.add("second")
    ann.sync()
    bob.git("fetch")
    refs = bob.git("for-each-ref")
    assert bob.keys() == ["first", "second"]
    assert bob.git("for-each-ref") == refs


@pytest.mark.slow
def test_reads_say_what_is_unsent_or_long_unfetched(team):
    ann, bob = team.pair()
    assert notices(bob) == ""
    bob.add("mine")
    assert "1 write not yet sent to origin" in notices(bob)
    ann.add("hers")
    ann.sync()
    bob.git("fetch")
    assert "merged" not in notices(bob)
    bob.add("more")
    assert bob.keys() == ["first", "hers", "mine", "more"]
    assert (bob.sync().sent, notices(bob)) == (2, "")
    for name in ("FETCH_HEAD", "kyb/fetched", "logs/refs/remotes/origin/HEAD"):
        os.utime(bob.path / ".git" / name, (time.time() - 21 * 86400,) * 2)
    assert "last fetched 3 weeks ago" in notices(bob)


@pytest.mark.slow
def test_a_dry_run_tells_all_and_changes_nothing(team):
    ann, bob = team.pair()
    bob.edit("first", body="By bob.")
    ann.edit("first", body="By ann.")
    ann.sync()
    refs = [repo.git("for-each-ref") for repo in (bob, team.hub)]
    result = bob.sync(dry_run=True)
    assert (result.received, result.sent, result.clashes) == (1, 1, ["first"])
    assert [repo.git("for-each-ref") for repo in (bob, team.hub)] == refs


@pytest.mark.slow
def test_a_lost_push_race_is_tried_again(team):
    ann, bob = team.pair()
    ann.add("hers")
    bob.add("his")
    # The first push from bob finds that ann has just got in ahead of it.
    rival = f"[ -e raced ] || {{ touch raced; git -C '{ann.path}' push -q origin {BRANCH} </dev/null >&2; }}"
    bob.git(
        "config",
        "remote.origin.receivepack",
        str(bob.script("../race", f'{rival}\nexec git receive-pack "$@"')),
    )
    assert bob.sync().received == 1
    assert team.hub.stored_keys() == ["first", "hers", "his"]


@pytest.mark.slow
def test_memories_that_began_apart_merge(team):
    ann, bob = team.clone("ann"), team.clone("bob")
    ann.add("same", "By ann.")
    bob.add("same", "By bob.")
    ann.sync(publish=True)
    assert bob.sync().clashes == ["same"]
    assert bob.entry("same").standing == "disputed"


@pytest.mark.slow
def test_a_stale_clone_does_not_bring_back_what_was_retracted(team):
    ann, bob = team.pair()
    git_kyb.retract(ann.memory, "first", reason="Wrong.")
    ann.sync()
    edit = bob.edit("first", body="Edited later, unaware.")
    assert bob.sync().overruled == ["first"]
    ann.sync()
    assert ann.entry("first").is_retracted
    assert git_kyb.show(ann.memory, "first", as_of=edit.version).entry.body == "Edited later, unaware."


@pytest.mark.slow
def test_an_edit_beats_a_deletion(team):
    ann, bob = team.pair()
    ann.commit_by_hand({ann.git("ls-tree", "-r", "--name-only", BRANCH, "entries"): None})
    ann.sync()
    bob.edit("first", body="Still needed.")
    bob.sync()
    assert bob.entry("first").body == "Still needed."


@pytest.mark.slow
def test_several_merge_bases_give_one_tree_whoever_merges(team):
    ann, bob = team.pair()
    tips = [clone.edit("first", title=f"By {clone.path.name}").version for clone in (ann, bob)]
    for clone, other in ((ann, bob), (bob, ann)):
        clone.git("fetch", other.path, BRANCH)
    for clone, tip in ((ann, tips[1]), (bob, tips[0])):
        clone.git("remote", "set-url", "origin", team.bare(f"own-{clone.path.name}").path)
        clone.sync(source=tip, publish=True)
    git_kyb.resolve(ann.memory, "first", theirs=True)
    bob.edit("first", tags=["later"])
    tips = [ann.tip(), bob.tip()]
    for clone, other in ((ann, bob), (bob, ann)):
        clone.git("fetch", other.path, BRANCH)
    assert len(ann.git("merge-base", "--all", *tips).split()) == 2
    ann.sync(source=tips[1])
    bob.sync(source=tips[0])
    assert ann.tip(f"{BRANCH}^{{tree}}") == bob.tip(f"{BRANCH}^{{tree}}")
    entry = ann.entry("first")
    assert (entry.title, entry.items("tags"), entry.conflicts) == ("By bob", ["later"], {})


@pytest.mark.parametrize(
    "options",
    ["--depth=1", "--depth=1 --no-single-branch", "--single-branch", "--filter=blob:none", "--filter=tree:0"],
)
@pytest.mark.slow
def test_a_cut_down_clone_needs_no_set_up(team, options):
    ann = team.founder()
    ann.commit()
    ann.git("push")
    ann.edit("first", tags=["old"])
    ann.sync()
    bob = team.clone("bob", *options.split())
    if options in ("--depth=1", "--single-branch"):
        assert "never fetched" in notices(bob)
    bob.add("second")
    bob.sync()
    assert bob.git("rev-list", "--count", "HEAD") == ("1" if "depth" in options else "2")
    shutil.move(team.hub.path, team.folder / "away")
    assert len(git_kyb.log(bob.memory, "first").versions) == 2
    assert (bob.keys(), notices(bob)) == (["first", "second"], "")
    shutil.move(team.folder / "away", team.hub.path)
    assert team.hub.stored_keys() == ["first", "second"]


@pytest.mark.slow
def test_after_init_a_plain_fetch_serves_a_single_branch_clone_too(team):
    bob = team.clone("bob", "--depth=1")
    bob.init(no_hooks=True)
    bob.git("fetch")
    team.founder()
    bob.git("fetch")
    bob.add("second")
    assert bob.keys() == ["first", "second"]


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
@pytest.mark.slow
def test_other_repository_formats(tmp_path, use, monkeypatch, option):
    if "reftable" in option:
        use("git")
        monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    ann, bob = Team(tmp_path, option).pair()
    assert option.partition("=")[2] in bob.git("config", "--local", "--list")
    clash_and_settle(ann, bob)
    bob.add("slip", "Never meant for anyone.")
    assert git_kyb.scrub(bob.memory, "slip").erased == 1
    assert "Never meant" not in bob.git("cat-file", "--batch-all-objects", "--batch")
    bob.git("fsck")


def test_the_users_own_transport_is_used(team):
    ann = team.founder()
    # Stands in for ssh: it notes the host and runs the command here.
    ssh = ann.script("../ssh", 'echo "$1" >>"$0.log"; exec sh -c "git ${2#git-}"')
    ann.git("config", "core.sshCommand", ssh)
    ann.git("config", "ssh.variant", "simple")
    ann.git("config", f"url.work-alias:{team.folder}/.insteadOf", "team:")
    ann.git("remote", "set-url", "origin", "team:hub.git")
    ann.add("second")
    assert ann.sync().sent == 1
    assert (team.folder / "ssh.log").read_text().split() == ["work-alias"] * 3


@pytest.mark.slow
def test_a_push_url_that_leads_elsewhere_is_a_first_publication(team):
    ann, fork = team.founder(), team.bare("fork")
    ann.git("config", "remote.origin.pushurl", fork.path)
    ann.add("second")
    refusal("unpublished", ann.sync)
    ann.sync(publish=True)
    ann.add("third")
    ann.sync()
    assert (ann.sync().sent, ann.sharing().obstacle) == (0, None)
    assert (fork.stored_keys(), team.hub.stored_keys()) == (["first", "second", "third"], ["first"])


@pytest.mark.slow
def test_the_memory_can_have_a_remote_of_its_own(team):
    ann, bob, vault = team.clone("ann"), team.clone("bob"), team.bare("vault")
    sharing = ann.init(remote=vault.path.as_uri()).sharing
    assert (sharing.remote, sharing.code_remote) == ("kyb", "origin")
    ann.add("first")
    ann.sync(publish=True)
    ann.add("second")
    ann.commit()
    ann.git("push")
    team.settle()
    assert not bob.init(remote=str(vault.path)).created
    assert (bob.keys(), team.hub.tip()) == (["first", "second"], None)


@pytest.mark.slow
def test_a_new_url_takes_over_no_remote_that_is_in_use(team):
    ann, vault = team.founder(), team.bare("vault")
    ann.git("remote", "add", "kyb", team.hub.path)
    assert "cannot reach kyb-2" in " ".join(ann.init(remote=f"{vault.path.as_uri()}-slip").notices)
    assert ann.init(remote=vault.path.as_uri()).sharing.remote == "kyb-2"
    ann.sync(publish=True)
    assert ann.init(remote=team.bare("next").path.as_uri()).sharing.remote == "kyb-3"
    assert ann.sync(publish=True).published
    assert ann.git("remote", "get-url", "kyb") == str(team.hub.path)


def test_a_contributor_sends_to_a_branch_and_a_maintainer_takes_it(team):
    ann, bob = team.pair()
    bob.add("offer")
    refusal("usage", bob.sync, to="")
    assert bob.sync(to="from-bob").sent == 1
    assert notices(bob) == ""
    assert (team.hub.stored_keys(), team.hub.stored_keys("from-bob")) == (["first"], ["first", "offer"])
    refusal("not_a_memory", bob.sync, to="main")
    refusal("not_a_memory", ann.sync, source="main")
    refusal("not_found", ann.sync, source="nowhere")
    assert ann.sync(source="from-bob").received == 1
    assert team.hub.stored_keys() == ["first", "offer"]


def test_a_fork_gets_the_memory_only_when_a_person_publishes_it(team):
    ann, fork = team.founder(), team.bare("fork")
    ann.git("remote", "add", "fork", fork.path)
    ann.add("offer")
    assert "--publish --to fork/offer" in refusal("unpublished", ann.sync, to="fork/offer").hint
    ann.sync(to="fork/offer", publish=True)
    assert fork.stored_keys("offer") == ["first", "offer"]


def test_sync_on_write_serves_a_machine_that_was_never_set_up(team):
    team.founder()
    bob = team.clone("bob", "--depth=1", "--config=kyb.syncOnWrite=true")
    bob.add("second")
    assert team.hub.stored_keys() == ["first", "second"]
    bob.git("config", "kyb.syncTo", "from-ci")
    bob.add("third")
    assert team.hub.stored_keys("from-ci") == ["first", "second", "third"]
    bob.git("remote", "set-url", "origin", team.folder / "nowhere")
    assert "written here, but not shared" in " ".join(bob.add("fourth").notices)
    bob.git("config", "kyb.syncOnWrite", "maybe")
    assert "neither true nor false" in bob.kyb("add", "Fifth", status=2).stderr
    assert bob.keys() == ["first", "fourth", "second", "third"]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
@pytest.mark.slow
def test_every_commit_is_signed_where_the_user_signs(team):
    key, signers = team.folder / "key", team.folder / "signers"
    team.hub.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    signers.write_text(f"* {key.with_suffix('.pub').read_text()}")
    settings = {
        "gpg.format": "ssh",
        "user.signingKey": key,
        "commit.gpgSign": "true",
        "gpg.ssh.allowedSignersFile": signers,
    }
    for name, value in settings.items():
        team.hub.git("config", "--global", name, value)
    ann, bob = team.pair()
    bob.add("slip")
    bob.add("second")
    git_kyb.scrub(bob.memory, "slip")
    clash_and_settle(ann, bob)
    rows = [row.split("|") for row in team.hub.git("log", "--format=%G?|%p|%s", BRANCH).splitlines()]
    assert {len(parents.split()) for _, parents, _ in rows} == {0, 1, 2}
    assert all(state == "G" and "[skip ci]" in subject for state, _, subject in rows)
