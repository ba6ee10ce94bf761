"""The `console` blocks of the README and the topic pages, run against the product.

A page's commands run in order, in sh, in one new repository, a second apart by git's clock.
Each starts in the folder where the last one ended, as in a reader's shell.
Ids change from run to run, but must repeat on the page where they do in the run. With UPDATE_EXAMPLES=1,
a page that differs gets all its output from this run.
"""

import itertools
import os
import re
import time
from pathlib import Path

import pytest

from tests.team import Team

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "man").glob("*.md"))]
BLOCK = re.compile(r"^```console\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# A command, with the lines that a backslash joins to it, and its output.
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
VARYING = {
    r"\b\d+ \w+(?:, \d+ \w+)? ago\b|\bjust now\b": "AGO",
    r"\d{4}-\d\d-\d\dT[\d:]+(?:Z|[+-][\d:]+)": "TIME",
    r"(?<=, )\d{4}-\d\d-\d\d(?=\))": "DAY",
    r"[ \t]+\n": "\n",
}
# Only these pages show the hints that a newcomer gets.
FIRST_READ = ("README.md", "tutorial.md")
# The benchmarks print other figures on every run.
RUNNABLE = [page for page in PAGES if BLOCK.search(page.read_text()) and page.name != "performance.md"]


def loosely(output):
    ids = {}
    output = re.sub(r"\b[0-9a-f]{8,40}\b", lambda id: f"ID{ids.setdefault(id[0][:8], len(ids))}", output)
    for pattern, stand_in in VARYING.items():
        output = re.sub(pattern, stand_in, output)
    return output


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
@pytest.mark.slow
def test_the_examples_print_what_the_page_shows(page, repo, model, at, tmp_path):
    text = page.read_text()
    clock = itertools.count(int(time.time()) - text.count("\n$ "))
    repo.git("config", "user.name", "you")
    repo.git("config", "user.email", "you@example.com")
    if page.name not in FIRST_READ:
        repo.git("config", "--global", "kyb.advice", "false")
    team = Team(tmp_path)
    folder = tmp_path / "folder"
    folder.write_text(str(repo.path))

    def run(example):
        command = example[1]
        at(next(clock))
        script = f"exec 2>&1\n{command}\npwd >'{folder}'"
        printed = repo.run("sh", "-c", script, status=None, cwd=folder.read_text().rstrip("\n")).stdout
        return f"$ {command}\n{printed}"

    def run_block(block):
        shown = EXAMPLE.sub(run, block[0].removesuffix("```")) + "```"
        if page.name in FIRST_READ:
            team.settle()  # The hooks finish while the reader is on the next paragraph.
        return shown

    actual = BLOCK.sub(run_block, text)
    if os.environ.get("UPDATE_EXAMPLES") and loosely(actual) != loosely(text):
        page.write_text(actual)
    assert loosely(page.read_text()) == loosely(actual), (
        "if the new output is right, run this test with UPDATE_EXAMPLES=1"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text())
    targets = {
        f"{name}#{heading}": (page.parent / name if name else page, heading) for name, heading in links
    }
    assert [link for link, (path, heading) in targets.items() if not has(path, heading)] == []


def has(path, heading):
    if not (path.exists() and heading):
        return path.exists()
    titles = re.findall(r"(?m)^#+ (.*)", path.read_text())
    return heading in {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_every_setting_is_documented():
    source = "".join(path.read_text() for path in (CHECKOUT / "git_kyb").rglob("*.py"))
    settings = set(re.findall(r'"(kyb\.[a-zA-Z]+|KYB_[A-Z_]+)"', source))
    page = (CHECKOUT / "man" / "settings.md").read_text()
    assert "kyb.model" in settings
    assert sorted(name for name in settings if f"`{name}`" not in page) == []
