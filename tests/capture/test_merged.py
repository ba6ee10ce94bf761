"""A merged pull request counts as the review of its trailers, and an agent cannot stage one."""

import itertools

import pytest

import git_kyb
from git_kyb.agents.detection import KNOWN_AGENTS
from git_kyb.capture.makers import Makers
from git_kyb.capture.merges import acceptances
from git_kyb.code.commits import read_commits
from git_kyb.ops.remember.capture import capture_new_commits
from tests.capture.code import MARKED, MARKED_TITLE, held, pool, titled
from tests.team import either_git as either_git
from tests.team import team as team
from tests.team import use as use

ANN, BOB, CLAUDE = "ann <ann@example.com>", "bob <bob@example.com>", "Claude <noreply@anthropic.com>"
GITHUB, BOT = "GitHub <noreply@github.com>", "helper[bot] <1+helper[bot]@users.noreply.github.com>"
AGENT = {"KYB_AGENT": "bot"}
REQUEST = "Merge pull request #7 from ann/cap\n\nCap the pool"
GITLAB = "Merge branch 'cap' into 'main'\n\nCap the pool\n\nSee merge request shop/api!7"


def by(author=None, committer=None):
    named = {"AUTHOR": author, "COMMITTER": committer}
    env = {}
    for role, who in named.items():
        if who:
            env[f"GIT_{role}_NAME"], env[f"GIT_{role}_EMAIL"] = who.removesuffix(">").split(" <")
    return env


def made(repo, message, parents, author=ANN, committer=None, after=0):
    dates = {"GIT_AUTHOR_DATE": "1700000000 +0000", "GIT_COMMITTER_DATE": f"{1700000000 + after} +0000"}
    options = [part for parent in parents for part in ("-p", parent)]
    env = by(author, committer or author) | dates
    return repo.git("commit-tree", repo.git("mktree"), *options, "-m", message, env=env)


def accepted(repo, tip, commit):
    repository = repo.memory.repository
    return acceptances(repository, tip, read_commits(repository, [commit], "--no-walk"), "main")[commit]


def test_who_committed_it(repo):
    root = made(repo, "Start", [])
    for subject, author, committer, after, counts in (
        ("Pushed", ANN, ANN, 0, False),
        ("Rebased at home", ANN, "Ann <ann@home.example>", 9, False),
        ("Another name", ANN, "GitHub <ann@example.com>", 0, False),
        ("Squashed on GitHub (#7)", ANN, GITHUB, 0, True),
        ("Squashed with the number taken out", ANN, GITHUB, 0, True),
        ("An app's pull request (#7)", BOT, GITHUB, 0, True),
        ("Sent by an app through the API", BOT, GITHUB, 0, False),
        ("Squashed on GitLab", ANN, BOB, 0, True),
        ("Rebased on GitHub, or applied from a mail", ANN, BOB, 9, True),
        ("An agent's, rebased on GitHub", CLAUDE, BOB, 9, True),
        ("An agent's, in a person's clone", CLAUDE, ANN, 0, False),
        ("Committed by an agent (#7)", ANN, CLAUDE, 9, False),
        ("Committed by a job (#7)", ANN, BOT, 9, False),
    ):
        commit = made(repo, subject, [root], author, committer, after)
        assert bool(accepted(repo, commit, commit)) == counts, subject


def test_who_merged_it(repo):
    root = made(repo, "Start", [])
    commit = made(repo, MARKED, [root])
    for message, author, committer, counts in (
        (REQUEST, ANN, GITHUB, True),
        ("Merge pull request #7 from ann/main", BOB, GITHUB, True),
        (GITLAB, ANN, ANN, True),
        ("Merge #7", BOT, BOT, True),
        ("Merge branch 'cap'", BOB, BOB, True),
        ("Merge branch 'cap' into main", BOB, BOB, True),
        ("Merge branch 'cap' of example.com:ann/api", BOB, BOB, True),
        ("Merge branch 'cap'", ANN, ANN, False),
        (REQUEST, ANN, ANN, False),
        ("Merge branch 'cap'", CLAUDE, CLAUDE, False),
        ("Merge branch 'main' of example.com:shop/api", BOB, BOB, False),
        ("Merge remote-tracking branch 'origin/main' into other", BOB, BOB, False),
        ("Merge branch 'main' into other", BOB, GITHUB, False),
        ("Merge branch 'cap' of example.com:shop/api into cap", BOB, BOB, False),
        ("Merge example.com:shop/api", BOB, BOB, False),
        ("Merge branch '4.x-maintenance'", BOB, BOB, False),
        ("Catch up with main", BOB, BOB, False),
    ):
        merge = made(repo, message, [root, commit], author, committer)
        assert accepted(repo, merge, commit) == ({merge} if counts else set()), (message, committer)


def test_only_a_merge_that_brought_it_counts(repo, tmp_path):
    root = made(repo, "Start", [])
    commit = tip = made(repo, MARKED, [root])
    for number in range(3):
        tip = made(repo, f"Work {number}", [tip])
    later = made(repo, REQUEST, [tip, made(repo, "Other work", [commit], BOB)], BOB, GITHUB)
    assert accepted(repo, later, commit) == set()
    repo.git("update-ref", "refs/heads/main", later)
    repo.git("symbolic-ref", "HEAD", "refs/heads/main")
    assert accepted(repo.clone(tmp_path / "shallow", "--depth=3"), later, commit) == set()

    request = made(repo, REQUEST, [root, commit], BOB, GITHUB)
    pull = made(repo, "Merge branch 'main' of example.com:shop/api", [made(repo, "Mine", [root]), request])
    assert accepted(repo, pull, commit) == {request}


@pytest.fixture
def ann(team):
    """Has hooks, which note who commits. The tests do the worker's part themselves."""
    ann = team.founder()
    ann.init()
    ann.hold_worker()
    return ann


def push(clone, *refs, **options):
    clone.git("push", "-q", "--no-verify", "origin", *refs, **options)


def work(clone):
    clone.git("fetch", "-q")
    capture_new_commits(clone.memory, [], lambda: None)


def propose(ann, **env):
    ann.git("switch", "-qc", "cap")
    ann.commit(MARKED, pool(3), env=AGENT | env)
    push(ann, "cap")
    work(ann)


def press(team, button):
    forge = team.clone("forge")
    if button == "rebase":
        forge.git("cherry-pick", "origin/cap", env=by(committer=BOB))
    elif button in (REQUEST, GITLAB):
        env = by(ANN, GITHUB if button == REQUEST else ANN)
        forge.git("merge", "--no-ff", "-m", button, "origin/cap", env=env)
    else:
        forge.git("merge", "--squash", "origin/cap")
        # With the author's own date too, it would be a rebase.
        later = {"GIT_AUTHOR_DATE": f"{int(forge.git('log', '-1', '--format=%at', 'origin/cap')) + 1} +0000"}
        forge.commit(button, env=by(ANN, GITHUB if "#" in button else BOB) | later)
    push(forge, "main")


def teammate(team, name="bob"):
    clone = team.clone(name)
    git_kyb.capture_commits(clone.memory, ["origin/main"])
    return clone


def standing(clone):
    found = held(clone)[MARKED_TITLE]
    assert (MARKED_TITLE in held(clone, trusted=True)) == (found == "repo active")
    return found


@pytest.mark.parametrize(
    "button",
    [REQUEST, GITLAB, "rebase", MARKED.replace("pool", "pool (#7)"), "Cap the pool (#7)", "Cap the pool"],
    ids=["merge", "GitLab", "rebase", "squash", "squash without it", "GitLab's squash"],
)
@pytest.mark.slow
def test_an_agents_trailer_is_approved_by_the_merge(team, ann, button):
    propose(ann)
    assert standing(ann) == "private unreviewed"
    press(team, button)
    bob = teammate(team)
    work(ann)
    for clone in (ann, bob, ann):
        clone.sync()
    assert [standing(one) for one in (ann, bob)] == ["repo active"] * 2
    assert titled(bob, MARKED_TITLE).author == ANN
    assert not git_kyb.capture_commits(bob.memory, ["origin/main"]).changed


@pytest.mark.slow
def test_a_trailer_that_the_request_never_had_is_not_approved(team, ann):
    ann.git("switch", "-qc", "cap")
    ann.commit("Cap the pool", pool(3), env=AGENT)
    push(ann, "cap")
    ann.git("commit", "-q", "--amend", "-m", MARKED, env=AGENT)
    work(ann)
    press(team, "Cap the pool (#7)")
    work(ann)
    ann.sync()
    assert [standing(one) for one in (ann, teammate(team))] == ["repo unreviewed"] * 2


def under_the_persons_name(ann):
    ann.commit(MARKED, pool(3), env=AGENT)


def as_the_host(ann):
    ann.commit(MARKED.replace("pool", "pool (#7)"), pool(3), env=AGENT | by(committer=GITHUB))


def by_a_local_merge(ann):
    propose(ann)
    ann.git("switch", "-q", "main")
    ann.git("merge", "--no-ff", "-m", GITLAB, "cap", env=AGENT | by(BOB, BOB))


def by_a_rebase(ann):
    under_the_persons_name(ann)
    ann.git("rebase", "-qf", "HEAD^", env=AGENT | by(committer=BOB))


def rebased_by_the_person(ann):
    ann.commit(MARKED, pool(3), env=AGENT | by(CLAUDE) | {"GIT_AUTHOR_DATE": "1700000000 +0000"})
    ann.git("rebase", "-qf", "HEAD^", env={"GIT_COMMITTER_DATE": "1700000009 +0000"})


def amended_by_the_person(ann):
    under_the_persons_name(ann)
    ann.git("commit", "-q", "--amend", "--no-edit", "--date=1700000000 +0000")


def in_the_persons_commit(ann):
    ann.commit("Cap the pool", pool(3))
    ann.git("commit", "-q", "--amend", "-m", MARKED, env=AGENT)


def with_plumbing(ann):
    commit = made(ann, MARKED, ["main"], ANN, BOB)
    ann.git("push", "-q", "origin", f"{commit}:refs/heads/cap", env=AGENT)
    ann.git("merge", commit)


def without_a_variable(ann):
    ann.commit(f"{MARKED}\nCo-Authored-By: {CLAUDE}", pool(3))


@pytest.mark.parametrize(
    "attempt",
    [
        *(under_the_persons_name, as_the_host, by_a_local_merge, by_a_rebase, rebased_by_the_person),
        *(amended_by_the_person, in_the_persons_commit, with_plumbing, without_a_variable),
    ],
)
@pytest.mark.slow
def test_an_agent_cannot_approve_itself(team, ann, attempt):
    attempt(ann)
    team.settle()
    push(ann, "main")
    work(ann)
    ann.sync()
    assert [standing(one) for one in (ann, teammate(team))] == ["repo unreviewed"] * 2


@pytest.mark.parametrize("first", ["ann", "bob", "bob, before ann looks"])
@pytest.mark.parametrize("maker", ["person", "agent"])
@pytest.mark.slow
def test_clones_agree_in_any_order_with_the_one_that_saw_it_made(team, ann, first, maker):
    as_the_host(ann) if maker == "agent" else ann.commit(MARKED, pool(3))
    push(ann, "main")
    bob = teammate(team)
    if first != "ann":
        bob.sync()
    if first == "bob, before ann looks":
        ann.sync()
    work(ann)
    for clone in (ann, bob):
        clone.sync()
    expected = "repo unreviewed" if maker == "agent" else "repo active"
    assert [standing(one) for one in (ann, bob)] == [expected] * 2
    assert not any(git_kyb.capture_commits(one.memory).changed for one in (ann, bob))

    git_kyb.ack(bob.memory, [titled(bob, MARKED_TITLE).entry.key])
    for clone in (bob, ann):
        clone.sync()
    work(ann)
    assert standing(ann) == "repo active"


def test_a_real_merge_approves_what_an_agent_committed_under_another_name(team, ann):
    propose(ann, **by(committer=BOB))
    press(team, REQUEST)
    work(ann)
    assert standing(ann) == "repo active"


@pytest.mark.slow
def test_a_maintainer_applies_a_patch_and_an_agent_pushes_a_persons_commit(team, ann):
    bob = team.clone("bob")
    bob.commit(MARKED, pool(3))
    ann.git("am", stdin=bob.git("format-patch", "-1", "--stdout") + "\n")
    push(ann, "main")
    ann.commit("Log less\n\nKyb-Fact: The disk holds a day of logs", pool(4))
    ann.git("rebase", "-qf", "HEAD^", env=AGENT | {"GIT_COMMITTER_DATE": "1700000009 +0000"})
    ann.git("push", "-q", "origin", "main", env=AGENT)
    team.settle()
    assert {*held(ann, trusted=True)} == {"About first", MARKED_TITLE, "The disk holds a day of logs"}


VERDICTS = {
    "dismiss": lambda clone, key: git_kyb.dismiss(clone.memory, [key]),
    "retract": lambda clone, key: git_kyb.retract(clone.memory, key, reason="Wrong."),
    "edit": lambda clone, key: clone.edit(key, title="The proxy allows twelve"),
    "dispute": lambda clone, key: git_kyb.dispute(clone.memory, key, reason="Is it?"),
    "lower": lambda clone, key: clone.edit(key, fields={"standing": "unreviewed"}),
}


@pytest.mark.parametrize("verdict", VERDICTS)
@pytest.mark.slow
def test_a_persons_verdict_stands(team, ann, verdict):
    propose(ann)
    press(team, REQUEST)
    bob = teammate(team)
    key = titled(bob, MARKED_TITLE).entry.key
    VERDICTS[verdict](bob, key)
    judged = bob.entry(key)
    for clone in (bob, ann):
        clone.sync()
    work(ann)
    git_kyb.capture_commits(ann.memory, ["origin/main"])
    assert ann.entry(f"repo/{key}") == judged
    assert MARKED_TITLE not in held(ann) or held(ann)[MARKED_TITLE] != "repo active"


@pytest.mark.slow
def test_a_dismissal_before_the_merge_stands(team, ann):
    propose(ann)
    git_kyb.dismiss(ann.memory, [titled(ann, MARKED_TITLE).entry.key])
    press(team, REQUEST)
    bob = teammate(team)
    for clone in (bob, ann):
        clone.sync()
    work(ann)
    for clone in (ann, bob):
        clone.sync()
    assert standing(bob) == "repo unreviewed"


def test_the_hook_knows_every_agent_and_worktree(team, either_git):
    ann = team.clone("ann")
    ann.init()
    ann.hold_worker()
    ann.git("worktree", "add", "-q", team.folder / "tree")
    places = itertools.cycle([ann, type(ann)(team.folder / "tree")])
    commits = [next(places).commit(name, env={name: "1"}) for name in ("KYB_AGENT", *KNOWN_AGENTS, "TERM")]
    ann.git("merge", "--no-ff", "-m", "Take it", "tree", env=AGENT)
    makers = Makers(ann.memory.repository)
    assert [one for one in (*commits, ann.tip("HEAD")) if not makers.is_agents(one)] == commits[-1:]


def test_the_comment_shows_every_trailer_in_full(ann):
    ann.git("switch", "-qc", "cap")
    titles = [f"Lesson {number} is {'very ' * 40}long" for number in range(14)]
    ann.commit("Learn\n\n" + "\n".join(f"Kyb-Lesson: {title}" for title in titles))
    comment = git_kyb.why(ann.memory, diff="main...HEAD", markdown=True).markdown
    assert all(title in comment for title in titles) and "Merging approves these trailers" in comment
