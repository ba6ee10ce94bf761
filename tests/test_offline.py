"""Everyday work tries no connection. It runs where there is no network, so a failure sends nothing either."""

import json
import shutil
import subprocess
import sys
import tempfile

import pytest

import git_kyb

ALONE = ["unshare", "--map-root-user", "--net"]
# A name lookup shows as a connection too.
TRACED = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o"]
EVERYDAY = """
git kyb init
git commit -q --allow-empty -m "Cap the pool" -m "Kyb-Lesson: The proxy drops the eleventh connection"
git kyb add "Uploads time out behind the proxy" --anchor pool.py
KYB_WARM=0 git kyb search "big attachments" --json
git kyb search "big attachments"
git kyb why pool.py:1
git kyb why --diff HEAD~1 --check
git kyb status
git kyb doctor
echo '{"session_id": "1", "prompt": "why do uploads time out"}' | git kyb agent-hook claude prompt
echo "$1" | git kyb mcp
python -c "$2"
git kyb search "big attachments"
"""
VECTORS = ".cache/git-kyb/vectors/shared.sqlite"
CALL = {"name": "kyb_search", "arguments": {"query": "big attachments"}}
# The servers' libraries are only imported, since there is no loopback to serve on either.
PROGRAM = """
import git_kyb, git_kyb.web.server, git_kyb.mcp.server
print("from Python:", git_kyb.search(git_kyb.Memory.open(), "big attachments").mode)
"""


@pytest.fixture
def traced(repo, model, tmp_path, monkeypatch):
    """Runs a script, and gives its output and every call by which it or a descendant sent something."""
    trace = tmp_path / "trace"
    if not all(map(shutil.which, ("unshare", "strace"))):
        pytest.skip("unshare or strace is missing")
    if subprocess.run([*ALONE, *TRACED, trace, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no network namespace, or no tracing")
    # onnxruntime keeps quiet by itself where it finds that it runs in CI.
    in_ci = ("CI", "GITHUB_ACTIONS", "GITLAB_CI")
    for name in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_OFFLINE", *in_ci):
        monkeypatch.delenv(name, raising=False)

    def run(script, *arguments, **variables):
        # The path of a socket must be short.
        with tempfile.TemporaryDirectory(prefix="kyb", dir="/tmp") as folder:
            warm = {"KYB_WARM": "1", "KYB_WARM_IDLE": "2", "XDG_RUNTIME_DIR": folder}
            command = [*ALONE, *TRACED, trace, "sh", "-ec", script, "-", *arguments]
            return repo.run(*command, env=warm | variables).stdout, trace.read_text()

    return run


@pytest.mark.faults
def test_everyday_work_tries_no_connection_and_leaves_no_device_id(repo, home, traced):
    repo.commit(files={"pool.py": "SIZE = 20\n"})
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": CALL})
    output, calls = traced(EVERYDAY, request, PROGRAM)
    assert all(said in output for said in ('"mode": "hybrid"', r'"mode\":\"hybrid', "from Python: hybrid"))
    assert "AF_UNIX" in calls and "AF_INET" not in calls
    kept = {path.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file()}
    assert {name for name in kept if "/kyb/" not in name} == {".gitconfig", VECTORS}


@pytest.mark.faults
def test_the_trace_would_show_a_connection(repo, traced, tmp_path):
    git_kyb.add(repo.memory, "Lunch is at noon")
    hub = {"HF_ENDPOINT": "http://127.0.0.1:9", "KYB_MODEL_CACHE": str(tmp_path / "empty")}
    output, calls = traced("git kyb index --json", **hub)
    assert "could not be downloaded" in output and "AF_INET" in calls


def test_the_libraries_are_told_before_any_module_can_import_them(repo):
    script = "import os, git_kyb; print(*map(os.environ.get, sys.argv[1:]))"
    names = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
    told = repo.run(sys.executable, "-c", f"import sys; {script}", *names, env=dict.fromkeys(names, "0"))
    assert told.stdout == "1 1\n"
