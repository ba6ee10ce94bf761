"""`agent install` and `agent uninstall`, on files as people keep them."""

import json
import os
import re
import tomllib
from pathlib import Path

import pytest

import git_kyb
from git_kyb import agent_install, agent_uninstall
from git_kyb.mcp.tools import tools
from git_kyb.registry.table import OPERATIONS

SKILL = ".agents/skills/kyb/SKILL.md"
# From each vendor's documentation: in a project, and under the user's home.
FILES = {
    "claude": (
        [".mcp.json", ".claude/settings.json", ".claude/skills/kyb/SKILL.md", "CLAUDE.md"],
        [".claude.json", ".claude/settings.json", ".claude/skills/kyb/SKILL.md", ".claude/CLAUDE.md"],
    ),
    "codex": (
        [".codex/config.toml", ".codex/hooks.json", SKILL, "AGENTS.md"],
        [".codex/config.toml", ".codex/hooks.json", SKILL, ".codex/AGENTS.md"],
    ),
    "cursor": (
        [".cursor/mcp.json", ".cursor/hooks.json", SKILL, "AGENTS.md"],
        [".cursor/mcp.json", ".cursor/hooks.json", SKILL],
    ),
    "gemini": (
        [".gemini/settings.json", SKILL, "GEMINI.md"],
        [".gemini/settings.json", SKILL, ".gemini/GEMINI.md"],
    ),
    "copilot": (
        [".mcp.json", ".vscode/mcp.json", ".github/hooks/kyb.json", SKILL, ".github/copilot-instructions.md"],
        [".copilot/mcp-config.json", ".copilot/hooks/kyb.json", SKILL, ".copilot/copilot-instructions.md"],
    ),
    "opencode": (
        ["opencode.json", ".opencode/plugins/kyb.js", SKILL, "AGENTS.md"],
        [
            ".config/opencode/opencode.json",
            ".config/opencode/plugins/kyb.js",
            SKILL,
            ".config/opencode/AGENTS.md",
        ],
    ),
    "generic": (
        [".agents/mcp_config.json", SKILL, "AGENTS.md"],
        [".gemini/config/mcp_config.json", SKILL, ".gemini/AGENTS.md"],
    ),
}
THEIRS = {
    "version": 1,
    "note": 'Zoë says "// }"',
    "mcpServers": {"other": {"command": "other"}},
    "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}], "Stop": []},
}
TEXTS = {
    ".json": json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n",
    ".toml": '# Mine\nmodel = "x"\n',
    ".md": "# Rules\n\nBe kind.\n",
}
SAVED_AS = {
    "plain": lambda text, ending: text.encode(),
    "windows": lambda text, ending: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text, ending: text.encode("utf-16"),
    "tabs, no last line end": lambda text, ending: text.replace("    ", "\t").rstrip().encode(),
    "one line": lambda text, ending: (
        json.dumps(THEIRS, separators=(",", ":")) if ending == ".json" else text
    ).encode(),
    "no bytes": lambda text, ending: b"",
    "blank": lambda text, ending: b"{ }" if ending == ".json" else b"\n",
    "empty holders": lambda text, ending: (
        b'{"hooks": {\n}, "mcpServers": {}}' if ending == ".json" else b"# caf\xc3\xa9"
    ),
    "version alone": lambda text, ending: b'{"version": 1}\n' if ending == ".json" else b"x = 1",
}


def tree(top):
    """Folders too, and permissions."""
    paths = (
        path for path in Path(top).rglob("*") if not {".git", ".local"} & set(path.relative_to(top).parts)
    )
    return {
        str(path.relative_to(top)): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in paths
    }


def write(top, name, content):
    path = Path(top, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("user", [False, True], ids=["project", "user"])
@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_install_lists_its_files_is_safe_to_repeat_and_goes_again(repo, memory, home, name, user):
    top = home if user else repo.path
    (top / ".agents").mkdir()
    before = tree(repo.path), tree(home)
    planned = agent_install(memory, name, user=user, dry_run=True)
    assert (tree(repo.path), tree(home)) == before
    done = agent_install(memory, name, user=user)
    assert done.files == planned.files
    assert [(file.path, file.action) for file in done.files] == [
        ("~/" * user + path, "created") for path in FILES[name][user]
    ]
    written = "".join((top / path).read_text() for path in FILES[name][user])
    assert ("git-kyb" in written, str(top) in written, os.path.dirname(git_kyb.__file__) in written) == (
        True,
        False,
        False,
    )
    assert {"kyb_search"} < set(re.findall(r"kyb_\w+", written)) <= set(tools(read_only=False))
    assert {"search"} < set(re.findall(r"`git kyb (\w+)", written)) <= set(OPERATIONS)
    assert not agent_install(memory, name, user=user).changed
    assert {file.action for file in agent_uninstall(memory, name, user=user).files} == {"deleted"}
    assert (tree(repo.path), tree(home)) == before


def test_the_entries_are_in_each_vendors_form(repo, memory):
    for name in FILES:
        agent_install(memory, name)

    def read(name):
        return (tomllib if name.endswith("toml") else json).loads((repo.path / name).read_text())

    bare = {"command": "git-kyb", "args": ["mcp"]}
    assert read(".mcp.json") == {"mcpServers": {"kyb": {"type": "stdio", "alwaysLoad": True, **bare}}}
    assert read("opencode.json")["mcp"] == {"kyb": {"type": "local", "command": ["git-kyb", "mcp"]}}
    assert read(".vscode/mcp.json") == {"servers": {"kyb": {"type": "stdio", **bare}}}
    codex = read(".codex/config.toml")
    assert {"XDG_DATA_HOME", "GIT_CONFIG_GLOBAL", "SSH_AUTH_SOCK"} < {
        *codex["mcp_servers"]["kyb"].pop("env_vars")
    }
    assert codex == {"mcp_servers": {"kyb": bare}}
    assert read(".gemini/settings.json")["mcpServers"] == {"kyb": bare}
    for name, file, timeout in (
        ("claude", "settings", 10),
        ("codex", "hooks", 10),
        ("gemini", "settings", 10_000),
    ):
        command = f"git-kyb agent-hook {name} start{' 2>/dev/null' * (name == 'gemini')} || true"
        hook = {"type": "command", "command": command, "timeout": timeout}
        assert read(f".{name}/{file}.json")["hooks"]["SessionStart"] == [{"hooks": [hook]}]
    assert (read(".cursor/hooks.json")["version"], read(".github/hooks/kyb.json")["version"]) == (1, 1)
    assert (repo.path / SKILL).read_text().startswith("---\nname: kyb\ndescription: ")


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.slow
def test_it_merges_into_files_and_restores_every_byte(repo, memory, saved):
    paths = {path for project, _ in FILES.values() for path in project if Path(path).stem != "SKILL"}
    paths.remove(".opencode/plugins/kyb.js")
    for path in paths:
        ending = Path(path).suffix
        write(repo.path, path, SAVED_AS[saved](TEXTS[ending], ending)).chmod(0o660)
    before = tree(repo.path)
    for name in FILES:
        agent_install(memory, name, each_turn=name == "gemini")
    for path in paths:
        old, new = before[path][0], (repo.path / path).read_bytes()
        assert b"kyb" in new.replace(b"\0", b"")
        if saved == "windows":
            assert new.count(b"\n") == new.count(b"\r\n")
        if path.endswith(".json") and b"other" in old.replace(b"\0", b""):
            merged = json.loads(new)
            assert (merged["note"], merged["mcpServers"]["other"]) == (THEIRS["note"], {"command": "other"})
            assert merged["hooks"]["SessionStart"][0] == THEIRS["hooks"]["SessionStart"][0]
    for name in FILES:
        agent_uninstall(memory, name)
    assert tree(repo.path) == before


def test_what_was_added_since_outlives_an_uninstall_in_another_clone(repo, memory, tmp_path):
    for name in ("claude", "codex", "cursor"):
        agent_install(memory, name)
    settings = json.loads((repo.path / ".claude/settings.json").read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    config = (repo.path / ".codex/config.toml").read_text()
    later = {
        ".claude/settings.json": json.dumps({"model": "x", **settings}, sort_keys=True),
        ".codex/config.toml": config.replace(
            "# kyb:end", '\n[projects.x]\ntrust_level = "trusted"\n# kyb:end'
        ),
        "AGENTS.md": (repo.path / "AGENTS.md").read_text() + "Be kind.\n",
    }
    repo.git("add", ".")
    repo.commit(files=later)
    clone = repo.clone(tmp_path / "clone")
    for name in ("claude", "codex", "cursor"):
        agent_uninstall(clone.memory, name)
    assert {path: content.decode() for path, (content, _) in tree(clone.path).items() if content} == {
        ".claude/settings.json": '{"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}, "model": "x"}',
        ".codex/config.toml": '[projects.x]\ntrust_level = "trusted"\n',
        "AGENTS.md": "Be kind.\n",
    }


def test_what_another_agent_uses_stays(repo, memory):
    for name in ("claude", "generic"):
        agent_install(memory, name)
    before = tree(repo.path)
    for name in ("copilot", "codex"):
        agent_install(memory, name)
    assert (repo.path / "AGENTS.md").read_text().count("## Team memory") == 1
    for name in ("copilot", "codex", "gemini"):
        agent_uninstall(memory, name)
    assert tree(repo.path) == before


def test_a_server_or_a_skill_of_the_users_own_is_left_alone(repo, memory):
    own = {".mcp.json": '{"mcpServers": {"kyb": {"command": "git-kyb", "args": ["mcp", "--read-only"]}}}'}
    own[".claude/skills/kyb/SKILL.md"] = "Mine.\n"
    repo.commit(files=own)
    assert len(agent_install(memory, "claude").notices) == 2
    assert agent_uninstall(memory, "claude").changed
    assert repo.git("status", "--porcelain") == ""


def test_the_instruction_file_is_the_one_that_the_agent_reads(repo, memory):
    write(repo.path, "AGENTS.md", "Be kind.\n")
    for _ in range(2):
        agent_install(memory, "claude")
        assert "\n@AGENTS.md\n" in (repo.path / "CLAUDE.md").read_text()
    agent_uninstall(memory, "claude")
    rules = write(repo.path, "AGENTS.md", "Rule. " * 6000)
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    write(repo.path, ".gemini/settings.json", '{"context": {"fileName": ["TEAM.md", "AGENTS.md"]}}')
    notices = [agent_install(memory, name).notices for name in ("claude", "gemini", "codex")]
    assert ["32,768 bytes" in "".join(told) for told in notices] == [False, False, True]
    assert ("for: claude, codex, gemini" in rules.read_text(), "@AGENTS" in rules.read_text()) == (
        True,
        False,
    )
    assert ((repo.path / "CLAUDE.md").is_symlink(), (repo.path / "GEMINI.md").exists()) == (True, False)


@pytest.mark.slow
def test_the_brief_in_a_file_holds_only_what_its_readers_may_see(repo, memory, home):
    for scope in ("repo", "private", "global"):
        git_kyb.add(memory, f"Said in {scope}", scope=scope, body="<!-- kyb:end memory -->\nSee @notes.md")
        git_kyb.pin(memory, f"said-in-{scope}")
    agent_install(memory, "generic", with_brief=True)
    git_kyb.add(memory, "Said in time")
    agent_install(memory, "codex")
    agent_install(memory, "codex", with_brief=True, user=True)
    assert set(re.findall(r"(?i)said.in.(\w+)", (repo.path / "AGENTS.md").read_text())) == {"repo", "time"}
    assert set(re.findall(r"(?i)said.in.(\w+)", (home / ".codex/AGENTS.md").read_text())) == {"global"}
    assert "See \\@notes.md" in (repo.path / "AGENTS.md").read_text()
    agent_uninstall(memory, "generic")
    assert re.findall("Said|kyb_search", (repo.path / "AGENTS.md").read_text())[-1] == "kyb_search"


@pytest.mark.parametrize(
    ("name", "path", "content", "told"),
    [
        ("claude", ".claude/settings.json", '{\n"hooks": {', "line 2"),
        ("claude", ".claude/settings.json", "[]", "not an object"),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": {}}}', '"hooks.Stop" is not an array'),
        ("claude", ".mcp.json", '{"mcpServers": null}', '"mcpServers" is not an object'),
        ("claude", ".mcp.json", "[" * 100_000, "not valid JSON"),
        ("copilot", ".vscode/mcp.json", '{\n// Mine\n"servers": {},}', "has comments"),
        (
            "gemini",
            ".gemini/settings.json",
            '{"context": {"fileName": "../OUT.md"}}',
            "outside the work tree",
        ),
        ("codex", ".codex/config.toml", "model = ", "not valid TOML"),
        ("codex", ".codex/config.toml", "mcp_servers = {}\n", "cannot add to"),
        ("codex", "AGENTS.md", "Mine\n<!-- kyb:begin memory -->\nMine too\n", "line 2"),
        ("cursor", "AGENTS.md", "Mine\n<!-- kyb:end memory -->\n", "line 2"),
        ("cursor", "AGENTS.md", b"\0\1\2", "not text"),
        ("cursor", "AGENTS.md/inner", "", "not a file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_named_and_nothing_is_touched(repo, memory, name, path, content, told):
    write(repo.path, path, content)
    before = tree(repo.path)
    with pytest.raises(git_kyb.InvalidInput, match=re.escape(told)):
        agent_install(memory, name)
    assert tree(repo.path) == before


@pytest.mark.slow
def test_a_commented_file_passes_once_the_entry_was_merged_by_hand(repo):
    path = write(repo.path, ".vscode/mcp.json", "// Mine\n{}")
    hint = repo.json("agent", "install", "copilot", status=2)["error"]["hint"]
    path.write_text(text := f"// Mine\n{hint[hint.index('{') : hint.rindex('}') + 1]}")
    assert re.search(r"^unchanged +\.vscode/mcp\.json", repo.kyb("agent", "install", "copilot").stdout, re.M)
    assert '"servers.kyb" out of it yourself' in repo.kyb("agent", "uninstall", "copilot", status=2).stderr
    assert (path.read_text(), (repo.path / ".mcp.json").exists()) == (text, True)


@pytest.mark.skipif(os.getuid() == 0, reason="root writes everywhere")
@pytest.mark.parametrize("locked", [".git", "CLAUDE.md"])
def test_where_it_cannot_write_it_changes_nothing(repo, locked):
    write(repo.path, "CLAUDE.md", "Mine\n")
    repo.run("chmod", "-R", "a-w", locked)
    before = tree(repo.path)
    try:
        assert "cannot write" in repo.kyb("agent", "install", "claude", status=1).stderr
        assert tree(repo.path) == before
    finally:
        repo.run("chmod", "-R", "u+w", locked)


def test_the_users_own_set_up_needs_no_repository(repo, tmp_path):
    options = {"cwd": tmp_path, "env": {"CODEX_HOME": str(tmp_path / "codex")}}
    assert "--user" in repo.kyb("agent", "install", "codex", status=2, **options).stderr
    assert "claude, codex" in repo.kyb("agent", "install", "clod", status=2, **options).stderr
    git_kyb.add(repo.memory, "I like tabs", scope="global")
    repo.kyb("agent", "install", "Codex", "--user", "--with-brief", **options)
    assert "I like tabs" in (tmp_path / "codex/AGENTS.md").read_text()


@pytest.mark.parametrize("name", ["claude", "codex", "cursor", "gemini", "copilot"])
def test_an_older_set_up_is_upgraded_and_recall_can_be_left_out(repo, memory, name):
    def settings():
        paths = [repo.path / path for path in FILES[name][0] if not path.endswith(".md")]
        return [(tomllib if path.suffix == ".toml" else json).loads(path.read_text()) for path in paths]

    before = tree(repo.path)
    agent_install(memory, name)
    current = settings()
    agent_install(memory, name, no_recall=True)
    assert set(re.findall(r"agent-hook \w+ (\w+)", str(settings()))) == {"start", "stop"}
    assert f"agent-hook {name} tool" in str(current)

    def make_older():
        for path in FILES[name][0]:
            added = r',\s*"alwaysLoad": true|env_vars = .*\n| 2>/dev/null'
            write(repo.path, path, re.sub(added, "", (repo.path / path).read_text()))

    make_older()
    assert (agent_install(memory, name).notices, settings()) == ([], current)
    make_older()
    agent_uninstall(memory, name)
    assert tree(repo.path) == before


def test_an_entry_with_our_command_keeps_what_was_added_to_it_until_it_is_uninstalled(repo, memory):
    entry = {"command": "git-kyb", "args": ["mcp"], "env": {"KYB_COMPACT": "1", "MINE": "x"}}
    theirs = '# For the tracker\n[mcp_servers.other]\ncommand = "other"\n'
    ours = '[mcp_servers.kyb]\ncommand = "git-kyb"\nargs = ["mcp"]\nenv = { KYB_COMPACT = "1", MINE = "x" }\n'
    claude = write(repo.path, ".mcp.json", json.dumps({"mcpServers": {"kyb": entry}}))
    codex = write(repo.path, ".codex/config.toml", f"# kyb:begin mcp\n{ours}\n{theirs}# kyb:end mcp\n")
    assert [agent_install(memory, name).notices for name in ("claude", "codex")] == [[], []]
    assert json.loads(claude.read_text())["mcpServers"]["kyb"] == {
        **entry,
        "type": "stdio",
        "alwaysLoad": True,
    }
    upgraded = tomllib.loads(codex.read_text())["mcp_servers"]["kyb"]
    assert upgraded.pop("env_vars") and upgraded == entry
    for name in ("claude", "codex"):
        agent_uninstall(memory, name)
    assert (claude.exists(), codex.read_text()) == (False, theirs)


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_geminis_hooks_print_nothing_where_the_program_is_missing(repo, memory, shell):
    agent_install(memory, "gemini", each_turn=True)
    commands = re.findall(r'"(git-kyb agent-hook .*)"', (repo.path / ".gemini/settings.json").read_text())
    done = repo.run(shell, "-ec", "\n".join(["PATH=/nowhere", *commands]))
    assert (len(commands), done.stdout, done.stderr) == (6, "", "")


def with_instructions(repo):
    return sorted(path.name for path in repo.path.rglob("*.md") if "## Team memory" in path.read_text())


@pytest.mark.parametrize("names", [("claude", "copilot", "codex"), ("codex", "copilot", "claude")])
def test_no_agent_reads_the_instructions_twice_and_none_loses_them(repo, memory, names):
    for name in names:
        agent_install(memory, name)
    assert with_instructions(repo) == ["AGENTS.md"]
    assert "\n@AGENTS.md\n" in (repo.path / "CLAUDE.md").read_text()
    agent_uninstall(memory, "codex")
    assert with_instructions(repo) == ["CLAUDE.md"]
    # An AGENTS.md that is written later is read too.
    assert "\n@AGENTS.md\n" in (repo.path / "CLAUDE.md").read_text()
    agent_uninstall(memory, "claude")
    assert with_instructions(repo) == ["copilot-instructions.md"]


def test_codex_gets_the_block_in_the_file_that_overrides(repo, memory):
    agent_install(memory, "codex")
    override = write(repo.path, "AGENTS.override.md", "Mine.\n")
    agent_install(memory, "codex")
    assert with_instructions(repo) == ["AGENTS.override.md"]
    agent_uninstall(memory, "codex")
    assert override.read_text() == "Mine.\n"
