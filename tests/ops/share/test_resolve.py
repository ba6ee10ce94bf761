"""A clash reads as disputed until someone settles it."""

import pytest

import git_kyb
from tests.team import refusal
from tests.team import team as team


@pytest.fixture
def clones(team, at):
    """Ann, then Bob, changed the title and the body of `first`, and both have the clash."""
    at(1_700_000_000)
    ann, bob = team.pair()
    for second, clone in enumerate((ann, bob), 1_700_000_001):
        at(second)
        name = clone.path.name
        clone.edit("first", title=f"Title by {name}", body=f"Body by {name}.", tags=[name])
        clone.sync()
    ann.sync()
    return ann, bob


@pytest.mark.slow
def test_each_clone_knows_its_own_side_and_a_settlement_reaches_all(clones):
    ann, bob = clones
    for clone, own in ((ann, [True, False]), (bob, [False, True])):
        shown = git_kyb.show(clone.memory, "first")
        assert [(side.author[:3], side.ours) for side in shown.sides] == [
            *zip(("ann", "bob"), own, strict=True)
        ]
        assert shown.entry.standing == "disputed"
    assert [hit.standing for hit in git_kyb.search(ann.memory, "bob body").hits] == ["disputed"]
    refusal("disputed", ann.edit, "first", body="A third.")
    assert ann.edit("first", tags=["more"]).changed
    git_kyb.resolve(bob.memory, "first", theirs=True)
    bob.sync()
    assert ann.sync().clashes == []
    entry = ann.entry("first")
    assert (entry.title, entry.body, entry.standing) == ("Title by ann", "Body by ann.", "active")
    assert entry.items("tags") == ["ann", "bob", "more"]
    assert not git_kyb.resolve(ann.memory, "first", ours=True).changed


def test_a_settlement_must_cover_every_field(clones):
    ann, _ = clones
    assert "title" in refusal("invalid", git_kyb.resolve, ann.memory, "first", body="Both.").message
    assert "--side 2 (bob" in refusal("invalid", git_kyb.resolve, ann.memory, "first", side=3).hint
    refusal("usage", git_kyb.resolve, ann.memory, "first", side=1, ours=True)
    git_kyb.resolve(ann.memory, "first", side=2, body="Both.")
    assert (ann.entry("first").title, ann.entry("first").body) == ("Title by bob", "Both.")


def test_the_editor_shows_both_sides_and_takes_no_markers_back(clones):
    ann, _ = clones
    shown = ann.kyb("resolve", "first", env={"GIT_EDITOR": "cat"}, status=2)
    assert shown.stdout.startswith("---\n<<<<<<< side 1: ann")
    assert all(text in shown.stdout for text in ("title: Title by ann", "Body by bob."))
    # Keeps the second side, and saves as an editor on Windows would.
    keep = "sed -e '/^<<<<<<</,/^=======/d' -e '/^>>>>>>>/d' \"$1\" | awk '{print $0 \"\\r\"}' >\"$1.new\""
    editor = ann.script("../editor", f'{keep}; mv "$1.new" "$1"')
    ann.kyb("resolve", "first", env={"GIT_EDITOR": str(editor)})
    entry = ann.entry("first")
    assert (entry.title, entry.body, entry.standing) == ("Title by bob", "Body by bob.", "active")


def test_each_field_can_keep_another_side(clones):
    ann, bob = clones
    assert "title=2" in refusal("invalid", git_kyb.resolve, ann.memory, "first", keep={"title": "3"}).hint
    assert "body" in refusal("invalid", git_kyb.resolve, ann.memory, "first", keep={"title": "1"}).message
    git_kyb.resolve(ann.memory, "first", keep={"title": "1", "body": "2"})
    bob.kyb("resolve", "first", "--side", "2", "--keep", "title=1")
    for entry in (clone.entry("first") for clone in clones):
        assert (entry.title, entry.body, entry.standing) == ("Title by ann", "Body by bob.", "active")


def test_a_side_and_a_refusal_name_who_wrote_and_not_who_came_later(team):
    ann, bob = team.pair()
    cat = team.clone("cat")
    seen = git_kyb.show(bob.memory, "first").version
    ann.edit("first", body="By ann.")
    ann.sync()
    cat.add("other")
    cat.sync()
    error = refusal("conflict", cat.edit, "first", body="By cat.", expect=seen)
    assert " by ann" in error.message and "cat" not in error.message
    assert [one.author[:3] for one in git_kyb.diff(cat.memory, "first", seen).writers] == ["ann"]
    git_kyb.comment(cat.memory, "first", "Agreed.")
    cat.sync()
    bob.edit("first", body="By bob.")
    bob.sync()
    sides = git_kyb.show(bob.memory, "first").sides
    assert {one.author[:3]: one.values["body"] for one in sides} == {"ann": "By ann.", "bob": "By bob."}
