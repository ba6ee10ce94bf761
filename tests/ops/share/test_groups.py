import json
import shlex

import pytest

import git_kyb
from git_kyb.cli.main import run
from git_kyb.cli.output import Terminal
from tests.scopes import FORGE, GROUP, addresses
from tests.scopes import machine as machine
from tests.scopes import switch_machine as switch_machine
from tests.support import FAKE_TOKEN
from tests.team import files_under, refusal


def verdict(project):
    [group] = git_kyb.group_list(project.memory).groups
    return group.applies, group.why


@pytest.mark.slow
def test_joining_fetches_and_concerns_this_repository_alone(machine, switch_machine, home):
    settings = (home / ".gitconfig").read_text()
    first = machine.project("first")
    assert f"sync --publish --scope {GROUP}" in first.add("lesson", scope=GROUP).hints[0]
    first.sync(publish=True)
    switch_machine("second")
    second, outsider = machine.project("second"), machine.project("outsider", member=False)
    assert (addresses(second), addresses(outsider)) == ([f"{GROUP}/lesson"], [])
    assert verdict(second) == (True, "this repository joined it")
    assert not git_kyb.group_add(second.memory, "Group:Team").changed
    assert (home / ".gitconfig").read_text() == settings


def test_each_kind_of_rule_must_hold_and_the_list_says_which_does_not(machine):
    def project(name, url, file):
        made = machine.project(name, member=False)
        made.git("remote", "add", "origin", url)
        (made.path / file).parent.mkdir(exist_ok=True)
        (made.path / file).touch()
        return made

    by_ssh = project("work/a", f"git@{FORGE}:acme/a.git", "pyproject.toml")
    by_https = project("work/b", f"https://{FORGE}/Acme/b", "server/go.mod")
    rules = {"remote_org": "acme", "path_prefix": f"{machine.folder}/work/", "stack": ["py", "go"]}
    git_kyb.group_add(by_ssh.memory, "team", str(machine.shared.path), **rules)
    by_ssh.add("lesson", scope=GROUP)
    assert addresses(by_https) == [f"{GROUP}/lesson"]
    why = f"it has a remote in acme and it is under {machine.folder}/work and its stack is go"
    assert verdict(by_https) == (True, why)
    for name, org, file, cause in [
        ("work/c", "acme-labs", "go.mod", "it has no remote in acme"),
        ("workshop", "acme", "go.mod", "it is not under"),
        ("work/d", "acme", "docs/requirements.txt", "its stack is not python or go"),
    ]:
        applies, why = verdict(project(name, f"git@{FORGE}:{org}/x", file))
        assert not applies and why.startswith(cause)


def test_a_repository_can_be_an_exception_either_way(machine):
    inside, other, outside = (machine.project(name, member=False) for name in ("in/a", "in/b", "out"))
    git_kyb.group_add(inside.memory, "team", str(machine.shared.path), path_prefix=[f"{machine.folder}/in"])
    inside.add("lesson", scope=GROUP)
    left = git_kyb.group_remove(inside.memory, "team")
    assert left.exception and "1 write" in left.notices[0]
    git_kyb.group_add(outside.memory, "team")
    assert verdict(inside) == (False, "this repository has left it")
    assert [len(addresses(one)) for one in (inside, other, outside)] == [0, 1, 1]
    git_kyb.group_remove(inside.memory, "team", everywhere=True)
    assert [len(git_kyb.group_list(one.memory).groups) for one in (inside, other, outside)] == [0, 0, 1]
    assert "kyb" not in (inside.path / ".git/config").read_text()
    refusal("not_found", git_kyb.group_remove, inside.memory, "team")


@pytest.mark.slow
def test_ssh_and_https_lead_to_one_store_and_no_credential_is_kept(machine, home):
    machine.serve(f"git@{FORGE}:", f"https://{FORGE}/")
    first, second = (machine.project(name, member=False) for name in ("first", "second"))
    git_kyb.group_add(first.memory, "team", f"git@{FORGE}:shared.git")
    first.add("lesson", scope=GROUP)
    done = second.kyb("group", "add", "ours", f"https://me:{FAKE_TOKEN}@{FORGE}/shared.git")
    assert "was not stored" in done.stderr and f"https://{FORGE}/shared.git" in done.stdout
    assert addresses(second) == ["group:ours/lesson"]
    assert FAKE_TOKEN not in str([done.stdout, done.stderr, files_under(home), files_under(second.path)])
    second.git("config", "kyb.group.ours.url", f"https://me:hunter2@{FORGE}/shared.git")
    told = second.kyb("group").stdout + second.kyb("status", "--json").stdout
    assert FORGE in told and "hunter2" not in told + str(files_under(home))


def test_one_store_is_never_two_scopes(machine):
    clone = machine.join(machine.clone("clone"))
    for name, url in [("twin", machine.shared.path.as_uri()), ("hub", str(machine.hub.path))]:
        refusal("exists", git_kyb.group_add, clone.memory, name, url)
        clone.git("config", f"kyb.group.{name}.url", url)
        clone.git("config", f"kyb.group.{name}.member", "true")
    assert list(clone.memory.scopes) == ["private", "repo", GROUP, "global"]
    assert "as the scope repo" in git_kyb.group_list(clone.memory).groups[0].why


def test_a_mistyped_url_can_be_put_right_but_one_in_use_stays(machine):
    machine.serve(f"https://{FORGE}/")
    project = machine.project("project", member=False)
    assert "cannot reach" in git_kyb.group_add(project.memory, "team", f"https://{FORGE}/shraed").notices[0]
    machine.join(project).add("lesson", scope=GROUP)
    refusal("exists", git_kyb.group_add, project.memory, "team", str(machine.bare("other").path))
    assert addresses(project) == [f"{GROUP}/lesson"]


def test_a_newer_format_is_not_joined(machine):
    machine.shared.commit_by_hand({"FORMAT": "2\n"})
    project = machine.project("project", member=False)
    refusal("format", machine.join, project)
    assert git_kyb.group_list(project.memory).groups == []


def test_an_agent_may_only_list(machine):
    agent = git_kyb.Memory.open(machine.project("project").path, agent="tool")
    refusal("not_allowed", git_kyb.group_add, agent, "other", str(machine.hub.path))
    refusal("not_allowed", git_kyb.group_remove, agent, "team")
    refusal("not_allowed", git_kyb.unfreeze, agent, "repo")
    assert [group.name for group in git_kyb.group_list(agent).groups] == ["team"]


def test_the_subcommands_on_the_command_line(machine, monkeypatch, capsys):
    monkeypatch.chdir(machine.project("project").path)

    def kyb(line):
        return run(shlex.split(line), Terminal())

    assert "applies: this repository joined it" in kyb("group").text
    assert json.loads(kyb("group --json list").text)["groups"][0]["scope"] == GROUP
    for line, status, hint in [
        ("group ad x", 2, "did you mean add?"),
        ("group rm team", 2, "did you mean remove?"),
        ("group zzz", 2, "add, remove, list"),
        ("group add", 2, "git kyb group add -h"),
        ("group add new", 3, "git kyb group add new URL"),
        ("group add a/b .", 2, "a-z, 0-9"),
        ("group add team --stack cobol", 2, "python, go, node"),
        ("group add team --remote-org ''", 2, "give it a value"),
    ]:
        assert (kyb(line).status, hint in kyb(line).notices) == (status, True), line
    kyb("help group add")
    assert "--remote-org" in capsys.readouterr().out
    for words, offered in [("group r", "remove"), ("group remove t", "team"), ("add --scope gl", "global")]:
        answer = kyb("completion bash " + " ".join(f"--word={word}" for word in words.split()))
        assert answer.text.split()[1] == offered


@pytest.fixture
def three(machine):
    projects = [machine.project(name) for name in ("api", "billing", "web")]
    bodies = ["A third try doubles the load.", "A third try doubles the load.", "The third doubles the load."]
    for number, (project, body) in enumerate(zip(projects, bodies, strict=True)):
        title = "Stop retrying after two tries" + " now" * number
        git_kyb.add(project.memory, title, key=f"retry-{number}", body=body, kind="lesson")
    return projects


def group_candidates(project):
    return [
        one for one in git_kyb.consolidate(project.memory, apply=True).suggestions if one.action == "lift"
    ]


@pytest.mark.slow
def test_what_three_members_hold_is_proposed_for_the_group_once(three):
    api, billing, web = three
    for project in three:
        git_kyb.task(project.memory, "Upgrade the build image this quarter")
        git_kyb.add(project.memory, "Nobody here likes the release script", scope="private")
    [lift] = group_candidates(api)
    assert lift.reason == f"3 repositories of {GROUP} have it: this one, billing, web"
    assert addresses(api, scope=GROUP) == []
    api.run(*shlex.split(lift.command))
    api.add("again", "A third try doubles the load.")
    assert (addresses(web, scope=GROUP), group_candidates(billing)) == ([f"{GROUP}/retry-0"], [])


def test_clones_count_once_and_former_members_not_at_all(machine, three):
    api, billing, web = three
    machine.join(billing.clone(machine.folder / "billing-again"))
    assert len(group_candidates(api)) == 1
    git_kyb.group_remove(web.memory, "team")
    assert group_candidates(api) == []
    machine.join(web).path.rename(machine.folder / "gone")
    assert group_candidates(api) == []


def test_members_by_rule_are_found_and_a_lesson_is_known_in_other_words(machine, model):
    lessons = {
        "api": ("Do not retry a payment more than twice", "A third attempt overloads the gateway."),
        "billing": ("Limit payment retries to two", "More attempts put too much load on the gateway."),
        "web": ("Payments: two retries at most", "The gateway gets overloaded by a third try."),
    }
    projects = [machine.project(f"work/{name}", member=False) for name in lessons]
    others = [
        "Payment logs are kept for a year",
        "The gateway listens on port 8443",
        "Retry a flaky test once",
    ]
    for project, (title, body), other in zip(projects, lessons.values(), others, strict=True):
        git_kyb.add(project.memory, title, key="retries", body=body)
        git_kyb.add(project.memory, other)
    api = projects[0]
    git_kyb.group_add(api.memory, "team", str(machine.shared.path), path_prefix=[f"{machine.folder}/work"])
    assert [one.keys for one in group_candidates(api)] == [["retries"]]
    api.add("retries", "My own view.", scope="private")
    assert [one.keys for one in group_candidates(api)] == [["retries"]]
