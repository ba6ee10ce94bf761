"""Whether a commit's message says that it fixes a bug."""

import re

NO_FIX, MAYBE_A_FIX, FIX = range(3)

_ISSUE = r":? +(?:[\w./-]*#|gh-|https?://\S*?(?=\d+\b(?![/.-]\w)))(\d+)"
_FIXED_ISSUE = re.compile(rf"\b(?:fix(?:e[sd])?|resolve[sd]?)(?: for| issue| bug)?{_ISSUE}", re.I)
_REPORT = re.compile(
    r"^(?:bug|(?:reported|detected|found)[- ]by|fixes: [0-9a-f]{7,})\b|\b(?:cve|ghsa)-", re.I | re.M
)
_REPAIR = re.compile(
    r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|work-? ?around|prevent|avoid|guard|protect)\b", re.I
)
_FAULT = re.compile(
    r"\b(?:crash\w*|seg(?:mentation )?fault\w*|panic\w*|regression|leak\w*|(?:over|under)flow\w*|race"
    r"|dead-?lock\w*|hang(?:s|ing)?|corrupt\w*|use[- ]after[- ]free|double[- ]free|out[- ]of[- ]bounds"
    r"|infinite loop|(?:null|nil)[- ](?:pointer|deref\w*)|vulnerab\w+|data loss|outage|incident)\b",
    re.I,
)
# What was mended here never went wrong for a user.
_SIDE_WORK = re.compile(
    r"merge conflict|^(?:merge|style|refactor|chore|docs?|ci|wip)\b"
    r"|\b(?:typos?|spelling|lint\w*|unused|tidy\S*|tests?|flaky"
    r"|(?:compiler|build|gcc|clang|msvc|fix|avoid) (?:\S+ )?warnings?)\b",
    re.I,
)
# A release's message lists the fixes of others.
_NEVER_A_FIX = re.compile(
    r"^revert|^\w+\(deps|^(?!.*\bfix).*\b(?:version|release)\b\W*v?\d+\.\d|^v?\d+\.\d+\.\d", re.I
)
# An issue that such a commit closes is often a wish.
_NEW_WORK = re.compile(
    r"^feat|(?:^|: )(?:add|support|implement|allow|introduce|rewrite|refactor|upgrade|update|drop|remove)\b",
    re.I,
)


def how_surely_a_fix(message: str) -> int:
    subject = message.lstrip().partition("\n")[0]
    is_reported = bool(_FIXED_ISSUE.search(message) or _REPORT.search(message))
    if _NEVER_A_FIX.search(subject) or (_SIDE_WORK.search(subject) and not is_reported):
        return NO_FIX
    if not (is_reported or _REPAIR.search(subject) or _FAULT.search(message)):
        return NO_FIX
    is_plain = _REPAIR.search(_FIXED_ISSUE.sub("", subject)) or is_reported
    is_sure = _FAULT.search(subject) or (is_plain and not _NEW_WORK.search(subject))
    return FIX if is_sure and not _SIDE_WORK.search(subject) else MAYBE_A_FIX


def issue_fixed(message: str) -> str:
    """The number of the issue that it says it fixes; empty if it names none."""
    found = _FIXED_ISSUE.search(message)
    return found[1] if found else ""
