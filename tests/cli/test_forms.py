"""Writing a new entry in the editor, from its kind's template."""

import re
from pathlib import Path

import pytest

import git_kyb as kyb
from git_kyb.entry import file
from git_kyb.entry.form import as_typed, blank_form, filled_in
from git_kyb.entry.kinds import KINDS
from tests.ops.trust import entry, listed


def replacing(*changes):
    """An editor that applies sed expressions."""
    script = " ".join(f"-e '{change}'" for change in changes)
    return {"GIT_EDITOR": f'edit() {{ sed {script} "$1" >"$1.new" && mv "$1.new" "$1"; }}; edit'}


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_an_untouched_form_gives_nothing_but_what_was_given(kind):
    form = blank_form(kind, {"title": "Why: see #12"}, None)
    assert kind.template in form and "resolution" not in form
    fields, body = filled_in(kind, form)
    assert ({name: value for name, value in fields.items() if value}, body) == ({"title": "Why: see #12"}, "")


@pytest.mark.parametrize(
    ("head", "name", "value"),
    [
        ("rationale: see #12 and #13", "rationale", "see #12 and #13"),
        ("rationale: cost: too high ", "rationale", "cost: too high"),
        ("rationale: `make` is *slow*", "rationale", "`make` is *slow*"),
        ('rationale: "quoted" # remark', "rationale", "quoted"),
        ("rationale: one\n  two", "rationale", "one two"),
        ("rationale: as in\n  #12 and others", "rationale", "as in #12 and others"),
        ("rationale: |\n  - a: b\n  - c #1", "rationale", "- a: b\n- c #1"),
        ("rejected:\n- Kafka: upkeep\n# remark\n- PR #7", "rejected", ["Kafka: upkeep", "PR #7"]),
        ("rejected:\n  - |-\n    - a: b", "rejected", ["- a: b"]),
        ("tags: [a, b]", "tags", ["a", "b"]),
        ("own:\n  - name: value", "own", [{"name": "value"}]),
    ],
)
def test_values_are_read_as_they_were_typed(head, name, value):
    text = f"---\ntitle: T\nkind: decision\n{head}\n---\ntitle: body #1\n".replace("\n", "\r\n")
    parsed = file.parse("key", as_typed(text))
    assert (parsed.fields[name], parsed.body) == (value, "title: body #1")


def test_the_fields_of_the_form_join_the_options(repo, memory):
    editor = replacing("s/^severity:/& High/", "s/^service:.*/service:/", "s/^- \\[ \\]/& Add an alert/")
    repo.kyb("incident", "Outage", "-e", "--service", "typo", "--host", "web1", "--key", "out", env=editor)
    written = entry(memory, "out")
    assert [written.value(name) for name in ("severity", "service", "hosts")] == ["high", None, ["web1"]]
    assert written.body == "## Follow-ups\n\n- [ ] Add an alert"


@pytest.mark.parametrize("command", [("decide", "-e"), ("edit", "pool")])
def test_words_that_a_comment_would_swallow_are_refused_and_kept(repo, memory, command):
    kyb.add(memory, "Cap the pool", key="pool")
    refused = repo.kyb(*command, env=replacing("s/^title:.*/title: As in\\\n#12 and others/"), status=2)
    assert "would be dropped" in refused.stderr and entry(memory, "pool").title == "Cap the pool"
    assert "#12 and others" in Path(re.search(r"/\S+\.md", refused.stderr)[0]).read_text()


@pytest.mark.slow
def test_a_decision_gets_its_title_in_the_editor(repo, memory):
    repo.kyb("decide", "-e", env=replacing("s/^title:/& Use Postgres/", "s/^rationale:/& See #12/"))
    assert entry(memory, "use-postgres").text("rationale") == "See #12"
    repo.kyb("edit", "use-postgres", env=replacing("s/^title:.*/& #2/"))
    assert entry(memory, "use-postgres").title == "Use Postgres #2"


def test_a_refused_form_is_kept_and_can_be_handed_in_again(repo, memory):
    kyb.add(memory, "Other")
    editor = replacing("s|^due:|& 03/04/2026|", "s/^## Done when/Typed with care./")
    said = repo.kyb("task", "Chore", "--hard", "-e", env=editor, status=2).stderr
    assert "ambiguous" in said and listed(memory) == ["other"]
    draft = Path(re.search(r"kept in (\S+);", said)[1])
    draft.write_text(draft.read_text().replace("03/04/2026", "4 March 2026"), "utf-8-sig", newline="\r\n")
    repo.kyb("task", "Chore", "--hard", "--from", draft)
    chore = entry(memory, "chore")
    assert (chore.text("due"), chore.text("hard"), chore.body) == ("2026-03-04", "true", "Typed with care.")
    assert "empty" in repo.kyb("task", "Blank", "--from", "-", stdin="\r\n", status=2).stderr
