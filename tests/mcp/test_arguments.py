"""Arguments as models really send them."""

import pytest

import git_kyb
from tests.mcp.test_tools import agent as agent
from tests.support import keys


def test_a_list_may_come_inside_a_string(agent):
    sent = [
        '["billing", "refunds"]',
        "['billing', 'refunds']",
        "[billing, refunds]",
        ['["billing","refunds"]'],
    ]
    for number, tags in enumerate([*sent, ["billing", "", "refunds"]]):
        agent.call("kyb_add", title=f"Note {number}", key=number, tags=tags)
        assert agent.call("kyb_show", key=number)["tags"] == ["billing", "refunds"]
    assert "broken JSON" in agent.error("kyb_add", title="Cut short", tags='["billing", "ref')["message"]
    assert len(agent.call("kyb_list", kinds='["note"]', where='{"tags": "billing"}')["entries"]) == 5


def test_so_may_a_field_and_a_file_name_is_left_alone(agent):
    given = {"rejected": '["Redis", "Files"]', "fields": '{"when": "Caching"}', "anchors": "[id]/page.tsx"}
    agent.call("kyb_add", title="Use SQLite", kind="decision", **given)
    shown = agent.call("kyb_show", key="Use SQLite")
    assert (sorted(shown["rejected"]), shown["when"]) == (["Files", "Redis"], "Caching")
    assert shown["anchors"] == ["[id]/page.tsx"]


@pytest.mark.parametrize("blank", ["", " ", None, []])
@pytest.mark.slow
def test_a_blank_optional_argument_is_one_that_was_not_given(repo, memory, agent, blank):
    repo.commit(files={"db.py": "POOL = 20\n"})
    git_kyb.add(memory, "Raise the pool", key="pool", kind="task", body="It is full.", anchors=["db.py"])
    needed = {
        "key": "pool",
        "query": "pool",
        "title": "More",
        "status": "open",
        "text": "So.",
        "reason": "No.",
    }
    own = {"kyb_why": {"path": "db.py"}, "kyb_recall": {"text": "pool"}}
    for name, tool in agent.tools().items():
        required = {argument: needed[argument] for argument in tool.input_schema.get("required", ())}
        agent.call(
            name, **dict.fromkeys(tool.input_schema["properties"], blank) | required | own.get(name, {})
        )
    shown = agent.call("kyb_show", key="pool")
    assert (shown["title"], shown["body"], shown["anchors"]) == ("Raise the pool", "It is full.", ["db.py"])


def test_a_body_is_erased_by_name(memory, agent):
    git_kyb.add(memory, "Lunch", body="At noon.", fields={"when": "Weekdays"})
    assert not agent.call("kyb_edit", key="lunch", body="", when="", tags="null")["changed"]
    agent.call("kyb_edit", key="lunch", unset=["body"])
    shown = agent.call("kyb_show", key="lunch")
    assert (shown["body"], shown["when"]) == ("", "Weekdays")


def test_the_hint_for_an_unknown_argument_names_only_listed_ones(agent):
    listed = ", ".join(agent.tools()["kyb_search"].input_schema["properties"])
    assert agent.error("kyb_search", query="x", lexicon=True)["hint"] == f"it takes: {listed}"


@pytest.mark.parametrize("place", ["{top}/.claude/worktrees/job", "{top}-beside"])
@pytest.mark.slow
def test_a_path_in_a_linked_worktree_counts_from_its_top(repo, memory, agent, place):
    repo.commit(files={"file.txt": "one\n"})
    other = place.format(top=repo.path)
    repo.git("worktree", "add", "-q", other)
    agent.call("kyb_add", title="About it", anchors=[f"{other}/file.txt", f"{other}/new.py:run"])
    assert agent.call("kyb_show", key="about-it")["anchors"] == ["file.txt", "new.py:run"]
    assert keys(agent.call("kyb_why", path=f"{other}/file.txt:1")["entries"]) == ["about-it"]
    assert keys(repo.json("why", f"{repo.path}/file.txt", cwd=other)["entries"]) == ["about-it"]


def test_another_repository_inside_ours_is_no_worktree(repo, memory):
    repo.git("init", "-q", "vendor")
    assert memory.repository.path_from_top(f"{repo.path}/vendor/a.py") == "vendor/a.py"
