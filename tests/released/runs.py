"""The part of the interface that only real runs show: entries, errors, exit codes, hooks and settings."""

import json
import os
import re
import shlex
import sys
import tempfile
import tomllib
import traceback
from itertools import takewhile

import git_kyb
from tests.released.interface import json_paths

AGENTS = ("claude", "codex", "copilot", "cursor", "gemini", "generic")
_LONG_VALUES = {
    # In two parts, so that a forge's push protection lets this file through.
    "TOKEN": "ghp_" + "Zq3Xw8Lm2Vb7Nc4Rt9Yk1Hd6Fs5Gj0PaUeIo",
    "LONG_TEXT": "word " * 100,
}
# They run in this order in one repository. A line is part of the record, so add lines and change none.
_COMMANDS = """\
add 'Retries stop after two tries' --key note --set colour=red
add 'Who owns the queue?' --key question --kind question
decide 'Use one queue' --key decision
incident 'The queue stalled' --key incident
task 'Drain the queue' --key task --due 2020-01-01
add 'Kept here' --key mine --scope private
show note
show question
show decision
show incident
show task
search queue
search nothing-has-this-word
list
log
diff note
status
doctor
brief
export
completion bash
show absent
no-such-command
add
add Other --kind no-such-kind
add Other --key note
add Other -m TOKEN
add LONG_TEXT
add Other -m [[mine]]
edit note --title Other --expect 0000000
add Long -m LONG_TEXT -m LONG_TEXT
brief --full --budget 150
supersede question decision
supersede decision question
retract note --reason Wrong
add 'Retries stop after two tries' --key note
freeze repo
add Other
unfreeze repo
sync
serve --host 127.0.0.1 --port 0
"""


def lines(program):
    # A write and a search load most modules here, once, so that the forks need not.
    memory = git_kyb.Memory.open(program.create("first").path)
    git_kyb.add(memory, "First", body="Some text")
    git_kyb.search(memory, "first")

    clone = program.create("runs")
    for line in _COMMANDS.splitlines():
        yield from _outcome(clone.path, line)
    yield from _outcome(clone.path, "ack task", "by an agent", KYB_AGENT="claude")
    yield from _outcome(program.home, "list", "outside a repository", GIT_CEILING_DIRECTORIES=program.folder)
    schema = json.loads(_run(clone.path, "schema --json")[1])
    yield from (f"json schema: {path}" for path in json_paths(schema))
    for kind in schema["kinds"]:
        yield f"kind {kind['name']}"
        yield from (f"kind {kind['name']}: has the status {status}" for status in kind["statuses"])
    yield from _agents(clone)
    yield from _git_hooks(program)


def _run(folder, line, stdin="", **variables):
    """The exit code and output of the entry point. A fork spares each run the start of Python."""
    from git_kyb.cli.start import main

    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as printed:
        given.write(stdin)
        given.seek(0)
        if not (child := os.fork()):
            try:
                os.dup2(given.fileno(), 0)
                os.dup2(printed.fileno(), 1)
                os.chdir(folder)
                os.environ.update({name: str(value) for name, value in variables.items()})
                sys.argv = ["git-kyb", *(_LONG_VALUES.get(word, word) for word in shlex.split(line))]
                main()
            except SystemExit as ending:
                os._exit(ending.code or 0)
            except BaseException:
                traceback.print_exc()
                os._exit(70)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        printed.seek(0)
        return status, printed.read()


def _outcome(folder, line, circumstance="", **variables):
    status, output = _run(folder, f"{line} --json", **variables)
    answer = json.loads(output or "{}")
    subject = f"run {line} ({circumstance})" if circumstance else f"run {line}"
    if "error" in answer:
        yield f"{subject}: exits {status} with the error {answer['error']['code']}"
        yield from (f"json of the error {answer['error']['code']}: {path}" for path in json_paths(answer))
    else:
        yield f"{subject}: exits {status}"
        yield from (f"json {line.split()[0]}: {path}" for path in json_paths(answer))


def _git_hooks(program):
    remote = program.create("remote.git", "--bare")
    clone = program.clone(remote, "hooked")
    here = clone.path

    def git(*arguments):
        """Without the hooks, so that their commands can be run one at a time."""
        off = [f"hook.kyb-{event}.enabled=false" for event in events]
        settings = [word for one in (f"core.hooksPath={os.devnull}", *off) for word in ("-c", one)]
        return clone.git(*settings, *arguments).strip()

    def update(branch):
        return f"refs/heads/{branch} {git('rev-parse', branch)} refs/heads/{branch} {'0' * 40}\n"

    clone.git("commit", "--allow-empty", "-m", "Start")
    _run(here, "init --no-model")
    # Git 2.54 and later take hooks from the config, and earlier versions from files.
    events = {path.name for path in (here / ".git/hooks").iterdir() if path.suffix != ".sample"}
    events |= set(re.findall(r"^hook\..*\.event=(.*)", clone.git("config", "--list"), re.MULTILINE))
    yield from (f"git hook {event}" for event in events)
    script = (here / ".git/kyb/hook.sh").read_text()
    yield from (f"git hooks: run git-kyb hook {job}" for job in re.findall(r'" hook (\w+)', script))

    git("commit", "--allow-empty", "-m", "Change\n\nKyb: Warm the cache first")
    (here / ".git/kyb/queue").write_text(f"post-commit {here}\n")
    status, _ = _run(here, "hook drain")
    yield f"run hook drain: exits {status} and captures {len(_run(here, 'ls-entries')[1].split())} entry"

    _run(here, "add Shared")
    ended = clone.run("sh", "-c", "echo $$").stdout.strip()
    for branches in (["main"], ["main", "kyb-memory"]):
        status, _ = _run(here, f"hook guard {ended} origin", "".join(map(update, branches)))
        yield f"run hook guard PID origin (a first push of {' and '.join(branches)}): exits {status}"

    yield from _outcome(here, "sync", "before the first publication")
    yield from _outcome(here, "sync --publish")
    yield from _outcome(here, "scrub shared")
    _run(here, "add Later")
    git("push", "origin", "main")
    status, _ = _run(here, f"hook pushed {ended}", update("main"), kyb_push_url=remote.path)
    is_sent = remote.git("rev-parse", "kyb-memory").strip() == git("rev-parse", "kyb-memory")
    yield f"run hook pushed PID: exits {status} and {'sends' if is_sent else 'does not send'} the memory"
    git("remote", "set-url", "origin", program.folder / "absent.git")
    yield from _outcome(here, "sync", "with a remote that is gone")
    git("symbolic-ref", "HEAD", "refs/heads/kyb-memory")
    yield from _outcome(here, "add Other", "with the memory branch checked out")
    git("reset", "--hard")
    (here / "entries/broken.md").write_text("---\ntitle: [\n---\n")
    git("add", "entries")
    git("commit", "-m", "Break an entry")
    git("checkout", "main")
    yield from _outcome(here, "doctor", "with a broken entry")
    yield from _outcome(here, "show broken")


def _agents(clone):
    for agent in AGENTS:
        for option, top in (("", clone.path), (" --user", clone.program.home)):
            turn = " --each-turn" * (agent in ("claude", "codex", "gemini"))
            status, _ = _run(clone.path, f"agent install {agent}{option}{turn}")
            subject = f"agent {agent}{option}"
            yield f"{subject}: installing exits {status}"
            for file, place, command in installed_commands(top):
                yield f"{subject}: {file} {place} runs {command}"
                if " agent-hook " in command and not option:
                    line = " ".join(takewhile(lambda word: word != "||", command.split()[1:]))
                    status, output = _run(clone.path, line, "{}")
                    yield f"run {line}: exits {status}"
                    yield from (f"json {line}: {path}" for path in json_paths(json.loads(output)))
            _run(clone.path, f"agent uninstall {agent}{option}")


def installed_commands(top):
    """The file, the place in it and the text of each `git-kyb` command in the agents' settings."""
    for path in sorted(top.rglob("*")):
        file = path.relative_to(top)
        if path.suffix in (".json", ".toml") and file.parts[0] not in (".git", ".local"):
            settings = (json if path.suffix == ".json" else tomllib).loads(path.read_text())
            yield from ((file.as_posix(), *found) for found in _commands_in(settings, ""))


def _commands_in(value, place):
    if isinstance(value, list):
        for item in value:
            yield from _commands_in(item, place)
    elif isinstance(value, dict):
        for name, item in value.items():
            if isinstance(item, str) and item.startswith("git-kyb"):
                # Where the shell's own complaints go is no part of the interface.
                command = item.replace(" 2>/dev/null", "")
                yield f"{place}{name}", " ".join([command, *value.get("args", ())])
            else:
                yield from _commands_in(item, f"{place}{name}.")
