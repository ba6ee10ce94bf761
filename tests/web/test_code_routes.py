"""`/api/annotate` and `/api/branches`, and who may ask them."""

import pytest

import git_kyb
from tests.support import FAKE_TOKEN

POOL = "def acquire(pool):\n    return pool.pop()\n\n\ndef release(pool, one):\n    pool.append(one)\n"


@pytest.fixture(autouse=True)
def history(repo, memory):
    repo.commit("Add the pool", {"src/pool.py": POOL, "keys.py": f'TOKEN = "{FAKE_TOKEN}"\n'})
    repo.commit("Put sockets in front", {"src/pool.py": POOL.replace("append(one)", "insert(0, one)")})
    repo.git("revert", "--no-edit", "HEAD")
    git_kyb.add(memory, "Release is cheap", key="cheap", kind="constraint", anchors=["src/pool.py:release"])


def test_notes_follow_their_lines_into_the_work_tree(repo, api):
    (repo.path / "src/pool.py").write_text(f"import os\n{POOL}")
    file = api.read("annotate", path="src/pool.py:release")
    assert (file["lines"][0], file["asked"]) == ("import os", [6, 7])
    assert file["written_by"][0] is None and file["commits"][file["written_by"][1]]["title"] == "Add the pool"
    assert [(one["key"], one["lines"]) for one in file["entries"]] == [("cheap", [6, 7])]
    assert [(one["title"], one["line"]) for one in file["reverted"]] == [("Put sockets in front", 7)]
    assert api.read("annotate")["inside"] == ["src/", "keys.py"]
    [masked] = api.read("annotate", path="keys.py")["lines"]
    assert masked.startswith("TOKEN = ") and FAKE_TOKEN not in masked
    assert api.get("annotate", path="../elsewhere").refusal == (400, "invalid")
    assert "did you mean src/pool.py?" in api.get("why", path="pool.py").json["error"]["hint"]


def test_a_file_is_shown_as_a_revision_has_it(repo, api):
    repo.git("switch", "-qc", "topic")
    repo.commit("Add a cache", {"cache.py": "SIZE = 8\n"})
    repo.git("switch", "-q", "main")
    there, same = (api.read("annotate", path=path, as_of="topic") for path in ("cache.py", "src/pool.py"))
    assert (there["lines"], there["commits"][0]["title"]) == (["SIZE = 8"], "Add a cache")
    assert (there["as_checked_out"], same["as_checked_out"]) == (False, True)


def test_a_team_gets_only_what_is_committed_and_only_with_sources(repo, memory, serve):
    token = git_kyb.add_token(memory, "reader", role="read").token
    repo.git("branch", "topic")
    (repo.path / "src/pool.py").write_text("UNSAVED = 1\n")
    (repo.path / ".env").write_text("UNSAVED = 2\n")
    stash = repo.git("stash", "create")
    closed = serve(host="127.0.0.1").holding(token)
    for route, given in (("annotate", {"path": "src/pool.py"}), ("annotate", {}), ("branches", {})):
        assert closed.get(route, **given).refusal == (403, "sources")
    assert closed.get("show", key=repo.tip("HEAD"), patch="true").status == 404

    shared = serve(host="127.0.0.1", shares_sources=True).holding(token)
    assert shared.read("annotate", path="src/pool.py")["lines"] == POOL.splitlines()
    assert shared.read("annotate", path=".env")["lines"] is None
    listed = shared.read("branches", name="topic")
    assert {one["name"] for one in listed["branches"]} == {"main", "topic"}
    for route, given in (
        ("branches", {"name": "HEAD"}),
        ("annotate", {"path": "src/pool.py", "as_of": stash}),
        ("why", {"commit": stash}),
    ):
        assert shared.get(route, **given).status == 404, route
