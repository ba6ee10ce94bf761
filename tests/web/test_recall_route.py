import git_kyb
from tests.support import keys


def test_a_guest_recalls_no_private_entry_and_has_conversations_of_their_own(memory, guests):
    for key, scope in (("shared", "repo"), ("mine", "private")):
        git_kyb.add(memory, f"Rule of {key}", key=key, kind="constraint", anchors=["a.py"], scope=scope)
    owners = git_kyb.recall(memory, files=["a.py"], conversation="one")
    assert sorted(keys(owners.entries)) == ["mine", "shared"]
    answers = [guests["read"].read("recall", file="a.py", conversation="one") for _ in range(2)]
    assert [keys(answer["entries"]) for answer in answers] == [["shared"], []]
    assert keys(guests["read"].read("status")["recall"]["most_given"]) == ["shared"]
