"""The commits that `why` gives for a line, a symbol, a file or a change."""

import pytest

import git_kyb
from tests.support import keys

REASON = (
    "Wait before the second try\n\nThe balancer needs that long to take a failed node out of its rotation."
)
CODE = """def fetch_page(url):
    return get_the_whole_page(url, follow_redirects=True)


def retry(call):
    pause_between_attempts_in_seconds = {}
    return call_again_after(call, pause_between_attempts_in_seconds)
"""


@pytest.fixture
def code(repo):
    repo.commit("Start the client", {"client.py": CODE.format("no_pause_at_all()")})
    repo.reason = repo.commit(REASON, {"client.py": CODE.format("seconds_to_drain('balancer', 5)")})
    return repo


def best(repo, *asked, **options):
    return git_kyb.why(repo.memory, *asked, **options).sources[0]


def requote(repo, subject, path="client.py"):
    return repo.commit(subject, {path: (repo.path / path).read_text().replace("'", '"')})


def test_a_line_and_a_symbol_give_the_commit_with_the_reason(code):
    found = best(code, "client.py:6")
    assert (found.id, found.match, found.snippet) == (code.reason, "line", REASON.partition("\n\n")[2])
    assert best(code, "client.py:retry").id == code.reason
    assert [one.title for one in git_kyb.why(code.memory, "client.py:fetch_page").sources] == [
        "Start the client"
    ]


@pytest.mark.parametrize("subject", ["Apply black", "style: quotes", "Use double quotes"])
@pytest.mark.slow
def test_a_later_commit_without_a_reason_is_looked_through(code, subject):
    requote(code, subject)
    assert best(code, "client.py:6").id == code.reason


@pytest.mark.parametrize("more", ["", "not a commit\n"], ids=["clean", "malformed"])
def test_ignored_revisions_are_never_given(code, more):
    ignored = requote(
        code, "Agree on quotes\n\nThe whole team has voted on this, and these are the ones that won."
    )
    assert best(code, "client.py:6").id == ignored
    (code.path / ".git-blame-ignore-revs").write_text(f"# Quotes\r\n{ignored}\r\n{more}")
    ids = [one.id for one in git_kyb.why(code.memory, "client.py:6").sources]
    assert (ids[0], ignored in ids) == (code.reason, False)


def test_renames_and_moves_to_another_file_are_followed(code):
    code.git("mv", "client.py", "http.py")
    code.commit("New name")
    assert best(code, "http.py:6").id == code.reason
    top, _, rest = (code.path / "http.py").read_text().partition("\n\n\n")
    code.commit("Two modules", {"http.py": top + "\n", "again.py": rest})
    assert best(code, "again.py:2").id == code.reason


def test_a_change_gives_the_commits_whose_lines_it_alters(code):
    code.commit("Wait less", {"client.py": CODE.format("1")})
    assert best(code, diff="HEAD^..HEAD").id == code.reason


def test_a_change_also_gives_an_earlier_commit_on_its_subject(code):
    text = (code.path / "client.py").read_text()
    earlier = code.commit("Send a timeout header", {"client.py": text + "\n" * 9 + "HEADER = 1\n"})
    code.commit(
        "Fix the timeout header", {"client.py": "import os\n" + (code.path / "client.py").read_text()}
    )
    found = {one.id: one.match for one in git_kyb.why(code.memory, diff="HEAD^!").sources}
    assert (found[earlier], code.tip("HEAD") in found) == ("history", False)


def test_a_file_a_folder_a_commit_and_a_new_line_have_answers_too(code):
    code.commit("Add a page", {"docs/a.md": "# Calls\nUse fetch_page for one page."})
    assert {one.match for one in git_kyb.why(code.memory, "client.py").sources} == {"history"}
    assert (best(code, "docs").title, best(code, commit=code.reason).id) == ("Add a page", code.reason)
    assert git_kyb.why(code.memory, "client.py:fetch_page").sources[-1].id == "docs/a.md"
    (code.path / "client.py").write_text("new\n" * 9 + CODE)
    assert best(code, "client.py:1").match == "history"


def test_the_past_leaves_out_later_commits(code):
    assert best(code, "client.py:6", as_of="HEAD^").title == "Start the client"


@pytest.mark.slow
def test_a_reader_gets_the_best_few_and_a_program_all(code):
    records = [{"key": f"e{n}", "title": f"Note {n}", "anchors": ["client.py:fetch_page"]} for n in range(9)]
    git_kyb.write_entries(code.memory, records)
    git_kyb.decide(
        code.memory,
        "Retry once",
        key="once",
        body="Always.",
        anchors=["client.py:retry"],
        rationale="Load doubles",
    )
    printed = code.kyb("why", "client.py:6").stdout
    assert printed.index("because: Load doubles") < printed.index("balancer") < printed.index("Note")
    assert "6 more entries" in printed
    entries = code.json("why", "client.py:6")["entries"]
    assert (len(entries), entries[0]["rationale"]) == (10, "Load doubles")
    assert "Load doubles" in git_kyb.why(code.memory, "client.py:6", markdown=True).markdown
    trusted = git_kyb.why(code.memory, "client.py:6", trusted=True)
    assert (keys(trusted.entries)[0], trusted.sources) == ("once", [])


def test_a_snippet_is_the_reason_and_not_the_anchors(code):
    git_kyb.add(code.memory, "Be patient", body="Nodes drain slowly.", anchors=["client.py"])
    assert git_kyb.search(code.memory, "client").hits[0].snippet == "Nodes drain slowly."


def test_a_blobless_clone_fetches_nothing_and_says_so(code, tmp_path):
    code.git("config", "uploadpack.allowFilter", "true")
    clone = code.clone(tmp_path / "partial", "--filter=blob:none")
    before = clone.git("count-objects", "-v")
    line, change = git_kyb.why(clone.memory, "client.py:6"), git_kyb.why(clone.memory, diff="HEAD^..HEAD")
    assert code.reason in [one.id for one in line.sources]
    assert all("partial clone" in str(answer.notices) for answer in (line, change))
    assert clone.git("count-objects", "-v") == before
