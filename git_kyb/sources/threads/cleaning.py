"""What a post says, without what its author did not write: templates, quoted replies and mail footers."""

import re
from collections.abc import Collection

from git_kyb.code.commits import OFFLINE
from git_kyb.git.repository import Repository
from git_kyb.text.decoding import as_text
from git_kyb.text.prose import Prose

_LONGEST_POST = 20_000
_BOT = re.compile(
    r"(?:\[bot\]|[-_.](?i:(?:ro)?bot)|[a-z]Bot)\d*$|^(?:project|group)_\d+_bot|^service_account_"
    r"|^(?i:codecov[\w-]*|coveralls|claassistant|bors|googlebot|gitlabduo|copilot)$"
)
_TEMPLATES = [
    f":(top,icase,glob){place}"
    for name in ("pull_request_template", "issue_template", "merge_request_template")
    for folder in ("", "docs/", ".github/", ".gitlab/")
    for place in (f"{folder}{name}*", f"{folder}{name}*/**")
]
_SECONDS_FOR_TEMPLATES = 10
_HIDDEN = re.compile(r"<!--(?s:.*?)(?:-->|\Z)")
_NO_WORDS = re.compile(
    r"!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|</?(?:details|summary|img|br|p|div|sub|sup)\b[^>\n]{0,500}>"
)
_FORM = re.compile(r"\s*(?:[-*] \[[ xX]\]\s|_No response_\s*$)")
_QUOTE = re.compile(r" {0,3}>")
_ALERT = re.compile(r" {0,3}> ?\[!\w+\]")
_MAIL = re.compile(
    r"^On [^\n]{5,200}(?:\n[^\n]{0,200})?\bwrote:\s*(?=^>|\Z)"
    r"|^(?:[-—]+ ?\n+)?(?:Reply to this email directly|You are receiving this because|Sent from my )(?s:.*)",
    re.M,
)
# Names, ids, links, emoji and commands to bots.
_NOT_SAID = re.compile(r"@[\w/-]+|\b[0-9a-f]{7,64}\b|https?://\S+|:[\w+-]+:|^/[\w-]+\b(?!/).*", re.M)
_APPROVAL = re.compile(r"\b(?:(?:re|ut|cr|t)?ack|lgtm)\b")
_OBJECTION = re.compile(r"\b(?:but|though|not|no|if|because)\b|n't")
_WORDS_WITH_AN_APPROVAL = 3
_COURTESIES = frozenset(
    re.findall(
        r"\w+",
        """ack utack reack crack tack nack re ut cr concept approach tested untested code review reviewed lgtm
        sgtm approve approved approving looks look sounds good great nice fine cool awesome to me thanks thank
        thx you very much for the this it is a all lot so now again too pr mr fix fixed done addressed updated
        rebased squashed merged merging ping bump ok okay yes yep yeah sure agreed agree indeed right catch
        point ship work contribution and i will do nit nits mod modulo""",
    )
)


def is_bot(login: str) -> bool:
    """By its name. Many bots run under an ordinary account."""
    return bool(_BOT.search(login))


def said_in(text: str, templates: Collection[str] | None = None) -> str:
    """Empty for a bare approval. `templates` is given for a description, where a quote is no reply."""
    text = re.sub(r"\r\n?", "\n", text[:_LONGEST_POST])
    prose = Prose(_MAIL.sub("", text) if templates is None else text)
    kept, words, is_alert = [], "", False
    for number, line in enumerate(prose.lines):
        is_quote = bool(_QUOTE.match(line))
        is_alert = is_quote and (is_alert or bool(_ALERT.match(line)))
        if is_quote and templates is None and not is_alert and not _is_fenced(prose, number):
            continue
        if number in prose.code and "<!--" not in words[words.rfind("-->") + 1 :]:
            kept += [_without_markup(words), f"{line}\n"]
            words = ""
        elif templates is None or not (_FORM.match(line) or _plain(line) in templates) or "-->" in line:
            words += f"{line}\n"
    said = re.sub(r"\n\s*\n", "\n\n", "".join([*kept, _without_markup(words)])).strip()
    return "" if _is_bare(said.lower()) else said


def _is_bare(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", _NOT_SAID.sub("", text))
    rest = [word for word in words if word not in _COURTESIES]
    is_approval = _APPROVAL.search(text) and "".join(rest).isascii() and not _OBJECTION.search(text)
    return len(rest) <= (_WORDS_WITH_AN_APPROVAL if is_approval else 0)


def template_lines(repository: Repository) -> set[str]:
    """The lines that the project's templates have, or have had."""
    texts = (
        repository.git(*command, "--", *_TEMPLATES, check=False, environment=OFFLINE, timeout=seconds).output
        for command, seconds in (
            (("grep", "-h", "--no-color", "--no-line-number", "-e", "", "HEAD"), None),
            (("log", "-p", "--format=", "--no-color", "--no-ext-diff", "HEAD"), _SECONDS_FOR_TEMPLATES),
        )
    )
    lines = (line.removeprefix("+") for text in texts for line in as_text(text).splitlines())
    # An issue form gives its headings as labels.
    plain = (_plain(re.sub(r"^\s*(?:- )?label:", "", line)) for line in lines if "<!--" not in line)
    return {line for line in plain if re.search(r"[^\W\d]{2}", line)}


def _plain(line: str) -> str:
    return " ".join(line.strip("#*_\"' \t").lower().split())


def _without_markup(words: str) -> str:
    return _NO_WORDS.sub("", _HIDDEN.sub("", words))


def _is_fenced(prose: Prose, number: int) -> bool:
    """Whether a line that starts with `>` stands in a block of code that is not itself quoted."""
    start = number
    while start - 1 in prose.code:
        start -= 1
    return number in prose.code and not _QUOTE.match(prose.lines[start])
