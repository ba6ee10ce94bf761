from contextlib import ExitStack

import pytest

import git_kyb
from tests.web import tls_proxy
from tests.web.serving import on_a_thread


@pytest.fixture
def serve(repo):
    """`serve(**options)` starts a server, by default on `repo`, and gives a client of it."""
    with ExitStack() as running:
        yield lambda memory=None, **options: running.enter_context(
            on_a_thread(memory or repo.memory, **options)
        )


@pytest.fixture
def api(serve):
    return serve()


@pytest.fixture
def guests(memory, serve):
    """A client for each role on a team's server. Each token is named `a-ROLE`."""
    tokens = {
        role: git_kyb.add_token(memory, f"a-{role}", role=role).token for role in ("read", "agent", "person")
    }
    client = serve(host="127.0.0.1")
    return {role: client.holding(token) for role, token in tokens.items()}


@pytest.fixture
def behind_nginx(memory, serve, tmp_path):
    """`behind_nginx(**options)` gives a person's client of a team's server, through nginx with TLS."""
    if not tls_proxy.IS_AT_HAND:
        pytest.skip("nginx or openssl is missing; install/test gets them")
    token = git_kyb.add_token(memory, "a-person", role="person").token
    with ExitStack() as running:

        def start(passes_host=True, **options):
            direct = serve(host="127.0.0.1", **options).holding(token)
            return running.enter_context(tls_proxy.in_front_of(direct, tmp_path / "nginx", passes_host))

        yield start
