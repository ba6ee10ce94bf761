"""Search in commits and documents, in repositories where nobody has written an entry."""

import os

import pytest

import git_kyb
from git_kyb.relevance.effort import FULL
from git_kyb.sources import views
from tests.bench.harness import import_history
from tests.support import FAKE_TOKEN, eventually, keys
from tests.team import refusal

WHY = (
    "Cap the pool at twenty\n\nMore connections exhaust pgbouncer during a deploy.\n\nSigned-off-by: Someone"
)
GUIDE = "# Guide\n\nStart here.\n\n## Pool\n\nThe pool is shared by all workers.\n"


@pytest.fixture
def project(repo, at):
    at("2024-03-04T10:00:00Z")
    repo.commit(WHY, {"pool.py": "SIZE = 20\n"}, env={"GIT_AUTHOR_NAME": "First Author"})
    repo.git("tag", "v1")
    at("2024-06-01T10:00:00Z")
    repo.commit("Describe the workers", {"docs/guide.md": GUIDE})
    return repo


def titles(repo, query, **options):
    return [one.title for one in git_kyb.search(repo.memory, query, **options).sources]


@pytest.mark.slow
def test_a_commit_and_a_section_answer_with_no_set_up(project):
    answer = project.json("search", "pool", "--lexical")
    found = {one["type"]: one for one in answer["sources"]}
    commit, section = found["commit"], found["doc"]
    assert (commit["id"], commit["author"], commit["time"][:10]) == (
        project.tip("v1"),
        "First Author",
        "2024-03-04",
    )
    assert commit["snippet"] == "More connections exhaust pgbouncer during a deploy."
    assert (section["id"], section["line"], section["time"][:10]) == ("docs/guide.md", 5, "2024-06-01")
    assert "pgbouncer" in project.run("sh", "-c", commit["open"]).stdout
    assert (answer["hits"], answer["notices"], answer["weak"], project.tip()) == ([], [], False, None)
    assert "docs/guide.md:5" in project.kyb("search", "pool").stdout


def test_meaning_finds_what_shares_no_word(model, project):
    answer = git_kyb.search(project.memory, "how many database sessions", limit=1)
    assert ([one.title for one in answer.sources], answer.sources_mode) == (
        ["Cap the pool at twenty"],
        "hybrid",
    )


def test_a_weak_answer_says_so_and_keeps_its_hits(model, project):
    far, near = (git_kyb.search(project.memory, query) for query in ("sourdough bread recipe", "pool size"))
    assert (far.weak, bool(far.sources), near.weak) == (True, True, False)
    assert "Nothing matches this well" in project.kyb("search", "kubernetes ingress pool", "--lexical").stdout


def test_entries_come_first_with_scores_of_their_own(project):
    git_kyb.add(project.memory, "The pool is warmed at start", key="warm")
    both, alone = (git_kyb.search(project.memory, "pool", look_in=places) for places in ([], ["memory"]))
    assert (both.hits, len(both.sources), alone.sources) == (alone.hits, 2, [])
    only = git_kyb.search(project.memory, "pool", look_in=["Docs"])
    assert (only.hits, [one.type for one in only.sources]) == ([], ["doc"])
    printed = project.kyb("search", "pool").stdout
    assert printed.index("warm") < printed.index("git show")
    refusal("invalid", git_kyb.search, project.memory, "pool", look_in=["wiki"])


@pytest.mark.parametrize("filters", [{"trusted": True}, {"kinds": ["note"]}, {"scope": "repo"}])
@pytest.mark.slow
def test_filters_of_entries_leave_sources_out(project, filters):
    git_kyb.add(project.memory, "The pool is warmed at start", key="warm")
    answer = git_kyb.search(project.memory, "pool", **filters)
    assert (keys(answer.hits), answer.sources) == (["warm"], [])


def test_the_settings_choose_what_is_read(project):
    project.commit("More", {"vendor/lib/pool.md": "# Vendored pool\nText."})
    project.git("config", "kyb.docs", "vendor/")
    assert titles(project, "pool", look_in=["docs"]) == ["Vendored pool"]
    project.git("config", "kyb.docs", ":(nonsense)docs")
    assert "kyb.docs" in refusal("invalid", git_kyb.search, project.memory, "pool").message
    project.git("config", "kyb.sources", "false")
    answer = git_kyb.search(project.memory, "pool", look_in=["commits"])
    assert (answer.sources, any("kyb.sources is off" in notice for notice in answer.notices)) == ([], True)


def test_what_says_nothing_is_left_out(project):
    unwanted = ("vendor/x/README.md", "LICENSE.txt", "node_modules/a/a.md", "api/made.md", "requirements.txt")
    files = dict.fromkeys(unwanted, "# Zebra\nzebra") | {".gitattributes": "api/** linguist-generated\n"}
    project.commit("Add a page", files | {"zoo.md": "# Zebra care\nFeed it."})
    project.commit("Bump zebra from 1.2.3 to 1.2.4")
    project.commit("Teach zebra tricks", env={"GIT_AUTHOR_NAME": "renovate[bot]"})
    project.commit(
        "Bump zebra to 2.0.0\n\nThe old one corrupts its cache whenever two workers start at once."
    )
    project.git("switch", "-qc", "zebra")
    project.commit("Side work")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "--no-edit", "zebra")
    assert sorted(titles(project, "zebra")) == ["Bump zebra to 2.0.0", "Zebra care"]


@pytest.mark.slow
def test_a_branch_switch_changes_the_answer_and_reads_nothing_twice(project):
    def state():
        memory = project.memory
        with memory.in_use():
            return sorted(titles(project, "pool")), memory.sources.size

    on_main = state()
    project.git("switch", "-qc", "topic")
    project.commit(
        "Drain the pool", {"docs/guide.md": "# Intro\nNew.\n\n" + GUIDE.replace("## Pool", "## Pools")}
    )
    on_topic = state()
    assert on_topic[0] == ["Cap the pool at twenty", "Drain the pool", "Pools"]
    project.git("switch", "-q", "main")
    assert state() == (on_main[0], on_topic[1])
    project.git("switch", "-q", "topic")
    project.git("commit", "-q", "--amend", "-m", "Empty the pool")
    assert state() == (["Cap the pool at twenty", "Empty the pool", "Pools"], on_topic[1] + 1)


@pytest.mark.parametrize("moment", ["v1", "2024-04-01"])
@pytest.mark.slow
def test_a_past_answer_is_that_of_a_clone_that_ends_there(project, moment, tmp_path):
    def scored(repo, **options):
        return [(one.id, one.score) for one in git_kyb.search(repo.memory, "pool deploy", **options).sources]

    assert len(scored(project)) == 2
    assert scored(project, as_of=moment) == scored(project.clone(tmp_path / "then", "--branch=v1"))
    assert scored(project, as_of="2020-01-01") == []


def test_a_reverted_commit_says_so_and_follows_its_revert(project):
    project.git("revert", "--no-edit", "v1")
    revert = project.tip("HEAD")
    first, second = git_kyb.search(project.memory, "exhaust pgbouncer").sources
    assert (first.id, first.outdated, second.status, second.replaced_by) == (
        revert,
        False,
        "reverted",
        revert,
    )
    project.git("revert", "--no-edit", "HEAD")
    assert [one.outdated for one in git_kyb.search(project.memory, "exhaust pgbouncer").sources] == [False]


@pytest.mark.parametrize("named", ["[2. Queue](0002-queue.md)", "ADR-2"])
def test_a_superseded_record_follows_its_successor(repo, named):
    record = "# {}\n\nStatus: {}\n\n## Decision\n\n{}\n".format
    files = {
        "doc/adr/0001-poll.md": record("Poll", f"Superseded by {named}", "We poll for orders."),
        "doc/adr/0002-queue.md": record("Queue", "Accepted", "A broker pushes them."),
    }
    repo.commit("Decide", files)
    new, old = git_kyb.search(repo.memory, "orders", look_in=["docs"]).sources
    assert (new.id, new.status, new.outdated) == ("doc/adr/0002-queue.md", "accepted", False)
    assert (old.status, old.outdated, old.replaced_by) == ("superseded", True, new.id)
    git_kyb.import_entries(repo.memory, repo.path / "doc/adr")
    answer = git_kyb.search(repo.memory, "broker")
    assert (len(answer.hits), answer.sources) == (1, [])


def test_a_captured_commit_appears_once(project):
    project.commit("Lock first\n\nKyb: Lock the pool before reading it")
    git_kyb.capture_commits(project.memory, ["HEAD^!"])
    answer = git_kyb.search(project.memory, "lock pool", look_in=["memory", "commits"])
    assert (len(answer.hits), [one.title for one in answer.sources]) == (1, ["Cap the pool at twenty"])


def test_secrets_escapes_and_stray_bytes_do_no_harm(repo):
    (repo.path / os.fsdecode(b"caf\xe9.md")).write_text("# Gateway\nIt \x1b[31mglows.")
    (repo.path / "huge.md").write_text("# Gateway\n" + "gateway " * 400_000)
    repo.git("add", ".")
    repo.git("commit", "-q", "-F-", stdin=b"Gateway caf\xe9 \x1b]0;x\x07\n\nUse " + FAKE_TOKEN.encode())
    printed = repo.kyb("search", "gateway").stdout
    assert ("café.md" in printed, "Use" in printed, "\x1b" in printed) == (True, True, False)
    sources = repo.json("search", "gateway")["sources"]
    assert (len(sources), FAKE_TOKEN[4:] in f"{printed}{sources}") == (2, False)
    assert "glows" in repo.run("sh", "-c", next(one["open"] for one in sources if one["line"])).stdout


def test_a_shallow_clone_says_so_and_catches_up_when_deepened(project, tmp_path):
    clone = project.clone(tmp_path / "shallow", "--depth=1")
    answer = git_kyb.search(clone.memory, "pool")
    assert ([one.title for one in answer.sources], "shallow" in str(answer.notices)) == (["Pool"], True)
    clone.git("fetch", "-q", "--unshallow")
    assert len(titles(clone, "pool")) == 2


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
@pytest.mark.slow
def test_a_partial_clone_answers_from_what_it_has_and_fetches_nothing(project, tmp_path, lacking):
    project.git("config", "uploadpack.allowFilter", "true")
    clone = project.clone(tmp_path / "partial", f"--filter={lacking}", "--no-checkout")
    before = clone.git("count-objects", "-v")
    answer = git_kyb.search(clone.memory, "pool")
    assert [one.title for one in answer.sources] == ["Cap the pool at twenty"]
    assert ("partial clone" in str(answer.notices), clone.git("count-objects", "-v")) == (True, before)
    clone.git("checkout", "-q", "main")
    git_kyb.update_index(clone.memory)
    assert len(titles(clone, "pool")) == 2


def test_a_long_history_answers_from_its_newest_part_and_is_finished_in_the_background(repo, monkeypatch):
    import_history(repo, "main", ((f"Tune widget{number}", {}) for number in range(40)))
    monkeypatch.setattr("git_kyb.ops.find.search.FULL", FULL._replace(seconds_for_sources=0))
    monkeypatch.setitem(views._COMMITS_A_STEP, True, 10)
    answer = git_kyb.search(repo.memory, "tune", limit=50)
    assert (len(answer.sources), answer.sources[0].title) == (10, "Tune widget39")
    assert "only the newest 10 commits" in " ".join(answer.notices)
    eventually(lambda: repo.json("status")["sources"]["complete"])
    assert len(titles(repo, "tune", limit=50)) == 40


def test_a_damaged_index_is_rebuilt(project):
    before = titles(project, "pool")
    (project.path / ".git/kyb/index/sources/words.sqlite").write_bytes(b"garbage" * 1000)
    assert (titles(project, "pool"), len(before)) == (before, 2)


def test_init_shows_what_is_searchable_and_the_hooks_keep_it_current(project):
    project.commit("Decide", {f"{part}/adr/0001-use-it.md": "# Use it\nYes." for part in ("docs", "web")})
    said = project.kyb("init", "--no-model").stdout
    assert "3 commits and 3 documents" in said
    assert "import docs/adr" in said and "import web/adr" in said
    commit = project.commit("Explain the cache")

    def is_indexed():
        memory = project.memory
        with memory.in_use():
            return memory.sources.numbers_of([commit])

    eventually(is_indexed)


def test_index_returns_when_the_vectors_are_made(model, project):
    state = git_kyb.update_index(project.memory).sources
    assert (state.complete, state.commits, state.sections, state.vectors) == (True, 2, 2, 4)
