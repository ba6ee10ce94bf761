"""Warnings arrive by every road, in a repository that has no memory."""

import json
from dataclasses import asdict

import git_kyb
from tests.mcp.client import connected, on_stdio
from tests.relevance.shop import CRASH, PAY, POOL, RETRYING, TWICE, UNGUARDED
from tests.web.serving import on_a_thread

BOTH = {"pay.py": RETRYING, "pool.py": UNGUARDED}


def told(repo, event, session="s1", **given):
    stdin = json.dumps({"session_id": session, "cwd": str(repo.path), **given})
    answer = json.loads(repo.run("git-kyb", "agent-hook", "claude", event, stdin=stdin).stdout)
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def after(repo, tool, path, session="s1"):
    return told(repo, "tool", session, tool_name=tool, tool_input={"file_path": str(repo.path / path)})


def test_an_agent_is_warned_on_a_prompt_that_proposes_the_attempt(shop):
    assert told(shop.repo, "prompt", prompt="Write a page about shipping") == ""
    text = told(shop.repo, "prompt", prompt="Retry payments if they time out")
    assert f"tried in {shop.attempt[:10]} and reverted in {shop.revert[:10]}" in text
    assert TWICE in text
    assert after(shop.repo, "Read", "pay.py") == ""


def test_an_agent_is_warned_when_it_opens_a_file_after_a_prompt_that_came_close(shop):
    prompt = (
        "Customers say that checkout gives up too soon when their bank is slow. Could payments retry somehow?"
    )
    assert told(shop.repo, "prompt", prompt=prompt) == ""
    assert after(shop.repo, "Read", "pool.py") == after(shop.repo, "Read", "pay.py", session="other") == ""
    assert TWICE in after(shop.repo, "Read", "pay.py")
    stored = b"".join(one.read_bytes() for one in (shop.repo.path / ".git/kyb").rglob("*") if one.is_file())
    assert b"payment" in stored
    assert b"checkout" not in stored


def test_an_agent_is_warned_once_right_after_an_edit(shop):
    assert after(shop.repo, "Read", "pool.py") == ""
    assert not (shop.repo.path / ".git/kyb").exists()
    shop.edit(BOTH)
    assert CRASH in after(shop.repo, "Edit", "pool.py")
    assert after(shop.repo, "Edit", "pool.py") == ""
    assert TWICE in after(shop.repo, "Write", "pay.py")


def test_a_decision_that_an_agent_is_given_names_what_it_rejected(shop):
    git_kyb.decide(
        shop.repo.memory, "Pool in the driver", rejected=["PgBouncer: one more hop"], anchors=["pool.py"]
    )
    assert "Rejected: PgBouncer." in after(shop.repo, "Read", "pool.py")


def test_the_terminal_and_the_comment_put_warnings_first_and_the_check_still_passes(shop):
    shop.edit(BOTH)
    first = shop.repo.kyb("why", "--diff", "HEAD").stdout.splitlines()[0]
    assert first.startswith(f"warning: pay.py:2  This was tried in {shop.attempt[:10]} and reverted in ")
    assert first.endswith(f'{shop.revert[:10]}: "{TWICE}"')
    page = shop.repo.kyb("why", "--diff", "HEAD", "--markdown", "--in", "memory", "--check").stdout
    assert page.index(TWICE) < page.index(CRASH) < page.index("What the team's memory says")
    assert "`#212`" in page


def test_mcp_and_http_give_the_fields_that_python_does(shop):
    shop.edit(BOTH)
    expected = git_kyb.why(shop.repo.memory, diff="HEAD").warnings
    with on_a_thread(shop.repo.memory) as client:
        assert client.read("why", diff="HEAD")["warnings"] == [*map(asdict, expected)]
    with connected(on_stdio(shop.repo.path)) as agent:
        short = agent.call("kyb_why", diff="HEAD")["warnings"]
    assert [one["reason"] for one in short] == [TWICE, CRASH]
    assert [one.keys() - asdict(own).keys() for one, own in zip(short, expected, strict=True)] == [set()] * 2


def test_a_line_says_that_a_revert_restored_it(shop):
    attempt = shop.repo.commit("Open the pool lazily", {"pool.py": POOL.replace("Driver(", "LazyDriver(")})
    shop.repo.git("revert", "--no-edit", "HEAD")
    text = shop.repo.kyb("why", "pool.py:2").stdout
    assert f"restored these lines of pool.py by reverting {attempt[:10]}" in text


def test_a_reason_is_masked_and_stays_text(shop):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    shop.repo.commit("Retry", {"pay.py": RETRYING}, env={"GIT_AUTHOR_DATE": "2090-01-01T00:00:00Z"})
    shop.repo.commit(f"Revert the retry\n\nIt broke \x1b[31m@team ``` with {token} set.", {"pay.py": PAY})
    shop.edit({"pay.py": RETRYING})
    asked = [
        ("why", "--diff", "HEAD"),
        ("why", "--diff", "HEAD", "--markdown"),
        ("recall", "--file", "pay.py"),
    ]
    for text in (shop.repo.kyb(*one).stdout for one in asked):
        assert "It broke" in text
        assert token not in text
        assert "\x1b" not in text


def test_history_is_kept_from_those_who_may_not_see_it(shop):
    git_kyb.decide(shop.repo.memory, "Sessions in Postgres", key="sessions", rejected=["Redis"])
    shop.repo.commit("Change", {"pay.py": f"import redis\n{RETRYING}"})
    guest = git_kyb.Memory(shop.repo.memory.repository, guest="ann", sees_sources=False)
    assert git_kyb.why(guest, commit="HEAD").warnings == []
    assert [one.type for one in git_kyb.why(shop.repo.memory, commit="HEAD").warnings] == ["redo", "rejected"]
    shop.repo.git("config", "kyb.sources", "false")
    assert [one.type for one in git_kyb.why(shop.repo.memory, commit="HEAD").warnings] == ["rejected"]


def test_a_shallow_or_partial_clone_warns_of_what_it_has_and_says_what_it_lacks(shop, tmp_path):
    shop.repo.commit("Add a page", {"page.py": POOL})
    shop.repo.git("config", "uploadpack.allowFilter", "true")
    for name, option in (("shallow", "--depth=4"), ("partial", "--filter=blob:none")):
        shop.repo.git("clone", "-q", option, shop.repo.path.as_uri(), tmp_path / name)
        (tmp_path / name / "pool.py").write_text(UNGUARDED)
        answer = git_kyb.why(git_kyb.Memory.open(tmp_path / name), diff="HEAD", markdown=True)
        assert [one.id for one in answer.warnings] == [shop.fix] * (name == "shallow")
        assert f"Warnings may be missing: this clone is {name}" in answer.markdown
