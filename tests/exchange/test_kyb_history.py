import pytest

import git_kyb
from tests.exchange.sources import counts, held
from tests.support import FAKE_TOKEN, Repo

TASK = "kind: task\nstatus: open\n"


class Canon(Repo):
    def change(self, day, path, body=None, fields="", author="kyb <kyb@local>", trailer=""):
        """Commit as KYB does, on that day of January. Without a body, the file is deleted."""
        key = path.rpartition("/")[2].removesuffix(".md")
        (self.path / path).parent.mkdir(exist_ok=True)
        if body is None:
            (self.path / path).unlink()
        else:
            (self.path / path).write_text(f"---\nkey: {key}\ntitle: About {key}\n{fields}---\n\n{body}\n")
        self.git("add", "-A")
        message = f"kyb: {'delete' if body is None else 'upsert'} {key}\n\n{trailer}"
        self.git("commit", "-qm", message, f"--author={author}", f"--date=2026-01-{day:02}T12:00:00Z")


@pytest.fixture
def canon(tmp_path):
    return Canon.create(tmp_path / "canon")


@pytest.fixture
def bring(memory, canon):
    return lambda **options: counts(git_kyb.import_entries(memory, str(canon.path), **options))


def test_the_past_comes_along_with_its_authors_and_times(repo, memory, canon, bring):
    git_kyb.add(memory, "Written today")
    canon.change(1, "pool.md", "Ten", author="First <first@example.com>")
    (canon.path / "pool.md").unlink()
    canon.change(2, "knowledge/pool.md", "Ten")
    canon.change(3, "knowledge/pool.md", "Twenty", trailer="by: Second")
    canon.change(3, "knowledge/pool.md", "Thirty")
    canon.change(4, "knowledge/wrong.md", "Not so")
    canon.change(6, "knowledge/wrong.md")
    canon.change(7, "tasks/task-a.md", "Do", "kind: task\nstatus: done\nresolution: Did\n")
    canon.change(7, "tasks/task-a.md")
    canon.change(8, "tasks/task-b.md", "Do", TASK)
    canon.change(9, "tasks/task-b.md")
    tip = repo.tip()
    assert (bring(dry_run=True), repo.tip()) == ((4, 0, 0, []), tip)
    assert bring() == (4, 0, 0, [])

    log = [(one.author.partition(" ")[0], one.time[:10]) for one in git_kyb.log(memory, "pool").versions]
    assert log == [("kyb", "2026-01-03"), ("Second", "2026-01-03"), ("First", "2026-01-01")]
    assert {key: one["body"] for key, one in held(memory, as_of="2026-01-02T00:00Z").items()} == {
        "pool": "Ten"
    }
    past = git_kyb.search(memory, "not so thirty", as_of="2026-01-05T00:00Z").hits
    assert sorted(hit.key for hit in past) == ["pool", "wrong"]
    now = {key: (one["standing"], one.get("status")) for key, one in held(memory).items()}
    assert [now[key] for key in ("wrong", "task-a", "task-b")] == [
        ("retracted", None),
        ("active", "done"),
        ("stale", "open"),
    ]
    tip = repo.tip()
    assert (bring(), repo.tip()) == ((0, 0, 4, []), tip)
    assert git_kyb.doctor(memory).problems == []


@pytest.mark.slow
def test_a_key_that_the_source_revived_comes_back_in_the_same_run_or_a_later_one(memory, canon, bring):
    for day, body in enumerate(["One", None, "One", None], 1):
        canon.change(day, "knowledge/a.md", body)
    assert (bring(), held(memory)["a"]["standing"]) == ((1, 0, 0, []), "retracted")
    canon.change(5, "knowledge/a.md", "Two")
    assert (bring(), held(memory)["a"]["body"]) == ((0, 1, 0, []), "Two")
    assert len(git_kyb.log(memory, "a").versions) == 5


def test_what_was_edited_or_retracted_here_stays_so(memory, canon, bring):
    for key in "abc":
        canon.change(1, f"knowledge/{key}.md", "Old")
    bring()
    git_kyb.edit(memory, "a", body="Ours")
    git_kyb.retract(memory, "b", reason="Wrong")
    assert bring() == (0, 0, 3, [])
    canon.change(2, "knowledge/b.md")
    for key in "abc":
        canon.change(3, f"knowledge/{key}.md", "New")
    assert bring() == (0, 1, 0, ["conflict", "tombstone"])
    assert [one["body"] for one in held(memory).values()] == ["Ours", "", "New"]
    assert bring(replace=True) == (0, 1, 1, ["tombstone"])


def test_a_bad_version_is_named_and_the_later_ones_go_in(memory, canon, bring):
    canon.change(1, "knowledge/a.md", FAKE_TOKEN)
    canon.change(2, "knowledge/a.md", "Text", "tags: [\n")
    canon.change(3, "knowledge/a.md", "Mended")
    result = git_kyb.import_entries(memory, str(canon.path))
    assert counts(result) == (1, 0, 0, ["secret", "invalid"])
    assert result.skipped[1].place == f"knowledge/a.md at {canon.tip('HEAD~')[:8]}"
    assert bring() == (0, 0, 1, [])


def test_a_taken_key_is_changed_in_every_version_and_link(memory, canon, bring):
    git_kyb.add(memory, "Ours", key="a")
    canon.change(1, "knowledge/a.md", "Theirs")
    canon.change(2, "knowledge/b.md", "See [[a]].")
    assert bring() == (2, 0, 0, [])
    ours, theirs, linking = held(memory).values()
    assert (ours["title"], linking["body"]) == ("Ours", f"See [[{theirs['key']}|a]].")


@pytest.mark.slow
def test_branches_that_were_merged_end_as_the_source_does(memory, canon, bring):
    canon.change(1, "knowledge/a.md", "Base")
    canon.git("checkout", "-qb", "side")
    canon.change(3, "knowledge/a.md", "Side")
    canon.git("checkout", "-q", "main")
    canon.change(2, "knowledge/a.md", "Main")
    canon.git("merge", "-q", "-s", "ours", "-m", "Merge", "side")
    assert (bring(), held(memory)["a"]["body"]) == ((1, 0, 0, []), "Main")
    assert bring() == (0, 0, 1, [])


def test_a_canons_settings_run_nothing(canon, bring, tmp_path):
    canon.change(1, "knowledge/a.md", "Text")
    canon.git("config", "core.fsmonitor", f"touch {tmp_path}/ran; false")
    assert (bring(), (tmp_path / "ran").exists()) == ((1, 0, 0, []), False)
