import pytest

from git_kyb.errors import InvalidInput
from git_kyb.git.config import Config
from git_kyb.git.remote_url import identity_of, is_in_org, spellings_of, storable_url

SPELLINGS = {
    "github.com/acme/app": [
        "git@github.com:acme/app.git",
        "https://GitHub.com/Acme/App/",
        "https://user:word@github.com/acme/app.git?token=word",
        "ssh://git@ssh.github.com:443/acme/app.git",
        "git+ssh://git@github.com/acme/app",
    ],
    "dev.azure.com/acme/shop/app": [
        "git@ssh.dev.azure.com:v3/acme/shop/app",
        "https://acme@dev.azure.com/acme/shop/_git/app",
    ],
    "forge.example/shop/app": [
        "ssh://git@forge.example:7999/shop/app.git",
        "https://forge.example/scm/shop/app.git",
    ],
    "/srv/App": ["/srv/App.git", "file:///srv/App.git/", "/srv/x/../App/.git"],
}


@pytest.mark.parametrize("identity", SPELLINGS)
def test_the_spellings_of_a_remote_are_one_identity(identity):
    assert {identity_of(url) for url in SPELLINGS[identity]} == {identity}


def test_an_organisation_matches_by_whole_names():
    def matching(*orgs):
        return [org for org in orgs if is_in_org("forge.example/acme/tools/app", org)]

    wanted = ["acme", "ACME/", "acme/tools", "git@forge.example:acme", "https://forge.example"]
    assert matching(*wanted, "acm", "tools", "other.example/acme", "acme/tools/app") == wanted


def test_a_shorthand_counts_as_what_git_makes_of_it():
    config = Config({"url.git@forge.example:.insteadof": ["f:"]})
    assert "forge.example/acme/app" in spellings_of(config, "f:acme/app")


@pytest.mark.parametrize(
    "text",
    ["", "nowhere", "--option:x", "ext::program", "me:hunter@host:x", "a:b\nc"],
)
def test_what_is_no_url_is_refused_without_its_password(text):
    with pytest.raises(InvalidInput, match="neither a folder nor") as raised:
        storable_url(text)
    assert "hunter" not in raised.value.message


def test_a_password_with_a_slash_in_it_is_not_stored():
    assert storable_url("https://me:hunter/2@host/x") == "https://host/x"
