"""The memory of a made-up web shop, with something for every view. It ends at the time of the call."""

import os
import time
from datetime import UTC, datetime
from unittest.mock import patch

import git_kyb
from tests.support import Repo

DAY = 86_400
# Every view, with something in it.
PLACES = (
    "search",
    "search?q=shop/retry",
    "search?as_of=v1.1&all=1",
    "code?path=shop/retry.py:1",
    "branch/HEAD",
    "review",
    "review/repo/webhook-retries",
    "board",
    "incidents",
    "graph",
    "activity",
    "sync",
    "entry/retry-limit",
    "entry/checkout-502",
    "entry/drop-flag",
    "history/retry-limit",
    "edit/new-api",
)
RETRIES = """\
A third try doubles the load on the payment provider just when it is slowest. See [[checkout-502]].

## What to do

- Retry only calls that carry an [[idempotency-keys|idempotency key]].
- Back off with jitter; `RetryPolicy` does both.

| Call | Tries | Timeout |
|---|--:|--:|
| Charge | 2 | 8 s |
| Refund | 2 | 20 s |

```python
RetryPolicy(tries=2, backoff=Jitter(0.2))
```
"""
OUTAGE = """\
Slow charges were retried until the pool of connections ran dry.

## Follow-ups

- [x] Cap the retries
- [ ] Alert when the `pool` is 80% used
"""


def build(path):
    repo, now = Repo.create(path), int(time.time())

    def stamp(days_ago, form="%Y-%m-%dT%H:%M:%SZ"):
        return datetime.fromtimestamp(now - round(days_ago * DAY), UTC).strftime(form)

    def by(name, days_ago):
        values = {"NAME": name, "EMAIL": f"{name}@example.com", "DATE": stamp(days_ago)}
        return {f"GIT_{role}_{part}": values[part] for role in ("AUTHOR", "COMMITTER") for part in values}

    def write(days_ago, who, operation, *arguments, **options):
        is_agent = who.endswith("-agent")
        with patch.dict(os.environ, by("backend" if is_agent else who, days_ago)):
            memory = git_kyb.Memory.open(path, agent=who if is_agent else None)
            getattr(git_kyb, operation)(memory, *arguments, **options)

    def add(days_ago, who, kind, key, title, body="", tags=(), anchors=(), **fields):
        write(
            days_ago,
            who,
            "add",
            title,
            key=key,
            kind=kind,
            body=body,
            tags=tags,
            anchors=anchors,
            fields=fields,
        )

    def release(days_ago, tag):
        repo.commit(
            f"Release {tag}",
            {"shop/retry.py": f"class RetryPolicy: ...  # {tag}\n"},
            env=by("platform", days_ago),
        )
        repo.git("tag", tag)

    policy, payments = ["shop/retry.py:RetryPolicy"], ["payments"]
    add(
        150,
        "backend",
        "decision",
        "retry-limit",
        "Payment calls are retried five times",
        "The provider drops calls.",
        payments,
        policy,
    )
    add(
        140,
        "platform",
        "decision",
        "deploy-weekly",
        "Deploy once a week, on Tuesday",
        "The pipeline takes an hour.",
        ["deploy"],
    )
    add(
        139,
        "backend",
        "contract",
        "idempotency-keys",
        "Every charge carries an idempotency key",
        "The key is the order's id, so a retried charge is billed once.",
        payments,
    )
    release(130, "v1.0")
    add(
        96,
        "on-call",
        "incident",
        "checkout-502",
        "Checkout returns 502 at peak",
        OUTAGE,
        payments,
        service="checkout",
        severity="critical",
        started_at=stamp(96.01),
        detection="The error-rate alert fired.",
    )
    write(95.99, "on-call", "comment", "checkout-502", "The pool is exhausted; nearly all of it is retries.")
    write(95.98, "on-call", "mark", "checkout-502", "mitigated", text="Turned retries off by flag.")
    write(
        95.9,
        "on-call",
        "mark",
        "checkout-502",
        "resolved",
        text="Capped retries at two and restarted the workers.",
    )
    write(
        94,
        "backend",
        "edit",
        "retry-limit",
        title="Payment calls are retried twice, with jitter",
        body=RETRIES,
        reason="The outage at peak",
    )
    write(93, "platform", "ack", ["retry-limit"], verified=True)
    release(80, "v1.1")
    add(
        62,
        "platform",
        "decision",
        "deploy-daily",
        "Deploy on every merge to main",
        "The pipeline takes five minutes now. [[friday-freeze]] still holds.",
        ["deploy"],
        rejected=["A nightly train"],
    )
    write(61, "platform", "supersede", "deploy-weekly", "deploy-daily")
    add(
        60,
        "platform",
        "constraint",
        "friday-freeze",
        "No deploys after noon on Friday",
        "Nobody is there to watch them.",
        ["deploy"],
    )
    add(
        40,
        "backend",
        "fact",
        "webhook-retries",
        "The provider retries webhooks for three days",
        "So a handler must accept the same event twice; see [[idempotency-keys]].",
        payments,
    )
    release(30, "v1.2")
    add(
        24,
        "backend",
        "task",
        "pool-alert",
        "Alert when the pool is 80% used",
        "From [[checkout-502]].",
        priority="high",
        assignee="backend",
        due=stamp(3, "%Y-%m-%d"),
    )
    add(
        20,
        "platform",
        "task",
        "renew-certificate",
        "Renew the wildcard certificate",
        assignee="platform",
        due=stamp(-2, "%Y-%m-%d"),
        hard="yes",
        status="in_progress",
    )
    add(
        17,
        "backend",
        "task",
        "new-api",
        "Move refunds to the new API",
        assignee="backend",
        status="blocked",
        blocked_reason="The sandbox has no refunds yet.",
    )
    add(
        16,
        "backend",
        "task",
        "drop-flag",
        "Remove the retry flag",
        parent="new-api",
        status="done",
        resolution="Gone in v1.2.",
    )
    add(
        9,
        "coding-agent",
        "lesson",
        "retry-clock",
        "Tests of retries need a fake clock",
        "With real sleeps, the jitter of [[retry-limit]] makes them time out in CI.",
        ["testing"],
        policy,
        basis="observed",
    )
    write(
        5, "coding-agent", "dispute", "webhook-retries", reason="The provider's dashboard now says 24 hours."
    )
    write(
        2, "coding-agent", "edit", "friday-freeze", body="Nobody is there to watch them. Hotfixes are exempt."
    )
    add(
        0.05,
        "on-call",
        "incident",
        "slow-search",
        "Product search takes over ten seconds",
        service="search",
        severity="medium",
    )
    return repo
