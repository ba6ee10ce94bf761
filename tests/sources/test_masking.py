"""A secret is masked in the whole of a text, before anything cuts it."""

import base64
import random
import textwrap

import pytest

import git_kyb
from git_kyb.git.line_diff import unified_diff
from git_kyb.sources import commits as commit_documents
from git_kyb.sources import docs as doc_sections
from git_kyb.sources import source_index
from git_kyb.text.secrets import find_secrets, redact
from tests.exchange.sources import held, saved
from tests.support import BRANCH, FAKE_TOKEN

PASSWORD = "k8Vq2xLp9wZt4R"
KEY_LINES = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(2352)).decode(), 64)
MARK = "RSA PRIVATE" + " KEY-----"
KEY = "\n".join([f"-----BEGIN {MARK}", *KEY_LINES, f"-----END {MARK}"])
TABLE = "| Host | Password |\n|---|---|\n" + "".join(f"| host{n} | Zq{n}{PASSWORD} |\n" for n in range(300))
PIECES = [PASSWORD, FAKE_TOKEN[:10], FAKE_TOKEN[-10:], *(line[:12] for line in KEY_LINES)]


def leaked(text):
    return [piece for piece in PIECES if piece.lower() in str(text).lower()]


def on_disk(repo):
    folder = repo.path / ".git/kyb/index/sources"
    return "".join(path.read_bytes().decode("latin-1") for path in folder.iterdir())


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.replace("\n", "\r\n"),
        TABLE.replace(" ", ""),
        TABLE.replace(" |", " " * 60 + "|"),
        TABLE.replace("|---|---|", "| :-- | :-: |"),
        textwrap.indent(TABLE, "> "),
        "\n".join(line.strip("| ") for line in TABLE.split("\n")),
    ],
    ids=["plain", "crlf", "tight", "padded", "aligned", "quoted", "unframed"],
)
def test_every_row_of_a_table_is_masked_and_no_other_column(table):
    assert len(find_secrets(table)) == 300
    assert not leaked(masked := redact(table)) and "host299" in masked
    assert not find_secrets(table.replace("Password", "Build"))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", f"# Hosts\n\n{TABLE}"),
        ("a.md", f"# Deploying\n\n{KEY}\n"),
        ("a.md", f"# {'word ' * 21}x={FAKE_TOKEN}\n\nText."),
        ("a.md", f"# Line\n\n{'word ' * 957}{FAKE_TOKEN}"),
        ("a.md", f"# Login\n\n{'word ' * 479}password:\n  {PASSWORD}\n"),
        ("0001-a.md", f"# A\n\n## Status\n\nDeprecated, {'word ' * 7}{FAKE_TOKEN}\n\n## Decision\n\nA."),
        ("CHANGELOG.md", f"## 1.0\n\n- Add hosts\n{textwrap.indent(TABLE, '  ')}"),
    ],
    ids=["table", "key", "heading", "line", "next line", "status", "changelog"],
)
def test_no_part_of_a_document_holds_a_part_of_a_secret(path, text):
    documents = list(doc_sections.documents_of(path, text.encode()))
    assert "[secret]" in str(documents) and not leaked(documents)


def test_a_section_below_a_masked_key_keeps_its_line():
    text = f"# Key\n\n{KEY}\n\n# Below\n\nWords."
    *_, (line, document) = doc_sections.documents_of("a.md", text.encode())
    assert text.split("\n")[line - 1] == "# Below" == f"# {document.title}"


def test_the_index_holds_no_secret_and_one_that_did_is_wiped(repo, monkeypatch):
    repo.commit(f"Add the hosts\n\n{TABLE}\n{'word ' * 2200}\n{KEY}", {"HOSTS.md": f"# Hosts\n\n{TABLE}"})
    with monkeypatch.context() as earlier:
        earlier.setattr(source_index, "FORMAT", "2")
        for module in (commit_documents, doc_sections):
            earlier.setattr(module, "masked", str)
        git_kyb.search(repo.memory, "host299", lexical=True)
    (repo.path / ".git/kyb/index/sources/vectors-2-model.sqlite").write_text(KEY)
    assert PASSWORD in on_disk(repo)
    found = git_kyb.search(repo.memory, "host299", lexical=True)
    assert {one.type for one in found.sources} == {"commit", "doc"} and not leaked(found)
    assert "host299" in on_disk(repo) and not leaked(on_disk(repo))


def test_a_diff_of_code_shows_that_a_secret_changed_and_not_the_secret():
    old = f"{KEY}\nSIZE = 1\n"
    diff = unified_diff(
        old, old.replace(KEY_LINES[30], KEY_LINES[0]).replace("= 1", "= 2"), "a", "a", masks=True
    )
    assert diff.count("@@ -") == 2 and "-SIZE = 1\n+SIZE = 2\n" in diff and not leaked(diff)


def test_a_comment_for_a_pull_request_shows_no_start_of_an_allowed_secret(repo, memory):
    repo.commit("Add the pool", {"pool.py": "SIZE = 20\n"})
    body, fields = f"{'word ' * 28}x={FAKE_TOKEN}", {"rationale": f"Reason {'word ' * 55}x={FAKE_TOKEN}"}
    git_kyb.add(
        memory, "Cap", kind="decision", body=body, fields=fields, anchors=["pool.py"], allow_secret=True
    )
    comment = git_kyb.why(memory, "pool.py", markdown=True).markdown
    assert comment.count("secret") == 2 and not leaked(comment)


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": f"title\n{'a' * 280}={FAKE_TOKEN}\n"},
        {"a.jsonl": f'{{"_type": "memory", "key": "a", "value": "{"a" * 100}={FAKE_TOKEN}"}}\n'},
        {"0001-a.md": f"# A\n\nStatus: Odd {'word ' * 12}{FAKE_TOKEN}\n\n## Decision\n\nA."},
    ],
    ids=["title", "headline", "status"],
)
def test_an_import_neither_stores_nor_prints_the_start_of_a_secret(repo, memory, tmp_path, files):
    path = saved(tmp_path / "in", files)
    refused, masked = (git_kyb.import_entries(memory, path, mask_secrets=mask) for mask in (False, True))
    assert [one.code for one in refused.skipped] == ["secret"] and "[secret]" in str(held(memory))
    assert not leaked([refused, masked, repo.git("log", "-p", BRANCH)])
