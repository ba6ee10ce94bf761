"""File names that are not UTF-8, and a project whose packages are named like our libraries."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import git_kyb
from tests.mcp.client import connected, on_stdio
from tests.support import keys
from tests.web.serving import on_a_thread

CHECKOUT = str(Path(git_kyb.__file__).parents[1])
LATIN_1 = os.fsdecode(b"caf\xe9")


@pytest.fixture
def project(repo):
    for name in ("click", "yaml", "json", "numpy", "pygit2", "subprocess", "only_theirs"):
        (repo.path / name).mkdir()
        (repo.path / name / "__init__.py").write_text(f"raise SystemExit('imported their {name}')")
    return repo


@pytest.mark.slow
def test_the_project_is_not_imported_and_the_editor_still_gets_its_path(project, memory):
    path = f"{project.path}::.:{CHECKOUT}"
    editor = """edit() { printf -- '---\\ntitle: Issue #1\\n---\\n%s' "$PYTHONPATH" >"$1"; }; edit"""
    start = (sys.executable, "-c", "from git_kyb.cli.start import main; main()")
    project.run(
        *start, "add", "First", "-e", "--key", "first", env={"PYTHONPATH": path, "GIT_EDITOR": editor}
    )
    assert git_kyb.show(memory, "first").entry.body == path


def test_a_worker_imports_the_installation_on_the_path_and_not_the_project(project, tmp_path):
    target = tmp_path / "target"
    (target / "probe-1.dist-info").mkdir(parents=True)
    (target / "probe.py").write_text(
        "import click, importlib.util, json, os, sys\n"
        "print(json.dumps([sys.argv[1:], os.environ['PYTHONPATH'], importlib.util.find_spec('only_theirs')]))"
    )
    path = f"{project.path}:{CHECKOUT}:{target}"
    code = "import os, git_kyb.import_path as p; c = p.module_command('probe', 'x'); os.execv(c[0], c)"
    said = subprocess.check_output([sys.executable, "-c", code], cwd=project.path, env={"PYTHONPATH": path})
    assert json.loads(said) == [["x"], path, None]


@pytest.mark.slow
def test_a_name_in_latin_1_is_text_in_every_answer(repo, memory):
    repo.commit("Add", {"tea.py": "def brew():\n    return 1\n"})
    git_kyb.add(memory, "Brew it hot", key="hot", anchors=["tea.py"])
    repo.git("mv", "tea.py", f"{LATIN_1}.py")
    repo.commit("Rename\n\nKyb: The pot is warmed first", {f"{LATIN_1}.py": "def brew():\n    return 1\n\n"})
    assert repo.json("capture") and git_kyb.search(memory, "pot warmed").hits[0].title.startswith("The pot")
    for name in (f"{LATIN_1}.py", "café.py:2"):
        assert "hot" in keys(git_kyb.why(memory, name).entries)
    for command in (("show", "hot"), ("why", f"{LATIN_1}.py"), ("recall", "brew it hot")):
        assert "\\udc" not in (text := repo.kyb(*command, "--json").stdout) and "hot" in text
    assert "café.py" in repo.kyb("show", "hot").stdout
    with connected(on_stdio(repo.path)) as agent:
        assert "café.py" in str(agent.call("kyb_why", path="café.py"))
    with on_a_thread(memory) as api:
        assert "café.py" in str(api.read("why", path="café.py"))


@pytest.mark.slow
def test_a_note_named_in_latin_1_is_imported(repo, memory, tmp_path):
    (folder := tmp_path / LATIN_1).mkdir()
    (folder / f"{LATIN_1}.md").write_text("Opens at nine.")
    assert [repo.json("import", folder)[count] for count in ("created", "unchanged")] == [1, 1]
    assert git_kyb.show(memory, "cafe").entry.title == "café"
