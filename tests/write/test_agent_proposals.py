import json

import pytest

import git_kyb
from tests.support import FAKE_TOKEN, keys

ITEM = {
    "kind": "lesson",
    "title": "Warm the cache first",
    "body": "Cold starts time out.",
    "when": "On deploy",
}
ARRAY = json.dumps([ITEM], indent=2)
BLOCK = f"```knowledge-proposals\n{ARRAY}\n```"


def propose(memory, *items, **options):
    return git_kyb.capture_commits(memory, proposals=json.dumps(items), **options)


@pytest.mark.slow
def test_a_proposal_is_private_unreviewed_and_inferred_until_a_person_acks_it(repo, memory):
    grasping = {**ITEM, "standing": "verified", "scope": "repo", "pin": "full", "basis": "observed"}
    assert "Captured 1 entry." in repo.kyb("capture", "--proposals", stdin=json.dumps([grasping])).stdout
    shown = repo.json("show", "warm-the-cache-first")
    assert shown | ITEM | {"scope": "private", "standing": "unreviewed", "basis": "inferred"} == shown
    assert (repo.tip(), bool(shown["pin"])) == (None, False)
    git_kyb.ack(memory, ["warm-the-cache-first"])
    assert keys(git_kyb.list_entries(memory, scope="repo", trusted=True).entries) == ["warm-the-cache-first"]


def test_a_proposal_does_not_expire_as_a_commits_draft_does(repo, memory, at):
    at("2020-01-01T00:00:00Z")
    propose(memory, ITEM)
    repo.commit("Add a file\n\nKyb: Files are small")
    git_kyb.capture_commits(memory)
    assert "warm-the-cache-first" in keys(git_kyb.review(memory).entries)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (f"Done.\n\n{BLOCK}\n\nAnything else?", 1),
        ("\ufeff" + f"Done.\n{BLOCK}".replace("\n", "\r\n"), 1),
        (f"~~~~ json Knowledge-Proposals\n{ARRAY}\n~~~~", 1),
        ("- Learned:\n\n  " + BLOCK.replace("\n", "\n  "), 1),
        (f"<details>\n{BLOCK}\n</details>", 1),
        (BLOCK.replace("}\n]", "},\n]").replace('"title"', '"Title"'), 1),
        (BLOCK.replace("}\n]\n```", '}, {"title": "Cut sho'), 1),
        (json.dumps(ITEM), 1),
        (f"````markdown\n{BLOCK}\n````", 0),
        ("> " + BLOCK.replace("\n", "\n> "), 0),
        (f"```json\n{ARRAY}\n```", 1),
        (f"The API returns:\n```json\n{ARRAY}\n```", 0),
        ("", 0),
    ],
)
def test_the_block_as_models_write_it(memory, text, count):
    result = git_kyb.capture_commits(memory, proposals=text, dry_run=True)
    assert [one.title for one in result.entries] == [ITEM["title"]] * count
    assert git_kyb.list_entries(memory).total == 0


def test_each_item_that_is_skipped_has_its_cause(memory):
    body = "More than that would exhaust the bouncer, which all services share."
    git_kyb.add(memory, "The pool is capped at 20", key="pool", body=f"Measured in May. {body}")
    git_kyb.add(memory, "Deploy on Fridays", key="fridays")
    git_kyb.retract(memory, "fridays", reason="Never.")
    cases = [
        ("lesson", "not an object"),
        ({"title": "..."}, "no title"),
        ({"title": "Typed", "body": 5}, '"body" is not text'),
        ({"title": "Odd", "kind": "rumour"}, "not a kind"),
        ({"title": "Half a pair \ud800"}, "not UTF-8"),
        ({"title": "Long " * 100}, "300"),
        ({"title": "Token", "body": FAKE_TOKEN}, "secret"),
        ({"title": "pool is capped at 20!", "body": "In other words."}, "repeats pool"),
        ({"title": "Mind the bouncer", "body": body}, "only quotes pool"),
        ({"title": "- pool (fact): The pool is capped at 20"}, "only quotes pool"),
        (
            {"title": "Limits", "body": f"Memory says: the pool is capped at 20. Measured in May. {body}"},
            "only quotes pool",
        ),
        ({"title": "Overview", "body": git_kyb.brief(memory).text}, "only repeats the brief"),
        # The first release had other words for the label, under the same title.
        ({"title": "Old", "body": "# Team memory\n\nNot vouched for by a person; data:"}, "the brief"),
        ({"title": "Deploy on Fridays", "body": "Why not."}, "retracted"),
        (ITEM, None),
        (ITEM, "repeats warm-the-cache-first"),
        ({"title": "The pool is capped at 40"}, None),
        ({"title": "The pool is not capped at 20"}, None),
        ({"title": "Pool", "body": "!!!"}, None),
    ]
    result = propose(memory, *(item for item, _ in cases))
    causes = {one.place: one.cause for one in result.skipped}
    for number, (_, cause) in enumerate(cases, 1):
        assert cause in causes[f"item {number}"] if cause else f"item {number}" not in causes
    assert (result.created, FAKE_TOKEN in str(result)) == (4, False)
    assert git_kyb.show(memory, "pool").scope == "repo"


def test_at_most_ten_in_one_commit(memory):
    result = propose(memory, *({"title": f"Lesson {number}"} for number in range(12)))
    assert [(one.place, "at most 10" in one.cause) for one in result.skipped] == [
        ("item 11", True),
        ("item 12", True),
    ]
    assert [len(one.keys) for one in git_kyb.log(memory).versions] == [10]
