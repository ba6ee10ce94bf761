"""The installed hook commands, run in a shell with what each vendor documents as their input."""

import json
import os
import shutil

import pytest

import git_kyb
from tests.support import FAKE_TOKEN, Repo, eventually, keys

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".github/hooks/kyb.json",
}
REPLY = 'Done.\n\n```knowledge-proposals\n[{"kind": "lesson", "title": "Warm the cache first"}]\n```\n'
CURSOR = {"conversation_id": "s1", "generation_id": "g1", "cursor_version": "3.0"}
COPILOT = {"sessionId": "s1", "timestamp": 1704614400000}


def fire(repo, name, event, given, top=None, **options):
    entry, *_ = json.loads(((top or repo.path) / FILES[name]).read_text())["hooks"][event]
    [entry] = entry.get("hooks", [entry])
    # Without the shell's own safety net.
    command = (entry.get("command") or entry["bash"]).removesuffix(" || true").removesuffix(" 2>/dev/null")
    done = repo.run(
        "sh", "-c", command, stdin=given if isinstance(given, bytes) else json.dumps(given), **options
    )
    assert done.stderr == ""
    return json.loads(done.stdout)


def common(repo, event, **more):
    return {
        "session_id": "s1",
        "transcript_path": "/no/such.jsonl",
        "cwd": str(repo.path),
        "hook_event_name": event,
        **more,
    }


def start(repo, source="startup", session="s1", **options):
    return fire(
        repo,
        "claude",
        "SessionStart",
        common(repo, "SessionStart", source=source, session_id=session),
        **options,
    )


def stop(repo, reply=REPLY):
    return fire(
        repo, "claude", "Stop", common(repo, "Stop", stop_hook_active=False, last_assistant_message=reply)
    )


def nested(text, event="SessionStart"):
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


@pytest.fixture
def text(memory):
    git_kyb.add(memory, "Lunch is at noon", key="lunch")
    git_kyb.agent_install(memory, "claude")
    return git_kyb.brief(memory).text


@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_each_agent_gets_the_brief_and_leaves_its_proposals(repo, memory, text, name, tmp_path):
    git_kyb.agent_install(memory, name)
    transcript = tmp_path / "events.jsonl"
    events = [("user.message", "Hi"), ("assistant.message", REPLY), ("assistant.turn_end", "")]
    transcript.write_text(
        "".join(json.dumps({"type": kind, "data": {"content": said}}) + "\n" for kind, said in events)
    )
    cursor, copilot = CURSOR | {"workspace_roots": [str(repo.path)]}, COPILOT | {"cwd": str(repo.path)}
    begin = ("SessionStart", common(repo, "SessionStart", source="startup"))
    end = ("Stop", common(repo, "Stop", stop_hook_active=False, last_assistant_message=REPLY))
    opening, expected, closing = {
        "claude": (begin, nested(text), end),
        "codex": (begin, nested(text), end),
        "gemini": (
            begin,
            nested(text),
            ("AfterAgent", common(repo, "AfterAgent", prompt="Hi", prompt_response=REPLY)),
        ),
        "cursor": (
            ("sessionStart", cursor),
            {"additional_context": text},
            ("afterAgentResponse", cursor | {"text": REPLY}),
        ),
        "copilot": (
            ("sessionStart", copilot | {"source": "new"}),
            {"additionalContext": text, **nested(text)},
            ("agentStop", copilot | {"transcriptPath": str(transcript), "stopReason": "end_turn"}),
        ),
    }[name]
    assert fire(repo, name, *opening, cwd=tmp_path) == expected
    answer = fire(repo, name, *closing, cwd=tmp_path)
    queue = git_kyb.review(memory)
    assert [(row.key, row.scope, row.agent) for row in queue.entries] == [
        ("warm-the-cache-first", "private", name)
    ]
    assert "1 proposal kept" in "".join([answer.pop("systemMessage", ""), *queue.notices])
    assert answer == {}


@pytest.mark.slow
def test_a_conversation_is_briefed_once_and_again_after_each_compaction(repo, memory, text, home):
    git_kyb.agent_install(memory, "claude", user=True)
    assert [start(repo), start(repo, top=home), start(repo, "resume")] == [nested(text), {}, {}]
    assert [start(repo, "compact", top=home), start(repo, "compact"), start(repo, "compact")] == [
        {},
        nested(text),
        nested(text),
    ]
    assert start(repo, session="s2", top=home) == nested(text)
    for marker in (repo.path / ".git/kyb/sessions").iterdir():
        os.utime(marker, (0, 0), follow_symlinks=False)
    assert start(repo, "resume") == nested(text)


@pytest.mark.parametrize(
    ("name", "given", "key"),
    [("cursor", CURSOR, "additional_context"), ("copilot", COPILOT, "additionalContext")],
)
@pytest.mark.slow
def test_an_agent_that_runs_claudes_hook_too_gets_one_brief_in_its_own_form(
    repo, memory, text, name, given, key
):
    git_kyb.agent_install(memory, name)
    assert fire(repo, "claude", "SessionStart", given)[key] == text
    assert fire(repo, name, "sessionStart", given) == {}


@pytest.mark.slow
def test_each_moment_has_its_budget_and_none_exceeds_what_the_agent_takes(repo, memory, text):
    git_kyb.write_entries(memory, [{"title": f"Note {number} " + "word " * 8} for number in range(300)])
    git_kyb.agent_install(memory, "claude", each_turn=True, no_recall=True)
    repo.git("config", "kyb.budget.session-start", "9000")
    sizes = [
        len(start(repo, source)["hookSpecificOutput"]["additionalContext"])
        for source in ("startup", "compact")
    ]
    assert 3000 < sizes[1] <= 3200 < 9800 < sizes[0] <= 10_000
    prompt = ("claude", "UserPromptSubmit", common(repo, "UserPromptSubmit", prompt="Hi"))
    assert fire(repo, *prompt) == {}
    git_kyb.pin(memory, "lunch", profiles=["turn"])
    assert fire(repo, *prompt) == nested(git_kyb.brief(memory, profile="turn").text, "UserPromptSubmit")


def test_only_the_last_reply_in_a_transcript_counts(repo, memory, text, tmp_path):
    def said(role, words):
        return json.dumps(
            {"type": role, "message": {"role": role, "content": [{"type": "text", "text": words}]}}
        )

    path = tmp_path / "transcript.jsonl"
    given = common(repo, "Stop", transcript_path=str(path))
    path.write_text("\n".join([said("assistant", REPLY), said("user", REPLY), '{"cut']))
    assert fire(repo, "claude", "Stop", given) == {}
    path.write_text("\n".join([said("user", "Hi"), said("assistant", REPLY), '{"type": "system"}']))
    assert "1 proposal kept" in fire(repo, "claude", "Stop", given)["systemMessage"]
    assert fire(repo, "claude", "Stop", given) == {}
    told = stop(repo, REPLY.replace("the cache", FAKE_TOKEN))["systemMessage"]
    assert ("secret" in told, FAKE_TOKEN in told) == (True, False)


@pytest.mark.slow
def test_whatever_goes_wrong_it_exits_with_zero(repo, text, tmp_path):
    for given in (b"", b"\xff\x00", b"[]", b'{"cwd": 5, "session_id": [], "source": {}}'):
        assert fire(repo, "claude", "SessionStart", given) == nested(text)
        assert fire(repo, "claude", "Stop", given) == {}
    assert fire(repo, "claude", "SessionStart", {"cwd": str(tmp_path)}) == {}
    for arguments in ([], ["nobody", "start"], ["claude", "never"]):
        assert repo.run("git-kyb", "agent-hook", *arguments).stdout == "{}\n"
    repo.git("config", "kyb.budget.session-start", "lots")
    assert "kyb.budget.session-start" in start(repo)["systemMessage"]
    [group] = json.loads((repo.path / FILES["claude"]).read_text())["hooks"]["Stop"]
    repo.run("/bin/sh", "-c", group["hooks"][0]["command"], env={"PATH": str(tmp_path)})


def test_a_repository_without_a_memory_is_left_alone(repo, memory, home):
    git_kyb.agent_install(memory, "claude", user=True)
    before = sorted(repo.path.rglob("*"))
    assert start(repo, top=home) == {}
    answer = fire(repo, "claude", "Stop", common(repo, "Stop", last_assistant_message=REPLY), top=home)
    assert ("git kyb init" in answer["systemMessage"], sorted(repo.path.rglob("*"))) == (True, before)


@pytest.mark.parametrize("is_bound", [False, True])
@pytest.mark.slow
def test_a_copy_of_the_repository_keeps_nothing(repo, memory, text, tmp_path, is_bound):
    if is_bound:
        git_kyb.init(memory, no_hooks=True, no_model=True)
    copy = Repo(shutil.copytree(repo.path, tmp_path / "copy"))
    assert "no proposal was kept" in stop(copy)["systemMessage"]
    assert "1 proposal kept" in stop(repo)["systemMessage"]
    assert keys(git_kyb.list_entries(copy.memory).entries) == ["lunch"]


def test_a_slow_write_does_not_hold_the_agent_up_and_is_not_lost(repo, memory, text):
    git_kyb.add(memory, "Mine", scope="private")
    with memory.stores["private"].writing():
        assert stop(repo) == {}
    eventually(lambda: keys(git_kyb.review(memory).entries) == ["warm-the-cache-first"])


def test_the_start_loads_no_model_and_reaches_no_remote(repo, text, model, tmp_path):
    script = "import sys; from git_kyb.cli import agent_hook_work as h, session as s\n"
    script += "print(h._work(h._call(['claude', 'start'], b''), s.OwnProcess(), 0), *sys.modules)"
    repo.git("remote", "add", "origin", str(tmp_path / "absent"))
    said = repo.run("python", "-c", script, env={"GIT_TRACE": str(tmp_path / "trace")}).stdout
    assert ("Lunch" in said, {"fastembed", "numpy", "click"} & set(said.split())) == (True, set())
    trace = (tmp_path / "trace").read_text()
    assert ("rev-parse" in trace, "upload-pack" in trace) == (True, False)


@pytest.mark.skipif(os.getuid() == 0, reason="root writes everywhere")
def test_with_a_read_only_git_folder_it_briefs_and_says_what_was_not_kept(repo, text):
    repo.run("chmod", "-R", "a-w", ".git")
    try:
        assert start(repo) == nested(text)
        assert "no proposal was kept" in stop(repo)["systemMessage"]
    finally:
        repo.run("chmod", "-R", "u+w", ".git")
