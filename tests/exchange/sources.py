"""A small source in each format, and ways to save and read one."""

import json

import git_kyb
from git_kyb.entry.model import Entry
from git_kyb.exchange.detection import detect
from git_kyb.exchange.links import Links, with_both_directions
from git_kyb.exchange.source import Source

NYGARD = {
    "0002-deploy-weekly.md": "# 2. Deploy weekly\n\nDate: 05/01/2026\n\n## Status\n\n"
    "Superceded by [4. Deploy daily](0004-deploy-daily.md)\n\n## Decision\n\nOn Tuesdays, from the café.\n",
    "0004-deploy-daily.md": "# 4. Deploy daily\n\nDate: 2026-02-01\n\n## Status\n\nAccepted\n\n"
    "Supercedes [2. Deploy weekly](0002-deploy-weekly.md)\n\n## Decision\n\nEach morning.\n",
    "0005-not-on-fridays.md": "# 5. Not on Fridays\n\nDate: 2026-03-01\n\n## Status\n\nProposed\n\n"
    "Amends [4. Deploy daily](0004-deploy-daily.md)\n",
}
MADR = {
    "0001-use-local-time.md": "# Use local time\n\n* Status: superseded by ADR-0007\n"
    "* Deciders: Tester, Second\n* Date: 2025-04-30\n\n## Decision Outcome\n\nLocal.\n",
    "data/0007-use-utc.md": "---\nstatus: accepted\ndate: 2026-01-25\ndecision-makers: [Tester]\n"
    "ticket: 1.10\n---\n# Store times in UTC\n\n## Considered Options\n\n* UTC\n* Zoned times\n\n"
    '## Decision Outcome\n\nChosen option: "UTC", unlike [before](../0001-use-local-time.md).\n',
    "0008-show-status.md": "# Show the status\n\n```\n* Status: rejected\n# Not a title\n```\n\n"
    "## Decision Outcome\n\nYes.\n",
    "0009-use-xml.md": "---\nstatus: rejected\n---\n# Use XML\n\n## Decision Outcome\n\nToo wordy.\n",
    "index.md": "# Decisions\n",
    "adr-template.md": "# {title}\n\n## Decision Outcome\n",
}
STRAUSS = {
    "fact.mail-retries.md": "---\ntype: fact\ntitle: Mail is retried twice\nstrauss_status: accepted\n"
    "strauss_supersedes: [fact.mail-once]\nstrauss_anchors:\n  - file: src/mail.py\n    symbol: send\n"
    "strauss_verify: [touch ran]\nstrauss_links:\n  - target: risk.elsewhere\n    rel: informs\n---\n"
    "## Claim\nA third failure parks it; see [fact.mail-once](fact.mail-once.md).\n",
    "fact.mail-once.md": "---\ntype: fact\ntitle: Mail is sent once\nstrauss_status: superseded\n---\n",
    "open-question.why.md": "---\ntype: open-question\ntitle: Why twice?\nstrauss_status: resolved\n---\n"
    "## Answer\nIt is cheap.\n",
    "risk.flood.md": "---\ntype: risk\ntitle: Retries may flood\n---\n",
    "INDEX.md": "# Index\n",
}
CLAUDE = {
    "MEMORY.md": "# Memory\n\n- [Slow CI](slow_ci.md) - on Mondays\n- [Role](user_role.md)\n- Use pnpm.\n",
    "slow_ci.md": "---\nname: slow-ci\ndescription: Why CI is slow on Mondays\nmetadata:\n  type: project\n"
    "---\nCaches expire on Sunday. See [[no_mocks]].\n",
    "no_mocks.md": "---\nname: No mocks\ndescription: Tests: use a real one\ntype: feedback\n---\nAlways.\n",
    "user_role.md": "---\nname: role\ndescription: Works on billing\ntype: user\n---\n",
    "plain.md": "No frontmatter here.\n",
}
VAULT = {
    ".obsidian/workspace.md": "Not a note",
    "Billing export.md": "---\ntags: finance, export\npermalink: billing/export\ncreated: 2026-01-25\n---\n"
    "- [limit] 500 rows per batch #billing\n- depends_on [[Books]]\n- [x] done\n\n"
    "See [[The Ledger#Totals|totals]], ![[chart.png]], `[[code]]` and [[Not written]].\n",
    "systems/The Ledger.md": "---\naliases: [Books]\n---\n## Totals\n\nFeeds [it](../Billing%20export.md).\n",
}
ISSUES = [
    {
        "id": "ops-7k",
        "title": "Tidy logs",
        "status": "closed",
        "priority": 0,
        "issue_type": "epic",
        "close_reason": "Done by hand",
        "closed_at": "2026-01-25T10:00:00.5+01:00",
        "labels": ["logs"],
        "comments": [
            {"id": 1, "author": "Tester", "text": "One\n\nTwo", "created_at": "2026-01-24T09:00:00Z"}
        ],
    },
    {
        "id": "ops-7k.1",
        "title": "Trim logs",
        "status": "deferred",
        "issue_type": "task",
        "description": "They fill the café's disk.",
        "design": "Rotate.",
        "metadata": {"size": 1.5},
        "dependencies": [
            {"issue_id": "ops-7k.1", "depends_on_id": "ops-7k", "type": "parent-child"},
            {"issue_id": "ops-7k.1", "depends_on_id": "ops-9.2", "type": "blocks"},
        ],
    },
    {"id": "ops-1", "title": "Gone", "status": "tombstone"},
    {"id": "ops-2", "title": "Wisp", "status": "open", "ephemeral": True},
    {"_type": "memory", "key": "log path", "value": "Logs are in /var/log/app"},
]
BEADS = {"issues.jsonl": "".join(json.dumps(issue, ensure_ascii=False) + "\n" for issue in ISSUES)}
SHEET = {
    "work.csv": 'Title,Kind,Description,Tags,Due,Cost centre\nRenew the certificate,task,"Two lines,\n'
    'with ""café""","tls, ops",2026-03-25,0123\nRotate keys,task,,,2026-04-02,\n'
}
LINES = {
    "notes.jsonl": '{"title": "Café hours", "body": "Nine\\nto five"}\n{"title": "Two", "tags": ["a"]}\n'
}
KYB_FILES = {
    "knowledge/gateway-tls.md": "---\nkey: gateway-tls\ntitle: The gateway ends TLS\n---\n\nOn port 443.\n",
    "tasks/task-renew.md": "---\nkey: task-renew\ntitle: Renew\nkind: task\nstatus: open\ndue: 2026-03-25\n"
    "knowledge: [gateway-tls]\n---\n\nSee [the gateway](#/knowledge/gateway-tls).\n",
    "incidents/inc-down.md": "---\nkey: inc-down\ntitle: Down\nkind: incident\nstatus: open\nservice: web\n"
    "severity: high\naffected:\n- {scope: eu, from: 2026-03-01T09:00:00Z, to: 2026-03-01T10:00:00Z}\n---\n",
    "confident/conf-20260302-drop-cache-1a2b.json": json.dumps(
        {
            "id": "conf-20260302-drop-cache-1a2b",
            "gist": "drop cache",
            "kind": "destructive",
            "status": "decided",
            "asked_at": "2026-03-02T09:00:00Z",
            "options": ["drop", "keep"],
            "decision": {"by": "owner", "verdict": "reject", "at": "2026-03-02T09:05:00Z", "quote": "no"},
        }
    ),
}
# By the name of each: its format and its files.
SOURCES = {
    "nygard": ("adr", NYGARD),
    "madr": ("adr", MADR),
    "strauss": ("strauss-kb", STRAUSS),
    "claude": ("claude", CLAUDE),
    "vault": ("markdown", VAULT),
    "kyb": ("kyb", KYB_FILES),
    "beads": ("beads", BEADS),
    "sheet": ("csv", SHEET),
    "lines": ("jsonl", LINES),
}


def saved(folder, files):
    """Write the files, and return what to import: the folder, or its one file of records."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    first = next(iter(files))
    return str(folder / first if len(files) == 1 and not first.endswith(".md") else folder)


def read(path, format=None, **options):
    """Without a repository: the entries by key, and each error by its place."""
    found, source = detect(Source(path, **options), format)
    items = list(found.read(source))
    items = with_both_directions([*map(Links(items).resolved, items)])
    entries = {item.entry.key: item.entry for item in items if isinstance(item.entry, Entry)}
    return entries, {item.place: item.entry for item in items if not isinstance(item.entry, Entry)}


def counts(result):
    return result.created, result.updated, result.unchanged, [skipped.code for skipped in result.skipped]


def held(memory, **filters):
    """Every entry of a memory, by key."""
    lines = git_kyb.export_entries(memory, all=True, **filters).content.split("\n")[:-1]
    return {record["key"]: record for record in map(json.loads, lines)}
