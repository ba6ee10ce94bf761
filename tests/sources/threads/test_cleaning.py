"""What is kept of a post."""

import pytest

from git_kyb.sources.threads.cleaning import is_bot, said_in, template_lines

MAIL = "Too slow.\n\nOn Monday, Someone <a@example.com>\nwrote:\n\n> Why?\n\n—\nReply to this email directly"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("> Why not more?\r\n> Really?\r\n\r\nThe proxy has a limit.", "The proxy has a limit."),
        (
            "> ```\n> quoted()\n> ```\nIt fails:\n```\n> prompt\n<!-- x -->\n```",
            "It fails:\n```\n> prompt\n<!-- x -->\n```",
        ),
        ("> [!NOTE]\n> It is slow.", "> [!NOTE]\n> It is slow."),
        ("It leaks.<!-- hidden\n\n    order\n--> ![shot](https://example.com/a.png)", "It leaks."),
        (MAIL, "Too slow."),
        ("LGTM, but it leaks", "LGTM, but it leaks"),
        ("ACK 接続が足りなくなるため", "ACK 接続が足りなくなるため"),
        *(
            (bare, "")
            for bare in ("utACK 1a2b3c4d, I read the diff", ":+1: 🎉", "Thanks @someone!", "/retest all")
        ),
    ],
)
def test_a_comment_keeps_what_its_author_said(text, kept):
    assert said_in(text) == kept


def test_a_description_loses_the_templates_of_today_and_of_the_past(repo):
    name = ".github/PULL_REQUEST_TEMPLATE.md"
    repo.commit(files={name: "## What does this change?\nPlease read the guide.\n"})
    repo.commit(
        files={name: "## Motivation\n```\n", ".github/ISSUE_TEMPLATE/bug.yml": "  label: 'Your version'\n"}
    )
    text = (
        "## What does this change?\nPlease read the guide.\n<!-- Say why.\nPlease read the guide. -->\n"
        "## Motivation\nIt fails with\n> too many clients\n\n"
        "### Your version\n\n_No response_\n- [x] I ran the tests\n"
    )
    assert said_in(text, template_lines(repo.memory.repository)) == "It fails with\n> too many clients"


def test_bots_are_known_by_name():
    bots, people = (
        ["dependabot[bot]", "DrahtBot", "k8s-ci-robot", "codecov-commenter"],
        ["talbot", "botanist"],
    )
    assert [name for name in [*bots, *people] if is_bot(name)] == bots
