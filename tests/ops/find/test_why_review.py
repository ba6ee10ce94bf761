"""`why --diff` with --markdown and --check: what a pull request adds, and what it may break."""

import os
import re

import pytest
from markdown_it import MarkdownIt

import git_kyb
from tests.capture.code import held, pool
from tests.mcp.client import connected, on_stdio
from tests.support import FAKE_TOKEN, Repo, keys

RANGE = "main...feature"


@pytest.fixture
def code(repo):
    """A constraint on each of two functions, and a branch that changes `acquire`."""
    repo.commit("Start", pool())
    records = [
        {"key": key, "title": title, "kind": "constraint", "body": body, "anchors": [f"src/pool.py:{name}"]}
        for key, title, body, name in [
            ("one-each", "Hand out one connection", "The proxy drops a second.", "acquire"),
            ("give-back", "Give back two", "They come in pairs.", "release"),
        ]
    ]
    git_kyb.write_entries(repo.memory, records)
    repo.git("switch", "-qc", "feature")
    repo.commit("Hand out three", pool(3))
    return repo


def review(repo, revisions=RANGE, **options):
    return git_kyb.why(repo.memory, diff=revisions, markdown=True, check=True, **options)


def test_what_a_change_adds_stands_apart_from_what_it_may_break(code):
    code.commit("Say why\n\nKyb-Lesson: Three are enough for a deploy")
    page = review(code).markdown
    broken, added = page.split("#### What it adds")
    assert "Hand out one connection" in broken and "Reason: The proxy drops a second." in broken
    assert "alters `src/pool.py:acquire`" in broken and "Kyb-Reviewed: one-each" in broken
    assert "Three are enough for a deploy" in added and "one-each" not in added
    assert "give-back" not in page


def test_entries_are_added_by_the_branch_that_they_were_written_on(code, tmp_path):
    rule = {"kind": "decision", "anchors": ["src/pool.py:acquire"]}
    git_kyb.add(code.memory, "Three at a time", key="three", **rule)
    git_kyb.add(code.memory, "Whatever is merged", key="always", any_branch=True, **rule)
    code.git("switch", "-qc", "other", "main")
    code.commit("Try nine", pool(9, 7))
    git_kyb.add(code.memory, "Nine at a time", key="nine", **rule)
    git_kyb.edit(code.memory, "one-each", body="Reworded on another branch.")
    code.git("switch", "-q", "main")
    ci = code.clone(tmp_path / "ci")
    ci.git("switch", "-q", "--detach", "origin/feature")
    for found in (review(code).review, review(ci, "origin/main...HEAD").review):
        assert (keys(found.adds), keys(found.may_break)) == (["three"], ["one-each", "always"])

    code.git("merge", "-q", "--squash", "feature")
    code.commit("Hand out three (#1)")
    code.git("switch", "-qC", "feature")
    code.commit("Hand out four", pool(4))
    found = review(code).review
    assert (keys(found.adds), keys(found.may_break)) == ([], ["one-each", "always", "three"])


@pytest.mark.slow
def test_an_entry_that_the_change_replaces_needs_no_review(code):
    git_kyb.add(code.memory, "Three at a time", key="three", kind="decision")
    git_kyb.supersede(code.memory, "one-each", "three")
    for branch in ("feature", "main"):
        code.git("switch", "-q", branch)
        answer = review(code)
        assert answer.passed and "replaces `one-each`" in answer.markdown


@pytest.mark.slow
def test_the_check_passes_once_a_trailer_in_the_range_names_the_entry(code):
    assert "Kyb-Reviewed: one-each" in code.kyb("why", "--diff", RANGE, "--check", status=1).stdout
    assert "one-each" in code.kyb("why", "--diff", RANGE, "--markdown").stdout
    code.commit("Another\n\n```\nKyb-Reviewed: one-each\n```\n\nKyb-Reviewed: give-back (not one-each)")
    assert review(code).passed is False
    code.commit("Looked\n\nKyb-Reviewed: other, repo/One-Each")
    answer = code.json("why", "--diff", RANGE, "--check")
    assert answer["passed"] and answer["review"]["may_break"][0]["reviewed"]
    assert answer["review"]["adds"] == []
    code.commit("Hand out four", pool(4))
    assert review(code, "HEAD^!").passed is False
    assert "needs a change" in code.kyb("why", "src/pool.py", "--check", status=2).stderr


@pytest.mark.slow
def test_a_review_trailer_is_not_captured(code):
    code.commit("Looked\n\nKyb-Reviewed-Key: one-each\nKyb-Reviewed: give-back\nKyb: Three is the most")
    before = held(code)
    git_kyb.capture_commits(code.memory)
    assert held(code).keys() - before.keys() == {"Three is the most"}
    assert review(code).passed


@pytest.mark.slow
def test_reformatting_passes_and_removing_does_not(code):
    text = pool(3)["src/pool.py"]
    code.commit("Reformat", {"src/pool.py": text.replace("return 2", "return  2")})
    assert "does not alter code that an earlier constraint" in review(code, "HEAD^!").markdown
    code.commit("Remove", {"src/pool.py": text.partition("def release")[0]})
    assert [(one.key, one.effect) for one in review(code, "HEAD^!").review.may_break] == [
        ("give-back", "gone")
    ]


@pytest.mark.slow
def test_moved_code_is_followed_before_and_within_a_change(code):
    def effects():
        return [(one.key, one.anchor, one.effect) for one in review(code, "HEAD^!").review.may_break]

    code.git("mv", "src/pool.py", "src/link.py")
    code.commit("Rename")
    assert effects() == []
    kept, _, rest = pool(3)["src/pool.py"].partition("def release")
    moved = f"def release{rest}"
    code.commit("Split", {"src/link.py": f"from back import release\n{kept}", "src/back.py": moved})
    assert effects() == []
    code.commit("Give back five", {"src/back.py": moved.replace("2", "5")})
    assert effects() == [("give-back", "src/back.py:release", "changed")]


def test_a_whole_file_counts_with_any_edit_but_formatting(code):
    lines = "".join(f"name{number} = {number}\n" for number in range(20))
    code.commit("Add", {"small.py": lines, "large.py": lines, "tidy.py": lines, "logo.bin": "\0a"})
    for name in ("small.py", "large.py", "tidy.py", "logo.bin"):
        git_kyb.add(
            code.memory, name, key=name[:-3].strip("."), kind="constraint", anchors=[name], any_branch=True
        )
    edits = {"small.py": f"{lines}more = 1\n", "large.py": "pass\n", "tidy.py": lines.replace(" ", "")}
    code.commit("Edit", {**edits, "logo.bin": "\0b"})
    effects = [(one.key, one.effect) for one in review(code, "HEAD^!").review.may_break]
    assert effects == [("large", "changed"), ("logo", "unknown"), ("small", "touched")]
    assert not git_kyb.show(code.memory, "small").code_changed


def test_a_private_entry_neither_shows_nor_hides_the_teams(code):
    anchors = ["src/pool.py:acquire"]
    git_kyb.add(
        code.memory, "Mine alone", key="one-each", scope="private", kind="constraint", anchors=anchors
    )
    answer = review(code)
    assert "Hand out one connection" in answer.markdown and "alone" not in answer.markdown
    assert answer.passed is False


def test_a_large_change_fits_one_screen_but_for_its_trailers(code):
    code.git("switch", "-q", "main")
    entry = {"kind": "decision", "anchors": ["src/pool.py:acquire"], "body": "Because. " * 500}
    git_kyb.write_entries(code.memory, [{"key": f"k{n}", "title": f"Rule {n}", **entry} for n in range(60)])
    code.git("switch", "-q", "feature")
    code.commit("Many\n\n" + "".join(f"Kyb: Fact {n}\n" for n in range(30)))
    answer = review(code)
    assert len(answer.markdown.splitlines()) <= 24 + 26 and len(answer.markdown) < 5500
    assert "and 55 more" in answer.markdown and "Fact 29" in answer.markdown
    assert len(answer.review.may_break) == 61 and "Rule 59" in review(code, limit=99).markdown


@pytest.mark.parametrize(
    "text",
    [
        "Ask @team, @org/all and a@b about it",
        "Closes #12, GH-13, org/repo#14, !15, ~bug, %v1, &16, $17 and JIRA-18",
        "/close\n/merge\r/assign\u2028/lock",
        "<!-- git kyb review --> <img src=x> ![a](b) &#64;team",
        "\\`@team` ``@team`` `\\https://example.com www.example.com\\",
        f"::error::x {FAKE_TOKEN}",
    ],
)
@pytest.mark.slow
def test_text_does_nothing_on_a_forge(code, text):
    title = " ".join(text.split())
    git_kyb.edit(code.memory, "one-each", title=f"{title} shown", body=text, allow_secret=True)
    code.commit(f"{title}\n\nKyb: {title}")
    for page in (review(code).markdown, git_kyb.why(code.memory, "src/pool.py", markdown=True).markdown):
        html = MarkdownIt().render(page)
        outside_code = re.sub(r"<code>.*?</code>", "", html).replace("&amp;", "&")
        assert "shown" in outside_code and FAKE_TOKEN not in page
        assert not re.search(r"@|[#!~%$&]\d|~bug|%v1|GH-|JIRA-|://|www\.|<!--|<img|<a ", outside_code)
        assert not re.search(r"^\s*(/|::)", page, re.MULTILINE)


def could_not_look(repo, revisions, cause):
    page = repo.kyb("why", "--diff", revisions, "--markdown").stdout
    assert "could not check" in page and cause in page
    assert "does not alter" not in page and "no memory yet" not in page
    assert cause in repo.kyb("why", "--diff", revisions, "--check", status=1).stdout


@pytest.mark.slow
def test_a_memory_that_was_never_fetched_is_no_all_clear(code, tmp_path):
    # As CI does it: the settings ask for every branch, and the fetch for one.
    clone = Repo.create(tmp_path / "ci")
    clone.git("remote", "add", "origin", code.path.as_uri())
    clone.git("fetch", "-q", "--depth=2", "origin", "feature")
    clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
    could_not_look(clone, "HEAD^!", "never fetched the memory")
    assert "could not check" in git_kyb.why(clone.memory, "src/pool.py", markdown=True).markdown
    clone.git("remote", "set-url", "origin", str(tmp_path / "nowhere"))
    assert "did not say" in review(clone, "HEAD^!").review.unseen[0]
    clone.git("remote", "remove", "origin")
    assert "no remote to ask" in review(clone, "HEAD^!").review.unseen[0]
    clone.git("remote", "add", "origin", code.path.as_uri())
    clone.kyb("sync")
    found = review(clone, "HEAD^!").review
    assert (keys(found.may_break), found.unseen) == (["one-each"], [])


def test_a_history_without_the_merge_base_is_no_all_clear(code, tmp_path):
    code.commit("Looked\n\nKyb-Reviewed: one-each")
    clone = code.clone(tmp_path / "shallow", "--depth=1", "--no-single-branch")
    could_not_look(clone, "origin/main...HEAD", "--unshallow")
    assert "shallow" in clone.kyb("why", "--diff", "HEAD^!", "--check", status=2).stderr
    clone.git("fetch", "-q", "--unshallow")
    assert review(clone, "origin/main...HEAD").passed


@pytest.mark.slow
def test_a_partial_clone_is_no_all_clear(code, tmp_path):
    code.git("config", "uploadpack.allowFilter", "true")
    clone = code.clone(tmp_path / "partial", "--filter=blob:none")
    assert review(clone, "origin/main...HEAD").passed is False
    clone.kyb("sync")
    could_not_look(clone, "origin/main...HEAD", "lacks the text of 1 changed file")
    clone.git("diff", "origin/main...HEAD")
    found = review(clone, "origin/main...HEAD").review
    assert (keys(found.may_break), found.unseen) == (["one-each"], [])


def test_a_check_that_leaves_the_memory_out_fails(code):
    for options in ({"look_in": ["commits"]}, {"scope": "private"}):
        answer = review(code, **options)
        assert answer.passed is False and "leaves the repository's memory out" in answer.markdown


def test_a_repository_without_a_memory_says_so_and_passes(repo, tmp_path):
    repo.commit("Start", pool())
    repo.commit("Change\n\nKyb: The first thing learnt", pool(3))
    for one in (repo, repo.clone(tmp_path / "shallow", "--depth=2")):
        page = one.kyb("why", "--diff", "HEAD^!", "--markdown", "--check").stdout
        assert "has no memory yet" in page and "The first thing learnt" in page


@pytest.mark.slow
def test_a_file_name_in_latin_1_does_no_harm(code):
    name = os.fsdecode(b"src/caf\xe9.py")
    git_kyb.add(code.memory, "About the folder", key="folder", anchors=["src"])
    code.commit("Add", {name: "def brew():\n    return 1\n"})
    code.commit("Change", {name: "def brew():\n    return 2\n"})
    assert "folder" in code.kyb("why", "--diff", "HEAD^!").stdout
    assert "one-each" in review(code).markdown
    with connected(on_stdio(code.path)) as agent:
        assert keys(agent.call("kyb_why", diff="HEAD^!")["entries"]) == ["folder"]
    code.git("mv", name, "src/cafe.py")
    code.commit("Rename")
    assert keys(git_kyb.why(code.memory, "src/cafe.py:2").entries) == ["folder"]


def test_a_symbol_that_cannot_be_located_is_said_at_once_and_never_cleared(code):
    options = {"kind": "constraint", "anchors": ["src/pool.py:aquire"], "any_branch": True}
    hint = " ".join(git_kyb.add(code.memory, "Mistyped", key="typo", **options).hints)
    assert "'src/pool.py:aquire' cannot be followed" in hint and "nearest: acquire" in hint
    code.commit("Give back five", pool(3, 5))
    effects = [(one.key, one.effect) for one in review(code, "HEAD^!").review.may_break]
    assert effects == [("give-back", "changed"), ("typo", "unknown")]


def test_a_symbol_that_went_before_is_not_the_changes_doing(code):
    text = pool(3)["src/pool.py"].partition("def release")[0]
    code.commit("Remove", {"src/pool.py": text})
    code.commit("Edit", {"src/pool.py": text.replace("3", "4")})
    assert keys(review(code, "HEAD^!").review.may_break) == ["one-each"]


def test_a_folder_is_listed_and_fails_only_when_it_goes(code):
    code.commit("Add", {"docs/a.md": "One\n"})
    git_kyb.add(
        code.memory, "Docs are short", key="docs", kind="constraint", anchors=["docs/"], any_branch=True
    )
    code.commit("Add another", {"docs/b.md": "Two\n"})
    answer = review(code, "HEAD^!")
    assert answer.passed and "Docs are short" in answer.markdown and "does not alter" not in answer.markdown
    assert "Docs are short" in code.kyb("why", "--diff", "HEAD^!", "--check").stdout
    code.git("rm", "-rq", "docs")
    code.commit("Remove")
    assert [(one.key, one.effect) for one in review(code, "HEAD^!").review.may_break] == [("docs", "gone")]


def test_the_check_and_the_labels_see_what_only_looks_like_formatting(repo):
    edits = {
        "pay.py:f": ("def f(u):\n    if u.ok:\n        log(u)\n        charge(u)\n", "    charge", "charge"),
        "clean.py::f": ('def f():\n    return "rm -rf /tmp/x"\n', "/tmp", "/ tmp"),
        "hosts.py:f": ('def f():\n    return ("a",)\n', ",", ""),
        "guard.c:f": ("void f(int x) {\n    if (x)\n        g();\n}\n", "(x)", "(x);"),
        "home.sh:f": ('f() {\n    echo "$HOME"\n}\n', '"', "'"),
        "proxy.sh:f": ("f() {\n    cat <<EOF\nverify on\nEOF\n}\n", "verify on", "verify off"),
        "db.yml:f": ("\ufefff:\n  tls:\n    on: 1\n    verify: 1\n", "  verify", "verify"),
        "Fees.hs:f": ("f :: Int -> Int\nf 0 = 0\nf a = a * 50\n", "50", "20"),
        "same.py:f": ("def f():\n  return 'a b'\n", "'", '"'),
    }
    paths = {anchor: anchor.partition(":")[0] for anchor in edits}
    repo.commit("Start", {paths[anchor]: text for anchor, (text, _, _) in edits.items()})
    for at, anchor in enumerate(edits):
        git_kyb.add(repo.memory, f"Rule {at}", kind="constraint", anchors=[anchor])
    repo.commit("Edit", {paths[anchor]: text.replace(old, new) for anchor, (text, old, new) in edits.items()})
    changed = sorted(edits.keys() - {"same.py:f"})
    found = review(repo, "HEAD^!").review.may_break
    assert sorted(one.anchor for one in found if one.effect == "changed") == changed
    assert (
        sorted(one for row in git_kyb.list_entries(repo.memory).entries for one in row.code_changed)
        == changed
    )
