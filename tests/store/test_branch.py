import hashlib

import pytest

import git_kyb
from git_kyb.errors import KybError, Refused
from git_kyb.store.layout import key_at
from tests.support import BRANCH, Repo, keys


def test_the_branch_is_an_orphan_with_sharded_entries(repo, memory):
    repo.commit(files={"code.py": ""})
    written = git_kyb.add(memory, "Pool")
    shard = hashlib.sha256(b"pool").hexdigest()[:2]
    files = repo.git("ls-tree", "-r", "--name-only", BRANCH).split()
    assert files == ["FORMAT", "README.md", f"entries/{shard}/pool.md"]
    assert repo.git("show", f"{BRANCH}:FORMAT") == "1"
    assert repo.git("rev-list", BRANCH) == written.version
    assert repo.git("fsck", "--strict") == ""


def test_text_cannot_forge_a_trailer(repo):
    memory = git_kyb.Memory.open(repo.path, agent="bot\nKyb-Key: other")
    git_kyb.add(memory, "Pool")
    git_kyb.edit(memory, "pool", body="Kyb-Op: body", reason="why\n\nKyb-Op: ack\r\u2028\x1bKyb-Agent: x")
    assert repo.git("log", "-1", "--format=%s%n%(trailers)", BRANCH).split("\n") == [
        "kyb: edit pool [skip ci]",
        "Kyb-Op: edit",
        "Kyb-Key: pool",
        "Kyb-Agent: bot Kyb-Key: other",
        "Kyb-Reason: why Kyb-Op: ack Kyb-Agent: x",
    ]


def test_author_and_time_come_from_git(memory, monkeypatch, at):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Другой")
    at("2026-01-05T10:00:00+02:00")
    git_kyb.add(memory, "Pool")
    shown = git_kyb.show(memory, "pool")
    assert (shown.author, shown.time) == ("Другой <tester@example.com>", "2026-01-05T08:00:00Z")


def test_the_work_tree_index_and_head_are_untouched(repo, memory):
    repo.commit(files={"a": "1"})
    (repo.path / "a").write_text("staged")
    repo.git("add", "a")
    (repo.path / "a").write_text("unstaged")

    def state():
        names = ("a", ".git/index", ".git/HEAD", ".git/logs/HEAD", ".git/refs/heads/main")
        return sorted(repo.path.iterdir()), [(repo.path / name).read_bytes() for name in names]

    before = state()
    git_kyb.add(memory, "Pool")
    assert git_kyb.retract(memory, "pool", reason="Wrong").changed
    assert state() == before


@pytest.mark.parametrize("option", ["--bare", "--object-format=sha256", "--shared=group", "--template="])
@pytest.mark.slow
def test_every_sort_of_repository_holds_a_memory(tmp_path, option):
    repo = Repo.create(tmp_path / "with space é", option)
    first = git_kyb.add(repo.memory, "Pool")
    git_kyb.edit(repo.memory, "pool", body="Twenty", expect=first.version)
    assert git_kyb.show(repo.memory, "pool").entry.body == "Twenty"
    assert git_kyb.doctor(repo.memory).problems == []


def test_a_shared_repository_stays_writable_for_the_group(tmp_path):
    repo = Repo.create(tmp_path, "--shared=group")
    repo.run("sh", "-c", "umask 077; git kyb add Pool")
    state = [tmp_path / ".git/kyb", *(tmp_path / ".git/kyb").rglob("*")]
    objects = list((tmp_path / ".git/objects").rglob("*"))
    assert len(state) > 2 and len(objects) > 2
    assert [path for path in state if path.stat().st_mode & 0o060 != 0o060] == []
    assert [path for path in objects if not path.stat().st_mode & 0o040] == []


def test_a_subfolder_and_a_linked_worktree_share_the_memory(repo, tmp_path):
    repo.commit(files={"src/a": ""})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    git_kyb.add(Repo(repo.path / "src").memory, "One")
    git_kyb.add(Repo(tmp_path / "linked/src").memory, "Two")
    assert git_kyb.ls_entries(repo.memory).keys == ["one", "two"]


def test_a_submodule_has_a_memory_of_its_own(repo, tmp_path):
    Repo.create(tmp_path).commit()
    repo.git("submodule", "add", "-q", tmp_path, "inner")
    inner = Repo(repo.path / "inner")
    assert git_kyb.add(inner.memory, "Pool").version == inner.tip()
    assert repo.tip() is None


def test_a_partial_clone_fetches_what_it_lacks(repo, memory, tmp_path):
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    git_kyb.write_entries(memory, [{"title": "One"}, {"title": "Two"}])
    clone = repo.clone(tmp_path, "--filter=blob:none")
    clone.git("branch", BRANCH, f"origin/{BRANCH}")
    git_kyb.edit(clone.memory, "one", body="Changed")
    assert sorted(keys(git_kyb.list_entries(clone.memory).entries)) == ["one", "two"]


def test_variables_inherited_from_a_hook_do_not_redirect_a_write(repo, tmp_path, monkeypatch):
    other = Repo.create(tmp_path / "other")
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(other.path / ".git"))
        hook.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
        hook.setenv("GIT_OBJECT_DIRECTORY", str(other.path / ".git/objects"))
        written = git_kyb.add(repo.memory, "Pool")
    assert (repo.tip(), other.tip()) == (written.version, None)
    assert other.git("count-objects").startswith("0 ") and not (tmp_path / "index").exists()


def test_the_command_obeys_git_dir_as_git_does(repo, tmp_path):
    written = repo.json("add", "Pool", cwd=tmp_path, env={"GIT_DIR": str(repo.path / ".git")})
    assert written["version"] == repo.tip()


def test_a_setting_names_the_branch(repo):
    repo.git("config", "kyb.branch", "team/notes")
    assert git_kyb.add(repo.memory, "Pool").version == repo.tip("refs/heads/team/notes")
    assert repo.tip() is None


@pytest.mark.parametrize(("branch", "code"), [("code", "not_a_memory"), ("a..b", "invalid")])
def test_a_branch_that_cannot_be_a_memory_is_left_alone(repo, branch, code):
    commit = repo.commit(files={"a": ""})
    repo.git("branch", "code")
    repo.git("config", "kyb.branch", branch)
    with pytest.raises(KybError) as refusal:
        git_kyb.add(repo.memory, "Pool")
    assert (refusal.value.code, repo.tip("code")) == (code, commit)


def test_writes_are_refused_while_the_branch_is_checked_out(repo, memory, tmp_path):
    tip = git_kyb.add(memory, "One").version
    repo.git("worktree", "add", "-q", tmp_path / "memory", BRANCH)
    with pytest.raises(Refused, match="checked out"):
        git_kyb.add(memory, "Two")
    assert repo.tip() == tip
    assert [problem.code for problem in git_kyb.doctor(memory).problems] == ["checked_out"]
    repo.git("worktree", "remove", tmp_path / "memory")
    assert git_kyb.add(memory, "Two").changed


@pytest.mark.parametrize("operation", [git_kyb.add, git_kyb.show])
@pytest.mark.slow
def test_a_newer_format_is_refused(repo, memory, operation):
    git_kyb.add(memory, "One")
    tip = repo.commit_by_hand({"FORMAT": "2\n"})
    with pytest.raises(KybError, match="upgrade git kyb"):
        operation(memory, "one")
    assert repo.tip() == tip


def test_without_an_identity_nothing_is_written(repo, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    error = repo.json("add", "Pool", status=1)["error"]
    assert (error["code"], repo.tip()) == ("no_identity", None)
    assert "user.email" in error["hint"]


def test_a_commit_that_cannot_be_signed_is_not_made(repo):
    repo.git("config", "commit.gpgSign", "true")
    repo.git("config", "gpg.program", "false")
    with pytest.raises(KybError, match="could not be signed"):
        git_kyb.add(repo.memory, "Pool")
    assert repo.tip() is None


def test_outside_a_repository_the_error_says_so(tmp_path):
    assert Repo(tmp_path).json("add", "Pool", status=1)["error"]["code"] == "not_a_repository"


def test_hidden_files_are_no_entries():
    paths = ["entries/ab/._pool.md", ".github/pool.md", "README.md", "entries/My Pool.MD"]
    assert list(map(key_at, paths)) == [None, None, None, "my-pool"]
