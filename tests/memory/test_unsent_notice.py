"""Writes that are not yet sent are mentioned to a person once, and again when they have grown old."""

import time

import git_kyb
from tests.team import team as team


def test_it_is_said_once_for_each_backlog_and_never_to_an_agent(team, monkeypatch):
    ann = team.founder()

    def is_said(result):
        return "not yet sent" in " ".join(result.notices)

    ann.add("second")
    agent = git_kyb.Memory.open(ann.path, agent="bot")
    brief = git_kyb.brief(agent, with_notices=True)
    assert "About second" in brief.text and "not yet sent" not in brief.text
    assert not any(map(is_said, (brief, git_kyb.brief(ann.memory), git_kyb.list_entries(agent))))
    assert [is_said(git_kyb.list_entries(ann.memory)) for _ in range(2)] == [True, False]
    ann.add("third")
    assert not is_said(git_kyb.list_entries(ann.memory))
    assert "2 writes not yet sent" in ann.kyb("status").stdout
    later = time.time() + 4 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert [is_said(git_kyb.list_entries(ann.memory)) for _ in range(2)] == [True, False]
    ann.sync()
    ann.add("fourth")
    assert is_said(git_kyb.list_entries(ann.memory))
