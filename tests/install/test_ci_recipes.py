"""The scripts of install/ci, run as their forges run them: in a shallow checkout, against a mock forge."""

import json
import os
import re
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

import git_kyb
from tests.capture.code import pool
from tests.install.test_installation import CHECKOUT, path_with, venv_with_dependencies
from tests.support import Repo
from tests.team import PROGRAMS

RECIPES = Path(__file__).parents[2] / "install/ci"
GITHUB = yaml.safe_load((RECIPES / "github-actions.yml").read_text())
GITLAB = yaml.safe_load((RECIPES / "gitlab-ci.yml").read_text())
MARKER = "<!-- git kyb review -->"
TOKEN = "may-write"
BOT = {"user": {"login": "github-actions[bot]"}, "author": {"id": 7}}
PERSON = {"user": {"login": "someone"}, "author": {"id": 8}}
# Git allows all of this in the name of a branch.
TARGET = "main$(touch${IFS}injected)"
TITLE = 'One "each" $(touch injected) `touch injected` ${{ github.token }} @team'
PUSHED = {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "feature", "CI_COMMIT_REF_PROTECTED": "false"}
WITH_A_REQUEST = PUSHED | {"CI_OPEN_MERGE_REQUESTS": "team/app!5,team/app!4"}

needs_curl_and_jq = pytest.mark.skipif(
    not (shutil.which("curl") and shutil.which("jq")), reason="curl or jq is not installed"
)


class Forge(BaseHTTPRequestHandler):
    """The routes of both forges for the comments of pull request 5."""

    def answer(self):
        url, comments = urlsplit(self.path), self.server.comments
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        route = f"{self.command} {url.path}"
        listing = r"(/repos/team/app/issues/5/comments|/projects/1/merge_requests/5/notes)"
        one = r"(?:PATCH /repos/team/app/issues/comments|PUT /projects/1/merge_requests/5/notes)/(\d+)"
        if TOKEN not in (self.headers.get("PRIVATE-TOKEN"), self.headers.get("Authorization", "")[7:]):
            return 401, {}
        if route == "GET /user":
            return 200, BOT["author"]
        if re.fullmatch(f"GET {listing}", route):
            size, page = (int(parse_qs(url.query)[name][0]) for name in ("per_page", "page"))
            return 200, comments[size * (page - 1) : size * page]
        if re.fullmatch(f"POST {listing}", route):
            comments.append({"id": len(comments), **BOT, **body})
            return 201, comments[-1]
        if found := re.fullmatch(one, route):
            comments[int(found[1])].update(body)
            return 200, {}
        return 404, {}

    def do_GET(self):
        status, data = self.answer()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    do_POST = do_PATCH = do_PUT = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def forge(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Forge) as server:
        # More than a page of comments, which all pretend to be the recipe's.
        server.comments = [{"id": number, "body": MARKER, **PERSON} for number in range(120)]
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def project(tmp_path):
    project = Repo.create(tmp_path / "team/app.git")
    project.commit("Start", pool())
    fields = {"kind": "constraint", "anchors": ["src/pool.py:acquire"], "body": "::error::x\n/close"}
    git_kyb.add(project.memory, TITLE, key="one-each", **fields)
    project.git("switch", "-qc", TARGET)
    project.commit("Go on", {"other.py": "x"})
    project.git("switch", "-qc", "feature", "main")
    project.commit("Hand out three", pool(3))
    project.commit("Explain\n\nKyb-Lesson: Three are enough")
    return project


def checkout(project, folder):
    """One commit on a detached HEAD, as both forges' runners fetch it."""
    clone = Repo.create(folder / "checkout")
    clone.git("remote", "add", "origin", project.path.as_uri())
    clone.git("fetch", "-q", "--no-tags", "--depth=1", "origin", project.tip("HEAD"))
    clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
    return clone


def run_on_github(project, forge, folder, target=TARGET, **settings):
    """Run both jobs, and return the exit code of the review."""
    clone = checkout(project, folder)
    context = {
        "github.event.pull_request.base.ref": target,
        "github.event.pull_request.head.sha": project.tip("HEAD"),
        "github.event.pull_request.number": "5",
        "github.token": TOKEN,
    }
    runner = {
        "RUNNER_TEMP": str(folder),
        "GITHUB_OUTPUT": str(folder / "output"),
        "GITHUB_STEP_SUMMARY": str(folder / "summary"),
        "GITHUB_API_URL": forge.url,
        "GITHUB_REPOSITORY": "team/app",
    }

    def run(job, **options):
        step = GITHUB["jobs"][job]["steps"][-1]
        own = {
            name: re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], value)
            for name, value in step["env"].items()
        }
        return clone.run("bash", "-ec", step["run"], env=runner | GITHUB["env"] | settings | own, **options)

    done = run("review", status=None)
    first, *_, last = done.stdout.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    [output] = (folder / "output").read_text().splitlines()
    context["needs.review.outputs.comment"] = output.removeprefix("comment=")
    run("comment", cwd=folder)
    assert (folder / "summary").read_text().strip() in forge.comments[-1]["body"]
    return done.returncode


def gitlab_jobs(variables):
    """The recipe's jobs whose rules hold. They use no more of GitLab's expressions than this."""

    def holds(term):
        left, *rest = (
            variables.get(word[1:], "") if word[0] == "$" else word.strip('"') for word in term.split()
        )
        return (left == rest[1]) == (rest[0] == "==") if rest else bool(left)

    return [
        name
        for name, job in GITLAB.items()
        if any(all(map(holds, rule["if"].split(" && "))) for rule in job.get("rules", ()))
    ]


def run_on_gitlab(project, forge, folder, target=TARGET, source=None, pipeline=None, token=TOKEN, **settings):
    """`pipeline` has the variables of a branch's pipeline; by default it is the merge request's."""
    source = source or project
    clone = checkout(source, folder)
    of_request = {
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_MERGE_REQUEST_PROJECT_PATH": "team/app",
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "1" if source is project else "2",
        "CI_MERGE_REQUEST_IID": "5",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": target,
    }
    runner = {
        "CI_API_V4_URL": forge.url,
        "CI_COMMIT_SHA": source.tip("HEAD"),
        "CI_DEFAULT_BRANCH": "main",
        "CI_REPOSITORY_URL": source.path.as_uri(),
        "CI_PROJECT_ID": of_request["CI_MERGE_REQUEST_SOURCE_PROJECT_ID"],
        "CI_PROJECT_PATH": f"{source.path.parent.name}/app",
        **(pipeline or of_request),
    }
    review, comment = GITLAB["git-kyb-review"], GITLAB["git-kyb-comment"]
    assert "git-kyb-review" in gitlab_jobs(runner)
    done = clone.run("sh", "-ec", *review["script"], env=runner | review["variables"] | settings, status=None)
    assert Path(shutil.copy(clone.path / review["artifacts"]["paths"][0], folder)).read_text() == done.stdout
    if "git-kyb-comment" in gitlab_jobs(runner):
        clone.run("sh", "-ec", *comment["script"], env=runner | {"KYB_GITLAB_TOKEN": token}, cwd=folder)
    return done.returncode


@needs_curl_and_jq
@pytest.mark.parametrize("run", [run_on_github, run_on_gitlab])
@pytest.mark.slow
def test_a_recipe_keeps_one_comment_up_to_date(run, project, forge, tmp_path, home):
    def comment():
        [own] = [one["body"] for one in forge.comments if one["body"] != MARKER]
        assert own.startswith(MARKER) and len(forge.comments) == 121
        return own

    assert run(project, forge, tmp_path / "1") == 1
    assert 'One "each" \\$(touch injected)' in comment() and "`@team`" in comment()
    assert "Kyb-Reviewed: one-each" in comment() and "Three are enough" in comment()
    assert TOKEN not in comment() and not re.search(r"^\s*/", comment(), re.MULTILINE)
    assert run(project, forge, tmp_path / "2", KYB_CHECK="false") == 0

    project.commit("Looked\n\nKyb-Reviewed: one-each")
    assert run(project, forge, tmp_path / "3") == 0
    assert "constraint, reviewed" in comment()

    assert run(project, forge, tmp_path / "4", target="deleted") == 2
    assert "could not look" in comment() and "reviewed" not in comment()

    project.git("branch", "-D", "kyb-memory")
    assert run(project, forge, tmp_path / "5") == 0
    assert "has no memory yet" in comment()
    assert not [*tmp_path.rglob("injected"), *home.rglob("*.onnx")]


@needs_curl_and_jq
@pytest.mark.slow
def test_gitlab_checks_in_a_branchs_pipeline_and_needs_a_token_only_to_comment(project, forge, tmp_path):
    assert run_on_gitlab(project, forge, tmp_path / "1", pipeline=PUSHED) == 1
    assert run_on_gitlab(project, forge, tmp_path / "2", pipeline=WITH_A_REQUEST, token="") == 1
    assert len(forge.comments) == 120
    assert run_on_gitlab(project, forge, tmp_path / "3", pipeline=WITH_A_REQUEST) == 1
    assert "Kyb-Reviewed: one-each" in forge.comments[120]["body"]

    # The request now aims at a branch that has the guarded change already.
    merge = project.git("commit-tree", "-p", "HEAD^", "-p", "HEAD", "-m", "Merge", "HEAD^{tree}")
    project.git("update-ref", "refs/merge-requests/5/merge", merge)
    assert run_on_gitlab(project, forge, tmp_path / "4", pipeline=WITH_A_REQUEST) == 0
    assert "Three are enough" in forge.comments[120]["body"] and len(forge.comments) == 121


def test_gitlabs_jobs_make_no_pipeline_of_their_own_and_leave_long_lived_branches_alone():
    assert GITLAB[".git-kyb"]["stage"] == ".post"
    assert all(job["extends"] == ".git-kyb" and "stage" not in job for job in list(GITLAB.values())[1:])
    for pipeline, jobs in (
        (WITH_A_REQUEST | {"CI_COMMIT_REF_PROTECTED": "true"}, ["git-kyb-review", "git-kyb-comment"]),
        (PUSHED, ["git-kyb-review"]),
        (PUSHED | {"CI_COMMIT_REF_PROTECTED": "true"}, []),
        (WITH_A_REQUEST | {"CI_COMMIT_BRANCH": "main"}, []),
        ({"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_TAG": "v1"}, []),
    ):
        assert gitlab_jobs(pipeline | {"CI_DEFAULT_BRANCH": "main"}) == jobs


@pytest.mark.parametrize("pipeline", [None, WITH_A_REQUEST], ids=["of the request", "of the branch"])
@pytest.mark.slow
def test_a_fork_on_gitlab_is_judged_by_the_projects_memory(project, forge, tmp_path, pipeline):
    fork = project.clone(tmp_path / "fork/app.git", "--single-branch")
    fork.commit("Hand out four", pool(4))
    assert run_on_gitlab(project, forge, tmp_path / "run", source=fork, pipeline=pipeline) == 1
    assert len(forge.comments) == 120
    assert "Kyb-Reviewed: one-each" in (tmp_path / "run/git-kyb-comment.md").read_text()


def test_only_a_job_that_skips_forks_and_checks_nothing_out_may_write():
    # YAML reads the key `on` as true.
    assert GITHUB[True] == ["pull_request", "merge_group"] and GITHUB["permissions"] == {}
    review, comment = GITHUB["jobs"].values()
    assert (
        review["if"] == "github.event_name == 'pull_request'"
        and "|| github.ref" in GITHUB["concurrency"]["group"]
    )
    assert review["permissions"] == {"contents": "read"}
    assert "&& github.event.pull_request.head.repo.full_name == github.repository" in comment["if"]
    assert not any("uses" in step for step in comment["steps"])
    assert not any("${{" in step.get("run", "") for job in (review, comment) for step in job["steps"])

    _, review, comment = GITLAB.values()
    rule = comment["rules"][0]
    assert "&& $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID" in rule["if"]
    assert comment["variables"]["GIT_STRATEGY"] == "none"
    assert "environment" in comment and "environment" not in review


@pytest.mark.skipif(not PROGRAMS["actionlint"].exists(), reason="actionlint is not in .tools")
def test_the_workflow_passes_actionlint(repo):
    assert repo.run(PROGRAMS["actionlint"], RECIPES / "github-actions.yml").stdout == ""


@pytest.mark.parametrize(
    ("schema", "name"), [("github-workflows", "github-actions"), ("gitlab-ci", "gitlab-ci")]
)
@pytest.mark.slow
def test_a_recipe_fits_its_hosts_schema(repo, schema, name):
    repo.run(sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, RECIPES / f"{name}.yml")


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="shellcheck is not installed")
def test_gitlabs_scripts_pass_shellcheck(repo):
    for job in (GITLAB["git-kyb-review"], GITLAB["git-kyb-comment"]):
        script = "\n".join([*job["before_script"], *job["script"]])
        assert repo.run("shellcheck", "--shell=sh", "-", stdin=script).stdout == ""


@needs_curl_and_jq
@pytest.mark.installation
@pytest.mark.parametrize("host", ["github", "gitlab"])
def test_the_install_step_gives_a_program_that_checks(project, forge, tmp_path, monkeypatch, host):
    """The dependencies are borrowed from this venv, so nothing is fetched."""
    project.run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=CHECKOUT)
    image = venv_with_dependencies(tmp_path / "image", without=["pip"] if host == "github" else [])
    if host == "github":
        script = GITHUB["jobs"]["review"]["steps"][1]["run"]
        monkeypatch.setenv("PYTHONPATH", str(next(image.glob("lib/*/site-packages"))))
    else:
        script = "\n".join(GITLAB["git-kyb-review"]["before_script"])
        (image / "bin/pip").write_text('#!/bin/sh\nexec python3 -m pip "$@"\n')
        (image / "bin/pip").chmod(0o755)
    monkeypatch.setenv("PATH", path_with(image / "bin"))
    runner = {"PIP_NO_INDEX": "1", "PIP_COMPILE": "0", "GITHUB_PATH": str(tmp_path / "path")}

    def install(source, **options):
        return project.run("sh", "-ec", script, env=runner | {"KYB_SOURCE": source}, cwd=tmp_path, **options)

    if host == "gitlab":
        assert "fill in KYB_SOURCE" in install("", status=None).stderr
    install(next(tmp_path.glob("*.whl")).as_uri())
    if host == "github":
        monkeypatch.setenv("PATH", (tmp_path / "path").read_text().strip(), prepend=os.pathsep)
    assert Path(shutil.which("git-kyb")).is_relative_to(tmp_path)
    assert (run_on_github if host == "github" else run_on_gitlab)(project, forge, tmp_path / "run") == 1
    assert "Kyb-Reviewed: one-each" in forge.comments[-1]["body"]
