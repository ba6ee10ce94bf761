import pytest

import git_kyb
from git_kyb.registry.json_arguments import arguments_schema, checked_arguments
from git_kyb.registry.parameters import parameters

SEARCH = parameters(git_kyb.search)


def test_the_schema_follows_the_signature():
    schema = arguments_schema(SEARCH)
    types = {name: own["type"] for name, own in schema["properties"].items()}
    assert schema["required"] == ["query"]
    expected = {"query": "string", "limit": "integer", "all": "boolean", "tags": "array", "where": "object"}
    assert expected.items() <= types.items()


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        ({"limit": "5"}, {"limit": 5}),
        ({"limit": 5.0}, {"limit": 5}),
        ({"all": "True"}, {"all": True}),
        ({"tags": "http"}, {"tags": ["http"]}),
        ({"as_of": None}, {}),
        ({"where": {"hard": True, "remind_days": 3}}, {"where": {"hard": "true", "remind_days": "3"}}),
        ({"where": ["status=open", "status=done"]}, {"where": {"status": ["open", "done"]}}),
    ],
)
def test_what_has_one_meaning_is_taken(given, taken):
    assert checked_arguments(SEARCH, {"query": "x", **given}) == {"query": "x", **taken}


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({"query": ["x"]}, "query must be a string"),
        ({"query": "x", "limit": True}, "limit must be a whole number"),
        ({"query": "x", "limit": 1.5}, "limit must be a whole number"),
        ({"query": "x", "all": "perhaps"}, "all must be true or false"),
        ({"query": "x", "tags": [{}]}, "tags must be an array of strings"),
        ({"query": "x", "where": "open"}, "where must be an object"),
        ({"query": "x", "tag": "a"}, "did you mean tags?"),
        ({"query": None}, "query is missing"),
        (["x"], "not a JSON object"),
    ],
)
def test_anything_else_is_a_usage_error(given, told):
    with pytest.raises(git_kyb.InvalidInput) as caught:
        checked_arguments(SEARCH, given)
    assert told in f"{caught.value.message}; {caught.value.hint}"
