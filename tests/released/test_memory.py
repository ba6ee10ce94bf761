"""Today's program opens a memory that a release wrote, and can write to it."""

import json

import pytest

from tests.released import sample_memory
from tests.released.program import HERE, Program

# What the first release answered wrongly, by key and field.
CORRECTIONS = {
    # A capture was dated by when it was captured, and not by its commit.
    "idle-connections-are-closed-after-a-minute-9405a5e2": {"time": "2025-01-06T00:00:00Z"},
    # A decision without a body had no snippet, though it has a rationale. `why` gives that in a field.
    "decision": {"snippet": "Order matters"},
}
# Snippets held raw Markdown.
PLAIN_SNIPPETS = {
    "- [ ] Add an alarm": "Add an alarm",
    "A third doubles the load. See [[fact]].": "A third doubles the load. See fact.",
    "See [[retry-limit]].": "See retry-limit.",
}
SCOPES = {"repo", "private", "group:platform", "global"}
KINDS_SO_FAR = 17
STANDINGS = {"unreviewed", "active", "verified", "disputed", "stale", "superseded", "retracted"}


@pytest.fixture
def answers(release):
    def without_wording(answer):
        return {name: value for name, value in answer.items() if name not in ("warning_labels", "bears")}

    return json.loads((HERE / release / "answers.json").read_text("utf-8"), object_hook=without_wording)


@pytest.fixture
def clone(release, tmp_path):
    return sample_memory.restore(HERE / release / "memory", Program(tmp_path))


def corrected(answer):
    if isinstance(answer, list):
        return list(map(corrected, answer))
    if not isinstance(answer, dict):
        return answer
    own = (
        {} if answer.get("match") and answer["kind"] == "decision" else CORRECTIONS.get(answer.get("key"), {})
    )
    if answer.get("snippet") in PLAIN_SNIPPETS:
        own = {**own, "snippet": PLAIN_SNIPPETS[answer["snippet"]]}
    return {name: own.get(name, corrected(value)) for name, value in answer.items()}


def test_the_sample_has_every_kind_standing_and_scope(answers):
    entries = [answer for line, answer in answers.items() if line.startswith("show ")]
    assert len({entry["kind"] for entry in entries} - {"recipe"}) == KINDS_SO_FAR
    assert {entry["standing"] for entry in entries} == STANDINGS
    assert {entry["scope"] for entry in entries} == SCOPES
    for field in ("comments", "conflicts", "pin", "extra", "anchors", "commits", "captured", "shadows"):
        assert any(entry[field] for entry in entries), field


@pytest.mark.slow
def test_every_answer_holds_what_the_release_answered(release, clone, answers):
    answers = corrected(answers) if release == "a01577f" else answers
    found = sample_memory.answers(clone)
    assert found["doctor"] == {"problems": []}
    assert found.keys() == answers.keys()
    for line, answer in answers.items():
        assert sample_memory.without_additions(found[line], answer) == answer, line


@pytest.mark.slow
def test_search_finds_entries_in_every_scope(clone):
    for query, expected in sample_memory.SEARCHES.items():
        best = clone.kyb(f"search '{query}'")["hits"][0]
        assert f"{best['scope']}/{best['key']}" == expected


@pytest.mark.slow
def test_every_scope_takes_writes_and_keeps_the_other_fields(clone, answers):
    for name in ("repo/unknown-fields", "private/private-note", "group:platform/group-note", "global/fact"):
        before = answers[f"show {name}"]
        version = clone.kyb(f"edit {name} --tag later --expect {before['version']}")["version"]
        expected = sample_memory.content(before) | {"tags": ["later"]}
        after = clone.kyb(f"show {name}")
        assert (sample_memory.without_additions(after, expected), after["version"]) == (expected, version)
    clone.kyb("resolve clash --side 2")
    assert clone.kyb("show clash")["title"] == answers["show repo/clash"]["sides"][1]["values"]["title"]
    assert clone.kyb("add 'Written after the upgrade'")["changed"]
    assert clone.kyb("doctor")["problems"] == []


@pytest.mark.slow
def test_a_retracted_statement_is_still_refused(clone):
    answer = clone.kyb("add 'The moon again' -m 'Latency rises with every full moon.'", status=5)
    assert answer["error"]["code"] == "tombstone"


@pytest.mark.parametrize("release", ["911442e"])
@pytest.mark.slow
def test_only_the_entries_whose_code_changed_are_labelled_so(clone):
    shown = {key: clone.kyb(f"show {key}") for key in ("retry-limit", "code-changed")}
    assert all(any(name.startswith("code_seen_") for name in one["extra"]) for one in shown.values())
    assert [bool(one["code_changed"]) for one in shown.values()] == [False, True]


@pytest.mark.parametrize("release", ["911442e"])
@pytest.mark.slow
def test_importing_the_same_files_again_changes_nothing(clone):
    for path in sample_memory.IMPORTS:
        done = clone.kyb(f"import {path}")
        assert (done["changed"], done["skipped"], done["unchanged"] > 0) == (False, [], True), path
