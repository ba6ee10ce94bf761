"""The memory tool, through the types and the tool runner of Anthropic's SDK.

The SDK takes seconds to import, so only the process that runs these tests imports it.
"""

import json

import httpx2
import pytest

import git_kyb


@pytest.fixture
def tool(repo, memory):
    git_kyb.add(memory, "Lunch is at noon", key="lunch", body="In the yard.\nBring a fork.")
    git_kyb.add(
        git_kyb.Memory.open(repo.path, agent="bot"), "Dinner is at six", key="dinner", scope="private"
    )
    git_kyb.add(memory, "Tea is at four", key="tea")
    git_kyb.retract(memory, "tea", reason="No kettle.")
    return git_kyb.MemoryTool(memory)


def view(tool, path, span=None):
    from anthropic.types import beta

    return tool.execute(beta.BetaMemoryTool20250818ViewCommand(command="view", path=path, view_range=span))


@pytest.mark.slow
def test_it_serves_the_entries_in_scope_with_their_standing(tool, memory):
    from anthropic.lib.tools import BetaAbstractMemoryTool, ToolError

    assert isinstance(tool, BetaAbstractMemoryTool)
    assert sorted(view(tool, "/memories").splitlines()[1:]) == [
        "/memories/dinner.md\tunreviewed note\tDinner is at six",
        "/memories/lunch.md\tactive note\tLunch is at noon",
    ]
    whole = view(tool, "/memories/lunch.md").splitlines()
    last = len(whole) - 1
    assert view(tool, "/memories/lunch.md", [last, -1]).splitlines()[1:] == [f"{last:6}\tBring a fork."]
    assert "unreviewed" in view(tool, "/memories/dinner.md", [1, 1])
    narrow = git_kyb.MemoryTool(memory, trusted=True)
    assert "holds 1 entry" in view(narrow, "/memories/")
    with pytest.raises(ToolError, match="does not exist"):
        view(narrow, "/memories/dinner.md")


@pytest.mark.slow
def test_a_long_listing_says_how_to_go_on(memory):
    tool = git_kyb.MemoryTool(memory)
    assert "holds 0 entries" in view(tool, "/memories")
    git_kyb.write_entries(memory, [{"title": f"Note {number}"} for number in range(230)])
    first, rest = view(tool, "/memories").splitlines(), view(tool, "/memories", [201, -1]).splitlines()
    assert (len({*first[1:-1], *rest[1:]}), "[201, -1]" in first[-1]) == (230, True)


@pytest.mark.slow
def test_bad_input_and_every_write_get_a_clear_error(tool, repo):
    from anthropic.lib.tools import ToolError

    before, path = repo.tip(), "/memories/lunch.md"
    outside = (
        "/memories/../.git/config",
        "/memories/x/../lunch.md",
        "/memoriesx/lunch.md",
        "lunch.md",
        5,
        None,
    )
    for given, told in (
        *(({"command": "view", "path": one}, "outside /memories") for one in outside),
        ({"command": "view", "path": "/memories/%2e%2e/lunch.md"}, "does not exist"),
        ({"command": "view", "path": "/memories/tea.md"}, "does not exist"),
        ({"command": "view", "path": path, "view_range": [3]}, "view_range"),
        ({"command": "view", "path": path, "view_range": [99, -1]}, "has only"),
        ({"command": "format"}, "no such command"),
        ({"command": "create", "path": path, "file_text": "x"}, "read-only"),
        ({"command": "str_replace", "path": path, "old_str": "noon", "new_str": "one"}, "read-only"),
        ({"command": "insert", "path": path, "insert_line": 0, "insert_text": "x"}, "read-only"),
        ({"command": "delete", "path": path}, "read-only"),
        ({"command": "rename", "old_path": path, "new_path": "/memories/x.md"}, "read-only"),
    ):
        with pytest.raises(ToolError, match=told):
            tool.call(given)
    assert (repo.tip(), "Lunch is at noon" in view(tool, path)) == (before, True)


@pytest.mark.slow
def test_the_sdks_tool_runner_drives_it(tool):
    import anthropic

    requests = []

    def model(request):
        requests.append(json.loads(request.content))
        calls = [
            {
                "type": "tool_use",
                "id": name,
                "name": "memory",
                "input": {"command": name, "path": "/memories/lunch.md"},
            }
            for name in ("view", "delete")
        ]
        content, reason = (
            ([{"type": "text", "text": "Noon."}], "end_turn") if requests[1:] else (calls, "tool_use")
        )
        message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": content}
        return httpx2.Response(
            200, json=message | {"stop_reason": reason, "usage": {"input_tokens": 1, "output_tokens": 1}}
        )

    http = httpx2.Client(transport=httpx2.MockTransport(model), trust_env=False)
    client = anthropic.Anthropic(api_key="none", base_url="http://model.invalid", http_client=http)
    question = [{"role": "user", "content": "When is lunch?"}]
    client.beta.messages.tool_runner(model="m", max_tokens=9, messages=question, tools=[tool]).until_done()
    viewed, deleted = requests[1]["messages"][-1]["content"]
    assert requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    assert ("Lunch is at noon" in str(viewed), deleted["is_error"]) == (True, True)


@pytest.mark.slow
def test_without_the_sdk_the_rest_works_and_the_class_says_what_to_install(repo):
    script = "import sys; sys.modules['anthropic'] = None\nfrom git_kyb import *\n"
    script += "try: MemoryTool(Memory.open())\nexcept KybError as error: print(error.hint)"
    assert "git-kyb[anthropic]" in repo.run("python", "-c", script).stdout
