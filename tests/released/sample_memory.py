"""A small memory with every kind, standing and scope: how a release writes it, and how it is restored.

It is kept as one `git fast-export` stream for each store and remote, which gives the same commit ids back,
and a list of their settings and state files.
"""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

from tests.released.program import Clone

_REMOTES = {name: f"example.invalid:{name}.git" for name in ("remote", "platform", "personal")}
# The files in a store's state folder that say what was sent, and where it may go.
_STATE = ("remote", "remote-names", "remote-ids/*", "approved/*", "abandoned")
_BY_AGENT = {"KYB_AGENT": "claude"}
_BY_TEAMMATE = {"GIT_AUTHOR_NAME": "Teammate", "GIT_AUTHOR_EMAIL": "teammate@example.com"}
_PLAIN_KINDS = {
    "lesson": "Warm the cache before a failover",
    "fact": "The pool holds forty connections",
    "pointer": "The runbooks are in the wiki",
    "pref": "Write commit subjects in the imperative",
    "requirement": "Invoices are kept for ten years",
    "constraint": "Customer data stays in one region",
    "assumption": "Traffic doubles each year",
    "risk": "The certificate is renewed by hand",
    "contract": "Webhooks arrive at least once",
    "flow": "A refund passes through the ledger",
    "system": "The gateway terminates TLS",
    "source": "The capacity report covers storage",
}
_WRITES = """\
edit retry-limit --title 'Retries stop after five tries' --reason 'The balancer sheds load'
comment retry-limit 'Confirmed under load'
comment retry-limit 'Größe: 重试五次'
decide 'Use one queue' --key decision --rationale 'Order matters' --rejected Kafka --rejected Cron \
    --confidence high
incident 'Checkout stalled' --key incident --service checkout --host web1 --host web2 --severity high \
    --detection 'An alert fired' --affected 'checkout: 2025-01-01T09:00Z..2025-01-01T09:40Z' \
    --started-at 2025-01-01T09:00Z --detected-at 2025-01-01T09:05Z -m '- [ ] Add an alarm'
mark incident mitigated --at 2025-01-01T09:40Z
mark incident resolved -m 'The pool was enlarged' --at 2025-01-01T11:00Z
task 'Add an alarm' --key task --priority high --assignee Tester --parent incident --due 2025-02-01 --hard \
    --remind-days 3 --waits-on 'the vendor' --expected 2025-01-20
mark task in_progress --at 2025-01-02T08:00Z
mark task blocked -m 'No access yet'
add 'Who owns the ledger?' --key question --kind question
mark question answered -m 'The billing team' --at 2025-01-03T08:00Z
ack fact --verified
dispute assumption --reason 'Last year was flat'
add 'Deploys happen on Monday' --key old-deploys --set valid_from=2024-01-01 --set valid_until=2024-12-31
add 'Deploys happen daily' --key new-deploys
supersede old-deploys new-deploys --reason 'The pipeline is faster'
add 'The moon affects latency' --key retracted -m 'Latency rises with every full moon.'
retract retracted --reason 'It was a cron job'
pin constraint
pin lesson --mode index --profile compact
pin risk --private
add 'Ask about staging' --key private-note --scope private -m 'See [[retry-limit]].'
add 'Rebase before review' --key global-note --scope global
add 'Services log in JSON' --key group-note --scope group:platform
add 'The pool holds ten connections elsewhere' --key fact --scope global
add 'Tabs are four columns wide' --key moved
move moved --scope group:platform
"""
_IMPORTED = (
    {"key": "stale", "title": "The old cluster has six nodes", "standing": "stale", "reason": "It is gone"},
    {
        "key": "unknown-fields",
        "title": "Another tool wrote these fields",
        "extra": {"answer": "no", "release": "1.10", "zip": "0123", "owners": {"teams": ["a", "b"]}},
    },
    {"key": "unknown-kind", "title": "A later release has this kind", "kind": "recipe", "serves": "4"},
)
_CODE = {"src/pool.py": "def connect():\n    pass\n\n\ndef size():\n    return 40\n"}
_TO_IMPORT = {
    "docs/adr/0001-use-utc.md": "# 1. Store times in UTC\n\nDate: 2024-05-01\n\n## Status\n\nAccepted\n\n"
    "## Decision\n\nLocal times are ambiguous.\n",
    "docs/rows.csv": "title,body\nFix login,for the web\nFix login,for phones\n",
    "docs/notes/backups.md": "---\npermalink: /backups/\n---\n# Backups run at night\n\nThey take an hour.\n",
}
IMPORTS = ("docs/adr", "docs/rows.csv", "docs/notes")
_QUESTIONS = (
    "list --all",
    "list --trusted",
    "list --as-of v1",
    "list --all --valid-at 2024-06-01",
    "log",
    "log retry-limit",
    "show retry-limit --as-of v1",
    "show lesson --trusted",
    "related old-deploys",
    "review",
    "why src/pool.py",
)
SEARCHES = {
    "retries stop": "repo/retry-limit",
    "staging": "private/private-note",
    "rebase": "global/global-note",
    "services log": "group:platform/group-note",
    "kafka": "repo/decision",
}


def write(program):
    """Have `program` write the memory, and return the clone that holds it."""
    minutes = count()

    def dated(env=None):
        moment = (datetime(2025, 1, 6, tzinfo=UTC) + timedelta(minutes=next(minutes))).isoformat()
        return {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment, **(env or {})}

    remote, *_ = (program.create(f"{name}.git", "--bare") for name in _REMOTES)
    clone = program.create("project")

    def kyb(line, env=None, **options):
        return clone.kyb(line, env=dated(env), **options)

    def commit(message, files):
        for name, text in files.items():
            (clone.path / name).parent.mkdir(parents=True, exist_ok=True)
            (clone.path / name).write_text(text)
        clone.git("add", ".")
        clone.git("commit", "--allow-empty", "-m", message, env=dated())

    clone.git("remote", "add", "origin", _REMOTES["remote"])
    commit("Add the pool\n\nKyb: Idle connections are closed after a minute", _CODE)
    kyb(f"init --no-hooks --no-model --global-remote {_REMOTES['personal']}", status=None)
    kyb(f"group add platform {_REMOTES['platform']}")
    kyb("capture HEAD")
    kyb(
        "add 'Retries stop after two tries' --key retry-limit -m 'A third doubles the load. See [[fact]].'"
        " --tag http --tag load --anchor src/pool.py:connect --commit HEAD --set basis=observed"
        " --set 'when=Calling another service' --set refs=https://example.com/tickets/7"
    )
    for kind, title in _PLAIN_KINDS.items():
        kyb(f"add '{title}' --key {kind} --kind {kind}")
    commit("Release 1", {})
    clone.git("tag", "v1")
    for line in _WRITES.splitlines():
        kyb(line)
    kyb("write-entries", stdin="".join(json.dumps(entry) + "\n" for entry in _IMPORTED))
    kyb("add 'The linter runs before the tests' --key unreviewed", _BY_AGENT)
    kyb("edit lesson -m 'A cold cache overloads the database.'", _BY_AGENT)
    kyb("capture --proposals", _BY_AGENT, stdin='[{"title": "Fixtures are built once"}]')
    kyb(f"undo {kyb('edit pointer --tag mistake')['version']}")

    kyb("add 'The pool has forty places' --key code-changed --anchor src/pool.py:size")
    kyb("add 'All of the pool is in one file' --key file-changed --anchor src/pool.py")
    commit("Enlarge the pool", {"src/pool.py": _CODE["src/pool.py"].replace("40", "80")} | _TO_IMPORT)
    for path in IMPORTS:
        kyb(f"import {path}")
    clone.git("switch", "-c", "feature")
    commit("Add a cache", {"src/cache.py": "SECONDS = 60\n"})
    kyb("add 'The cache lasts a minute' --key on-a-branch --anchor src/cache.py")
    clone.git("switch", "main")

    kyb("add 'The timeout is ten seconds' --key clash")
    clone.git("push", "origin", "main")
    for scope in ("repo", "group:platform", "global"):
        kyb(f"sync --publish --scope {scope}")
    # Adopting a purge leaves a backup.
    kyb("add 'This was purged' --key purged")
    kyb("sync")
    remote.git("update-ref", "refs/heads/kyb-memory", "kyb-memory~")
    kyb("sync --adopt --scope repo")
    other = program.clone(_REMOTES["remote"], "other")
    other.kyb("edit clash --title 'The timeout is five seconds'", env=dated(_BY_TEAMMATE))
    other.kyb("sync", env=dated(_BY_TEAMMATE))
    kyb("edit clash --title 'The timeout is thirty seconds'")
    kyb("sync", status=None)
    kyb("add 'This is not sent yet' --key unsent")
    return clone


def save(clone, folder):
    """Write each store's stream, and a list of where the stores and settings belong."""
    top, data = clone.program.folder, clone.program.home / ".local/share/kyb"
    (group,) = (data / "groups").glob("*.git")
    stores = {
        "repo": clone.path,
        "private": clone.path / ".git/kyb/private.git",
        "group": group,
        "global": data / "global.git",
        **{name: top / f"{name}.git" for name in _REMOTES},
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in stores.items():
        stream = Clone(clone.program, path).git("fast-export", "--all")
        (folder / f"{name}.fast-export").write_text(stream, encoding="utf-8")
    settings = clone.git("config", "--local", "--get-regexp", r"^(kyb\.(group|pin)|remote)\.").splitlines()
    personal = clone.git("config", "--global", "--get-regexp", r"^kyb\.global").splitlines()
    folders = [clone.path / ".git", *stores.values()]
    state = sorted(path for one in folders for name in _STATE for path in one.glob(f"kyb/{name}"))
    layout = {
        "stores": {name: path.relative_to(top).as_posix() for name, path in stores.items()},
        "settings": [line.split(" ", 1) for line in settings],
        "global settings": [line.split(" ", 1) for line in personal],
        "files": {path.relative_to(top).as_posix(): path.read_text() for path in state},
    }
    (folder / "layout.json").write_text(json.dumps(layout, indent=1) + "\n")


def restore(folder, program):
    """Put the saved stores where the release kept them, with git alone, and return the project's clone."""
    layout = json.loads((folder / "layout.json").read_text())
    for name, path in layout["stores"].items():
        store = program.create(path, *([] if name == "repo" else ["--bare"]))
        store.git("fast-import", "--quiet", stdin=(folder / f"{name}.fast-export").read_text("utf-8"))
    clone = Clone(program, program.folder / layout["stores"]["repo"])
    clone.git("reset", "--hard")
    for name, value in layout["settings"]:
        clone.git("config", "--add", name, value)
    for name, value in layout.get("global settings", ()):
        clone.git("config", "--global", name, value)
    for name, text in layout.get("files", {}).items():
        (program.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (program.folder / name).write_text(text)
    return clone


def answers(clone):
    """What the program says of the memory, by command line."""
    scopes = ("repo", "private", "group:platform", "global")
    shows = [
        f"show {scope}/{key}"
        for scope in scopes
        for key in clone.kyb(f"ls-entries --all --scope {scope}")["keys"]
    ]
    found = {line: clone.kyb(line) for line in (*shows, *_QUESTIONS)}
    found["doctor"] = {"problems": clone.kyb("doctor", status=None)["problems"]}
    # Notices depend on the day, and sources are not stored.
    return {
        line: {name: one[name] for name in one if not name.startswith(("notices", "sources"))}
        for line, one in found.items()
    }


def content(shown):
    """An answer of `show` without what any write changes."""
    return {name: shown[name] for name in shown.keys() - {"version", "author", "time", "tips", "notices"}}


def without_additions(value, model):
    """`value` without the fields that `model` lacks, at any depth, since a later version may add some."""
    if isinstance(value, dict) and isinstance(model, dict):
        return {name: without_additions(value[name], model[name]) for name in model if name in value}
    if isinstance(value, list) and isinstance(model, list) and len(value) == len(model):
        return list(map(without_additions, value, model))
    return value
